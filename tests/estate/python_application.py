"""One Python application of the estate. Arguments: its name, and confluent-kafka settings as JSON."""

import asyncio
import contextlib
import json
import sys
import time

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, KafkaException, Producer
from confluent_kafka.admin import AdminClient, OffsetSpec

from testbed.estate_design import APPLICATIONS, FORBIDDEN_TOPIC


def copy(application, config):
    transactional = "transactional" in application.traits
    if "chosen-id" in application.traits:
        config["client.id"] = application.name
    consumer = producer = None
    for group, topics in application.reads.items():
        protocol = "consumer" if "new-protocol" in application.traits else "classic"
        settings = {"group.id": group, "group.protocol": protocol, "enable.auto.commit": not transactional}
        consumer = Consumer(config | settings | {"auto.offset.reset": "earliest"})
        consumer.subscribe(topics)
    if application.writes:
        producer = Producer(config | ({"transactional.id": "vat-returns"} if transactional else {}))
    if transactional:
        producer.init_transactions()
    while True:
        time.sleep(0.5)
        if (consumer is not None and not consumer.consume(1000, 0.1)) or producer is None:
            continue
        if transactional:
            producer.begin_transaction()
        for topic in application.writes:
            producer.produce(topic, application.name, partition=0)
        if transactional:
            positions = consumer.position(consumer.assignment())
            producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
            producer.commit_transaction()
        producer.flush()


async def copy_with_aiokafka(application, config):
    from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

    options = {
        "bootstrap_servers": config["bootstrap.servers"],
        "security_protocol": config["security.protocol"],
        "sasl_plain_username": config.get("sasl.username"),
        "sasl_plain_password": config.get("sasl.password"),
    }
    ((group, topics),) = application.reads.items()
    consumer = AIOKafkaConsumer(*topics, group_id=group, auto_offset_reset="earliest", **options)
    async with consumer, AIOKafkaProducer(**options) as producer:
        async for record in consumer:
            for topic in application.writes:
                await producer.send(topic, record.value, partition=0)


def monitor(config):
    admin = AdminClient(config)
    while True:
        for group in admin.list_consumer_groups().result().valid:
            if group.type.name not in ("CLASSIC", "CONSUMER"):
                continue
            for reply in admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group.group_id)]).values():
                if not reply.exception() and (partitions := reply.result().topic_partitions):
                    for end in admin.list_offsets(dict.fromkeys(partitions, OffsetSpec.latest())).values():
                        end.exception()
        time.sleep(5)


def trespass(config):
    consumer = Consumer(config | {"group.id": "just-looking"})
    consumer.subscribe([FORBIDDEN_TOPIC])
    producer = Producer(config)
    while True:
        with contextlib.suppress(KafkaException):
            producer.produce(FORBIDDEN_TOPIC, b"raise")
        producer.flush(1)
        consumer.poll(1)
        time.sleep(2)


def main(name, settings):
    application = next(application for application in APPLICATIONS if application.name == name)
    config = json.loads(settings)
    if "monitor" in application.traits:
        monitor(config)
    elif "refused" in application.traits:
        trespass(config)
    elif application.runtime == "aiokafka":
        asyncio.run(copy_with_aiokafka(application, config))
    else:
        copy(application, config)


if __name__ == "__main__":
    main(*sys.argv[1:])
