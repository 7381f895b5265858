import os
import signal

import httpx
import pytest

from testbed.traffic import flows


@pytest.fixture(scope="module")
def demo(start_server):
    return start_server("--demo", env=os.environ | {"LINEAGE_READ_TOKEN": "sesame"})[0]


@pytest.mark.parametrize(
    "question",
    [
        "graph",
        "graph --focus topic:orders.enriched --direction up --depth 2 --include internal --include columns,denied",
        "graph --at 10d --since 2d --owner @shop/finance --limit 3",
        "impact topic:shop.public.customers --column email",
        "impact topic:invoices --upstream --depth 0",
        "impact topic:invoices --fail-if-used --ignore b* --ignore-owner x --accept feed-silent",
        "diff --from 7d --to 1h --focus topic:orders.enriched",
        "report grants",
        "report sensitive --column *email*",
    ],
)
def test_a_server_gives_the_same_json_as_its_files(cli, demo, monkeypatch, question):
    local = cli(*question.split(), "--demo", "--format", "json")
    monkeypatch.setenv("LINEAGE_URL", demo)
    monkeypatch.setenv("LINEAGE_TOKEN", "sesame")
    remote = cli(*question.split(), "--format", "json")
    assert (remote.status, remote.json) == (local.status, local.json)


def test_a_server_asks_for_its_token(cli, demo):
    result = cli("graph", demo)
    assert (result.status, "LINEAGE_TOKEN" in result.err) == (2, True)


def test_a_server_and_a_file_make_one_graph(cli, demo, audit_log, monkeypatch):
    monkeypatch.setenv("LINEAGE_TOKEN", "sesame")
    both = flows(cli("graph", demo, audit_log, "--format", "json").json)
    assert {("checkout", "orders"), ("shop-cdc", "shop.public.orders")} <= both


def test_a_busy_port_is_named(cli, demo, audit_log, monkeypatch):
    monkeypatch.setattr("kafka_lineage.logs.configure_logs", lambda *_: None)
    result = cli("serve", audit_log, "--port", demo.rpartition(":")[2])
    assert (result.status, "is in use; choose another with --port" in result.err) == (2, True)


def test_export_import_export_and_a_label_that_outlives_the_server(cli, start_server, audit_log, tmp_path):
    backup = tmp_path / "backup.jsonl"
    backup.write_text(cli("export", audit_log).out)
    for _ in range(2):
        assert cli("import", backup, "--data-dir", tmp_path / "data").status == 0
    # With a file as its source the server is not live, so these old facts do not expire.
    (tmp_path / "none.jsonl").write_text('{"kafka-lineage-export":1,"facts":0}\n')
    url, server = start_server(tmp_path / "none.jsonl", "--data-dir", tmp_path / "data")
    assert cli("export", url).out == backup.read_text()

    httpx.put(f"{url}/api/v1/nodes/topic:orders/labels", json={"owner": "shop"}, timeout=60).raise_for_status()
    with httpx.stream("GET", f"{url}/api/v1/changes", timeout=60):
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 0
    assert "Traceback" not in server.stderr.read()
    url, _ = start_server(tmp_path / "none.jsonl", "--data-dir", tmp_path / "data")
    assert cli("impact", "orders", url, "--format", "json").json["node"]["owner"] == "shop"


def test_a_damaged_backup_is_not_imported(cli, audit_log, tmp_path):
    backup = tmp_path / "backup.jsonl"
    backup.write_text(cli("export", audit_log).out[:-40])
    result = cli("import", backup, "--data-dir", tmp_path / "data")
    assert (result.status, "nothing was imported" in result.err) == (2, True)
    assert not (tmp_path / "data").exists()
