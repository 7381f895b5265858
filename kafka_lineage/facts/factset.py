"""All the facts known, merged."""

import copy
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from kafka_lineage.facts.activity import Action, Activity, ActivityDelta, ActivityKey
from kafka_lineage.facts.history import DAYS_KEPT
from kafka_lineage.facts.journal import Journal
from kafka_lineage.facts.packed import packed
from kafka_lineage.facts.statement import Gauge, GaugeKey, Statement, StatementKey
from kafka_lineage.times import DAY

Fact = Activity | Statement | Gauge
FactKey = ActivityKey | StatementKey | GaugeKey

RETENTION = DAYS_KEPT * DAY


def combine(known: Fact | None, update: Fact | ActivityDelta) -> tuple[Fact, bool]:
    """Merge `update` into `known`, in place, or into a new fact. Also says whether that changed anything."""
    if isinstance(update, ActivityDelta):  # Nearly all are, and a `match` is slow.
        if known is None:
            return Activity.of(update), True
        if isinstance(known, Activity):
            return known, known.absorb(update)
    match known, update:
        case None, Activity() | Statement() | Gauge():
            return copy.copy(update), True
        case Activity(), Activity():
            return known, known.merge(update)
        case Statement(), Statement():
            return known, known.merge(update)
        case Gauge(), Gauge():
            return known, known.merge(update)
    raise TypeError(f"cannot merge a {type(update).__name__} into a {type(known).__name__}")


def has_expired(fact: Fact, now: int) -> bool:
    """A statement that still holds never expires."""
    if isinstance(fact, Activity):
        return fact.history.last < now - RETENTION
    if isinstance(fact, Statement):
        return fact.value is None and fact.versions[-1].time < now - RETENTION
    return fact.time < now - RETENTION


class FactSet:
    """All the facts known, merged and indexed by key.

    One thread may add while others read: whatever is listed is a copy of the index, not a view of it.
    """

    def __init__(self, facts: Iterable[Fact | ActivityDelta] = ()) -> None:
        self._activities: dict[Action, dict[FactKey, Fact]] = {}
        self._statements: dict[str, dict[FactKey, Fact]] = {}
        self._gauges: dict[str, dict[FactKey, Fact]] = {}
        self.validated: dict[FactKey, tuple[object, Any]] = {}
        """Kept by `facts.typed`: the stored value that it last validated, and the typed fact, or None if damaged."""
        self.revision = 0
        """Rises with every change."""
        self._journals: list[weakref.ref[Journal[FactKey]]] = []
        self.add_all(facts)

    def add(self, update: Fact | ActivityDelta) -> Fact | None:
        """Gives the merged fact if it changed."""
        index = self._index_of(update.key)
        known = index.get(update.key)
        instances = known.instances if isinstance(known, Activity) else None
        fact, changed = combine(known, update)
        if not changed:
            return None
        has_other_instances = False
        if isinstance(fact, Activity):
            has_other_instances = instances is not None and not packed(instances).has_keys(fact.instances)
            fact.pack()
        if known is None:
            if isinstance(fact, Activity):
                fact.share_names()
            index[fact.key] = fact
        self.revision += 1
        for follower in self._journals:
            if (journal := follower()) is None:
                continue
            if known is None or isinstance(fact, Statement):
                journal.news.setdefault(fact.key, False)
            elif has_other_instances:
                journal.repeats[fact.key] = True
            else:
                journal.repeats.setdefault(fact.key, False)
        return fact

    def follow(self) -> Journal[FactKey]:
        """A journal of the changes from now on, which is kept for as long as the caller holds it."""
        journal: Journal[FactKey] = Journal()
        self._journals = [*(follower for follower in self._journals if follower()), weakref.ref(journal)]
        return journal

    def add_all(self, updates: Iterable[Fact | ActivityDelta]) -> None:
        for update in updates:
            self.add(update)

    def get(self, key: FactKey) -> Fact | None:
        return self._index_of(key).get(key)

    def discard(self, key: FactKey) -> None:
        self.validated.pop(key, None)
        if self._index_of(key).pop(key, None) is not None:
            self.revision += 1
            for follower in self._journals:
                if journal := follower():
                    journal.news[key] = True

    def activities(self, *actions: Action) -> list[Activity]:
        """Those of the given actions, or all."""
        return [fact for fact in _listed(self._activities, actions) if isinstance(fact, Activity)]

    def statements(self, *aspects: str) -> list[Statement]:
        """Those of the given aspects, or all."""
        return [fact for fact in _listed(self._statements, aspects) if isinstance(fact, Statement)]

    def gauges(self, *measures: str) -> list[Gauge]:
        """Those of the given measures, or all."""
        return [fact for fact in _listed(self._gauges, measures) if isinstance(fact, Gauge)]

    def statement(self, source: str, subject: str, aspect: str) -> Statement | None:
        found = self.get(StatementKey(source, subject, aspect))
        return found if isinstance(found, Statement) else None

    def gauge(self, source: str, subject: str, measure: str) -> Gauge | None:
        found = self.get(GaugeKey(source, subject, measure))
        return found if isinstance(found, Gauge) else None

    def __iter__(self) -> Iterator[Fact]:
        yield from self.activities()
        yield from self.statements()
        yield from self.gauges()

    def __len__(self) -> int:
        kinds = (self._activities, self._statements, self._gauges)
        return sum(len(index) for indexes in kinds for index in list(indexes.values()))

    def _index_of(self, key: FactKey) -> dict[FactKey, Fact]:
        if isinstance(key, ActivityKey):
            return self._activities.setdefault(key.action, {})
        if isinstance(key, StatementKey):
            return self._statements.setdefault(key.aspect, {})
        return self._gauges.setdefault(key.measure, {})


def _listed(
    indexes: dict[str, dict[FactKey, Fact]] | dict[Action, dict[FactKey, Fact]], names: tuple[str, ...]
) -> list[Fact]:
    return [
        fact for name, index in list(indexes.items()) if not names or name in names for fact in list(index.values())
    ]
