"""The limit for a Python consumer: it only counts. Arguments: broker, group, topic."""

import sys

from confluent_kafka import Consumer

if __name__ == "__main__":
    broker, group, topic = sys.argv[1:]
    options = {"auto.offset.reset": "earliest", "auto.commit.interval.ms": 500, "fetch.queue.backoff.ms": 10}
    options |= {"session.timeout.ms": 900_000, "max.poll.interval.ms": 900_000}  # It is frozen for a while.
    consumer = Consumer({"bootstrap.servers": broker, "group.id": group, **options})
    consumer.subscribe([topic])
    count = 0
    while True:
        count += len(consumer.consume(2000, 0.2))
