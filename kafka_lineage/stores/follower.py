"""Reads the aggregator's changelog from its beginning, and then as it grows."""

import logging
from collections.abc import Mapping

from confluent_kafka import OFFSET_BEGINNING, KafkaError, Message, TopicPartition

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Fact, FactKey
from kafka_lineage.facts.codec import decode_fact, decode_key
from kafka_lineage.kafka.inspector import Inspector, reader
from kafka_lineage.kafka.topics import changelog_topic, client_name
from kafka_lineage.settings import Settings

_RECORDS_AT_ONCE = 2000
_log = logging.getLogger(__name__)


class Follower:
    """Consumes every partition of the changelog from its start. Making one blocks, as does `take`."""

    def __init__(self, settings: Settings, inspector: Inspector) -> None:
        self.topic = changelog_topic(settings)
        self.topic_id = inspector.topic_ids([self.topic])[self.topic]
        self.partitions = inspector.partitions([self.topic])
        self._goal = inspector.ends(self.partitions)
        self.positions = inspector.starts(self.partitions)
        self.replayed = 0
        self._consumer = reader(settings.connection(), client_name(settings, "api"))
        self._consumer.assign([TopicPartition(*tp, OFFSET_BEGINNING) for tp in self.partitions])

    @property
    def remaining(self) -> int:
        """Offsets still to read of those that were there at the start."""
        return self.behind(self._goal)

    def behind(self, ends: Mapping[tuple[str, int], int]) -> int:
        return sum(max(0, end - self.positions[tp]) for tp, end in ends.items())

    def take(self) -> tuple[list[FactKey], list[Fact]]:
        """The next keys to forget, and facts to merge after that. Raises NewerFormat."""
        if (first := self._consumer.poll(0.3)) is None:
            return [], []
        deleted: list[FactKey] = []
        facts: dict[bytes, list[Fact]] = {}
        for message in filter(self._advance, [first, *self._consumer.consume(_RECORDS_AT_ONCE, 0)]):
            key = message.key() or b""
            try:
                if value := message.value():
                    facts.setdefault(key, []).append(decode_fact(value))
                else:
                    deleted.append(decode_key(key))
                    facts.pop(key, None)
            except BadInput as error:
                _log.warning("Passing over a changelog record: %s", error)
        return deleted, [fact for copies in facts.values() for fact in copies]

    def close(self) -> None:
        self._consumer.close()

    def _advance(self, message: Message) -> bool:
        """Says whether this is a record, and not a note from the client."""
        error, tp, offset = message.error(), (self.topic, message.partition() or 0), message.offset() or 0
        if error is None:
            self.positions[tp] = offset + 1
            self.replayed += 1
        elif error.code() == KafkaError._PARTITION_EOF:
            self.positions[tp] = offset
        else:
            _log.warning("Reading %s: %s", self.topic, error.str())
        return error is None
