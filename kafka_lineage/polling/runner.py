"""Polls a collector, and stores what changed. A failure is a warning, and never a deletion."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable

from kafka_lineage.errors import LineageError
from kafka_lineage.facts import Fact, FactSet
from kafka_lineage.facts.polls import HEALTH, Poll, differences, health
from kafka_lineage.sources.collector import Collector, PollFailed
from kafka_lineage.stores.base import Store, StoreUnavailable
from kafka_lineage.times import SECOND

POLL_TIMEOUT = 60.0
HEALTH_INTERVAL = 20 * SECOND

log = logging.getLogger(__name__)


def name_of(collector: Collector) -> str:
    """A Kafka cluster's source is its id, which is not known until it has answered."""
    return collector.source or "kafka"


async def look(collector: Collector, known: FactSet, now: int) -> Poll:
    """One poll, in which whatever goes wrong becomes a `PollFailed` that is fit to show."""
    try:
        async with asyncio.timeout(POLL_TIMEOUT):
            return await collector.poll(known, now)
    except TimeoutError:
        raise PollFailed(f"a poll took more than {POLL_TIMEOUT:g} s") from None
    except LineageError as error:
        raise PollFailed(str(error)) from None
    except Exception as error:
        # The error's own message is left out, as it may quote a reply that holds secrets.
        log.debug("%s failed at:\n%s", collector.source, "".join(traceback.format_tb(error.__traceback__)))
        raise PollFailed(f"its reply was not as expected ({type(error).__name__}); check its address") from None


class Runner:
    """Polls one collector and stores what changed. Each collector has its own, so that none holds up another."""

    def __init__(self, collector: Collector, store: Store, clock: Callable[[], int]) -> None:
        self.collector = collector
        self.error: str | None = None
        self.polled = False
        self._answered = False
        self._store = store
        self._clock = clock
        self._warnings: dict[str, str] = {}
        self._reported: tuple[str | None, dict[str, str]] | None = None
        self._reported_at = 0

    @property
    def name(self) -> str:
        return name_of(self.collector)

    @property
    def on_record(self) -> bool:
        """A system that has never answered leaves no stored trace: its address may be mistyped, or its name unknown."""
        return self._answered or self._store.facts.gauge(self.collector.source, "", HEALTH) is not None

    async def run(self) -> None:
        # A listing is compared with the stored statements, so all of those must be here first.
        while not self._store.status().ready:  # noqa: ASYNC110 (a store has no event to wait on)
            await asyncio.sleep(0.1)
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_polling())
            group.create_task(self._keep_reporting())

    async def step(self) -> None:
        now = self._clock()
        facts: list[Fact] = []
        try:
            poll = await look(self.collector, self._store.facts, now)
            facts = differences(self._store.facts, self.collector.source, poll, now)
        except PollFailed as failure:
            if str(failure) != self.error:
                log.warning("%s: %s", self.name, failure)
            self.error = str(failure)
        else:
            if self.error:
                log.info("%s answers again", self.collector.source)
            self.error, self._warnings, self._answered = None, poll.warnings, True
        await self._publish(facts)
        self.polled = True

    async def _keep_polling(self) -> None:
        while True:
            started = time.monotonic()
            await self.step()
            spent = time.monotonic() - started
            # A system that is slow to answer gets as long again to rest.
            await asyncio.sleep(max(self.collector.interval - spent, min(spent, self.collector.interval)))

    async def _keep_reporting(self) -> None:
        """A long interval between polls must not look like a collector that has died."""
        while True:
            await asyncio.sleep(HEALTH_INTERVAL / SECOND)
            if self.polled:
                await self._publish([])

    async def _publish(self, facts: list[Fact]) -> None:
        now = max(self._clock(), self._reported_at + 1)
        state = (self.error, self._warnings)
        due = self.on_record and (state != self._reported or now - self._reported_at >= HEALTH_INTERVAL)
        if due:
            facts.append(health(self.collector.source, now, *state))
        if not facts:
            return
        try:
            await self._store.publish(facts)
        except StoreUnavailable as error:
            log.warning("What %s said could not be stored: %s", self.collector.source, error)
            return
        if due:
            self._reported, self._reported_at = state, now
