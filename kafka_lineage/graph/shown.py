"""The step between the stored facts and those that the graph is made of."""

from typing import TypeVar, cast

from kafka_lineage.facts import Action, Activity, Fact, FactKey, FactSet, Gauge, Statement
from kafka_lineage.facts.withdrawals import Withdrawals

F = TypeVar("F", bound=Fact)


class ShownFacts(FactSet):
    """A view of the stored facts, less what was forgotten by the time that it was made."""

    def __init__(self, stored: FactSet) -> None:
        self.validated = stored.validated
        self._stored = stored
        self._withdrawals = Withdrawals(stored)

    def is_rewritten(self, key: FactKey) -> bool:
        """Whether the graph may hold a copy of it, which its repeats do not reach by themselves."""
        fact = self._stored.get(key) if self._withdrawals.all else None
        return fact is not None and self._withdrawals.covers(fact)

    def get(self, key: FactKey) -> Fact | None:
        fact = self._stored.get(key)
        return self._withdrawals.remaining(fact) if fact is not None and self._withdrawals.all else fact

    def activities(self, *actions: Action) -> list[Activity]:
        return self._left(self._stored.activities(*actions))

    def statements(self, *aspects: str) -> list[Statement]:
        return self._left(self._stored.statements(*aspects))

    def gauges(self, *measures: str) -> list[Gauge]:
        return self._left(self._stored.gauges(*measures))

    def _left(self, facts: list[F]) -> list[F]:
        if not self._withdrawals.all:
            return facts
        return [cast(F, left) for fact in facts if (left := self._withdrawals.remaining(fact)) is not None]
