"""Reading a real broker's audit topic, and making a graph of audit events."""

import json
import time

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from demo.local.process import wait_for
from demo.scenario import AUDIT_TOPIC
from kafka_lineage.facts import FactSet
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.audit import AuditDeduplicator


class AuditFeed:
    """All that the audit topic holds so far, in order within each partition."""

    def __init__(self, broker):
        self._consumer = Consumer(broker.admin_config() | {"group.id": "unused", "enable.auto.commit": False})
        self._lines = []

    def __enter__(self):
        def partitions():
            topic = self._consumer.list_topics(timeout=60).topics.get(AUDIT_TOPIC)
            return topic and topic.partitions

        numbers = wait_for(partitions, "the audit topic")
        self._consumer.assign([TopicPartition(AUDIT_TOPIC, number, OFFSET_BEGINNING) for number in numbers])
        return self

    def __exit__(self, *_):
        self._consumer.close()

    def lines(self):
        self._lines += [message.value() for message in self._consumer.consume(100_000, 0.01) if not message.error()]
        return self._lines

    def to_end(self):
        """Every line that was written before this call."""
        ends = {
            place.partition: self._consumer.get_watermark_offsets(place)[1] for place in self._consumer.assignment()
        }
        wait_for(lambda: len(self.lines()) >= sum(ends.values()), "the end of the audit topic")
        return self._lines

    def events(self):
        return [json.loads(line) for line in self.lines()]


def scope(**options):

    return QueryScope(now=int(time.time() * 1000), **options)


def lineage_of(lines):

    deduplicator = AuditDeduplicator()
    assert deduplicator.add("recording", range(len(lines)), lines, scope().now) == []
    return Lineage(FactSet(deduplicator.take_all()))
