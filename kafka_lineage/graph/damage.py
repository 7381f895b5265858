"""Warns of stored facts whose JSON does not fit their type, as after an export was edited by hand."""

from collections.abc import Iterable

from kafka_lineage.definitions import Notice
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, GaugeKey, StatementKey
from kafka_lineage.facts.polls import HEALTHS
from kafka_lineage.facts.typed import Measure, ValueType
from kafka_lineage.facts.withdrawals import RELISTINGS, WITHDRAWALS
from kafka_lineage.graph.labels import STORED_LABELS
from kafka_lineage.sources.registry import SOURCES

DAMAGE_LIMIT = 10

VALUE_TYPES: tuple[ValueType, ...] = (
    STORED_LABELS,
    HEALTHS,
    WITHDRAWALS,
    RELISTINGS,
    *(t for each in SOURCES for t in each.value_types),
)

_BY_NAME = {(isinstance(value_type, Measure), value_type.name): value_type for value_type in VALUE_TYPES}


def is_damaged(facts: FactSet, key: StatementKey | GaugeKey) -> bool:
    value_type = _BY_NAME.get((isinstance(key, GaugeKey), key[2]))
    return value_type is not None and value_type.get(facts, key[0], key[1]) is None and facts.get(key) is not None


def damage_notices(keys: Iterable[StatementKey | GaugeKey]) -> list[Notice]:
    """One for each fact that the graph leaves out. The facts themselves stay stored."""
    notices = [_notice(*key) for key in sorted(keys, key=lambda key: (isinstance(key, GaugeKey), key))]
    if len(notices) > DAMAGE_LIMIT:
        raise BadInput(f"More than {DAMAGE_LIMIT} stored facts are damaged. {notices[0].message}")
    return notices


def _notice(source: str, subject: str, aspect: str) -> Notice:
    what = f"What {source} said of {subject[:200] or 'itself'} ({aspect})"
    return Notice("skipped-input", f"{what} cannot be understood as it is stored, so it is left out.")
