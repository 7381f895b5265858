import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafka_lineage.errors import NoSuchNode
from kafka_lineage.times import DAY, HOUR, MINUTE, SECOND
from tests.support.log import Log, scope


@pytest.fixture
def log():
    return Log()


def states(ask, **options):
    return {name: node["state"] for name, node in ask.nodes(**options).items()}


def test_an_idle_application_is_still_a_dependant(log):
    for number, name in enumerate("ABC", 1):
        times = [10 * HOUR] if name == "B" else [10 * HOUR, 12 * HOUR]
        log.client(name).reads(f"t{number}", times).writes(f"t{number + 1}", times)
    ask = log.ask()
    assert [states(ask)[name] for name in "ABC"] == ["active", "idle", "active"]
    assert list(ask.affected("t1")) == ["A", "t2", "B", "t3", "C", "t4"]
    assert list(ask.affected("t1", since="10m")) == ["A", "t2"]
    assert set(states(ask, at=10 * HOUR).values()) == {"active"}
    assert ask.nodes(at=9 * HOUR) == {}
    with pytest.raises(NoSuchNode):
        ask.affected("t1", at=9 * HOUR)


def test_a_silent_feed_idles_nobody_and_says_so(log):
    log.client("a").reads("t", range(0, HOUR, MINUTE)).writes("u", range(0, HOUR, MINUTE))
    ask = log.ask()
    assert set(states(ask, live=True, now=DAY).values()) == {"active"}
    assert ask.warnings(live=True, now=DAY) == {"feed-silent"}


def test_a_gap_is_a_gap_and_not_everyone_stopping(log):
    times = [*range(0, HOUR, MINUTE), *range(3 * HOUR, 4 * HOUR, MINUTE)]
    log.client("a").reads("t", times).writes("u", times)
    ask = log.ask()
    assert ask.graph()["coverage"][0]["gaps"] == [{"from": "2026-01-05T01:00:00Z", "to": "2026-01-05T03:00:00Z"}]
    assert states(ask, at=2 * HOUR)["a"] == "active"
    assert [change["what"] for change in ask.lineage.diff(scope(), "230m")["changed"]] == ["gap"]


def test_an_application_is_idle_once_its_last_instance_leaves(log):
    first, second = (
        log.client("a", "consumer-g-1", address=f"192.0.2.{n}").joins("g").reads("t", SECOND) for n in (1, 2)
    )
    first.leaves("g", 2 * SECOND)
    assert states(log.ask())["g"] == "active"
    second.leaves("g", 3 * SECOND)
    assert states(log.ask())["g"] == "idle"
    first.reads("t", 9 * SECOND)
    assert states(log.ask())["g"] == "active"


def test_stragglers_do_not_revive_a_deleted_topic_and_a_new_one_does(log):
    reader, admin = log.client("a", "consumer-g-1").reads("t", [0, HOUR + 45]), log.client("ops")
    admin.deletes("t", HOUR)
    reader.commits("g", "t", 2 * HOUR)
    assert "t" not in log.ask().nodes()
    assert log.ask().edges(include="removed")["t", "g"]["state"] == "removed"
    assert log.ask().flows(at=HOUR - 1) == {("t", "g")}
    admin.creates("t", 3 * HOUR)
    assert "t" in log.ask().nodes()
    assert log.ask().affected("t") == {"g": False}
    reader.reads("t", 3 * HOUR + 45)
    assert log.ask().flows() == {("t", "g")}
    assert log.ask().flows(at=2 * HOUR) == set()


def test_traffic_shows_that_a_granted_delete_did_not_last(log):
    log.client("ops").deletes("t")
    log.client("a").writes("t", 5 * MINUTE)
    assert log.ask().flows() == {("a", "t")}


def test_deleting_records_deletes_no_topic(log):
    log.client("a").writes("t").does("DeleteRecords", "Delete", "Topic", "t", SECOND)
    assert states(log.ask())["t"] == "active"


def test_a_delete_that_names_no_topic_is_a_warning(log):
    log.client("ops").does("DeleteTopics", "Delete", "Cluster", "kafka-cluster")
    assert "unnamed-deletion" in log.ask().warnings()


requests = st.tuples(st.integers(0, 4), st.booleans(), st.integers(0, 4), st.integers(0, 60))


@settings(max_examples=150)
@given(
    st.lists(requests, min_size=1, max_size=30),
    st.integers(0, 60),
    st.sampled_from([MINUTE, HOUR, DAY]),
    st.booleans(),
    st.none() | st.integers(1, 30),
)
def test_impact_at_any_moment_equals_a_naive_model(listed, moment, unit, upstream, recent):
    """Events fall on the start of a bucket and questions on its end, so the stored precision loses nothing."""
    log, at = Log(), (moment + 1) * unit - 1
    flows = set()
    for app, writes, topic, time in listed:
        client = log.client(f"a{app}")
        (client.writes if writes else client.reads)(f"t{topic}", time * unit)
        if time <= moment and (recent is None or time > moment - recent):
            flows.add((f"a{app}", f"t{topic}") if writes else (f"t{topic}", f"a{app}"))
    ask = log.ask()
    options = {"at": at, "since": recent and f"{(recent * unit - 1) / SECOND}s"}
    assert ask.flows(**options) == flows
    for start in {source for source, _ in flows}:
        distances, frontier, distance = {}, {start}, 0
        while frontier:
            distances |= dict.fromkeys(frontier, distance)
            frontier = {a if upstream else b for a, b in flows if (b if upstream else a) in frontier} - distances.keys()
            distance += 1
        del distances[start]
        hits = ask.lineage.impact(scope(**options), start, upstream)["affected"]
        assert {hit["node"]["name"]: hit["distance"] for hit in hits} == distances


def test_a_refused_creation_neither_makes_a_topic_nor_revives_one():
    log = Log()
    log.client("ops").writes("old").deletes("old", HOUR)
    app = log.client("app", "adminclient-1")
    for topic in ("old", "never", "later"):
        app.does("CreateTopics", "Create", "Topic", topic, 2 * HOUR, granted=False)
        app.does("CreateTopics", "DescribeConfigs", "Topic", topic, 2 * HOUR)
    app.does("CreateTopics", "DescribeConfigs", "Topic", "later", 3 * HOUR)
    assert {name for name, node in log.ask().nodes().items() if node["type"] == "topic"} == {"later"}
