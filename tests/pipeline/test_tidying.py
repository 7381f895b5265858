"""The limit on names, and what was forgotten, outlive the services."""

import asyncio

import pytest

from kafka_lineage.clock import now
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import NAMES_PER_PRINCIPAL, OVERFLOW
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.stores.changelog import ChangelogStore
from kafka_lineage.times import HOUR
from testbed.audit_load import send_all
from testbed.churn import audit_lines

pytestmark = pytest.mark.broker


async def publish(settings, facts):
    store = ChangelogStore(settings)
    await store.start()
    await store.publish(facts)
    await store.stop()


def test_across_a_restart(pipeline):
    def send(clients, user="etl"):
        lines = audit_lines(then, [(client, "Produce", "t") for client in clients], user, life=0)
        send_all(pipeline.producer, pipeline.audit_topic, lines, 1, 500)
        assert pipeline.producer.flush(60) == 0

    def writers():
        return {fact.key.normalised_id for fact in pipeline.stored().activities(Action.WRITE)}

    then, services = now() - HOUR, [pipeline.start("forwarder"), pipeline.start("aggregator")]
    send(["load-test"], "qa")
    send(f"job-{number:06}" for number in range(NAMES_PER_PRINCIPAL))
    pipeline.wait(lambda: len(writers()) == NAMES_PER_PRINCIPAL + 1)
    asyncio.run(publish(pipeline.settings, Lineage(pipeline.stored()).forget_node("load-test", now(), "ana")[0]))
    for service in services:
        service.stop()

    before = writers()
    send(["load-test"], "qa")
    send([*(f"job-9{number:05}" for number in range(100)), "billing"])
    pipeline.start("forwarder"), pipeline.start("aggregator")
    pipeline.wait(lambda: {OVERFLOW, "billing"} <= writers() and pipeline.stored().statements("withdrawal"))
    assert writers() - before == {OVERFLOW, "billing"}
    names = {node["name"] for node in Lineage(pipeline.stored()).graph(QueryScope(now=now()))["nodes"]}
    assert ("billing" in names, "load-test" in names) == (True, False)
