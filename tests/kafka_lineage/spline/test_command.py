import gzip
import json

import pytest

from kafka_lineage.cli.main import main
from kafka_lineage.facts import Action, Activity, ActivityKey, Gauge, GaugeKey, History
from kafka_lineage.loading.sources import examples
from kafka_lineage.settings import Settings
from kafka_lineage.spline import senders
from kafka_lineage.spline.plans import Execution
from kafka_lineage.spline.runs import merged_runs
from kafka_lineage.spline.service import RunAggregator
from kafka_lineage.times import DAY
from testbed.openlineage import NOON, ask, event, parsed, topic
from tests.support.rest import RestServer
from tests.support.spline import check_as_the_server_does, flow_of


@pytest.fixture
def spline(capfd):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["spline", *map(str, arguments)])
        out, err = capfd.readouterr()
        return ended.value.code, [json.loads(line) for line in out.splitlines()], err

    return run


@pytest.fixture
def events(tmp_path):
    lines = [json.dumps(event("COMPLETE", second=1)), "{broken", json.dumps(event("START", [topic("a")], [topic("b")]))]
    path = tmp_path / "events.gz"
    path.write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    return path


def test_files_are_converted_with_no_broker_and_a_bad_line_is_reported(spline, events):
    status, [line], err = spline(events)
    assert (status, list(line), flow_of(line["plan"])) == (0, ["plan", "event"], (["kafka:a"], "kafka:b"))
    assert f"{events}:2" in err


def test_a_file_with_no_event_is_an_error(spline, tmp_path):
    (tmp_path / "notes").write_text("hello\n")
    status, _, err = spline(tmp_path / "notes")
    assert (status, "no OpenLineage event" in err) == (2, True)


def test_observed_flows_are_converted(spline):
    status, lines, _ = spline("--observed", examples() / "shop")
    for line in lines:
        check_as_the_server_does(line["plan"])
    flows = [flow_of(line["plan"]) for line in lines]
    assert status == 0
    assert any(reads and reads[0].startswith("kafka:") and write.startswith("kafka:") for reads, write in flows)


def test_the_rest_producer_gets_the_plan_first_and_is_tried_again(spline, events, monkeypatch):
    monkeypatch.setattr(senders, "RETRY_PAUSES", (0,))
    statuses, bodies = iter([503]), []
    with RestServer(lambda _, body: bodies.append(body) or (next(statuses, 201), b"")) as server:
        assert spline(events, "--url", server.url, "--api-version", "v1.2")[:2] == (0, [])
    assert server.requests == [*["/producer/execution-plans"] * 2, "/producer/execution-events"]
    assert [told["planId"] for told in bodies[2]] == [bodies[1]["id"]]
    assert server.headers[2]["Content-Type"] == "application/vnd.absa.spline.producer.v1.2+json"


def test_a_refused_plan_fails_the_command_and_its_event_is_not_sent(spline, events):
    with RestServer(lambda *_: (400, b"")) as server:
        status, _, err = spline(events, "--url", server.url.replace("//", "//user:CANARY@") + "/producer")
    assert (status, server.requests) == (2, ["/producer/execution-plans"])
    assert "CANARY" not in err


@pytest.mark.parametrize(("version", "suffix"), [("1.1", ""), ("1.2", "_1.2")])
def test_the_type_header_selects_the_version_that_is_claimed(version, suffix):
    class Sender(list):
        def send(self, _, key, __, headers):
            self.append((key, *(dict(headers)[name].decode() for name in ("__TypeId__", "ABSA-Spline-API-Version"))))

    sent = Sender()
    senders.KafkaSender(sent, "spline", version).send(Execution({"id": "p"}, {"planId": "p"}))
    assert sent == [(b"p", f"ExecutionPlan{suffix}", version), (b"p", f"ExecutionEvent{suffix}", version)]


def test_a_quiet_gap_forgets_only_a_run_that_has_ended():
    aggregator = RunAggregator(None, None, Settings.load())

    def is_forgotten(stage, days):
        [run] = merged_runs(parsed([event(stage, ["a"], ["b"])]))
        row = Gauge(GaugeKey("spline", run.id, "run"), NOON, json.loads(run.encode()))
        return aggregator.is_forgotten(row, NOON + days * DAY)

    assert [is_forgotten("COMPLETE", days) for days in (1, 3)] == [False, True]
    assert [is_forgotten("START", days) for days in (3, 401)] == [False, True]


def test_the_defaults_are_those_of_spline_openlineage():
    settings = Settings.load()
    names = (settings.openlineage_topic, settings.spline_topic, settings.spline_application_id)
    assert names == ("open-lineage-topic", "spline-lineage-topic", "spline-open-lineage-aggregator")
    assert settings.spline_inactivity_gap == Settings.load(spline_inactivity_gap="P2D").spline_inactivity_gap


def test_the_bridge_is_no_part_of_the_picture():
    settings = Settings.load()
    name = settings.spline_application_id
    uses = [(Action.READ, settings.openlineage_topic), (Action.WRITE, settings.spline_topic)]
    uses += [
        (action, f"{name}-runs{end}") for action in (Action.READ, Action.WRITE) for end in ("", "-facts-changelog")
    ]
    asked = ask(others=[Activity(ActivityKey("c1", "User:lineage", name, *use), History(NOON, NOON)) for use in uses])
    assert (len(asked.graph()["nodes"]), len(asked.graph(include="internal")["nodes"])) == (0, 5)
