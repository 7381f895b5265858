"""Some of the facts, without a copy of any."""

from collections.abc import Callable

from kafka_lineage.facts.activity import Action, Activity
from kafka_lineage.facts.factset import Fact, FactKey, FactSet
from kafka_lineage.facts.journal import Journal
from kafka_lineage.facts.statement import Gauge, Statement


class FilteredFacts(FactSet):
    """A read-only view. Its journal also names the facts that it leaves out, which then look as if they had gone."""

    def __init__(self, facts: FactSet, leaves_out: Callable[[FactKey], bool]) -> None:
        self.validated = facts.validated
        self._facts = facts
        self._leaves_out = leaves_out

    def follow(self) -> Journal[FactKey]:
        return self._facts.follow()

    def get(self, key: FactKey) -> Fact | None:
        return None if self._leaves_out(key) else self._facts.get(key)

    def activities(self, *actions: Action) -> list[Activity]:
        return [fact for fact in self._facts.activities(*actions) if not self._leaves_out(fact.key)]

    def statements(self, *aspects: str) -> list[Statement]:
        return [fact for fact in self._facts.statements(*aspects) if not self._leaves_out(fact.key)]

    def gauges(self, *measures: str) -> list[Gauge]:
        return [fact for fact in self._facts.gauges(*measures) if not self._leaves_out(fact.key)]
