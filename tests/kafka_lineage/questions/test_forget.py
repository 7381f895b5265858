import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_lineage.errors import BadQuestion, NoSuchEdge, NoSuchNode
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History, Statement
from kafka_lineage.facts.codec import decode_fact, encode_fact
from kafka_lineage.facts.polls import Poll, differences, health
from kafka_lineage.facts.withdrawals import ENTRIES_PER_FACT
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.times import DAY, HOUR, MINUTE, format_time
from testbed import openlineage as ol
from tests.support.log import START, Asker, Log, fold, scope

THEN = 2 * HOUR
SINK = {"connector.class": "io.confluent.connect.s3.S3SinkConnector", "topics": "orders,refunds", "s3.bucket.name": "b"}


class Estate:
    def __init__(self, log=None):
        self.facts = FactSet()
        self.add(log or shop())

    def add(self, log, origin="log"):
        self.facts.add_all([*fold(log.lines, origin), *log.facts])

    def ask(self):
        return Asker(Lineage(FactSet(decode_fact(encode_fact(fact)) for fact in self.facts)))

    def forget(self, node, to=None, at=THEN):
        lineage = Lineage(self.facts)
        if to:
            edge = Asker(lineage).edges(include="denied")[node, to]["id"]
            statements, answer = lineage.forget_edge(edge, START + at, "ana")
        else:
            statements, answer = lineage.forget_node(node, START + at, "ana")
        self.facts.add_all(statements)
        return answer

    def poll(self, source, listing, at):
        self.facts.add_all([*differences(self.facts, source, Poll(listing), START + at), health(source, START + at)])

    def gate(self, topic, now, **options):
        return self.ask().lineage.impact(scope(now=now, live=True), topic, gate=GateOptions(**options))["gate"]


def shop():
    log = Log()
    log.client("checkout", "checkout").writes("orders")
    log.client("billing", "billing").joins("billing").reads("orders", range(5)).commits("billing", "orders")
    log.client("billing", "billing").reads("refunds").writes("invoices")
    log.client("qa", "load-test").writes("orders", range(0, HOUR, MINUTE)).writes("scratch")
    return log


REAL = {("checkout", "orders"), ("orders", "billing"), ("refunds", "billing"), ("billing", "invoices")}
TESTS = {("load-test", "orders"), ("load-test", "scratch")}


def test_a_node_is_gone_at_every_moment_and_its_topics_say_by_whom():
    estate = Estate()
    assert estate.forget("load-test")["topics"] == ["orders", "scratch"]
    asked = estate.ask()
    assert asked.flows() == asked.flows(at=MINUTE) == asked.flows(include="removed,internal,denied") == REAL
    assert "scratch" not in asked.nodes()
    assert asked.nodes()["orders"]["notes"] == [f"load-test was forgotten at {format_time(START + THEN)} by ana."]
    assert "load-test" not in str(asked.lineage.diff(scope(), format_time(START - DAY))["added"]["edges"])
    assert asked.lineage.diff(scope(), format_time(START + MINUTE))["removed"] == {"nodes": [], "edges": []}
    assert asked.graph()["at"] == Estate().ask().graph()["at"]
    with pytest.raises(NoSuchNode):
        asked.lineage.details(scope(), "load-test")


def test_a_replay_or_an_older_export_does_not_bring_it_back():
    estate, older = Estate(), shop()
    estate.forget("load-test")
    older.client("qa", "load-test").writes("refunds", -DAY)
    estate.add(older, "another file")
    assert estate.ask().flows() == REAL


def test_new_evidence_brings_it_back_alone_with_its_id():
    estate, later = Estate(), Log()
    before = estate.ask().nodes()["load-test"]["id"]
    estate.forget("load-test")
    later.client("qa", "load-test").writes("orders", [3 * HOUR, 3 * HOUR + 1])
    estate.add(later, "later")
    asked = estate.ask()
    assert asked.flows() == REAL | {("load-test", "orders")}
    edge = asked.edges()["load-test", "orders"]
    assert (edge["first_seen"], edge["requests"], edge["source"]) == (format_time(START + 3 * HOUR), 2, before)
    assert asked.flows(at=HOUR) == REAL
    estate.forget("load-test", at=4 * HOUR)
    assert estate.ask().flows() == REAL


def test_evidence_dated_ahead_of_the_clock_goes_too():
    estate = Estate()
    estate.forget("load-test", at=30 * MINUTE)
    assert estate.ask().flows() == REAL


def test_one_flow_goes_and_leaves_no_doubt():
    estate = Estate()
    edge = estate.ask().edges()["orders", "billing"]["id"]
    assert estate.forget("orders", "billing")["name"] == "orders → billing"
    assert estate.ask().flows() == (REAL | TESTS) - {("orders", "billing")}
    assert estate.ask().affected("orders") == {}
    with pytest.raises(NoSuchEdge):
        estate.ask().lineage.forget_edge(edge, START + THEN, "ana")


def test_a_topic_goes_with_all_its_flows():
    estate = Estate()
    estate.forget("orders")
    assert estate.ask().flows(include="removed") == {flow for flow in REAL | TESTS if "orders" not in flow}
    assert "orders" not in estate.ask().nodes(include="removed")


def test_a_later_join_hides_no_evidence_of_the_other_client():
    log, later = Log(), Log()
    log.client("one", "reader-a").reads("wrong")
    log.client("two", "reader-b").joins("g").reads("right")
    estate = Estate(log)
    estate.forget("reader-a")
    later.client("one", "reader-a").joins("g", 3 * HOUR)
    estate.add(later, "later")
    assert estate.ask().flows() == {("right", "g")}


