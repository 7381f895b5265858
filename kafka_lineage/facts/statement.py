"""What a source says: statements keep their past, gauges only their newest value."""

from collections.abc import Iterator
from typing import Any, Generic, NamedTuple, Self

import msgspec
from typing_extensions import TypeVar

from kafka_lineage.times import NEVER

VERSIONS_KEPT = 200

Json = Any
"""Plain dicts, lists, strings, numbers and booleans: what comes back unchanged from JSON (so no tuples)."""
V = TypeVar("V", default=Json)
"""A value is JSON as it is stored, and has its own type when read through `facts.typed`."""


class StatementKey(NamedTuple):
    """Which source speaks, of what, and of which aspect of it."""

    source: str
    subject: str
    aspect: str


class GaugeKey(NamedTuple):
    """Which source measures, what it measures, and which measure it takes."""

    source: str
    subject: str
    measure: str


class Version(msgspec.Struct, Generic[V], frozen=True):
    """What a statement said from one time on, and who set it."""

    time: int
    value: V | None
    """None says that the subject is gone."""
    by: str = ""


class Statement(msgspec.Struct, Generic[V]):
    """What a source says of something, such as a connector's settings, with its earlier versions."""

    key: StatementKey
    versions: tuple[Version[V], ...]
    """Oldest first, never empty."""

    @classmethod
    def of(cls, source: str, subject: str, aspect: str, time: int, value: Json, by: str = "") -> Self:
        return cls(StatementKey(source, subject, aspect), (Version(time, value, by),))

    @property
    def value(self) -> V | None:
        return self.versions[-1].value

    def value_at(self, moment: int) -> V | None:
        return next((version.value for version in reversed(self.versions) if version.time <= moment), None)

    def changes(self) -> list[Version[V]]:
        """The versions, less those that repeat the one before, as when two collectors watch one system."""
        return [v for i, v in enumerate(self.versions) if i == 0 or v.value != self.versions[i - 1].value]

    def periods(self) -> Iterator[tuple[int, int, V]]:
        """Each value, from when and until when (`NEVER` for the current one) it held."""
        changes = self.changes()
        ends = [*(version.time for version in changes[1:]), NEVER]
        return ((v.time, end, v.value) for v, end in zip(changes, ends, strict=True) if v.value is not None)

    def merge(self, other: "Statement[V]") -> bool:
        fresh = [version for version in other.versions if version not in self.versions]
        if not fresh:
            return False
        before = self.versions
        versions = [*before, *fresh]
        tied = len({version.time for version in versions}) < len(versions)
        versions.sort(key=lambda v: (v.time, _canonical(v.value), v.by) if tied else (v.time,))
        self.versions = tuple(versions[-VERSIONS_KEPT:])
        return self.versions != before


class Gauge(msgspec.Struct, Generic[V]):
    """The newest value of a measure, such as a group's lag."""

    key: GaugeKey
    time: int
    value: V

    def merge(self, other: "Gauge[V]") -> bool:
        if other.time < self.time or (other.time == self.time and _canonical(other.value) <= _canonical(self.value)):
            return False
        self.time, self.value = other.time, other.value
        return True


def _canonical(value: Json) -> bytes:
    """Breaks ties in time the same way everywhere. A value outranks `gone`, so that no dependant is lost to a tie."""
    return b"" if value is None else msgspec.json.encode(value, order="sorted")
