"""What `forget` stores, and what it leaves of a fact. docs/topics.md gives the format.

Nothing is deleted, as a replay would bring that back. A withdrawal names evidence and not nodes, so it hides the same
whichever clients are joined or parted later.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from kafka_lineage.facts.activity import Activity, ActivityKey
from kafka_lineage.facts.factset import Fact, FactKey, FactSet
from kafka_lineage.facts.statement import Gauge, GaugeKey, Json, Statement, StatementKey, Version
from kafka_lineage.facts.typed import Aspect, to_json

SOURCE = "forget"
ENTRIES_PER_FACT = 500

Triple = tuple[str, str, str]
Pattern = tuple[str | None, str | None, str | None, str | None, str | None]
"""An activity's cluster, principal, normalised id, action and resource. None fits any."""


class Withdrawal(msgspec.Struct, frozen=True, omit_defaults=True):
    """Evidence that someone withdrew, up to the time of the statement that holds this."""

    name: str
    """Of the node or flow, as it was then."""
    topics: tuple[tuple[str, str], ...] = ()
    """Those concerned, each a cluster and a name."""
    activities: tuple[tuple[ActivityKey, int, int], ...] = ()
    """Each with its last time, which a broker's clock may have put ahead, and its count."""
    patterns: tuple[Pattern, ...] = ()
    """For older activities that were not stored then, and that an export may bring."""
    statements: tuple[StatementKey, ...] = ()
    gauges: tuple[GaugeKey, ...] = ()
    offsets: tuple[Triple, ...] = ()
    """Each a source, a group that it lists, and a topic of that group."""
    definitions: tuple[tuple[Triple, tuple[str, ...]], ...] = ()
    """Each a type, system and name, with the names of what it read and wrote."""
    flows: tuple[tuple[Triple, Triple, bool], ...] = ()
    """Each a definition, a topic or dataset, and whether it is written."""
    data: tuple[Triple, ...] = ()
    """Topics and datasets, each a type, namespace and name."""


class Withdrawn(NamedTuple):
    """A withdrawal, with when it was made and by whom."""

    time: int
    by: str
    what: Withdrawal


WITHDRAWALS = Aspect("withdrawal", Withdrawal)
RELISTINGS = Aspect("relisted", int)
"""A collector's first poll after a withdrawal, whose time is the value. What it still lists is new evidence."""


def statements_of(withdrawal: Withdrawal, subject: str, time: int, by: str) -> list[Statement]:
    """Several if it is long, so that each fits a Kafka message. Each has a key of its own, and so never expires."""
    lists = {field: entries for field, entries in to_json(withdrawal).items() if field != "name"}
    longest = max(map(len, lists.values()), default=1)
    statements: list[Statement] = []
    for part, start in enumerate(range(0, longest, ENTRIES_PER_FACT)):
        cut = {field: some for field, entries in lists.items() if (some := entries[start : start + ENTRIES_PER_FACT])}
        value = {"name": withdrawal.name, **cut}
        statements.append(Statement.of(SOURCE, f"{subject} {time} {part}", WITHDRAWALS.name, time, value, by))
    return statements


def withdrawals_in(facts: FactSet) -> list[Withdrawn]:
    """Oldest first."""
    versions = (version for statement in WITHDRAWALS.sorted(facts) for version in statement.versions)
    return sorted((Withdrawn(v.time, v.by, v.value) for v in versions if v.value), key=lambda each: each.time)


class Withdrawals:
    """All the stored withdrawals, indexed by the facts that they cover."""

    def __init__(self, facts: FactSet) -> None:
        self.all = withdrawals_in(facts)
        self._activities: dict[ActivityKey, tuple[int, int]] = {}
        self._statements = {key: time for time, _, what in self.all for key in what.statements}
        self._gauges = {key: time for time, _, what in self.all for key in what.gauges}
        self._patterns: dict[tuple[int, ...], dict[tuple[object, ...], int]] = {}
        self._offsets: dict[FactKey, dict[str, int]] = {}
        for time, _, what in self.all:
            for key, last, count in what.activities:
                self._activities[key] = max((max(time, last), count), self._activities.get(key, (0, 0)))
            for pattern in what.patterns:
                places = tuple(place for place, part in enumerate(pattern) if part is not None)
                self._patterns.setdefault(places, {})[tuple(pattern[place] for place in places)] = time
            for source, group, topic in what.offsets:
                self._offsets.setdefault(StatementKey(source, group, "group"), {})[topic] = time

    def until(self, key: ActivityKey) -> int | None:
        """Up to when this activity is withdrawn."""
        times = [found.get(tuple(key[place] for place in places), 0) for places, found in self._patterns.items()]
        return max([*times, self._activities.get(key, (0, 0))[0]]) or None

    def covers(self, fact: Fact) -> bool:
        if isinstance(fact, Activity):
            return self.until(fact.key) is not None
        if isinstance(fact, Gauge):
            return fact.key in self._gauges
        return fact.key in self._statements or fact.key in self._offsets

    def remaining(self, fact: Fact) -> Fact | None:
        """The fact itself if none of it is withdrawn, and None if all is."""
        if isinstance(fact, Activity):
            until = self.until(fact.key)
            return fact if until is None else since(fact, until, self._activities.get(fact.key, (0, 0))[1])
        if isinstance(fact, Gauge):
            return None if fact.key in self._gauges and fact.time <= self._gauges[fact.key] else fact
        return self._remaining_versions(fact) if self.covers(fact) else fact

    def _remaining_versions(self, fact: Statement) -> Statement | None:
        until, topics = self._statements.get(fact.key), self._offsets.get(fact.key, {})
        versions = tuple(_without(v, topics) for v in fact.versions if until is None or v.time > until)
        return Statement(fact.key, versions) if any(version.value is not None for version in versions) else None

    def value_left(self, fact: Statement) -> Json:
        left = self._remaining_versions(fact) if self.covers(fact) else fact
        return left.value if left else None

    def relisting(self, facts: FactSet, source: str, time: int) -> Iterator[Statement]:
        """For a poll that began at `time`."""
        declared = (each.time for each in self.all if each.what.definitions or each.what.flows or each.what.data)
        newest = max((made for made in declared if made < time), default=0)
        stored = RELISTINGS.get(facts, source, "")
        if newest > ((stored and stored.value) or 0):
            yield Statement.of(source, "", RELISTINGS.name, time, newest)


def since(fact: Activity, moment: int, count: int = 0) -> Activity | None:
    """What happened after `moment`, by when it had been counted `count` times."""
    history = fact.history.after(moment)
    if history is None:
        return None
    if history is fact.history:
        return fact
    return Activity(
        fact.key,
        history,
        {instance: time for instance, time in fact.instances.items() if time > moment},
        {"": (0, max(1, fact.count - count))} if fact.counts else {},
        tuple(sample for sample in fact.commit_samples if sample[0] > moment),
    )


def _without(version: Version, topics: dict[str, int]) -> Version:
    listed = version.value.get("topics") if topics and isinstance(version.value, dict) else None
    if not isinstance(listed, list):
        return version
    kept = [topic for topic in listed if version.time > topics.get(str(topic), -1)]
    return Version(version.time, {**(version.value or {}), "topics": kept}, version.by)
