"""The job that adds events to the feed and delivers alerts. One API process at a time runs it."""

import asyncio
import logging
import time
from contextlib import suppress
from itertools import islice

from kafka_lineage.alerts.delivery import deliver
from kafka_lineage.alerts.feed import CHECKPOINTS, CURSORS, EVENTS_KEPT, FIRST_POLLS, Checkpoint, next_value
from kafka_lineage.alerts.lease import Lease
from kafka_lineage.config import Alert
from kafka_lineage.facts.polls import HEALTHS
from kafka_lineage.graph.editor import Patch
from kafka_lineage.questions.event_search import EventSearch
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.stores.base import StoreUnavailable
from kafka_lineage.times import DAY, MINUTE
from lineage_api.web.service import Service

LATENESS = 15 * MINUTE
"""Evidence that is this much older than the last search is history, as a replay or an import is."""
LONGEST_CATCH_UP = 7 * DAY
LOOK_INTERVAL = 0.2
"""Seconds, as is the figure below."""
SWEEP_INTERVAL = 30.0
NODES_AT_ONCE = 500
_REST = 10
"""Sweeping takes about one part in this many of the time."""
_log = logging.getLogger(__name__)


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
    service.graph_cache.patch_listeners.append(finder.note)
    try:
        await _find_and_deliver(service, finder)
    finally:
        service.graph_cache.patch_listeners.remove(finder.note)


async def _find_and_deliver(service: Service, finder: "_Finder") -> None:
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
    """Stores new events: at once those of nodes that a patch changed, and the rest in slow sweeps of every node."""

    def __init__(self, service: Service, began: int) -> None:
        self._service = service
        self._checkpoint = service.feed.checkpoint or Checkpoint(began, began, 0)
        self._changed: set[str] = set()
        self._acls_changed = False
        self._unswept: list[str] = []
        self._sweep_covers = self._checkpoint.searched
        self._sweep_due = self._step_due = 0.0

    def note(self, _: Lineage, patch: Patch | None) -> None:
        if patch is None:
            self._sweep_due = 0.0
            return
        self._changed.update(node.id for node in patch.nodes)
        self._changed.update(end.id for ends in patch.edges for end in ends if not end.holds_data)
        self._acls_changed |= "acl" in patch.kinds

    async def look(self) -> None:
        if self._service.feed.checkpoint is None:
            await self._save(self._checkpoint.searched)
        await self._note_first_polls()
        if self._changed or self._acls_changed:
            # If storing fails, the next sweep finds them again.
            nodes = [self._changed.pop() for _ in range(min(len(self._changed), NODES_AT_ONCE))]
            acls, self._acls_changed = self._acls_changed, False
            await self._add(nodes, acls=acls)
        if time.monotonic() >= (self._step_due if self._unswept else self._sweep_due):
            await self._sweep_on()

    async def _note_first_polls(self) -> None:
        """A poll that lists nothing leaves only the collector's health, which the next one replaces."""
        store, now = self._service.store, self._service.clock()
        answered = {g.key.source.partition(":")[2]: g.time for g in HEALTHS.all(store.facts) if g.value.error is None}
        if new := answered.keys() - self._first_polls().keys():
            await store.publish([next_value(store.facts, FIRST_POLLS.name, each, answered[each], now) for each in new])

    def _first_polls(self) -> dict[str, int]:
        return {gauge.key.subject: gauge.value for gauge in FIRST_POLLS.all(self._service.store.facts)}

    async def _sweep_on(self) -> None:
        begins = not self._unswept
        if begins:
            self._sweep_covers, self._sweep_due = self._complete_until(), time.monotonic() + SWEEP_INTERVAL
            self._unswept = await asyncio.to_thread(self._service.graph_cache.newest.node_ids)
        began = time.monotonic()
        await self._add(self._unswept[-NODES_AT_ONCE:], overdue=True, acls=begins, coverage=begins)
        self._step_due = time.monotonic() + min(_REST * (time.monotonic() - began), SWEEP_INTERVAL)
        del self._unswept[-NODES_AT_ONCE:]
        if not self._unswept:
            await self._save(self._sweep_covers)

    async def _add(self, nodes: list[str], **parts: bool) -> None:
        service, checkpoint = self._service, self._checkpoint
        feed, scope = service.feed, service.scope()
        start = max(checkpoint.began, checkpoint.searched - LATENESS, scope.now - LONGEST_CATCH_UP)
        if (newest := feed.newest) > EVENTS_KEPT:
            # What has left the feed could not be told from news.
            start = max([start, *(each.at for each in islice(feed.after(0, newest), 1))])
        threshold = service.settings.lag_threshold
        search = EventSearch(start, nodes, lag_threshold=threshold, first_polls=self._first_polls(), **parts)
        if events := await asyncio.to_thread(
            service.graph_cache.newest.new_events, scope, search, feed.after(0, newest)
        ):
            await service.store.publish(feed.appended(events[-EVENTS_KEPT:], service.clock()))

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
