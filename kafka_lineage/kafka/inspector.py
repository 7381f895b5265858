"""Looks at topics without joining a group: their ids, their offsets, and a stretch of their records."""

import logging
import time
from collections.abc import Collection, Iterator
from concurrent.futures import wait
from typing import Any, TypeVar

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from kafka_lineage.kafka.groups import Offsets, committed_offsets
from kafka_lineage.kafka.leaders import ATTEMPT_TIMEOUT, renew_metadata
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.preflight import preflight

Partition = TypeVar("Partition", bound=tuple[str, int])

TIMEOUT = 10.0
_log = logging.getLogger(__name__)
client_log = logging.getLogger("librdkafka")


def reader(connection: Connection, client_id: str) -> Consumer:
    """A consumer for partitions that are assigned by hand. It never joins its group or commits."""
    options: dict[str, Any] = {
        "group.id": client_id,
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
        "enable.partition.eof": True,
        "fetch.wait.max.ms": 250,
        "fetch.queue.backoff.ms": 10,
        "queued.max.messages.kbytes": 8192,
        "reconnect.backoff.max.ms": 2000,
        "logger": client_log,
    }
    return Consumer(connection.confluent(client_id) | options)


class Inspector:
    """Looks up partitions and offsets, and reads ranges of records.

    Every method blocks, and raises KafkaException or TimeoutError when the broker does not answer.
    """

    def __init__(self, connection: Connection, client_id: str) -> None:
        self._connection = connection
        self._client_id = client_id
        quiet: dict[str, Any] = {"log_level": 0, "reconnect.backoff.max.ms": 2000, "error_cb": lambda _: None}
        self.admin = AdminClient(connection.confluent(client_id) | quiet | {"allow.auto.create.topics": False})

    def committed(self, group: str, topics: Collection[str] = ()) -> Offsets:
        """Offsets that are left from before one of `topics` was recreated are left out."""
        ids = self.topic_ids(topics) if topics else {}
        offsets = committed_offsets(self._connection, self._client_id, [group], TIMEOUT, topic_ids=ids)[group]
        if isinstance(offsets, Exception):
            raise KafkaException(KafkaError(KafkaError.UNKNOWN, f"the offsets of {group} cannot be read: {offsets}"))
        return offsets

    def describe(self, topics: Collection[str]) -> dict[str, Any]:
        self.admin.poll(0)  # Serves the callback that renews an OAuth token.
        replies = self.admin.describe_topics(TopicCollection(list(topics)), request_timeout=TIMEOUT)
        deadline = time.monotonic() + TIMEOUT
        while wait(replies.values(), ATTEMPT_TIMEOUT).not_done and time.monotonic() < deadline - ATTEMPT_TIMEOUT:
            renew_metadata(self.admin, [min(topics)])
        return {topic: reply.result(ATTEMPT_TIMEOUT + 1) for topic, reply in replies.items()}

    def topic_ids(self, topics: Collection[str]) -> dict[str, str]:
        """A broker older than Kafka 2.8 gives all topics the id zero, and the name must then do."""
        ids = {topic: described.topic_id for topic, described in self.describe(topics).items()}
        return {topic: str(found) if found.get_least_significant_bits() else topic for topic, found in ids.items()}

    def partition_count(self, topic: str) -> int | None:
        """None where the topic does not exist."""
        try:
            return len(self.describe([topic])[topic].partitions)
        except KafkaException as error:
            if error.args[0].code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
                return None
            raise

    def partitions(self, topics: Collection[str]) -> list[tuple[str, int]]:
        return [(topic, number) for topic in topics for number in range(self.partition_count(topic) or 0)]

    def starts(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        return self._offsets(partitions, OffsetSpec.earliest())  # type: ignore[no-untyped-call]

    def ends(self, partitions: Collection[Partition], timeout: float = TIMEOUT) -> dict[Partition, int]:
        return self._offsets(partitions, OffsetSpec.latest(), timeout)  # type: ignore[no-untyped-call]

    def read(self, topic: str, partition: int, start: int, end: int) -> Iterator[Message]:
        """The records that still exist from `start` up to, but not including, `end`."""
        if start >= end:
            return
        consumer = reader(self._connection, self._client_id)
        try:
            consumer.assign([TopicPartition(topic, partition, start)])
            heard = time.monotonic()
            while time.monotonic() - heard < 3 * TIMEOUT:
                if (message := consumer.poll(0.2)) is None:
                    continue
                heard, error, offset = time.monotonic(), message.error(), message.offset() or 0
                if error and error.code() != KafkaError._PARTITION_EOF:
                    raise KafkaException(error)
                if offset >= end:
                    return
                if not error:
                    yield message
                    if offset == end - 1:
                        return
            raise TimeoutError(f"no answer from the leader of {topic}[{partition}]")
        finally:
            consumer.close()

    def pause_until_readable(self, topics: Collection[str], group: str) -> int:
        """Seconds to wait before asking again, or 0. A refusal is asked about seldom, as each is audited."""
        try:
            if not all(self.partition_count(topic) for topic in topics):
                return 5
            preflight(self._connection, audit_topics=topics, groups=[group])
        except SetupError as error:
            _log.warning("Not reading %s: %s", ", ".join(topics), error)
            return 300
        except KafkaException as error:
            return 300 if _is_refusal(error) else 5
        except TimeoutError:
            return 5
        return 0

    def _offsets(self, partitions: Collection[Partition], spec: Any, timeout: float = TIMEOUT) -> dict[Partition, int]:
        """Asks again for a while, as a change of leader is routine."""
        deadline, attempt_timeout = time.monotonic() + timeout, ATTEMPT_TIMEOUT
        found: dict[tuple[str, int], int] = {}
        while wanted := {TopicPartition(*tp): spec for tp in partitions if tp not in found}:
            self.admin.poll(0)
            failures: dict[str, BaseException] = {}
            for tp, reply in self.admin.list_offsets(wanted, request_timeout=attempt_timeout).items():
                if error := reply.exception(attempt_timeout + TIMEOUT):
                    failures[tp.topic] = error
                elif reply.result().offset < 0:  # The client's answer, with no error, for a leader that gave none.
                    failures[tp.topic] = TimeoutError(f"no answer from the leader of {tp.topic}[{tp.partition}]")
                else:
                    found[tp.topic, tp.partition] = reply.result().offset
            for error in failures.values():
                if time.monotonic() > deadline or _is_refusal(error):
                    raise error
            if failures:
                time.sleep(0.5)
                renew_metadata(self.admin, failures)
                attempt_timeout = min(attempt_timeout + 1, max(ATTEMPT_TIMEOUT, deadline - time.monotonic()))
        return {tp: found[tp] for tp in partitions}


def _is_refusal(error: BaseException) -> bool:
    return isinstance(error, KafkaException) and error.args[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
