"""Gives stored JSON its types. Each fact is validated when it is first read, and again only after it changes."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec

from kafka_lineage.facts.factset import FactSet
from kafka_lineage.facts.statement import Gauge, GaugeKey, Json, Statement, StatementKey, Version

T = TypeVar("T")


class _ValueType(Generic[T]):
    def __init__(self, name: str, decode: type[T] | Callable[[str, Json], T]) -> None:
        """`decode` is a type, or a function of the subject and the JSON that raises `msgspec.DecodeError`."""
        self.name = name
        self._is_type = isinstance(decode, type) or hasattr(decode, "__origin__")
        self._decoder: Any = decode

    def _decode(self, subject: str, value: Json) -> T:
        typed: T = msgspec.convert(value, self._decoder) if self._is_type else self._decoder(subject, value)
        return typed


class Aspect(_ValueType[T]):
    """The statements of one aspect, with typed values. Damaged ones are left out. Do not change what it gives."""

    def all(self, facts: FactSet) -> list[Statement[T]]:
        return [typed for stored in facts.statements(self.name) if (typed := self._typed(facts, stored))]

    def sorted(self, facts: FactSet) -> list[Statement[T]]:
        return sorted(self.all(facts), key=lambda statement: statement.key)

    def get(self, facts: FactSet, source: str, subject: str) -> Statement[T] | None:
        stored = facts.statement(source, subject, self.name)
        return self._typed(facts, stored) if stored else None

    def damaged(self, facts: FactSet) -> list[StatementKey]:
        return [stored.key for stored in facts.statements(self.name) if not self._typed(facts, stored)]

    def _typed(self, facts: FactSet, stored: Statement) -> Statement[T] | None:
        key, versions = stored.key, stored.versions
        typed: Statement[T] | None
        validated, typed = facts.validated.get(key, (None, None))
        if validated is not versions:
            try:
                decoded = [
                    v if v.value is None else Version(v.time, self._decode(key.subject, v.value), v.by)
                    for v in versions
                ]
                typed = Statement(key, tuple(decoded))
            except (msgspec.DecodeError, RecursionError):
                typed = None
            facts.validated[key] = versions, typed
        return typed


class Measure(_ValueType[T]):
    """The gauges of one measure, with typed values. Damaged ones are left out. Do not change what it gives."""

    def all(self, facts: FactSet) -> list[Gauge[T]]:
        return [typed for stored in facts.gauges(self.name) if (typed := self._typed(facts, stored))]

    def get(self, facts: FactSet, source: str, subject: str) -> Gauge[T] | None:
        stored = facts.gauge(source, subject, self.name)
        return self._typed(facts, stored) if stored else None

    def damaged(self, facts: FactSet) -> list[GaugeKey]:
        return [stored.key for stored in facts.gauges(self.name) if not self._typed(facts, stored)]

    def _typed(self, facts: FactSet, stored: Gauge) -> Gauge[T] | None:
        key, time, value = stored.key, stored.time, stored.value
        typed: Gauge[T] | None
        validated, typed = facts.validated.get(key, (None, None))
        if validated is not value or (typed is not None and typed.time != time) or value is None:
            try:
                typed = Gauge(key, time, self._decode(key.subject, value))
            except (msgspec.DecodeError, RecursionError):
                typed = None
            facts.validated[key] = value, typed
        return typed


ValueType = Aspect[Any] | Measure[Any]


def to_json(value: object) -> Json:
    """A typed value as it is stored and served. Unlike `msgspec.to_builtins`, it turns tuples into lists."""
    return msgspec.json.decode(msgspec.json.encode(value))
