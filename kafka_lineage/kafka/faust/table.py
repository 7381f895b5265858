"""The table of facts. Faust assigns its partitions and recovers them; writes go round Faust's, to get their order.

Faust writes RocksDB first and the changelog later. After a crash between the two, a replayed input would change
nothing, and its row would never reach the API. Here a row is stored only once the changelog has acknowledged it.
"""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import faust

from kafka_lineage.clock import now
from kafka_lineage.facts import has_expired
from kafka_lineage.kafka import metrics
from kafka_lineage.kafka.faust.app import BatchApp
from kafka_lineage.kafka.faust.batch import Batch
from kafka_lineage.kafka.faust.driver import BatchSchema
from kafka_lineage.kafka.sender import Sender
from kafka_lineage.kafka.state.shard import Expiry, Rows, Shard
from kafka_lineage.kafka.topics import TABLE, client_name
from kafka_lineage.settings import Settings

_ROCKSDB = {"write_buffer_size": 4 * 2**20, "block_cache_size": 8 * 2**20, "max_open_files": 256}
_RESTORED_AT_ONCE = 5000


class FactTable:
    """The merged facts, kept in RocksDB and in a changelog topic."""

    def __init__(self, settings: Settings, partitions: int, name: str | None = None) -> None:
        """`name` is that of the app, if it is not the aggregator."""
        name = name or client_name(settings, "aggregator")
        self.changelog = f"{name}-{TABLE}-changelog"
        self._partitions = partitions
        self._sender = Sender(settings.connection(), name, report_offsets=True)
        self._shards: dict[int, Shard] = {}
        self._current: set[int] = set()

    def declare(self, app: BatchApp) -> None:
        recover = self._recover

        class Table(faust.Table):  # type: ignore[type-arg]
            def apply_changelog_batch(self, batch: Iterable[Any]) -> None:
                with app.guarded():
                    for event in batch:
                        recover(event.value)

        self._app = app
        self._table = Table(
            app.faust,
            name=TABLE,
            partitions=self._partitions,
            schema=BatchSchema(),
            options={"driver": "rocksdict", **_ROCKSDB},
            # The least that Faust takes for "no more after recovery": at 1 it would go on following the changelog.
            recovery_buffer_size=2,
            beacon=app.faust.tables.beacon,
        )
        app.faust.tables.add(self._table)

    def shard(self, partition: int) -> Shard:
        """A partition that we own, with everything that its changelog held when we took it over."""
        if partition not in self._current:
            self.catch_up(partition, self._end(partition))
            self._current.add(partition)
        return self._shards[partition]

    def write(self, partition: int, rows: Rows) -> None:
        if not rows:
            return
        shard = self._open(partition)
        for key, value in rows.items():
            self._sender.send(self.changelog, key, value, partition=partition)
        self._sender.flush()
        end = self._sender.last_offset + 1
        if end == shard.position + len(rows):
            shard.store(rows, end)
        else:  # Someone else wrote too, or the broker did not tell the offset of a retried record.
            self._read(partition, self._end(partition))

    def flush(self) -> None:
        for partition, shard in self._shards.items():
            self.write(partition, shard.take_held())

    def catch_up(self, partition: int, end: int) -> None:
        """Take in what others wrote to the changelog, and write again whatever that set back."""
        self._read(partition, end)
        stale = self._open(partition).stale()
        metrics.FACTS_REPAIRED.inc(len(stale))
        self.write(partition, stale)

    def expire(self, partition: int, after: bytes, limit: int, rule: Expiry = has_expired) -> bytes:
        rows, after = self.shard(partition).expired(now(), after, limit, rule)
        self.write(partition, rows)
        metrics.FACTS_EXPIRED.inc(len(rows))
        return after

    def release(self) -> None:
        """Faust closes a revoked partition's database by dropping it, so nothing else may hold on to one."""
        self._shards.clear()
        self._current.clear()

    def close(self) -> None:
        self.release()
        if hasattr(self, "_table"):
            store: Any = self._table.data
            store._dbs.clear()

    def _end(self, partition: int) -> int:
        """A failure here ends the process, so it waits long enough for a crashed leader to be replaced."""
        tp = (self.changelog, partition)
        return self._app.inspector.ends([tp], timeout=30)[tp]

    def _open(self, partition: int) -> Shard:
        if partition not in self._shards:
            store: Any = self._table.data
            self._shards[partition] = Shard(store._db_for_partition(partition))
        return self._shards[partition]

    def _recover(self, batch: Batch) -> None:
        # What Faust had buffered for a partition that has since been revoked is left for its new owner.
        if (batch.topic, batch.partition) in self._app.faust.tables.recovery.active_tps:  # type: ignore[attr-defined]
            self._read(batch.partition, batch.start)
            shard = self._open(batch.partition)
            shard.restore(((record.key, record.value) for record in batch.since(shard.position).records), batch.end)
            self._app.mark_progress()

    def _read(self, partition: int, end: int) -> None:
        shard = self._open(partition)
        if shard.position >= end:
            return
        messages = self._app.inspector.read(self.changelog, partition, shard.position, end)
        while chunk := list(islice(messages, _RESTORED_AT_ONCE)):
            shard.restore(((each.key(), each.value()) for each in chunk), (chunk[-1].offset() or 0) + 1)
            self._app.mark_progress()
        shard.store({}, end)
