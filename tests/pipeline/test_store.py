"""The changelog store, and the refusal of what a later release wrote."""

import asyncio
import json

import pytest

from kafka_lineage.clock import now
from kafka_lineage.facts import Statement
from kafka_lineage.facts.codec import encode_fact, encode_key
from kafka_lineage.kafka.security import SetupError
from kafka_lineage.kafka.sender import Sender
from kafka_lineage.kafka.topics import changelog_topic, ensure_topics
from kafka_lineage.stores.changelog import ChangelogStore

pytestmark = pytest.mark.broker


def note(number):
    return Statement.of("test", f"subject-{number}", "note", now(), number)


def log(pipeline, rows):
    sender = Sender(pipeline.settings.connection(), "test")
    for key, value in rows:
        sender.send(changelog_topic(pipeline.settings), encode_key(key), value)
    sender.flush()


def with_store(settings, check):
    async def main():
        store = ChangelogStore(settings)
        await store.start()
        try:
            async with asyncio.timeout(120):
                await check(store)
        finally:
            await store.stop()

    asyncio.run(main())


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.005)


def test_ready_means_that_replay_has_caught_up(pipeline):
    notes = [note(number) for number in range(6000)]
    log(pipeline, [*((each.key, encode_fact(each)) for each in notes), (notes[0].key, None), (notes[1].key, b"junk")])

    async def check(store):
        assert not store.status().ready
        await until(lambda: store.status().ready)
        assert {each.key for each in store.facts} == {each.key for each in notes[1:]}

    with_store(pipeline.settings, check)


def test_what_is_published_is_seen_at_once_and_a_missing_aggregator_is_a_warning(pipeline, monkeypatch):
    monkeypatch.setattr("kafka_lineage.stores.changelog.LOOK_INTERVAL", 0.5)
    fact = note(1)

    async def check(store):
        await store.publish([fact])
        assert store.facts.get(fact.key) == fact
        await until(lambda: [each["code"] for each in store.status().warnings] == ["aggregator-behind"])
        await until(lambda: store.status().backlog["aggregator"])
        assert store.status().backlog == {"aggregator": 1, "forwarder": 0}

    with_store(pipeline.settings_with(stall_timeout="2s"), check)


def test_a_newer_format_is_refused_and_never_skipped(pipeline):
    fact = note(1)
    log(pipeline, [(fact.key, json.dumps({"v": 99, "fact": "hologram"}).encode())])
    aggregator = pipeline.start("aggregator")

    async def check(store):
        await until(lambda: not store.status().alive)
        assert not store.status().ready
        assert "format version 99" in store.status().warnings[0]["message"]

    with_store(pipeline.settings, check)
    assert aggregator.wait() == 2
    assert "upgrade kafka-lineage" in aggregator.log.read_text()


def test_topics_that_exist_set_the_partition_count_and_must_agree(pipeline, broker):
    assert ensure_topics(pipeline.settings_with(partitions=7)) == 3
    odd = f"{pipeline.audit_topic}-odd"
    broker.create_topics(odd, partitions=2)
    with pytest.raises(SetupError, match=f"{odd} has 2"):
        ensure_topics(pipeline.settings_with(facts_topic=odd))
