"""Makes a graph of the rest when a stored fact's JSON cannot be understood, as after an export was edited by hand."""

import copy
from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from kafka_lineage.definitions import Notice
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Gauge, Statement

Made = TypeVar("Made")
Said = Statement | Gauge

DAMAGE_LIMIT = 10
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError)
# Finding one takes many builds, so it is remembered until it changes.
_found: WeakKeyDictionary[FactSet, list[Said]] = WeakKeyDictionary()


def salvaged(facts: FactSet, make: Callable[[FactSet], Made]) -> tuple[Made, list[Notice]]:
    damaged = _found[facts] = [each for each in _found.get(facts, ()) if facts.get(each.key) == each]
    while len(damaged) <= DAMAGE_LIMIT:
        try:
            return make(facts.saying_only(_others(facts, damaged)) if damaged else facts), list(map(_notice, damaged))
        except _MISSHAPEN:
            if not (culprit := _first_to_fail(facts, _others(facts, damaged), make)):
                raise
            damaged.append(copy.copy(culprit))
    raise BadInput(f"More than {DAMAGE_LIMIT} stored facts are damaged. {_notice(damaged[0]).message}")


def _others(facts: FactSet, damaged: list[Said]) -> list[Said]:
    keys = {each.key for each in damaged}
    said: list[Said] = [*facts.statements(), *facts.gauges()]
    return [each for each in said if each.key not in keys]


def _first_to_fail(facts: FactSet, said: list[Said], make: Callable[[FactSet], object]) -> Said | None:
    def fails(count: int) -> bool:
        try:
            make(facts.saying_only(said[:count]))
        except _MISSHAPEN:
            return True
        return False

    said.sort(key=lambda each: (isinstance(each, Gauge), each.key))
    count = bisect_left(range(len(said) + 1), True, key=fails)
    return said[count - 1] if 0 < count <= len(said) else None


def _notice(fact: Said) -> Notice:
    source, subject, aspect = fact.key
    what = f"What {source} said of {subject[:200] or 'itself'} ({aspect})"
    return Notice("skipped-input", f"{what} cannot be understood as it is stored, so it is left out.")
