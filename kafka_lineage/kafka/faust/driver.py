"""A consumer of batches. It overrides private parts of Faust and aiokafka, which is why their versions are pinned.

Faust spends about 150 microseconds on each event, so here an event is a batch. Groups, rebalances, table recovery and
the commit schedule stay Faust's. Its tracking of offsets does not, as it takes the inside of a batch for a gap.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any

import faust
from aiokafka import TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from faust.app import base
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from kafka_lineage.kafka.faust.batch import Batch
from kafka_lineage.kafka.groups import GroupDescription, describe_classic, is_of_deleted_topic, offset_metadata

BATCH_RECORDS = 4000
BATCH_BYTES = 4 * 2**20
# A partition whose records are still being handled is left out of the next fetch, and waits for that to return.
_FETCH_WAIT_MS = 250


class _BatchedRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    """Unpacks a fetch response into batches, sparing the making of a Python object for each record."""

    next_fetch_offset: int

    def _unpack_records(self) -> Iterator[Batch]:
        start, size, unreadable = self.next_fetch_offset, 0, 0
        records: list[Any] = []
        while self._records.has_next():
            stored = self._records.next_batch()
            if not stored.validate_crc():
                raise CorruptRecordException(f"Invalid CRC in {self._tp}")
            if not stored.is_control_batch:
                unpacked: list[Any] = []
                try:
                    unpacked += stored
                except UnicodeDecodeError:  # A header's name. The rest of this producer's batch goes with it.
                    unreadable += stored.next_offset - stored.base_offset - len(unpacked)
                if unpacked and unpacked[0].offset < start:
                    unpacked = [record for record in unpacked if record.offset >= start]
                records += unpacked
                size += len(unpacked) * len(unpacked[0].value or b"") if unpacked else 0
            end = stored.next_offset
            if end > start and (len(records) >= BATCH_RECORDS or size >= BATCH_BYTES or not self._records.has_next()):
                self.next_fetch_offset = end
                yield Batch(self._tp.topic, self._tp.partition, start, end, records, unreadable=unreadable)
                start, size, unreadable, records = end, 0, 0, []


class _Thread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._fetch_max_wait_ms = _FETCH_WAIT_MS
        return consumer

    async def commit_unless_moved(self, offsets: Mapping[TP, tuple[int, str]]) -> None:
        # Faust's own commit crashes the app when the broker is away, though the next commit would do as well.
        wanted = {TopicPartition(*tp): offset for tp, offset in offsets.items()}
        await self.call_thread(self._ensure_consumer().commit, wanted)

    async def rejoin(self) -> None:
        async def with_fresh_metadata(consumer: Any) -> None:
            await consumer._client.force_metadata_update()
            consumer._coordinator.request_rejoin()

        await self.call_thread(with_fresh_metadata, self._ensure_consumer())


class _NoOffsets(dict[TP, None]):
    def __getitem__(self, tp: TP) -> None:
        return None


class BatchConsumer(driver.Consumer):
    """Faust's consumer, changed to deliver batches and to leave offsets to the app."""

    checkpoint: Callable[[], Awaitable[None]]
    before_rebalance: Callable[[], Awaitable[None]]
    _thread: _Thread

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        fetcher.PartitionRecords = _BatchedRecords
        super().__init__(*args, **kwargs)
        self._read_offset = _NoOffsets()  # type: ignore[assignment]

    def is_flowing(self, tp: TP) -> bool:
        """Whether the partition is ours, and its tables are recovered."""
        return self.flow_active and tp not in self._paused_partitions and tp in self.assignment()

    async def committed(self, tp: TP, topic_id: str) -> int | None:
        fetch, partition = self._thread._ensure_consumer()._coordinator.fetch_committed_offsets, TopicPartition(*tp)
        found = (await self._thread.call_thread(fetch, [partition])).get(partition)
        return None if found is None or is_of_deleted_topic(found.metadata, topic_id) else int(found.offset)

    async def commit_offsets(self, offsets: Mapping[TP, int], topic_ids: Mapping[str, str]) -> None:
        await self._thread.commit_unless_moved(
            {tp: (offset, offset_metadata(topic_ids[tp.topic])) for tp, offset in offsets.items()}
        )

    async def describe_group(self, group: str) -> GroupDescription:
        client = self._thread._ensure_consumer()._client
        described: GroupDescription = await self._thread.call_thread(describe_classic, client, group)
        return described

    async def force_rebalance(self) -> None:
        """Starts a rebalance, if this member leads its group."""
        await self._thread.rejoin()

    async def force_commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        await self.checkpoint()
        return True

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        if revoked:
            self.stop_flow()
            await self.before_rebalance()
        await super().on_partitions_revoked(revoked)

    def track_message(self, message: Any) -> None:
        pass

    def ack(self, message: Any) -> bool:
        return True

    def on_buffer_full(self, tp: TP) -> None:
        """A full queue holds the fetcher back by itself; Faust would also have it sleep for a second."""

    async def verify_all_partitions_active(self) -> None:
        """The app watches its own progress."""

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        generation = self.app.consumer_generation_id
        return ConsumerMessage(
            tp.topic, tp.partition, record.end - 1, 0.0, 0, [], None, record, None, 0, 0, tp, generation_id=generation
        )


class _Transport(driver.Transport):
    Consumer = BatchConsumer


class BatchSchema(faust.Schema):  # type: ignore[type-arg]
    """A Faust schema that passes a batch on without decoding it."""

    def loads_key(self, app: Any, message: Any, **_: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class FaustApp(faust.App):
    """A Faust app that consumes batches and has no producer."""

    class BootStrategy(base.BootStrategy):
        # Output goes through librdkafka, which is idempotent and several times faster.
        enable_kafka_producer = False

    def _create_directories(self) -> None:
        if self.tables:
            super()._create_directories()

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)
