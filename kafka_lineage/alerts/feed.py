"""The feed as it is stored: gauges, so that it needs no topic of its own and every API process has a copy."""

from collections.abc import Iterator, Sequence

import msgspec

from kafka_lineage.events import StoredEvent, numbered
from kafka_lineage.facts import Fact, FactSet, Gauge, GaugeKey
from kafka_lineage.facts.typed import Measure, to_json

SOURCE = "event-feed"
EVENTS_KEPT = 20_000


class Checkpoint(msgspec.Struct, frozen=True):
    """How far the search for events has come."""

    began: int
    """When the feed was first started. What lies before is history."""
    searched: int
    sequence: int


EVENTS = Measure("event", StoredEvent)
"""The subject is the sequence number modulo `EVENTS_KEPT`, so a new event replaces the oldest."""
CHECKPOINTS = Measure("event-checkpoint", Checkpoint)
CURSORS = Measure("alert-cursor", int)
"""By the alert's name, the sequence number up to which it has been delivered."""
FIRST_POLLS = Measure("event-first-poll", int)
"""By polled system, when it had first answered. What it lists later is new, even if it listed nothing then."""
LEASES = Measure("event-lease", str)
"""The API process that finds and delivers events. Empty once it has stopped."""


def is_feed(fact: Fact) -> bool:
    return isinstance(fact, Gauge) and fact.key.source == SOURCE


def next_value(facts: FactSet, measure: str, subject: str, value: object, now: int) -> Gauge:
    """A gauge that replaces the stored one, even if another machine's clock dated that later."""
    stored = facts.gauge(SOURCE, subject, measure)
    return Gauge(GaugeKey(SOURCE, subject, measure), max(now, stored.time + 1 if stored else 0), to_json(value))


class Feed:
    """Reads the stored events in order. They arrive on several partitions, so it stops at the first that is missing."""

    def __init__(self, facts: FactSet) -> None:
        self._facts = facts
        self._newest = 0

    @property
    def checkpoint(self) -> Checkpoint | None:
        gauge = CHECKPOINTS.get(self._facts, SOURCE, "")
        return gauge.value if gauge else None

    @property
    def newest(self) -> int:
        """The sequence number of the last event."""
        checkpoint = self.checkpoint
        # The oldest events may have been replaced or have expired, so a first look starts from the checkpoint.
        if checkpoint is None:
            self._newest = 0
        elif not self._newest:
            self._newest = checkpoint.sequence
        while (following := self._slot(self._newest + 1)) and following.sequence > self._newest:
            self._newest += 1
        return self._newest

    def after(self, sequence: int, until: int) -> Iterator[StoredEvent]:
        return self._stored(range(max(sequence, until - EVENTS_KEPT) + 1, until + 1))

    def newest_first(self, until: int) -> Iterator[StoredEvent]:
        return self._stored(range(until, max(0, until - EVENTS_KEPT), -1))

    def appended(self, events: Sequence[StoredEvent], now: int) -> list[Gauge]:
        return [
            next_value(self._facts, EVENTS.name, str(each.sequence % EVENTS_KEPT), each, now)
            for each in numbered(events, self.newest + 1)
        ]

    def _stored(self, numbers: range) -> Iterator[StoredEvent]:
        return (each for number in numbers if (each := self._slot(number)) and each.sequence == number)

    def _slot(self, sequence: int) -> StoredEvent | None:
        gauge = EVENTS.get(self._facts, SOURCE, str(sequence % EVENTS_KEPT))
        return gauge.value if gauge else None
