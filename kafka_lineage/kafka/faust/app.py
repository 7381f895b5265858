"""One Faust app, with one agent that hands batches to a handler."""

import asyncio
import logging
import time
from collections.abc import AsyncIterable, Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from aiokafka.errors import IllegalStateError, KafkaError
from confluent_kafka import KafkaException
from faust.types import TP

from kafka_lineage.errors import LineageError
from kafka_lineage.kafka import metrics
from kafka_lineage.kafka.faust.batch import Batch, Handler
from kafka_lineage.kafka.faust.driver import BatchConsumer, BatchSchema, FaustApp
from kafka_lineage.kafka.inspector import TIMEOUT, Inspector
from kafka_lineage.kafka.security import Connection

LOOK_INTERVAL = 3.0
_PASSING = (KafkaError, KafkaException, IllegalStateError, TimeoutError)
_log = logging.getLogger(__name__)


class BatchApp:
    """A Faust app that hands batches of records to a `Handler` and commits their offsets.

    Faust drops queued events in a rebalance, and reads others twice. So this keeps each partition's position
    itself: it trims what was handled, goes back for what was skipped, and commits only what the handler has flushed.
    """

    def __init__(
        self,
        name: str,
        connection: Connection,
        topics: Collection[str],
        handler: Handler,
        *,
        commit_interval: float = 5.0,
        optional: bool = False,
        folder: Path | None = None,
        declare_tables: Callable[["BatchApp"], None] | None = None,
    ) -> None:
        """`name` is the group and the client id. An `optional` app waits until its topics exist and may be read."""
        self.name = name
        self.connection = connection
        self.topics = tuple(topics)
        self.handler = handler
        self.inspector = Inspector(connection, name)
        self.progressed = time.monotonic()
        """When it last did some work, or found that there was none."""
        self.ready = optional
        self._optional = optional
        self._options: dict[str, Any] = {"broker_commit_interval": commit_interval, "datadir": folder}
        self._declare_tables = declare_tables
        self._topic_ids: dict[str, str] = {}
        self._positions: dict[TP, int] = {}
        self._committed: dict[TP, int] = {}
        self._cut_short: set[TP] = set()
        self._failed = False

    async def run(self, session_timeout: float, stopping: asyncio.Event) -> None:
        """Returns after a last commit once `stopping` is set. Raises whatever the handler raised."""
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        stopped: asyncio.Future[Any] = asyncio.ensure_future(stopping.wait())
        work = asyncio.ensure_future(self._work(session_timeout))
        done, _ = await asyncio.wait([work, stopped, self._failure], return_when=asyncio.FIRST_COMPLETED)
        for each in done:
            each.result()
        work.cancel()
        if self._topic_ids:
            await self._before_rebalance()
            await self.faust.stop()
        if self._failure.done():
            self._failure.result()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Faust would log an exception, skip the event and carry on. This ends the app, with no further commit."""
        try:
            yield
        except Exception as error:
            self._failed = True
            if not self._failure.done():
                self._failure.set_exception(error)

    def mark_progress(self) -> None:
        self.progressed = time.monotonic()

    @property
    def _consumer(self) -> BatchConsumer:
        return cast(BatchConsumer, self.faust.consumer)

    async def _work(self, session_timeout: float) -> None:
        if self._optional:
            await self._wait_for_topics()
        self._build(session_timeout)
        changelogs = [table.changelog_topic_name for table in self.faust.tables.values()]
        self._topic_ids = await asyncio.to_thread(self.inspector.topic_ids, [*self.topics, *changelogs])
        await self.faust.start()
        seen: dict[TP, int] = {}
        while not (self.faust.crashed or self._consumer.crashed):
            await asyncio.sleep(LOOK_INTERVAL if self.ready else 0.5)
            try:
                await self._look(seen)
            except _PASSING as error:
                _log.warning("%s cannot see its partitions: %s", self.name, error)
            seen = dict(self._positions)
        raise self.faust.crash_reason or self._consumer.crash_reason or RuntimeError("Faust crashed")

    async def _wait_for_topics(self) -> None:
        while pause := await asyncio.to_thread(self.inspector.pause_until_readable, self.topics, self.name):
            for _ in range(pause):
                self.mark_progress()
                await asyncio.sleep(1)

    def _build(self, session_timeout: float) -> None:
        self.faust = FaustApp(
            self.name,
            **self.connection.faust(),
            **{name: value for name, value in self._options.items() if value is not None},
            broker_client_id=self.name,
            broker_session_timeout=session_timeout,
            broker_heartbeat_interval=min(1.0, session_timeout / 3),
            broker_request_timeout=max(40.0, session_timeout),
            broker_rebalance_timeout=30.0,
            broker_max_poll_records=2,
            consumer_max_fetch_size=2**20,
            stream_buffer_maxsize=2,
            stream_wait_empty=False,
            stream_recovery_delay=0.0,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
            store="rocksdb://" if self._declare_tables else "memory://",
        )
        if self._declare_tables:
            self._declare_tables(self)

        async def batches(stream: AsyncIterable[Batch]) -> None:
            async for batch in stream:
                with self.guarded():
                    await self._take(batch)

        self.faust.agent(self.faust.topic(*self.topics, schema=BatchSchema()), name=self.name)(batches)
        self.faust.finalize()
        self._consumer.checkpoint = self._checkpoint
        self._consumer.before_rebalance = self._before_rebalance

    async def _take(self, batch: Batch) -> None:
        tp = TP(batch.topic, batch.partition)
        try:
            if tp not in self._positions:
                await self._locate(tp)
            if batch.start > self._positions.get(tp, batch.start):
                await self._go_back(tp, batch.start)
        except _PASSING as error:
            _log.warning("%s will fetch %s[%d] again: %s", self.name, *tp, error)
        position = self._positions.get(tp, -1)
        if self._failed or not self._consumer.is_flowing(tp) or not batch.start <= position < batch.end:
            return
        if batch.unreadable:
            self._report_lost(tp, batch.unreadable, "their headers cannot be read")
        batch = batch.since(position)
        batch.origin = f"{self._topic_ids[tp.topic]}/{tp.partition}"
        if batch.records:
            self.handler.handle(batch)
            metrics.RECORDS_READ.labels(tp.topic).inc(len(batch.records))
            metrics.NEWEST_RECORD.labels(tp.topic).set(batch.records[-1].timestamp / 1000)
        self._positions[tp] = batch.end
        self.mark_progress()

    async def _locate(self, tp: TP) -> None:
        positions = self._positions
        position = await self._consumer.committed(tp, self._topic_ids[tp.topic])
        if position is None:
            position = (await asyncio.to_thread(self.inspector.starts, [tp]))[tp]
        # A rebalance meanwhile has replaced the dictionary, and this then goes with the old one.
        if self._consumer.is_flowing(tp):
            positions.setdefault(tp, position)

    async def _go_back(self, tp: TP, fetched: int | None = None) -> None:
        """Fetch from our position again, or from the oldest record if that is later."""
        start = (await asyncio.to_thread(self.inspector.starts, [tp]))[tp]
        if tp in self._positions:
            start = start if fetched is None else min(start, fetched)
            if start > self._positions[tp]:
                self._skip_to(tp, start)
            if self._positions[tp] != fetched:
                await self._consumer.seek_wait({tp: self._positions[tp]})

    def _skip_to(self, tp: TP, offset: int) -> None:
        self._report_lost(tp, abs(offset - self._positions[tp]), "the broker no longer has them")
        self._positions[tp] = offset

    def _report_lost(self, tp: TP, count: int, reason: str) -> None:
        _log.warning("%d records of %s[%d] are lost: %s", count, *tp, reason)
        metrics.RECORDS_LOST.labels(tp.topic).inc(count)
        self.handler.lost(tp.topic, count)

    async def _look(self, seen: dict[TP, int]) -> None:
        """Measure the lag, and prod each partition that is behind and has not moved since the last look."""
        if self.faust.rebalancing or not self.faust.tables.actives_ready:
            self.ready = False
            return
        positions, assigned = self._positions, set(self._consumer.assignment())
        inputs = [tp for tp in assigned if tp.topic in self.topics]
        for tp in inputs:
            if tp not in positions:
                await self._locate(tp)
        await self._check_topic_ids()
        is_assigned = await self._check_assignment()
        before = dict(positions)
        ends = await asyncio.to_thread(self.inspector.ends, assigned)
        if positions is not self._positions or any(tp not in before for tp in inputs):
            return
        # It takes two looks, as a deposed leader that does not yet know it answers with an old end.
        suspected, self._cut_short = self._cut_short, {tp for tp in inputs if before[tp] > ends[tp]}
        for tp in inputs:
            metrics.LAG.labels(self.name, *tp).set(max(0, ends[tp] - positions[tp]))
            if tp in suspected & self._cut_short:  # The log was cut short, as by an unclean election.
                await self._check_topic_ids()
                if positions is self._positions and not self._failed:
                    self._skip_to(tp, ends[tp])
                    await self._go_back(tp)
            elif positions[tp] == seen.get(tp) and positions[tp] < ends[tp] and await self._was_passed(tp):
                await self._go_back(tp)
        if is_assigned and all(positions[tp] >= ends[tp] for tp in inputs):
            self.mark_progress()
        if positions is self._positions and not self._failed:
            self.ready = is_assigned
            with self.guarded():
                self.handler.maintain({(tp.topic, tp.partition): end for tp, end in ends.items()})

    async def _check_assignment(self) -> bool:
        """Whether every partition has a reader, so that having nothing to do is healthy.

        A leader whose metadata lacks a topic, as after a broker's restart, assigns the others and says nothing.
        It would not look again for five minutes. The same goes for partitions that were added to a topic.
        """
        partitions = await asyncio.to_thread(self.inspector.partitions, self._topic_ids)
        group = await asyncio.wait_for(self._consumer.describe_group(self.name), TIMEOUT)
        if group.state != "Stable":
            return False
        unread = set(partitions).difference(*(member.partitions for member in group.members))
        if unread:
            _log.warning("No member of %s was given %s[%d]; forcing a rebalance", self.name, *min(unread))
            await self._consumer.force_rebalance()
        return not unread

    async def _was_passed(self, tp: TP) -> bool:
        """Whether the fetcher is beyond our position, so that what we wait for will not come by itself."""
        fetched = await asyncio.wait_for(self._consumer.position(tp), LOOK_INTERVAL)
        return fetched is not None and fetched > self._positions.get(tp, fetched)

    async def _check_topic_ids(self) -> None:
        for topic, found in (await asyncio.to_thread(self.inspector.topic_ids, self._topic_ids)).items():
            if found != self._topic_ids[topic]:
                with self.guarded():
                    raise LineageError(f"the topic {topic} was recreated; a restart reads it from its beginning")

    async def _checkpoint(self, *, release: bool = False) -> None:
        offsets = {tp: offset for tp, offset in self._positions.items() if offset != self._committed.get(tp)}
        committed = self._committed
        with self.guarded():
            if not self._failed:
                self.handler.flush()
            if release:
                self._positions, self._committed = {}, {}
                self.handler.release()
        try:
            if offsets:
                await self._check_topic_ids()
            if offsets and not self._failed:
                await self._consumer.commit_offsets(offsets, self._topic_ids)
                committed.update(offsets)
        except _PASSING as error:
            _log.warning("%s could not commit, so some records may be read again: %s", self.name, error)

    async def _before_rebalance(self) -> None:
        self._consumer.stop_flow()
        for tp in self._positions:
            metrics.LAG.remove(self.name, *tp)
        await self._checkpoint(release=True)
