"""Makes posted events durable. Requests that arrive during one write share the next."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from kafka_lineage.facts import Fact, FactKey, combine
from kafka_lineage.sources.openlineage import Event, facts_of
from kafka_lineage.stores.base import RawRecord, Store
from lineage_api.web.bodies import SMALL

T = TypeVar("T")

ALONE_FROM = 900_000
"""Bytes from which a request is written by itself: a topic may refuse it, and would then fail the others too."""
_AT_ONCE = 2000
"""Records, and facts, that are stored before other requests get a turn."""

Posted = tuple[bytes, Event]


@dataclass(slots=True)
class _Group:
    records: list[RawRecord] = field(default_factory=list)
    facts: dict[FactKey, Fact] = field(default_factory=dict)
    waiting: list[asyncio.Future[None]] = field(default_factory=list)

    def add(self, records: Iterable[RawRecord], facts: Iterable[Fact]) -> None:
        self.records += records
        for fact in facts:
            known = self.facts.setdefault(fact.key, fact)
            if known is not fact:
                combine(known, fact)


class Intake:
    """Writes posted OpenLineage events to the store, in batches."""

    def __init__(self, store: Store, topic: str) -> None:
        self._store = store
        self._topic = topic
        # With Kafka the aggregator reads the topic, so making the facts here too would only slow the reply.
        self._makes_facts = store.kind != "changelog"
        self._reading = CapacityLimiter(1)
        self._group = _Group()
        self._writer: asyncio.Task[None] | None = None

    async def read(self, size: int, work: Callable[[], T]) -> T:
        """Does `work` on a body of this size. Large ones take turns in a thread, and so hold up no other request."""
        return work() if size <= SMALL else await to_thread.run_sync(work, limiter=self._reading)

    async def accept(self, events: Sequence[Posted]) -> None:
        """Raises `StoreUnavailable`."""
        size = sum(len(body) for body, _ in events)
        if size <= SMALL:
            self._add(self._group, events)
        else:
            own = await self.read(size, lambda: self._add(_Group(), events))
            if size >= ALONE_FROM or len(own.facts) > _AT_ONCE:
                await self._accept_alone(own)
                return
            self._group.add(own.records, own.facts.values())
        written: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._group.waiting.append(written)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        await written

    async def _accept_alone(self, group: _Group) -> None:
        records, facts = iter(group.records), iter(group.facts.values())
        while any(part := (list(islice(records, _AT_ONCE)), list(islice(facts, _AT_ONCE)))):
            await self._store.accept(*part)
            await asyncio.sleep(0)

    def _add(self, group: _Group, events: Sequence[Posted]) -> _Group:
        for body, event in events:
            group.add([RawRecord(self._topic, event.key.encode(), body)], facts_of(event) if self._makes_facts else ())
        return group

    async def _write(self) -> None:
        while self._group.waiting:
            group, self._group = self._group, _Group()
            failure = None
            try:
                await self._store.accept(group.records, list(group.facts.values()))
            except Exception as error:
                failure = error
            if failure:
                # Those who came meanwhile would wait as long again, past any client's timeout.
                group.waiting += self._group.waiting
                self._group = _Group()
            for written in group.waiting:
                if written.done():
                    continue
                if failure:
                    written.set_exception(failure)
                else:
                    written.set_result(None)