def test_a_flow_that_rests_on_shared_commits_is_refused():
    log = Log()
    for number, group in enumerate("ab"):
        log.client("shared").joins(group).reads("orders").commits(group, "orders", number * MINUTE, number)
    with pytest.raises(BadQuestion, match="cannot be told from those of b"):
        Estate(log).forget("orders", "a")


def test_the_gate_is_blocked_for_one_period_on_the_topics_concerned_alone():
    log = shop()
    log.watched(-40 * DAY, 40 * DAY)
    log.polled(0)
    log.facts.append(Activity(ActivityKey("c1", "", "", Action.GROW, "scratch"), History.of([START])))
    estate = Estate(log)
    estate.forget("load-test")
    gate = estate.gate("scratch", DAY)
    assert (gate["verdict"], [each["code"] for each in gate["blockers"]]) == ("unknown", ["forgotten"])
    assert "by ana" in gate["blockers"][0]["message"]
    assert estate.gate("scratch", DAY, accept=("forgotten",))["verdict"] == "unused"
    assert estate.gate("scratch", 36 * DAY)["verdict"] == "unused"
    assert estate.gate("invoices", DAY)["blockers"] == []


def test_the_gate_and_the_reports_know_a_topic_of_which_nothing_is_left():
    estate = Estate()
    estate.forget("billing")
    assert "forgotten" in [each["code"] for each in estate.gate("refunds", DAY)["blockers"]]
    certain = {row["topic"]: row["certain"] for row in estate.ask().rows("unread", now=DAY, live=True)}
    assert certain == {"orders": False, "scratch": True}


@pytest.mark.parametrize("target", [("old",), ("t", "old"), ("t",)])
def test_what_a_cluster_still_lists_comes_back_with_its_next_poll(target):
    listing = {("t", "topic"): {"partitions": 1}, ("old", "group"): {"topics": ["t"]}}
    estate = Estate(Log())
    estate.poll("kafka:c1", listing, THEN - MINUTE)
    assert "still lists it" in estate.forget(*target)["notes"][0]
    assert estate.ask().flows(include="removed") == set()
    estate.poll("kafka:c1", listing, THEN + MINUTE)
    assert estate.ask().flows() == {("t", "old")}
    assert estate.ask().flows(at=THEN - 1) == set()
    assert differences(estate.facts, "kafka:c1", Poll(listing), START + THEN + HOUR) == []


@pytest.mark.parametrize("target", [("lake",), ("orders", "lake"), ("orders",)])
def test_a_connector_comes_back_only_if_its_own_collector_polls_again(target):
    listing = {("lake", "connector"): {"settings": SINK, "kind": "sink", "cluster": "c1"}}
    estate = Estate(Log())
    estate.poll("connect:http://c", listing, 0)
    before = estate.ask().flows()
    assert {("orders", "lake"), ("refunds", "lake")} <= before
    estate.forget(*target)
    estate.poll("connect:http://other", {}, THEN + 1)
    left = estate.ask().flows(include="removed")
    assert ("orders", "lake") not in left
    assert (("refunds", "lake") in left) == (target != ("lake",))
    estate.poll("connect:http://c", listing, THEN + MINUTE)
    assert estate.ask().flows() == before
    assert ("orders", "lake") not in estate.ask().flows(at=THEN)


@pytest.mark.parametrize("run", [1, None])
@pytest.mark.parametrize("target", [("etl",), ("etl", "d.s.out"), ("d.s.out",)])
def test_a_job_its_flow_or_its_dataset_stays_away_until_a_later_event(target, run):
    def events(second):
        output = ol.dataset("d.s.out", schema=ol.schema("id"))
        return ol.facts_from([ol.event("COMPLETE", ["d.s.in"], [output], run=run and second + 1, second=second)])

    noon, estate = ol.NOON - START, Estate(Log())
    estate.facts.add_all(events(0))
    estate.forget(*target, at=noon + HOUR)
    estate.facts.add_all(events(60))
    assert estate.ask().flows(include="removed") == (set() if target == ("etl",) else {("d.s.in", "etl")})
    assert len(target) == 2 or target[0] not in estate.ask().nodes(include="removed")
    estate.facts.add_all(events(7200))
    assert estate.ask().flows() == {("d.s.in", "etl"), ("etl", "d.s.out")}
    assert ("etl", "d.s.out") not in estate.ask().flows(at=noon + HOUR)


def test_a_long_withdrawal_is_stored_in_parts():
    log = Log()
    for number in range(ENTRIES_PER_FACT + 1):
        log.client("qa", "fan").writes(f"t{number}")
    estate = Estate(log)
    estate.forget("fan")
    assert len(estate.facts.statements("withdrawal")) == 2
    assert estate.ask().flows() == set()


def test_the_stored_form_and_a_damaged_one():
    estate = Estate()
    value = {"name": "load-test", "patterns": [["c1", "User:qa", "load-test", None, None]]}
    estate.facts.add(Statement.of("forget", "x 1 0", "withdrawal", START + THEN, value, "ana"))
    assert estate.ask().flows() == REAL
    estate.facts.add(Statement.of("forget", "y 1 0", "withdrawal", START + THEN, {"topics": 7}))
    assert "skipped-input" in estate.ask().warnings()


@given(
    st.lists(st.integers(0, 500 * DAY) | st.integers(0, HOUR), min_size=1),
    st.integers(0, 500 * DAY) | st.integers(0, HOUR),
)
def test_a_history_keeps_its_end_and_nothing_from_before(times, moment):
    left = History.of(times).after(moment)
    assert (left is None) == (max(times) <= moment)
    if left:
        assert left.last == max(times)
        assert moment < left.first <= left.last
        assert left.last_by(moment) is None
        assert all(start > moment for start, _ in left.spans())
