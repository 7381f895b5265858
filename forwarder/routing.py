"""Audit records in; activity deltas and dead letters out."""

from collections.abc import Mapping
from operator import attrgetter

from kafka_lineage.clock import now
from kafka_lineage.kafka.faust.batch import Batch, Handler, Record
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.sources.audit import AuditDeduplicator, unwrap_binary

HELD_LIMIT = 500_000
NEW_LIMIT = 20_000
"""Past either so many events or so many new flows, all is sent whatever the time. That bounds memory."""

_headers = attrgetter("headers")


class Forwarder(Handler):
    """Deduplicates batches of audit events, and publishes the activity in them."""

    def __init__(self, publisher: Publisher, clusters: Mapping[str, str]) -> None:
        """`clusters` gives, for each audit topic, the cluster of events that name none."""
        self._publisher = publisher
        self._clusters = clusters
        self._deduplicator = AuditDeduplicator()
        self._new = 0

    def handle(self, batch: Batch) -> None:
        cluster = self._clusters[batch.topic]
        values = list(map(_structured, batch.records)) if any(map(_headers, batch.records)) else batch.values
        if rejected := self._deduplicator.add(batch.origin, batch.offsets, values, now(), cluster):
            for each in rejected:
                self._publisher.dead_letter(batch, each.offset, each.reason, cluster=cluster)
            self._publisher.report_skipped(batch.topic, cluster=cluster)
        if self._deduplicator.held > HELD_LIMIT or self._new > NEW_LIMIT:
            self._send_all()
        else:
            self._publisher.publish(new := self._deduplicator.take_new())
            self._new += len(new)

    def flush(self) -> None:
        self._send_all()
        self._publisher.flush()

    def lost(self, topic: str, count: int) -> None:
        self._publisher.report_skipped(topic, cluster=self._clusters[topic], lost=True)

    def _send_all(self) -> None:
        self._publisher.publish(self._deduplicator.take_all())
        self._new = 0


def _structured(record: Record) -> bytes:
    value = record.value or b""
    headers = {name: each for name, each in record.headers if each is not None}
    return unwrap_binary(headers, value) if headers else value
