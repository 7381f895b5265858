"""Makes posted events durable. Requests that arrive during one write share the next."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from kafka_lineage.facts import Fact, FactKey, combine
from kafka_lineage.sources.openlineage import Event, facts_of
from kafka_lineage.stores.base import RawRecord, Store

ALONE_FROM = 900_000
"""Bytes from which an event is written by itself: a topic may refuse it, and would then fail the others too."""

Posted = tuple[bytes, Event]


@dataclass(slots=True)
class _Group:
    records: list[RawRecord] = field(default_factory=list)
    facts: dict[FactKey, Fact] = field(default_factory=dict)
    waiting: list[asyncio.Future[None]] = field(default_factory=list)


class Intake:
    """Writes posted OpenLineage events to the store, in batches."""

    def __init__(self, store: Store, topic: str) -> None:
        self._store = store
        self._topic = topic
        # With Kafka the aggregator reads the topic, so making the facts here too would only slow the reply.
        self._makes_facts = store.kind != "changelog"
        self._group = _Group()
        self._writer: asyncio.Task[None] | None = None

    async def accept(self, events: Sequence[Posted]) -> None:
        """Raises `StoreUnavailable`."""
        if any(len(body) >= ALONE_FROM for body, _ in events):
            group = _Group()
            self._add(group, events)
            await self._store.accept(group.records, list(group.facts.values()))
            return
        self._add(self._group, events)
        written: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._group.waiting.append(written)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        await written

    def _add(self, group: _Group, events: Sequence[Posted]) -> None:
        for body, event in events:
            group.records.append(RawRecord(self._topic, event.key.encode(), body))
            for fact in facts_of(event) if self._makes_facts else ():
                known = group.facts.setdefault(fact.key, fact)
                if known is not fact:
                    combine(known, fact)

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
