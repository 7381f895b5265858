"""A store in Kafka: facts are written to the aggregator's input, and read from its changelog."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from confluent_kafka import KafkaException

from kafka_lineage.answers import Caveat
from kafka_lineage.errors import LineageError, NewerFormat
from kafka_lineage.facts import ActivityDelta, Fact, FactSet
from kafka_lineage.kafka import metrics
from kafka_lineage.kafka.audit_sources import audit_sources
from kafka_lineage.kafka.backlog import Backlog, progress_of
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.kafka.records.framing import RegistryDown
from kafka_lineage.kafka.security import SetupError
from kafka_lineage.kafka.security.remedies import explain
from kafka_lineage.kafka.sender import NotAcknowledged
from kafka_lineage.kafka.topics import client_name, fact_topics, prepare
from kafka_lineage.progress import Progress
from kafka_lineage.settings import Settings
from kafka_lineage.stores.base import RawRecord, StoreStatus, StoreUnavailable
from kafka_lineage.stores.follower import Follower
from kafka_lineage.times import describe_duration

LOOK_INTERVAL = 5.0
WRITE_TIMEOUT = 8.0
_NO_ANSWER = (KafkaException, TimeoutError)
_log = logging.getLogger(__name__)


class ChangelogStore:
    """A store that follows the aggregator's changelog topic, and sends new facts to Kafka."""

    kind = "changelog"

    def __init__(self, settings: Settings) -> None:
        self.facts = FactSet()
        self._settings = settings
        self._publisher: Publisher | None = None
        self._writing = asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []
        self._stopping = False
        self._replay = StoreStatus(ready=False)
        self._failure = ""
        self._recreated = False
        self._in_step = time.monotonic()
        self._backlogs: list[tuple[str, Backlog]] = []
        self._dead_letters: int | None = None

    async def start(self) -> None:
        await asyncio.to_thread(self._connect)
        self._tasks = [asyncio.create_task(self._follow()), asyncio.create_task(self._watch())]
        for task in self._tasks:
            task.add_done_callback(self._ended)

    async def stop(self) -> None:
        self._stopping = True
        if self._tasks:
            self._tasks[1].cancel()
            await asyncio.wait(self._tasks)
            await asyncio.to_thread(self._follower.close)

    def status(self) -> StoreStatus:
        backlog: dict[str, int] = {}
        for stage, each in self._backlogs:
            backlog[stage] = backlog.get(stage, 0) + each.records
        return StoreStatus(
            ready=self._replay.ready and not self._failure,
            alive=not self._failure,
            replayed=self._replay.replayed,
            remaining=self._replay.remaining,
            backlog=backlog,
            dead_letters=self._dead_letters,
            warnings=tuple(self._warnings()),
            progress=self._progress(),
        )

    async def publish(self, facts: Sequence[Fact | ActivityDelta]) -> None:
        if facts:
            await self._write(lambda publisher: publisher.publish(facts))
            self.facts.add_all(facts)

    async def accept(self, records: Sequence[RawRecord], facts: Sequence[Fact | ActivityDelta]) -> None:
        def send(publisher: Publisher) -> None:
            for record in records:
                publisher.sender.send(*record)

        await self._write(send)
        self.facts.add_all(facts)

    async def expire(self, now: int) -> None:
        """The aggregator does that, and the changelog tells us."""

    def _connect(self) -> None:
        settings = self._settings
        prepare(settings, "api")
        name = client_name(settings, "api")
        self._inspector = Inspector(settings.connection(), name)
        try:
            self._follower = Follower(settings, self._inspector)
        except _NO_ANSWER as error:
            raise explain(error, settings.connection()) from None
        self._backlogs = [
            ("aggregator", Backlog(self._inspector, client_name(settings, "aggregator"), fact_topics(settings)))
        ]
        self._openlineage = Backlog(self._inspector, client_name(settings, "openlineage"), [settings.openlineage_topic])
        # The API may well have been given no way into the audit clusters.
        with suppress(LineageError):
            for source in audit_sources(settings):
                backlog = Backlog(Inspector(source.connection, name), client_name(settings, "forwarder"), source.topics)
                self._backlogs.append(("forwarder", backlog))

    async def _write(self, send: Callable[[Publisher], None]) -> None:
        def write() -> None:
            self._publisher = self._publisher or Publisher(self._settings, "api", timeout=WRITE_TIMEOUT)
            try:
                send(self._publisher)
                self._publisher.flush()
            except (NotAcknowledged, RegistryDown, SetupError) as error:
                self._publisher = None
                raise StoreUnavailable(str(error)) from None

        try:
            await asyncio.wait_for(self._writing.acquire(), WRITE_TIMEOUT)
        except TimeoutError:
            raise StoreUnavailable("earlier writes are still waiting for Kafka") from None
        # The lock is the thread's until it ends, even if the request is cancelled.
        writing = asyncio.ensure_future(asyncio.to_thread(write))
        writing.add_done_callback(lambda _: self._writing.release())
        await asyncio.shield(writing)

    async def _follow(self) -> None:
        while not self._stopping:
            if self._recreated:
                await self._start_over()
            keys, facts = await asyncio.to_thread(self._follower.take)
            for key in keys:
                self.facts.discard(key)
            self.facts.add_all(facts)
            remaining = self._follower.remaining
            self._replay = StoreStatus(ready=not remaining, replayed=self._follower.replayed, remaining=remaining)

    async def _start_over(self) -> None:
        with suppress(*_NO_ANSWER):
            old, self._follower = self._follower, await asyncio.to_thread(Follower, self._settings, self._inspector)
            _log.warning("The topic %s was recreated; reading it from its beginning", old.topic)
            self._recreated, self._replay = False, StoreStatus(ready=False)
            for fact in self.facts:
                self.facts.discard(fact.key)
            await asyncio.to_thread(old.close)

    async def _watch(self) -> None:
        while True:
            for backlog in (*(each for _, each in self._backlogs), self._openlineage):
                with suppress(*_NO_ANSWER):
                    await asyncio.to_thread(backlog.measure)
            with suppress(*_NO_ANSWER):
                self._dead_letters = await asyncio.to_thread(self._count_dead_letters)
            with suppress(*_NO_ANSWER):
                await self._look_at_changelog()

    async def _look_at_changelog(self) -> None:
        follower, asked = self._follower, time.monotonic()
        try:
            ids = await asyncio.to_thread(self._inspector.topic_ids, [follower.topic])
            self._recreated = follower is self._follower and ids[follower.topic] != follower.topic_id
            ends = await asyncio.to_thread(self._inspector.ends, follower.partitions)
        finally:
            if not self._stopping:
                await asyncio.sleep(LOOK_INTERVAL)
        for tp, end in ends.items():
            metrics.LAG.labels(client_name(self._settings, "api"), *tp).set(follower.behind({tp: end}))
        if not follower.behind(ends):
            self._in_step = asked

    def _count_dead_letters(self) -> int:
        partitions = self._inspector.partitions([self._settings.dlq_topic])
        return sum(self._inspector.ends(partitions).values()) - sum(self._inspector.starts(partitions).values())

    def _warnings(self) -> list[Caveat]:
        if self._failure:
            return [{"code": "store-failed", "message": self._failure}]
        timeout = self._settings.stall_timeout.total_seconds() / 2 + 2 * LOOK_INTERVAL
        warnings: list[Caveat] = []
        if self._replay.ready and (age := time.monotonic() - self._in_step) > timeout:
            message = f"The API has not caught up with Kafka for {_worded(age)}; newer flows may be missing."
            warnings.append({"code": "store-behind", "message": message})
        for stage, backlog in self._backlogs:
            if backlog.age > timeout + self._settings.fold_interval.total_seconds():
                waiting = f"The {stage} has not caught up for {_worded(backlog.age)} ({backlog.records:,} records wait)"
                warnings.append({"code": f"{stage}-behind", "message": f"{waiting}; newer flows may be missing."})
        return warnings

    def _progress(self) -> Progress:
        stages = [*((stage, backlog.reached) for stage, backlog in self._backlogs), ("store", self._in_step)]
        # That topic is optional, so we may well have no right to it.
        if self._backlogs and self._openlineage.age:
            stages.append(("aggregator", self._openlineage.reached))
        # A stage commits once in a fold interval, and it takes one look to set its goal and another to see it met.
        allowed = self._settings.fold_interval.total_seconds() + 4 * LOOK_INTERVAL
        progress = progress_of(stages, time.monotonic(), allowed)
        if all(stage != "forwarder" for stage, _ in stages):
            message = "The API cannot reach the audit topics, so it cannot tell how far the forwarder is behind."
            return Progress(progress.age, (*progress.blockers, Caveat(code="backlog-unknown", message=message)))
        return progress

    def _ended(self, task: "asyncio.Task[None]") -> None:
        if not task.cancelled() and (error := task.exception()):
            expected = isinstance(error, NewerFormat)
            self._failure = f"The API no longer follows Kafka: {error if expected else type(error).__name__}."
            _log.error("%s", self._failure, exc_info=None if expected else error)


def _worded(seconds: float) -> str:
    return describe_duration(int(seconds * 1000))
