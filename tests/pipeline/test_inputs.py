"""What goes in, well formed or not, on one running forwarder and aggregator."""

import json
from io import BytesIO

import fastavro
import pytest
from confluent_kafka import Producer, TopicPartition

from kafka_lineage.clock import now
from kafka_lineage.facts import Action, Activity, ActivityKey, History, Statement
from kafka_lineage.facts.codec import encode_fact, encode_key
from kafka_lineage.facts.factset import RETENTION
from kafka_lineage.kafka.dead_letters import read_letters
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.kafka.records.schemas import FETCH
from kafka_lineage.kafka.topics import changelog_topic
from kafka_lineage.times import DAY, FUTURE_LIMIT, format_time
from testbed.audit_load import CLUSTER, event
from testbed.pipeline import Pipeline, flows

pytestmark = pytest.mark.broker

OLD = Activity(ActivityKey(CLUSTER, "User:old", "old", Action.READ, "archive"), History.of([now() - RETENTION - DAY]))
OLD_BUT_TRUE = Statement.of("test", "archive", "note", now() - RETENTION - DAY, "still so")


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    with Pipeline(broker, tmp_path_factory.mktemp("pipeline"), session_timeout="30s") as pipeline:
        publisher = Publisher(pipeline.settings, "test")
        publisher.publish([OLD_BUT_TRUE])
        for fact in (OLD, OLD_BUT_TRUE):
            publisher.sender.send(changelog_topic(pipeline.settings), encode_key(fact.key), encode_fact(fact))
        publisher.flush()
        services = pipeline.start("forwarder"), pipeline.start("aggregator")
        pipeline.wait(lambda: all(each.passes() for each in services))
        yield pipeline
        assert [each.stop() for each in services] == [0, 0], pipeline.logs()


def produce(pipeline, topic, value, **options):
    pipeline.producer.produce(topic, value, **options)
    pipeline.producer.flush()


def count_becomes(pipeline, flow, count):
    pipeline.wait(lambda: flows(pipeline.stored())[flow] == count, explain=lambda: f"{flow} never reached {count}")


def letters(pipeline, topic):
    return [each for each in read_letters(pipeline.inspector, pipeline.settings.dlq_topic) if each.topic == topic]


def records(pipeline, topic):
    ends = pipeline.inspector.ends(pipeline.inspector.partitions([topic]))
    return [message for tp, end in ends.items() for message in pipeline.inspector.read(*tp, 0, end)]


def test_a_fetch_is_an_avro_record_keyed_by_its_topic(running):
    running.send([event("User:billing", "consumer-billing-1", "FetchConsumer", "orders")])
    count_becomes(running, ("User:billing", "orders", "read"), 1)
    [message] = [each for each in records(running, running.settings.fetch_topic) if each.key() == b"orders"]
    record = fastavro.schemaless_reader(BytesIO(message.value()[10:]), FETCH)
    assert (record["user"], record["client_id"], record["requests"]) == ("User:billing", "consumer-billing-1", 1)


def test_a_cloudevent_in_binary_mode_counts(running):
    data = json.loads(event("User:binary", "binary", "Produce", "orders"))["data"]
    headers = {"ce_specversion": "1.0", "ce_time": format_time(now()), "content-type": "application/json", "x": None}
    produce(running, running.audit_topic, json.dumps(data), headers=headers)
    count_becomes(running, ("User:binary", "orders", "write"), 1)


def test_transaction_markers_between_events_hold_nothing_up(running, broker):
    producer = Producer({**broker.client_config(), "transactional.id": running.audit_topic, "log_level": 0})
    producer.init_transactions(60)
    for _ in range(2):
        producer.begin_transaction()
        producer.produce(running.audit_topic, event("User:txn", "txn", "Produce", "orders"), partition=1)
        producer.commit_transaction(60)
    count_becomes(running, ("User:txn", "orders", "write"), 2)
    running.wait(lambda: running.services[0].metric("lineage_lag_records") == 0)


