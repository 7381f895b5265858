"""What the aggregator does with its input."""

import time
from collections import defaultdict
from collections.abc import Mapping

from kafka_lineage.clock import now
from kafka_lineage.errors import BadInput
from kafka_lineage.kafka.faust.batch import Batch, Handler
from kafka_lineage.kafka.faust.table import FactTable
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.sources.openlineage import facts_of, parse_event
from lineage_api.aggregator.stored_names import StoredNames

HELD_LIMIT = 20_000
EXPIRY_INTERVAL = 6 * 3600.0
_EXPIRY_ROWS_AT_ONCE = 2000


class _Reporting(Handler):
    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher

    def flush(self) -> None:
        self._publisher.flush()

    def lost(self, topic: str, count: int) -> None:
        self._publisher.report_skipped(topic, lost=True)


class Merger(_Reporting):
    """Merges activity deltas and facts into the table, and expires old ones."""

    def __init__(self, publisher: Publisher, table: FactTable) -> None:
        super().__init__(publisher)
        self._table = table
        self._names: dict[int, StoredNames] = defaultdict(StoredNames)
        self._swept: dict[int, float] = {}
        self._sweeping: dict[int, bytes] = {}

    def handle(self, batch: Batch) -> None:
        decode = self._publisher.codec.decode
        updates = []
        for record in batch.records:
            try:
                updates.append(decode(record.value or b"", record.timestamp, record.headers))
            except BadInput as error:
                self._publisher.dead_letter(batch, record.offset, str(error))
        if len(updates) < len(batch.records):
            self._publisher.report_skipped(batch.topic)
        shard = self._table.shard(batch.partition)
        updates, past_the_limit = self._names[batch.partition].sort_out(shard, updates)
        self._publisher.publish(past_the_limit)
        self._table.write(batch.partition, shard.merged(updates))
        if len(shard.held) > HELD_LIMIT:
            self._table.write(batch.partition, shard.take_held())

    def flush(self) -> None:
        self._table.flush()
        super().flush()

    def release(self) -> None:
        self._table.release()
        self._names.clear()

    def maintain(self, ends: Mapping[tuple[str, int], int]) -> None:
        for (topic, partition), end in ends.items():
            if topic == self._table.changelog:
                self._table.catch_up(partition, end)
                self._sweep(partition)

    def _sweep(self, partition: int) -> None:
        """A few rows at each call, so that input is never kept waiting."""
        if time.monotonic() - self._swept.get(partition, -EXPIRY_INTERVAL) < EXPIRY_INTERVAL:
            return
        self._sweeping[partition] = self._table.expire(
            partition, self._sweeping.get(partition, b""), _EXPIRY_ROWS_AT_ONCE
        )
        if not self._sweeping[partition]:
            self._swept[partition] = time.monotonic()
            self._names.pop(partition, None)  # Names that have expired make room.


class OpenLineageReader(_Reporting):
    """Turns OpenLineage events into facts. These belong to many partitions, so they go through the facts topic."""

    def handle(self, batch: Batch) -> None:
        skipped = False
        for offset, value in zip(batch.offsets, batch.values, strict=True):
            try:
                self._publisher.publish(facts_of(parse_event(value, now())))
            except BadInput as error:
                self._publisher.dead_letter(batch, offset, str(error), withhold=True)
                skipped = True
        if skipped:
            self._publisher.report_skipped(batch.topic)
