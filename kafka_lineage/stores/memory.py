"""A store that keeps nothing past the end of the process."""

from collections.abc import Sequence

from kafka_lineage.facts import ActivityDelta, Fact, FactSet, has_expired
from kafka_lineage.stores.base import RawRecord, StoreStatus


class MemoryStore:
    """A store whose facts are lost when the process ends."""

    kind = "memory"

    def __init__(self, facts: FactSet | None = None) -> None:
        self.facts = FactSet() if facts is None else facts

    async def start(self) -> None:
        pass

    async def stop(self) -> None:
        pass

    def status(self) -> StoreStatus:
        return StoreStatus()

    async def publish(self, facts: Sequence[Fact | ActivityDelta]) -> None:
        self.facts.add_all(facts)

    async def accept(self, records: Sequence[RawRecord], facts: Sequence[Fact | ActivityDelta]) -> None:
        await self.publish(facts)

    async def expire(self, now: int) -> None:
        for fact in self.facts:
            if has_expired(fact, now):
                self.facts.discard(fact.key)
