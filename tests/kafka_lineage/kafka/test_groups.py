import pytest
from aiokafka.errors import KafkaError
from confluent_kafka import Consumer, TopicPartition

from demo.local.process import free_port, wait_for
from kafka_lineage.kafka.groups import committed_offsets, describe_groups
from kafka_lineage.kafka.security import Connection


def test_an_unreachable_broker_is_an_error_for_each_group_and_not_an_empty_answer():
    found = committed_offsets(Connection.of(f"127.0.0.1:{free_port()}"), "test", ["a", "b"], 5)
    assert [isinstance(reply, KafkaError) for reply in found.values()] == [True, True]


@pytest.mark.broker
def test_a_coordinator_that_is_still_loading_is_never_taken_for_a_group_with_no_offsets(start_broker):
    broker = start_broker()
    broker.create_topics("t")
    consumer = Consumer(broker.client_config() | {"group.id": "g"})
    consumer.commit(offsets=[TopicPartition("t", 0, 7)], asynchronous=False)
    consumer.close()
    broker.restart()
    replies = []

    def answered():
        replies.append(committed_offsets(Connection.of(broker.bootstrap), "test", ["g"], 10)["g"])
        return not isinstance(replies[-1], KafkaError)

    wait_for(answered, "the group's offsets")
    assert replies[-1] == {"t": {0: 7}}


@pytest.mark.broker
@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_members_are_described_as_librdkafka_describes_them(broker, protocol):
    name, admin = f"described-{protocol}", broker.admin()
    broker.create_topics(name, partitions=3)
    consumer = Consumer(broker.client_config() | {"group.id": name, "client.id": "café", "group.protocol": protocol})
    consumer.subscribe([name])
    wait_for(lambda: consumer.poll(0.1) is None and len(consumer.assignment()) == 3, "its partitions")
    [ours] = describe_groups(Connection.of(broker.bootstrap), "test", {name: protocol}, 10)[name].members
    [theirs] = admin.describe_consumer_groups([name])[name].result().members
    consumer.close()
    assert ours == (theirs.client_id, theirs.host, {(name, 0), (name, 1), (name, 2)})