def test_bad_input_is_a_dead_letter_and_a_warning_and_stops_nothing(running):
    bad = [b"not an event", None, b"x" * 2_000_000]
    for value in bad:
        produce(running, running.audit_topic, value, partition=2, key="k", headers={"trace": "t"})
    produce(running, running.audit_topic, event("User:after", "after", "Produce", "orders"), partition=2)
    produce(running, running.settings.facts_topic, b"\xc3\x01 not ours")
    count_becomes(running, ("User:after", "orders", "write"), 1)
    skipped = {running.audit_topic, running.settings.facts_topic}
    running.wait(lambda: {each.key.resource for each in running.stored().activities(Action.SKIPPED)} >= skipped)

    found = {each.size: each for each in running.wait(lambda: letters(running, running.audit_topic))}
    assert (found[12].value, found[12].partition, found[12].headers) == (bad[0], 2, {"trace": b"t"})
    assert "JSON" in found[12].reason
    assert not found[2_000_000].is_whole
    assert running.wait(lambda: letters(running, running.settings.facts_topic))[0].value == b"\xc3\x01 not ours"
    listed = json.loads(running.run("dead-letters", "--format", "json").stdout)
    assert "not an event" in [row["value"] for row in listed["rows"]]
    assert running.services[0].metric("lineage_dead_letters_total") >= 2


def test_a_letter_that_is_replayed_twice_counts_once(running):
    flow, due = ("User:early", "orders", "write"), now() + 15_000
    running.send([event("User:early", "early", "Produce", "orders", at=due + FUTURE_LIMIT)])
    running.send([event("User:early", "early", "Produce", "orders")])
    count_becomes(running, flow, 1)
    running.wait(lambda: now() > due and any("future" in each.reason for each in letters(running, running.audit_topic)))
    for _ in range(2):
        assert json.loads(running.run("dead-letters", "--replay", "--format", "json").stdout)["understood"] == 1
    running.send([event("User:early", "early", "Produce", "orders")] * 10)
    count_becomes(running, flow, 12)


def test_openlineage_events_become_facts_and_bad_ones_keep_their_secrets(running):
    topic = running.settings.openlineage_topic
    run_event = {
        "eventType": "COMPLETE",
        "eventTime": format_time(now()),
        "run": {"runId": "0195c7a2-6f1e-7b3c-8d4a-5e6f7a8b9c0d"},
        "job": {"namespace": "etl", "name": "nightly"},
        "inputs": [{"namespace": "postgres://db:5432", "name": "shop.public.orders"}],
    }
    produce(running, topic, b'{"password": "CANARY"')
    produce(running, topic, json.dumps(run_event))
    [read] = running.wait(lambda: running.stored().activities(Action.JOB_READ))
    assert read.key.resource == "shop.public.orders"
    [letter] = running.wait(lambda: letters(running, topic))
    assert "CANARY" not in repr(letter) + running.logs()


def test_old_activity_expires_but_a_statement_that_holds_does_not(running):
    running.wait(lambda: running.stored().get(OLD.key) is None)
    assert running.stored().get(OLD_BUT_TRUE.key) == OLD_BUT_TRUE


def test_a_former_owner_s_late_write_is_mended(running):
    flow, changelog = ("User:zombie", "orders", "write"), changelog_topic(running.settings)
    running.send([event("User:zombie", "zombie", "Produce", "orders")])
    count_becomes(running, flow, 1)
    [stale] = [each for each in records(running, changelog) if b"User:zombie" in each.key()]
    running.send([event("User:zombie", "zombie", "Produce", "orders")] * 4)
    count_becomes(running, flow, 5)
    produce(running, changelog, stale.value(), key=stale.key(), partition=stale.partition())
    running.wait(lambda: running.services[1].metric("lineage_facts_repaired_total") == 1)
    count_becomes(running, flow, 5)


def test_input_deleted_before_it_was_read_is_reported(running, broker):
    forwarder, admin = running.services[0], broker.admin()
    produce(running, running.audit_topic, event("User:gap", "gap", "Produce", "orders"), partition=0)
    count_becomes(running, ("User:gap", "orders", "write"), 1)
    assert forwarder.stop() == 0
    for _ in range(3):
        produce(running, running.audit_topic, event("User:gap", "gap", "Produce", "orders"), partition=0)
    end = running.inspector.ends([(running.audit_topic, 0)])[running.audit_topic, 0]
    for deletion in admin.delete_records([TopicPartition(running.audit_topic, 0, end - 1)]).values():
        deletion.result()
    forwarder.start()
    count_becomes(running, ("User:gap", "orders", "write"), 2)
    running.wait(lambda: any(each.key.group == "lost" for each in running.stored().activities(Action.SKIPPED)))
    assert forwarder.metric("lineage_records_lost_total") == 2
