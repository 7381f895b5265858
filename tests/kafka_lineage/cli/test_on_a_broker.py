import pytest

from kafka_lineage import clock
from testbed.pipeline import Pipeline
from testbed.traffic import flows, json_lines, shop

pytestmark = pytest.mark.broker


def test_export_then_import_into_an_empty_cluster_then_export_gives_the_same_facts(cli, broker, tmp_path, monkeypatch):
    # A crash inside librdkafka would otherwise say nothing.
    monkeypatch.setenv("PYTHONFAULTHANDLER", "1")
    (tmp_path / "audit.jsonl").write_text(json_lines(shop(clock.now())))
    backup = tmp_path / "backup.jsonl"
    backup.write_text(cli("export", tmp_path / "audit.jsonl", "--demo").out)
    _, *facts = backup.read_text().splitlines()
    # The example's would expire one day.
    facts = [line for line in facts if '"prod"' in line or line.startswith('{"fact":"statement"')]
    facts = [line for line in facts if ",null," not in line]
    backup.write_text("\n".join(facts))

    with Pipeline(broker, tmp_path) as pipeline:
        imported = pipeline.run("import", str(backup), "--bootstrap-server", broker.bootstrap)
        assert (imported.returncode, imported.stderr) == (0, f"Imported {len(facts)} facts.\n")
        pipeline.start("aggregator")
        api = pipeline.start("api")
        url = f"http://127.0.0.1:{api.port}"
        pipeline.wait(lambda: api.passes() and set(cli("export", url).out.splitlines()) >= set(facts))

        # All else is what the API's own admin collector has seen since.
        rest = set(cli("export", url).out.splitlines()[1:]) - set(facts)
        assert all(broker.cluster_id in line for line in rest)
        pipeline.wait(lambda: ("orders", "billing") in flows(cli("graph", url, "--format", "json").json))
