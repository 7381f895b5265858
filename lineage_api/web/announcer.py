"""The job that adds events to the feed and delivers alerts. One API process at a time runs it."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice

from kafka_lineage.alerts.delivery import deliver
from kafka_lineage.alerts.feed import CHECKPOINTS, CURSORS, EVENTS_KEPT, Checkpoint, next_value
from kafka_lineage.alerts.lease import Lease
from kafka_lineage.config import Alert
from kafka_lineage.events import StoredEvent
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.stores.base import StoreUnavailable
from kafka_lineage.times import DAY, MINUTE
from lineage_api.web.service import Service

LATENESS = 15 * MINUTE
"""Evidence that is this much older than the last search is history, as a replay or an import is."""
LONGEST_CATCH_UP = 7 * DAY
LOOK_INTERVAL = 0.2
"""Seconds, as is the figure below."""
OVERDUE_INTERVAL = 30.0
_REST = 10
"""Searching takes at most one part in this many of the time."""
_log = logging.getLogger(__name__)

Search = Callable[[Lineage, QueryScope, int, Iterable[StoredEvent]], list[StoredEvent]]


async def announce_events(service: Service) -> None:
    if not service.live:
        return
    began = service.clock()
    if service.store.kind != "changelog":
        await _lead(service, began)
    lease = Lease(service.store, service.clock)
    try:
        while True:
            await lease.acquire()
            _log.info("This process now finds events and delivers alerts")
            async with asyncio.TaskGroup() as tasks:
                leading = tasks.create_task(_lead(service, began))
                await lease.keep()
                leading.cancel()
    finally:
        await lease.release()


async def _lead(service: Service, began: int) -> None:
    while not service.ready:  # noqa: ASYNC110
        await asyncio.sleep(LOOK_INTERVAL)
    finder = _Finder(service, began)
    deliveries: dict[Alert, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as tasks:
        while True:
            with suppress(StoreUnavailable):
                # lineage.toml may have changed.
                for alert in deliveries.keys() - service.config.alerts:
                    deliveries.pop(alert).cancel()
                for alert in set(service.config.alerts) - deliveries.keys():
                    delivery = deliver(alert, service.store, service.feed, service.feed.newest, service.clock)
                    deliveries[alert] = tasks.create_task(delivery)
                await _drop_cursors(service)
                if service.ready:
                    await finder.look()
            await asyncio.sleep(LOOK_INTERVAL)


async def _drop_cursors(service: Service) -> None:
    """So that an alert which is put back later is not sent all that happened meanwhile."""
    facts, names = service.store.facts, {alert.name for alert in service.config.alerts}
    gone = [cursor.key.subject for cursor in CURSORS.all(facts) if cursor.key.subject not in names]
    if gone:
        await service.store.publish([next_value(facts, CURSORS.name, name, None, service.clock()) for name in gone])


class _Finder:
    """Searches the graph for events, and stores the new ones."""

    def __init__(self, service: Service, began: int) -> None:
        self._service = service
        self._checkpoint = service.feed.checkpoint or Checkpoint(began, began, 0)
        self._version = -1
        self._changes_due = self._overdue_due = 0.0

    async def look(self) -> None:
        service = self._service
        if service.feed.checkpoint is None:
            await self._save(self._checkpoint.searched)
        if service.graph_cache.version != self._version and time.monotonic() >= self._changes_due:
            version = service.graph_cache.version
            rest = await self._add(Lineage.change_events)
            self._version, self._changes_due = version, time.monotonic() + rest
        if time.monotonic() >= self._overdue_due:
            searched, threshold = self._complete_until(), service.settings.lag_threshold
            rest = await self._add(partial(Lineage.overdue_events, lag_threshold=threshold))
            await self._save(searched)
            self._overdue_due = time.monotonic() + max(OVERDUE_INTERVAL, rest)

    async def _add(self, search: Search) -> float:
        """Gives the seconds to rest."""
        service, checkpoint = self._service, self._checkpoint
        lineage, scope = service.graph_cache.newest, service.scope()
        start = max(checkpoint.began, checkpoint.searched - LATENESS, scope.now - LONGEST_CATCH_UP)
        if (newest := service.feed.newest) > EVENTS_KEPT:
            # What has left the feed could not be told from news.
            start = max([start, *(each.at for each in islice(service.feed.after(0, newest), 1))])

        def timed() -> tuple[list[StoredEvent], float]:
            began = time.thread_time()
            return search(lineage, scope, start, service.feed.after(0, newest)), time.thread_time() - began

        events, seconds = await asyncio.to_thread(timed)
        if events:
            await service.store.publish(service.feed.appended(events[-EVENTS_KEPT:], service.clock()))
        return _REST * seconds

    def _complete_until(self) -> int:
        """Evidence that is held up on its way is still news when it comes. A feed silent for a day is given up."""
        service = self._service
        if service.store.status().warnings:
            return self._checkpoint.searched
        ages = [int(source["age_seconds"] * 1000) for source in service.sources() if source["kind"] == "audit"]
        return service.clock() - max((age for age in ages if age < DAY), default=0)

    async def _save(self, searched: int) -> None:
        service = self._service
        checkpoint = Checkpoint(self._checkpoint.began, max(searched, self._checkpoint.searched), service.feed.newest)
        await service.store.publish(
            [next_value(service.store.facts, CHECKPOINTS.name, "", checkpoint, service.clock())]
        )
        self._checkpoint = checkpoint
