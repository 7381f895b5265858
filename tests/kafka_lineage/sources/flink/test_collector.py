import json
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest

from kafka_lineage.config import Cluster, Config
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History, Statement
from kafka_lineage.facts.client_ids import normalise_client_id
from kafka_lineage.facts.codec import encode_fact
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.flink.collector import FlinkCollector
from kafka_lineage.sources.flink.statements import JOBS, PLANS, SOURCE_PREFIX, TRACED_ASPECT, Plan
from kafka_lineage.traces.operators import operator_graph
from testbed.openlineage import NOON, Asked, event, facts_from, topic
from tests.support.rest import Polling, RestServer


class Flink:
    """Jobs of one chain, from a Kafka source to a Kafka sink."""

    def __init__(self):
        self.jobs = {}
        self.broken = set()

    def submit(self, jid, name="fraud", reads="pay_in", state="RUNNING", **parameters):
        self.jobs[jid] = {"jid": jid, "name": name, "state": state, "reads": reads, "parameters": parameters}

    def __call__(self, path, _):
        address = urlsplit(path)
        _, _, jid, *rest = address.path.split("/")
        if jid == "overview":
            return {"jobs": list(self.jobs.values())}
        if jid in self.broken:
            return 500, {}
        job = self.jobs[jid]
        if rest == ["config"]:
            return {"execution-config": {"user-config": job["parameters"]}}
        if not rest:
            vertex = {"id": "v", "name": "Source: in -> alerts: Writer", "parallelism": 1} | job.get("vertex", {})
            return (
                job
                | job.get("cached", {})
                | {
                    "vertices": [vertex],
                    "plan": {"nodes": [{"id": "v", "description": "Source: in<br/>+- alerts: Writer"}]},
                }
            )
        if address.query:
            return [{"id": name, "sum": 7, "avg": 7, "max": 7} for name in parse_qs(address.query)["get"][0].split(",")]
        names = [f"Source__in.KafkaSourceReader.topic.{job['reads']}.partition.0.currentOffset"] if job["reads"] else []
        return [
            {"id": name} for name in (*names, "alerts__Writer.KafkaProducer.io-ratio", "alerts__Writer.numRecordsIn")
        ]


@pytest.fixture
def flink():
    return Flink()


@pytest.fixture
def polling(flink):
    with RestServer(flink) as server, Polling(FlinkCollector(server.url, "c1", 1), now=NOON - 60_000) as started:
        yield started


def seen(user, normalised_id, action, name=""):
    return Activity(
        ActivityKey("c1", f"User:{user}", normalise_client_id(normalised_id), action, name), History(NOON, NOON)
    )


def source_clients(user, prefix, name):
    return [
        seen(user, f"{prefix}-0", Action.READ, name),
        seen(user, f"{prefix}-enumerator-admin-client", Action.DESCRIBE),
    ]


def asked(polling, *facts):
    polling.poll()
    return Asked(FactSet([*polling.facts, *facts]), Config(clusters=(Cluster(id="c1", brokers=("b1:9092",)),)))


def test_a_job_is_one_node_with_its_topics_and_its_clients(flink, polling):
    flink.submit("j1")
    graph = asked(
        polling, *source_clients("fraud", "detector", "pay.in"), seen("fraud", "producer-1", Action.WRITE, "flags")
    )
    assert graph.edges() == {("pay.in", "fraud"), ("fraud", "flags")}
    assert (graph.details("fraud")["type"], graph.details("fraud")["principals"]) == ("flink-job", ["User:fraud"])


def test_clients_that_may_be_of_another_job_are_not_claimed(flink, polling):
    flink.submit("j1")
    clients = [*source_clients("one", "first", "pay.in"), *source_clients("two", "second", "pay.in")]
    assert asked(polling, *clients).details("fraud")["principals"] == []


