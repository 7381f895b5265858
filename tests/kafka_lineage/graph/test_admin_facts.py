import pytest

from kafka_lineage.facts import Action, Activity, ActivityKey, Gauge, GaugeKey, History
from kafka_lineage.times import DAY, HOUR
from tests.support.log import CLUSTER, START, Log


@pytest.fixture
def log():
    log = Log()
    log.polled(0)
    for topic in ("orders", "payroll"):
        log.lists("topic", topic, {"partitions": 3})
    log.lists("group", "billing", {"topics": ["orders"], "client_ids": ["rdkafka"]})
    return log


def happened(log, action, topic, group=""):
    log.facts.append(Activity(ActivityKey(CLUSTER, "", "", action, topic, group), History.of([START])))


def test_with_no_audit_log_groups_give_the_readers_and_producers_are_said_to_be_unseen(log):
    assert log.ask().edges()["orders", "billing"]["evidence"] == ["declared"]
    happened(log, Action.ADVANCE, "orders", "billing")
    happened(log, Action.GROW, "orders")
    log.facts.append(Gauge(GaugeKey("kafka:c1", "billing", "lag"), START, {"orders": {"lag": 7, "rate": 2.0}}))
    ask = log.ask()
    edge = ask.edges()["orders", "billing"]
    assert (edge["state"], edge["lag"], edge["rate"]) == ("active", 7, 2.0)
    assert "no writer is known" in ask.nodes()["orders"]["notes"][0]
    [coverage] = ask.graph()["coverage"]
    assert (coverage["readers"], coverage["writers"]) == ("groups", "none")


@pytest.mark.parametrize("value", ["fast", [1], {"orders": 7}, {"orders": {"lag": "7", "rate": [2]}}])
def test_a_damaged_measure_is_not_known_and_its_flow_stands(log, value):
    log.client("svc").writes("orders")
    happened(log, Action.ADVANCE, "orders", "billing")
    for subject, measure in (("billing", "lag"), ("orders", "rate")):
        log.facts.append(Gauge(GaugeKey("kafka:c1", subject, measure), START, value))
    ask = log.ask()
    assert [(edge["state"], edge["lag"], edge["rate"]) for edge in ask.edges().values()] == [("active", None, None)] * 2
    assert ask.nodes()["orders"]["rate"] is None


def test_a_listed_group_is_the_audited_application(log):
    log.client("svc").joins("billing").reads("orders").writes("payroll")
    assert log.ask().flows() == {("orders", "billing"), ("billing", "payroll")}


def test_expired_offsets_do_not_remove_a_monthly_job(log):
    log.client("svc", "consumer-billing-1").reads("orders")
    log.lists("group", "billing", None, 7 * DAY)
    assert log.ask().affected("orders") == {"billing": True}


def test_a_topic_that_leaves_the_listing_is_removed(log):
    log.lists("topic", "payroll", None, HOUR)
    assert "payroll" not in log.ask().nodes()
    assert "payroll" in log.ask().nodes(at=HOUR - 1)


def test_acls_are_permitted_edges_on_request_less_what_is_denied(log):
    log.allows("intern", "READ", "TOPIC", "*")
    log.allows("intern", "ALL", "TOPIC", "pay", "PREFIXED", "DENY")
    ask = log.ask()
    assert ask.flows(include="permitted") - ask.flows() == {("orders", "intern")}
    assert ask.affected("orders", include="permitted") == {"billing": True, "intern": False}
