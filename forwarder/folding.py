"""Audit records in; sightings and dead letters out."""

from collections.abc import Mapping
from operator import attrgetter

from lineage_core.formats.audit import Folder, unwrap_binary
from lineage_kafka.batching import Batch, Handler, Record
from lineage_kafka.clock import now
from lineage_kafka.publisher import Publisher

HELD_LIMIT = 250_000
"""Events held before they are sent whatever the time, which bounds memory."""

_headers = attrgetter("headers")


class Forwarder(Handler):
    def __init__(self, publisher: Publisher, clusters: Mapping[str, str]) -> None:
        """`clusters` gives, for each audit topic, the cluster of events that name none."""
        self._publisher = publisher
        self._clusters = clusters
        self._folder = Folder()

    def handle(self, batch: Batch) -> None:
        cluster = self._clusters[batch.topic]
        values = list(map(_structured, batch.records)) if any(map(_headers, batch.records)) else batch.values
        if rejected := self._folder.add(batch.origin, batch.offsets, values, now(), cluster):
            for each in rejected:
                self._publisher.dead_letter(batch, each.offset, each.reason, cluster=cluster)
            self._publisher.report_skipped(batch.topic, cluster=cluster)
        self._publisher.publish(self._folder.take_all() if self._folder.held > HELD_LIMIT else self._folder.take_new())

    def flush(self) -> None:
        self._publisher.publish(self._folder.take_all())
        self._publisher.flush()

    def lost(self, topic: str, count: int) -> None:
        self._publisher.report_skipped(topic, cluster=self._clusters[topic], lost=True)

    def release(self) -> None:
        self._folder = Folder()


def _structured(record: Record) -> bytes:
    value = record.value or b""
    headers = {name: each for name, each in record.headers if each is not None}
    return unwrap_binary(headers, value) if headers else value