def test_a_topic_that_metrics_spell_like_another_is_uncertain(flink, polling):
    flink.submit("j1")
    graph = asked(polling, seen("a", "a", Action.WRITE, "pay.in"), seen("a", "a", Action.WRITE, "pay_in"))
    assert graph.affected("pay.in") == graph.affected("pay_in") == {"fraud": False}


def test_a_sink_named_like_a_topic_is_only_a_doubt(flink, polling):
    flink.submit("j1")
    graph = asked(polling, seen("a", "a", Action.READ, "alerts"))
    assert graph.affected("fraud") == {"alerts": False, "a": False}
    assert any("lineage.writes" in note for note in graph.details("fraud")["notes"])


def test_job_parameters_name_topics_and_no_other_is_kept(flink, polling):
    flink.submit("j1", **{"lineage.reads": "pay.in", "lineage.writes": "a, b", "db.pass": "CANARY"})
    assert asked(polling).edges() == {("pay.in", "fraud"), ("fraud", "a"), ("fraud", "b")}
    assert not any(b"CANARY" in encode_fact(fact) for fact in polling.facts)


def test_its_openlineage_events_add_to_the_same_node(flink, polling):
    flink.submit("abc123", reads="in")
    told = event("START", [topic("in")], [topic("out")], job="other", run_facets={"flink_job": {"jobId": "abc-123"}})
    assert asked(polling, *facts_from([told])).edges() == {("in", "fraud"), ("fraud", "out")}


def test_two_jobs_of_one_name_stay_apart_and_a_new_submission_is_the_same_job(flink, polling):
    flink.submit("j1", reads="a")
    polling.poll()
    flink.submit("j0", reads="b")
    assert asked(polling).edges() == {("a", "fraud"), ("b", "fraud (j0)")}
    flink.jobs["j1"]["state"] = "CANCELED"
    flink.submit("j2", reads="c")
    assert asked(polling).edges() == {("c", "fraud"), ("b", "fraud (j0)")}


def test_a_restart_or_a_failed_request_takes_no_topic_away(flink, polling):
    flink.submit("j1", reads="a")
    polling.poll()
    flink.submit("j1", reads=None, state="RESTARTING")
    assert asked(polling).edges() == {("a", "fraud")}
    flink.broken.add("j1")
    assert asked(polling).edges() == {("a", "fraud")}
    assert "500" in polling.warnings["flink-job-unread"]


@pytest.mark.parametrize(("state", "left"), [("FINISHED", ["fraud"]), ("CANCELED", [])])
def test_a_job_that_flink_forgot_is_gone_unless_it_had_finished(flink, polling, state, left):
    flink.submit("j1", state=state)
    polling.poll()
    flink.jobs.clear()
    polling.poll()
    assert list(polling.current("flink-job")) == left


def test_what_is_not_flink_fails_the_poll():
    with (
        RestServer(lambda *_: ["other"]) as server,
        Polling(FlinkCollector(server.url, "", 1)) as polling,
        pytest.raises(PollFailed, match="check its address"),
    ):
        polling.poll()


def test_recorded_replies_served_over_http(samples):
    folder = samples / "flink" / "pyflink"
    files = {}
    for entry in json.loads((folder / "index.json").read_text()):
        path, asks, _ = entry["request"].removeprefix("GET ").partition("?")
        files[path, bool(asks)] = folder / entry["file"]

    def replay(path, _):
        return files[urlsplit(path).path, "?" in path].read_bytes()

    with RestServer(replay) as server, Polling(FlinkCollector(server.url, "", 1)) as polling:
        polling.poll()
    [gauge] = polling.facts.gauges("flink-plan")
    records = [edge["records"] for edge in operator_graph(msgspec.convert(gauge.value, Plan))[1]]
    assert (polling.warnings, None in records, {950, 50, 849, 441} <= set(records)) == ({}, False, True)


