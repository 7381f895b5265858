import pytest
from confluent_kafka import TopicPartition

from kafka_lineage.kafka.backlog import Backlog
from kafka_lineage.kafka.groups import describe_groups
from kafka_lineage.kafka.inspector import reader
from kafka_lineage.kafka.topics import client_name
from testbed.audit_load import event, new_producer
from testbed.pipeline import flows

pytestmark = pytest.mark.broker


@pytest.mark.long
def test_a_second_cluster_is_read_and_a_stalled_one_ends_the_forwarder(pipeline, start_broker, tmp_path):
    other = start_broker(users={"lineage": "secret"})
    other.create_topics("audit-east", "audit-west")
    config = tmp_path / "lineage.toml"
    config.write_text(f"""
        [[clusters]]
        brokers = ["{other.bootstrap}"]
        command_config = "{other.command_config("lineage")}"
        audit_topics = ["audit-east", "audit-west"]
    """)
    producer = new_producer(other.admin_config())

    def send(topic):
        producer.produce(topic, event("User:app", "app", "Produce", "orders"))
        producer.flush()

    def count_becomes(count):
        pipeline.wait(lambda: flows(pipeline.stored()) == {("User:app", "orders", "write"): count})

    forwarder = pipeline.start("forwarder", config=config, stall_timeout="14s")
    pipeline.start("aggregator")
    # Each is at offset 0 of its own topic, so they count three only if their origins are told apart.
    send("audit-east")
    send("audit-west")
    pipeline.send([event("User:app", "app", "Produce", "orders")])
    count_becomes(3)

    pipeline.wait(forwarder.passes)
    other.pause()
    pipeline.wait(lambda: not forwarder.passes("/healthz"))
    assert forwarder.running
    assert forwarder.wait() == 1
    assert "No progress for 14 s" in forwarder.log.read_text()


def test_an_audit_topic_that_is_recreated_is_counted_from_its_start(pipeline, broker):
    def send(*counts):
        producer = new_producer(broker.admin_config())
        for partition, count in enumerate(counts):
            events = [event("User:app", "app", "Produce", "orders")] * count
            pipeline.expect(events)
            for each in events:
                producer.produce(pipeline.audit_topic, each, partition=partition)
        assert producer.flush(60) == 0

    def waiting():
        backlog = Backlog(pipeline.inspector, group, [pipeline.audit_topic])
        backlog.measure()
        return backlog.records

    connection, group = pipeline.settings.connection(), client_name(pipeline.settings, "forwarder")
    forwarder = pipeline.start("forwarder")
    pipeline.start("aggregator")
    send(5, 5, 5)
    pipeline.settle()
    pipeline.wait(lambda: waiting() == 0)
    consumer = reader(connection, group)
    old_offsets = consumer.committed([TopicPartition(pipeline.audit_topic, number) for number in range(3)], 60)
    admin = broker.admin()
    admin.delete_topics([pipeline.audit_topic])[pipeline.audit_topic].result()
    pipeline.wait(lambda: pipeline.inspector.partition_count(pipeline.audit_topic) is None)
    broker.create_topics(pipeline.audit_topic, partitions=3)
    assert forwarder.wait() == 1
    assert "was recreated" in forwarder.log.read_text()
    pipeline.wait(lambda: not describe_groups(connection, "test", {group: "classic"}, 30)[group].members)
    # Kafka drops a deleted topic's offsets, but takes a commit that was under way for one of the new topic.
    consumer.commit(offsets=old_offsets, asynchronous=False)
    consumer.close()
    send(2, 5, 7)
    assert waiting() == 14
    forwarder.start()
    pipeline.settle()
    assert "are lost" not in forwarder.log.read_text()
