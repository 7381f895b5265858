"""The one producer, and so the one partitioner, behind everything that we write."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from kafka_lineage.errors import LineageError
from kafka_lineage.kafka import metrics
from kafka_lineage.kafka.inspector import client_log
from kafka_lineage.kafka.security import Connection

MESSAGE_LIMIT = 8_000_000

client_log.addFilter(lambda record: "enable.gapless.guarantee is experimental" not in record.getMessage())

Headers = Sequence[tuple[str, bytes | None]]


class NotAcknowledged(LineageError):
    """The broker did not acknowledge every record, so some may not have been stored."""


class Sender:
    """An idempotent producer.

    Records reach each partition in order and with no hole: counting by the highest offset relies on that.

    So a record is retried for as long as the process lives, and after one is refused no more are sent.
    """

    def __init__(
        self, connection: Connection, client_id: str, *, timeout: float = math.inf, report_offsets: bool = False
    ) -> None:
        """`timeout` is how many seconds a call may wait for the broker before the sender gives up for good."""
        options: dict[str, Any] = {
            "partitioner": "murmur2",  # Java's, so that other tools find a key where they expect it.
            "enable.idempotence": True,
            "enable.gapless.guarantee": True,
            "message.timeout.ms": 0,
            "message.max.bytes": MESSAGE_LIMIT,
            "batch.size": 2**19,
            "linger.ms": 20,
            "compression.type": "lz4",
            "queue.buffering.max.kbytes": 16 * 1024,
            "reconnect.backoff.max.ms": 2000,
            "delivery.report.only.error": not report_offsets,
            "on_delivery": self._delivered,
            "logger": client_log,
        }
        self._producer = Producer(connection.confluent(client_id) | options)
        self._timeout = timeout
        self._unflushed: Counter[str] = Counter()
        self._refusal: str | None = None
        self.last_offset = -1
        """That of the record last acknowledged, with `report_offsets`."""

    def send(
        self, topic: str, key: bytes | None, value: bytes | None, headers: Headers | None = None, partition: int = -1
    ) -> None:
        """Blocks while the queue is full."""
        produce: Callable[..., None] = self._producer.produce
        while self._refusal is None:
            try:
                if headers:
                    produce(topic, value, key, partition, headers=list(headers))
                else:
                    produce(topic, value, key, partition)
            except BufferError:
                self.flush()
            except KafkaException as error:
                self._refusal = f"a record for {topic} was refused: {error.args[0].str()}"
            else:
                self._unflushed[topic] += 1
                return
        raise NotAcknowledged(self._refusal)

    def flush(self) -> None:
        """Returns only when the broker has acknowledged everything sent."""
        deadline = time.monotonic() + self._timeout
        try:
            # In short steps, so that signal handlers get to run.
            while self._producer.flush(0.2) and self._refusal is None:
                if time.monotonic() > deadline:
                    self._refusal = f"Kafka did not acknowledge a write within {self._timeout:.0f} s"
        except KafkaException as error:
            self._refusal = self._refusal or f"a write was refused: {error.args[0].str()}"
        if self._refusal:
            self._producer.purge()
            raise NotAcknowledged(self._refusal)
        for topic, count in self._unflushed.items():
            metrics.RECORDS_SENT.labels(topic).inc(count)
        self._unflushed.clear()

    def _delivered(self, error: KafkaError | None, message: Message) -> None:
        if error:
            self._refusal = self._refusal or f"a record for {message.topic()} was refused: {error.str()}"
        else:
            offset = message.offset()
            self.last_offset = -1 if offset is None else offset
