"""Which topic a name stands for: across a deletion, and across a cluster's addresses."""

import pytest

from kafka_lineage.graph.model import make_id
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.times import HOUR
from testbed.openlineage import event, facts_from
from tests.support.log import Log, scope


@pytest.mark.parametrize("shown_by", ["create", "traffic", "id"])
def test_the_old_topics_reader_is_only_a_possible_reader_of_the_new(shown_by):
    log = Log()
    log.client("old").reads("orders")
    log.client("both").reads("orders", [0, 3 * HOUR])
    if shown_by == "id":
        log.lists("topic", "orders", {"id": "one"})
        log.lists("topic", "orders", {"id": "two"}, HOUR)
    else:
        log.client("ops").deletes("orders", HOUR)
    if shown_by == "create":
        log.client("ops").creates("orders", HOUR + 5)
    ask = log.ask()
    assert ask.affected("orders") == {"both": True, "old": False}
    assert ask.flows() == {("orders", "both")}
    assert ask.affected("orders", at=HOUR - 1) == {"both": True, "old": True}
    gate = ask.lineage.impact(scope(since="1000d"), "orders", gate=GateOptions())["gate"]
    assert {user["name"] for user in gate["users"]} == {"both", "old"}


def test_a_delete_that_failed_or_more_partitions_end_nothing():
    log = Log()
    log.lists("topic", "orders", {"id": "one", "partitions": 1})
    log.lists("topic", "orders", {"id": "one", "partitions": 2}, 2 * HOUR)
    log.client("old").reads("orders")
    log.client("ops").deletes("orders", HOUR)
    assert log.ask().affected("orders") == {"old": True}


@pytest.mark.parametrize(("bootstrap", "certain"), [(["lb:9093"], True), ([], False)])
def test_a_job_that_names_a_topic_by_its_bootstrap_address_is_not_missed(bootstrap, certain):
    log = Log()
    log.polled(0)
    log.lists("cluster", "", {"brokers": ["b1:9092"], "bootstrap": bootstrap})
    log.lists("topic", "orders", {})
    log.facts += facts_from([event(job="spark", inputs=[{"namespace": "kafka://lb:9093", "name": "orders"}])])
    lineage = log.ask().lineage
    answer = lineage.impact(scope(), "topic:orders")
    [hit] = [hit for hit in answer["affected"] if hit["node"]["type"] == "job"]
    assert hit["certain"] is certain
    assert certain or "lineage.toml" in hit["doubt"]
    assert answer["coverage"][0]["brokers"] == [*bootstrap, "b1:9092"]
    assert lineage.details(scope(), make_id("topic", "kafka://lb:9093", "orders"))["name"] == "orders"
