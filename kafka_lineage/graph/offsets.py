"""The second witness: offsets that the admin API saw move, and whether the audit log shows who moved them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from kafka_lineage.facts import Action, Activity, History
from kafka_lineage.facts.client_ids import OVERFLOW
from kafka_lineage.facts.history import HOURS_KEPT, MINUTES_KEPT, merged
from kafka_lineage.graph.coverage import ClusterCoverage
from kafka_lineage.graph.intervals import Interval, intersect, intervals_of, subtract, union
from kafka_lineage.graph.model import LineageGraph
from kafka_lineage.sources.admin.statements import GROUPS, MOVED, SOURCE_PREFIX
from kafka_lineage.times import DAY, FUTURE_LIMIT, HOUR, MINUTE, NEVER

_NEAR = FUTURE_LIMIT + 15 * MINUTE
"""How far a request may be from the move that it explains: clocks differ, and a transaction's marker comes late."""
_GROUP_ACTIONS = (Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT)


class Movement(NamedTuple):
    """A topic that grew, or a group that moved on it, and the times of that which no audit event explains."""

    topic: str
    group: str | None
    unexplained: list[Interval]


class OffsetWitness:
    """Compares one cluster's polled offsets with its audit log, over a period."""

    def __init__(self, graph: LineageGraph, coverage: ClusterCoverage, period: Interval) -> None:
        self._graph = graph
        self._coverage = coverage
        self._period = period

    def growth(self, topic: str | None = None) -> list[Movement]:
        """Of one topic, or of every user's topic."""
        return [
            Movement(fact.key.resource, None, self.unexplained_growth(fact.key.resource, fact.history))
            for fact in self._polled(Action.GROW, topic)
        ]

    def unexplained_growth(self, topic: str, history: History) -> list[Interval]:
        return self._unexplained(history, self._writes.get(topic, ()))

    def reading(self, topic: str | None = None) -> list[Movement]:
        """For one topic, also the groups that only hold it. Elsewhere that shows nothing: a member may be paused."""
        by_group: dict[tuple[str, str], list[History]] = defaultdict(list)
        for fact in self._polled(Action.ADVANCE, topic):
            if topic or fact.key.normalised_id == MOVED:
                by_group[fact.key.resource, fact.key.group].append(fact.history)
        return [
            Movement(name, group, self._unexplained(history, self._requests_of(group, name)))
            for (name, group), histories in by_group.items()
            if (history := merged(histories))
        ]

    def _polled(self, action: Action, topic: str | None) -> list[Activity]:
        cluster, (since, until) = self._coverage.cluster, self._period
        found = []
        for fact in self._graph.facts.activities(action):
            name = fact.key.resource
            if fact.key.cluster != cluster or topic not in (None, name) or (fact.history.last_by(until) or -1) < since:
                continue
            # Brokers write their own topics without any request.
            if topic or not ((node := self._graph.topic(cluster, name)) and node.internal):
                found.append(fact)
        return sorted(found, key=lambda fact: fact.key)

    def _requests_of(self, group: str, topic: str) -> list[Activity]:
        """A commit counts too: resetting or mirroring a group's offsets moves them without a fetch."""
        requests = self._reads.get(topic, [])
        if self._principals:
            principals = self._principals.get(group, set()) | self._principals.get(OVERFLOW, set())
            return [fact for fact in requests if fact.key.principal in principals or fact.key.group == group]
        # This log shows no groups at all, so the members' client ids are all there is to go by.
        listed = GROUPS.get(self._graph.facts, SOURCE_PREFIX + self._coverage.cluster, group)
        client_ids = {name for _, _, value in listed.periods() for name in value.client_ids} if listed else set()
        return [f for f in requests if not client_ids or f.key.normalised_id in (*client_ids, "", OVERFLOW)]

    def _unexplained(self, moved: History, requests: Iterable[Activity]) -> list[Interval]:
        after = NEVER // 2 if self._coverage.logs_first_request_only else _NEAR
        near = union((start - _NEAR, end + after) for fact in requests for start, end in intervals_of(fact.history))
        # What moved while nothing polled is dated by the next poll.
        late = [(end, end + MINUTE) for start, end in self._coverage.unpolled if intersect(near, [(start, end)])]
        explained = union([*near, *((start - MINUTE, end) for start, end in late)])
        pieces = [piece for piece in subtract(intervals_of(moved), explained) if _surely_within(moved, piece)]
        return intersect(pieces, [self._period])

    @cached_property
    def _writes(self) -> dict[str, list[Activity]]:
        return self._by_resource(Action.WRITE)

    @cached_property
    def _reads(self) -> dict[str, list[Activity]]:
        return self._by_resource(Action.READ, Action.POSITION)

    @cached_property
    def _principals(self) -> dict[str, set[str]]:
        """By group."""
        used = self._by_resource(*_GROUP_ACTIONS)
        return {group: {fact.key.principal for fact in facts} for group, facts in used.items()}

    def _by_resource(self, *actions: Action) -> dict[str, list[Activity]]:
        found: dict[str, list[Activity]] = {}
        for fact in self._graph.facts.activities(*actions):
            if fact.key.granted and self._graph.clusters.of_audit(fact.key.cluster) == self._coverage.cluster:
                found.setdefault(fact.key.resource, []).append(fact)
        return found


def _surely_within(history: History, piece: Interval) -> bool:
    """A part of a minute, hour or day shows nothing, as the event may have been in the rest of it."""
    start, end = piece
    if start <= history.first < end or start <= history.last < end:
        return True
    tiers = ((MINUTE, MINUTES_KEPT), (HOUR, HOURS_KEPT))
    unit = next((unit for unit, kept in tiers if history.last // unit - (end - 1) // unit < kept), DAY)
    return end // unit * unit - unit >= start
