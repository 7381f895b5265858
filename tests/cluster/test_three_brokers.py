"""One cluster's life, in order: the plugin is rolled out, every broker is restarted, and then a leader crashes."""

import re
import time

import pytest

from kafka_lineage.clock import now
from kafka_lineage.facts import Action
from kafka_lineage.kafka.topics import changelog_topic
from kafka_lineage.times import format_time
from tests.support.shop import Stalls

pytestmark = [pytest.mark.cluster, pytest.mark.broker]

LONGEST_STALL = 30


def named_by_doctor(shop):
    status, findings = shop.doctor()
    named = [int(re.match(r"Broker (\d+) ", each["message"])[1]) for each in findings if each["status"] == "failed"]
    assert status == bool(named)
    return named


def named_by_gate(shop):
    gate = shop.gate("legacy")
    messages = [each["message"] for each in gate["blockers"] if each["code"] == "brokers-unwatched"]
    assert gate["verdict"] == "unknown"
    return sorted(map(int, re.findall(r"on broker (\d+) of", " ".join(messages))))


def assert_only_the_unused_topic_passes(shop):
    def explain():
        return shop.gate("legacy")

    shop.pipeline.wait(lambda: shop.gate("legacy")["verdict"] == "unused", 45, explain, pause=1)
    used = shop.gate("orders")
    assert (used["verdict"], sorted(user["name"] for user in used["users"])) == ("used", ["billing", "packing", "till"])


def assert_nothing_is_lost(shop, visits):
    shop.pipeline.settle()
    assert len(visits) > 5
    shop.pipeline.wait(lambda: shop.visitors() >= visits, 30, lambda: f"unseen: {visits - shop.visitors()}")
    assert [*shop.pipeline.stored().activities(Action.SKIPPED, Action.DROPPED)] == []
    assert [service.role for service in shop.pipeline.services if not service.running] == []


def test_a_rollout_blocks_the_gate_and_names_the_brokers_that_lack_the_plugin(shop):
    restarts = []
    for done, broker in enumerate(shop.cluster.brokers):
        lacking = [1, 2, 3][done:]
        assert named_by_doctor(shop) == lacking
        shop.pipeline.wait(lambda: named_by_gate(shop) == lacking, 30, lambda: shop.gate("legacy"))  # noqa: B023
        broker.plugin = True
        shop.restart(broker)
        shop.since = format_time(now())
        restarts.append(shop.since)
    assert shop.doctor() == (0, [])
    # A period that reaches back into the rollout stays blocked.
    shop.since = restarts[0]
    assert named_by_gate(shop) == [2, 3]
    shop.since = restarts[-1]
    assert_only_the_unused_topic_passes(shop)


def test_a_rolling_restart_loses_nothing_and_stalls_briefly(shop):
    with Stalls(shop).measuring() as stalls:
        for broker in shop.cluster.brokers:
            shop.restart(broker)
    print("Longest waits, in seconds:", stalls.longest)
    assert max(stalls.longest.values()) < LONGEST_STALL
    assert_nothing_is_lost(shop, set(stalls.visits))
    assert_only_the_unused_topic_passes(shop)


def test_a_killed_leader_loses_nothing_and_stalls_briefly(shop):
    # It is also our only bootstrap server, and stays down for longer than we may stall.
    victim = shop.cluster.brokers[0]
    topics = {shop.pipeline.audit_topic, changelog_topic(shop.pipeline.settings), "__consumer_offsets", "visits"}
    shop.pipeline.wait(lambda: {topic for (topic, _), node in shop.cluster.leaders().items() if node == 1} >= topics)
    with Stalls(shop).measuring() as stalls:
        time.sleep(3)
        victim.stop(grace=0)
        killed = time.monotonic()
        time.sleep(LONGEST_STALL + 2)
        warnings = shop.api.get("/api/v1/graph").json()["warnings"]
        victim.start()
        shop.cluster.wait_until_in_sync()
    print("Longest waits, in seconds:", stalls.longest)
    assert max(stalls.longest.values()) < LONGEST_STALL
    assert not {each["code"] for each in warnings} & {"collector-down", "groups-unread", "topics-hidden"}
    # The events of a broker's last moments die with it.
    assert_nothing_is_lost(shop, {name for name, at in stalls.visits.items() if abs(at - killed) > 1})
    assert_only_the_unused_topic_passes(shop)


def test_coverage_and_retire_tell_what_happened(shop):
    found = shop.api.get("/api/v1/coverage", since=shop.since).json()
    [cluster] = [each for each in found["clusters"] if each["cluster"] == shop.cluster.cluster_id]
    states = {broker["id"]: {span["state"] for span in broker["spans"]} for broker in cluster["brokers"]}
    assert states == {node: {"watched", "down"} for node in "123"}
    assert (cluster["controllers"], cluster["offsets"]["unaudited"]) == (["100"], [])
    assert cluster["offsets"]["groups_moved"] == 2
    assert shop.api.get("/api/v1/retire", topic="legacy", since=shop.since).json()["never_written"]
    groups = shop.api.get("/api/v1/retire", topic="orders", since=shop.since).json()["groups"]
    assert [(each["group"], each["members"]) for each in groups] == [("billing", 1), ("packing", 1)]
