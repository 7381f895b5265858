"""The step between the stored facts and those that the graph is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

from kafka_lineage.config import ApplicationRule
from kafka_lineage.facts import Action, Activity, Fact, FactKey, FactSet, Gauge, Statement
from kafka_lineage.facts.withdrawals import Withdrawals
from kafka_lineage.graph.series.index import SeriesIndex
from kafka_lineage.graph.series.merging import merged_fact
from kafka_lineage.pacing import paced

F = TypeVar("F", bound=Fact)

Changes = dict[FactKey, bool]
"""As in a `Journal`."""


class ShownFacts(FactSet):
    """A view of the stored facts, less what was forgotten by the time that it was made, and with each series as one.

    Nearly all are the stored objects themselves, whose repeats reach the graph at once. The rest follow at `update`.
    """

    def __init__(self, stored: FactSet, rules: Sequence[ApplicationRule], of_audit: Callable[[str], str]) -> None:
        self.validated = stored.validated
        self._stored = stored
        self._withdrawals = Withdrawals(stored)
        self.series = SeriesIndex(self._left, rules, of_audit)
        self._replaced: dict[FactKey, Fact | None] = {}
        """What is shown under a key, where that is not the stored fact."""
        self._shown_as: dict[FactKey, FactKey] = {}
        self._parts: dict[FactKey, dict[FactKey, None]] = {}
        """The reverse: for each key of a series, those of its runs."""
        self.update({fact.key: False for fact in stored}, {})

    def update(self, news: Mapping[FactKey, bool], repeats: Mapping[FactKey, bool]) -> tuple[Changes, Changes]:
        """Takes in changes of the stored facts, and gives the news and the repeats among those shown."""
        for key in paced(chain(news, repeats)):
            is_cut = bool(self._withdrawals.all) and self._left(key) is not self._stored.get(key)
            self.series.note(key, news.get(key, False) or is_cut)
        moved = self.series.settle()
        shown_news, shown_repeats = dict(news), dict(repeats)
        if not (moved or self._replaced or self.series.renamed or self._withdrawals.all):
            return shown_news, shown_repeats
        due: dict[FactKey, None] = {}
        for key in paced({*news, *moved, *(key for key in repeats if key not in self._shown_as)}):
            due |= dict.fromkeys(self._move(key, key in news or key in repeats))
        for key in repeats:
            due[self._shown_as.get(key, key)] = None
            if key in self._shown_as:
                del shown_repeats[key]
        for key in paced(due):
            self._remake(key, shown_news, shown_repeats)
        return shown_news, shown_repeats

    def stored_keys(self, keys: Iterable[FactKey]) -> set[FactKey]:
        """Those given, and those of the runs that they stand for."""
        return {each for key in keys for each in (key, *list(self._parts.get(key, ())))}

    def is_withdrawn(self, key: FactKey) -> bool:
        return self._stored.get(key) is not None and self._left(key) is None

    def get(self, key: FactKey) -> Fact | None:
        return self._replaced.get(key, self._stored.get(key))

    def activities(self, *actions: Action) -> list[Activity]:
        return self._shown(self._stored.activities(*actions), Activity, actions)

    def statements(self, *aspects: str) -> list[Statement]:
        return self._shown(self._stored.statements(*aspects), Statement, aspects)

    def gauges(self, *measures: str) -> list[Gauge]:
        return self._shown(self._stored.gauges(*measures), Gauge, measures)

    def _shown(self, stored: list[F], kind: type[F], names: tuple[str, ...]) -> list[F]:
        if not (replaced := self._replaced):
            return stored
        made = (fact for fact in list(replaced.values()) if isinstance(fact, kind))
        wanted = (f for f in made if not names or (f.key.action if isinstance(f, Activity) else f.key[2]) in names)
        return [*(fact for fact in stored if fact.key not in replaced), *wanted]

    def _left(self, key: FactKey) -> Fact | None:
        fact = self._stored.get(key)
        return self._withdrawals.remaining(fact) if fact is not None and self._withdrawals.all else fact

    def _move(self, key: FactKey, has_changed: bool) -> tuple[FactKey, ...]:
        """Files it under the key that it is now shown by. Gives the keys whose facts must be made again."""
        old = self._shown_as.pop(key, key)
        new = self.series.shown_key(key) if self._left(key) is not None else key
        if new != key:
            self._shown_as[key] = new
        if old == new:
            is_made = key in self.series.made or (key in self._replaced and new == key)
            return (key, new) if has_changed or is_made else ()
        if old != key:
            del self._parts[old][key]
            if not self._parts[old]:
                del self._parts[old]
        if new != key:
            self._parts.setdefault(new, {})[key] = None
        return key, old, new

    def _remake(self, key: FactKey, news: Changes, repeats: Changes) -> None:
        stored, was_replaced = self._stored.get(key), key in self._replaced
        fact = None if key in self._shown_as else self.series.made.get(key) or self._left(key)
        if parts := [part for each in self._parts.get(key, ()) if (part := self._left(each)) is not None]:
            fact = merged_fact(key, [*parts, fact] if fact else parts)
        if fact is stored:
            if was_replaced:
                del self._replaced[key]
                news[key] = True
                repeats.pop(key, None)
            return
        before = self._replaced.get(key)
        repeats.pop(key, None)
        if before is not None and fact is not None:
            if before != fact:
                _overwrite(before, fact, news, repeats)
        elif was_replaced and before is fact:
            news.pop(key, None)
        else:
            self._replaced[key] = fact
            news[key] = news.get(key, False) or before is not None or (stored is not None and not was_replaced)


def _overwrite(held: Fact, fact: Fact, news: Changes, repeats: Changes) -> None:
    """In place, as edges hold it."""
    if isinstance(held, Activity) and isinstance(fact, Activity):
        repeats[held.key] = held.instances.keys() != fact.instances.keys()
    elif isinstance(held, Gauge):
        repeats[held.key] = False
    else:
        news.setdefault(held.key, False)
    for field in held.__struct_fields__:
        setattr(held, field, getattr(fact, field))
