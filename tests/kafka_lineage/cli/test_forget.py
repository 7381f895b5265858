import os

import httpx


def test_it_needs_the_write_token_and_outlives_a_restart_and_a_replay(
    cli, start_server, audit_log, tmp_path, monkeypatch
):
    env = os.environ | {"LINEAGE_READ_TOKEN": "r" * 32, "LINEAGE_WRITE_TOKEN": "w" * 32}
    arguments = (audit_log, "--data-dir", tmp_path / "data")
    url, server = start_server(*arguments, env=env)
    monkeypatch.setenv("LINEAGE_TOKEN", "r" * 32)
    refused = cli("forget", "checkout", url)
    assert (refused.status, "LINEAGE_WRITE_TOKEN" in refused.err) == (2, True)
    assert httpx.delete(f"{url.rstrip('/')}/api/v1/edges/x", timeout=60).status_code == 401

    monkeypatch.setenv("LINEAGE_TOKEN", "w" * 32)
    assert "no such flow" in cli("forget", "billing", url, "--edge-to", "orders").err
    assert "--edge-to is empty" in cli("forget", "billing", url, "--edge-to", "").err
    assert "give its URL" in cli("forget", "billing", audit_log).err
    assert cli("forget", "orders", url, "--edge-to", "billing").out.startswith("Forgot orders → billing.")
    answer = cli("forget", "checkout", url, "--format", "json").json
    assert (answer["by"], answer["topics"], answer["notes"]) == ("write token", ["orders"], [])
    server.kill()
    server.wait()

    url, _ = start_server(*arguments, env=env)
    assert [node["name"] for node in cli("graph", url, "--format", "json").json["nodes"]] == ["billing", "invoices"]
    gate = cli("impact", "orders", url, "--fail-if-used", "--format", "json")
    assert gate.status == 2
    assert "forgotten" in [blocker["code"] for blocker in gate.json["gate"]["blockers"]]
