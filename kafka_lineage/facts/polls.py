"""How one look at an outside system becomes facts."""

from dataclasses import dataclass, field

import msgspec

from kafka_lineage.facts.activity import Activity
from kafka_lineage.facts.factset import Fact, FactSet
from kafka_lineage.facts.statement import Gauge, GaugeKey, Json, Statement
from kafka_lineage.facts.typed import Measure
from kafka_lineage.facts.withdrawals import Withdrawals
from kafka_lineage.times import MINUTE

HEALTH = "health"
"""A gauge of each collector, with an empty subject."""
COLLECTOR_SILENCE = 5 * MINUTE
"""A collector that has not reported its health for this long is taken as down."""


class CollectorWarning(msgspec.Struct, frozen=True):
    """Something that a poll could not learn, and the remedy."""

    code: str
    message: str


class CollectorHealth(msgspec.Struct, frozen=True):
    """How a collector's last poll went."""

    error: str | msgspec.UnsetType | None = msgspec.UNSET
    """None if the poll succeeded."""
    warnings: tuple[CollectorWarning, ...] = ()


HEALTHS = Measure(HEALTH, lambda _, value: msgspec.convert(value or {}, CollectorHealth))


@dataclass(slots=True)
class Poll:
    """What a collector learned from one look at its system."""

    listing: dict[tuple[str, str], Json] = field(default_factory=dict)
    """What the system says now, by subject and aspect."""
    complete: set[str] = field(default_factory=set)
    """The aspects that were listed in full. Only these can say that something is gone."""
    others: list[Activity | Gauge] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)
    """What the poll could not learn, and the remedy, by code."""


def differences(known: FactSet, source: str, poll: Poll, time: int) -> list[Fact]:
    """The facts that bring the stored statements of `source` in line with a poll, then the poll's others."""
    withdrawals = Withdrawals(known)
    facts: list[Fact] = [*withdrawals.relisting(known, source, time)]
    for (subject, aspect), value in poll.listing.items():
        stored = known.statement(source, subject, aspect)
        if stored is None or stored.value != value or withdrawals.value_left(stored) != value:
            facts.append(Statement.of(source, subject, aspect, time, value))
    for stored in known.statements(*poll.complete) if poll.complete else ():
        origin, subject, aspect = stored.key
        if origin == source and stored.value is not None and (subject, aspect) not in poll.listing:
            facts.append(Statement.of(source, subject, aspect, time, None))
    return [*facts, *poll.others]


def health(source: str, time: int, error: str | None = None, warnings: dict[str, str] | None = None) -> Gauge:
    """Send one when it changes, and at least once a minute: a collector that is silent for longer is taken as down."""
    listed = [{"code": code, "message": message} for code, message in sorted((warnings or {}).items())]
    return Gauge(GaugeKey(source, "", HEALTH), time, {"error": error, "warnings": listed})