@pytest.mark.parametrize(("empty", "topics"), [(1, ["pay_in"]), (9, [])])
def test_metrics_that_flink_has_not_gathered_yet_are_asked_for_again_or_warned_of(flink, monkeypatch, empty, topics):
    monkeypatch.setattr("kafka_lineage.sources.flink.collector.METRICS_WAITS", (0, 0))
    flink.submit("1")
    replies = [[]] * empty

    def answer(path, body):
        return replies.pop() if path.endswith("/metrics") and replies else flink(path, body)

    with RestServer(answer) as server, Polling(FlinkCollector(server.url, "c1", 1)) as polling:
        polling.poll()
        assert [job.value.source_topics for job in JOBS.all(polling.facts)] == [topics]
        assert list(polling.warnings) == ([] if topics else ["flink-job-unread"])


def test_a_finished_job_has_flinks_final_totals_and_no_older_count(flink, polling):
    def last_counts():
        [gauge] = PLANS.all(polling.facts)
        [vertex] = gauge.value.vertices
        return vertex.read, operator_graph(gauge.value)[1][0]["records"]

    flink.submit("j1")
    polling.poll()
    assert last_counts() == (None, 7)
    flink.jobs["j1"] |= {"state": "FINISHED", "cached": {"state": "RUNNING"}}
    polling.poll()
    flink.jobs["j1"] |= {"cached": {}, "vertex": {"metrics": {"read-records": 9, "read-records-complete": True}}}
    polling.poll()
    assert last_counts() == (9, None)


def trace_of(name="fraud", job_id="j1", servers="b1:9092", reads="pay.in"):
    topics = [{"name": reads, "group_id": "detector"}, {"name": "flags", "writes": True}]
    value = {"id": job_id, "topics": [each | {"servers": servers, "job_id": job_id} for each in topics]}
    return Statement.of(SOURCE_PREFIX, name, TRACED_ASPECT, NOON - 30_000, value)


@pytest.mark.parametrize("job_id", ["j1", None])
@pytest.mark.parametrize("servers", ["b1:9092", "balancer:9094"])
def test_a_trace_gives_a_polled_job_its_exact_topics_and_its_group(flink, polling, job_id, servers):
    flink.submit("j1")
    others = [seen("a", "a", Action.WRITE, "pay_in"), *source_clients("rival", "rival", "pay.in")]
    own = source_clients("fraud", "detector", "pay.in")
    graph = asked(polling, trace_of(job_id=job_id, servers=servers), *others, *own)
    assert graph.edges() == {("a", "pay_in"), ("pay.in", "rival"), ("pay.in", "fraud"), ("fraud", "flags")}
    assert graph.affected("pay_in") == {}
    assert (graph.details("fraud")["principals"], graph.details("fraud")["notes"]) == (["User:fraud"], [])


def test_a_job_known_only_from_its_trace_is_one_node_with_its_clients(polling):
    own = [*source_clients("fraud", "detector", "pay.in"), seen("fraud", "producer-1", Action.WRITE, "flags")]
    graph = asked(polling, trace_of(), *own)
    assert graph.edges() == {("pay.in", "fraud"), ("fraud", "flags")}
    assert (graph.details("fraud")["type"], graph.details("fraud")["principals"]) == ("flink-job", ["User:fraud"])


def test_a_trace_goes_to_the_namesake_that_it_is_of(flink, polling):
    flink.submit("j1", reads="a")
    polling.poll()
    flink.submit("j0", reads="b")
    edges = asked(polling, trace_of(job_id="j0", reads="b")).edges()
    assert edges == {("a", "fraud"), ("b", "fraud (j0)"), ("fraud (j0)", "flags")}


def test_the_trace_of_an_unknown_submission_is_only_a_doubt(flink, polling):
    flink.submit("j1", reads="a")
    graph = asked(polling, trace_of(job_id="other"), seen("r", "r", Action.READ, "flags"))
    assert graph.affected("fraud") == {"flags": False, "r": False}
