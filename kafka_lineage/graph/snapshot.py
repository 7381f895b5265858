"""The graph as it stood at one moment. Worked out on demand, so that a walk pays only for what it meets."""

from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from kafka_lineage.answers import Evidence, State
from kafka_lineage.cancelling import stop_if_cancelled
from kafka_lineage.facts import Action, Activity
from kafka_lineage.graph.coverage import coverages_at
from kafka_lineage.graph.model import Declared, Edge, LineageGraph, Node, PossibleFlows
from kafka_lineage.graph.wiring import Wiring, definitions_at, wiring_of
from kafka_lineage.times import NEVER, SECOND

STRAGGLERS = 30 * SECOND
"""Requests this soon after a deletion were already on their way, and revive nothing."""
_RUN_EVENTS = (Action.JOB_READ, Action.JOB_WRITE)
_SEEN = attrgetter("seen")
_UNWIRED = Wiring()
_LEAVE_SLACK = 2 * SECOND
_INSTANCE_TIMEOUT = 45 * SECOND
_EDGES_KEPT = 50_000
"""The status of every edge would take nearly as much memory as the edges do."""


class Presence(NamedTuple):
    """The state of a node or edge at one moment, and when it was first and last seen."""

    state: State
    first: int | None
    last: int | None
    evidence: tuple[Evidence, ...] = ()


class Snapshot:
    """The graph as it stood at the moment `at`, less what was last seen before `since`."""

    def __init__(
        self,
        graph: LineageGraph,
        at: int,
        since: int | None = None,
        include: frozenset[str] = frozenset(),
        horizon: int | None = None,
    ) -> None:
        self.graph = graph
        self.at = at
        self.since = since
        self.include = include
        self.horizon = max(at, horizon or at)
        """Events dated up to this may have happened by `at`, as a broker's clock may run ahead."""
        self.coverages = coverages_at(graph, at, self.horizon)
        window = graph.graph_settings.window
        self._idle_before = {
            cluster: 0 if coverage.logs_first_request_only else coverage.clock - window
            for cluster, coverage in self.coverages.items()
            if coverage.history
        }
        self._edges: dict[Edge, Presence | None] = {}
        self._nodes: dict[Node, Presence | None] = {}
        self._existence: dict[Node, bool] = {}
        self._wirings: dict[Node, Wiring] = {}
        self._removals: dict[Node, int | None] = {}

    def including(self, *names: str) -> "Snapshot":
        return (
            self
            if self.include.issuperset(names)
            else Snapshot(self.graph, self.at, self.since, self.include | {*names}, self.horizon)
        )

    def shows(self, node: Node) -> bool:
        return (not node.internal or "internal" in self.include) and self.admits(node)

    def admits(self, node: Node) -> bool:
        return "removed" in self.include or self.removed_at(node) is None

    def drawn(self, edge: Edge) -> Presence | None:
        """Its status, if it belongs in the drawn graph."""
        return self.edge(edge) if self.shows(edge.source) and self.shows(edge.target) else None

    def flows(self, edge: Edge) -> bool:
        """Whether it has been seen or declared. It seldom needs a status, which matters as walks ask this most."""
        if edge.declared:
            status = self.edge(edge)
            return status is not None and status.evidence[0] in ("seen", "declared")
        if edge.traffic:
            history = edge.traffic[0].history
            if (history.first <= self.at) if self.since is None else (self.since <= history.last <= self.at):
                return True
        return bool(seen := edge.seen) and self.is_recent(self.span(seen)[1])

    def is_plainly_active(self, edge: Edge) -> bool:
        """The usual case again, without a status. If not, `edge` tells."""
        if not edge.traffic or edge.declared or edge.target.leaves or self.since is not None:
            return False
        fact = edge.traffic[0]
        is_moving = self.idle_before(fact) <= fact.history.last <= self.at
        return is_moving and not (self.removed_at(edge.source) or self.removed_at(edge.target))

    def has(self, edge: Edge) -> bool:
        """Whether it has a status."""
        if self.flows(edge) or (edge.permitted and any(map(self.holds, edge.permitted))):
            return True
        return bool(edge.refusals) and self.edge(edge) is not None

    def wiring(self, node: Node) -> Wiring:
        """With `removed` included, all that it has ever had."""
        if not node.definitions:
            return _UNWIRED
        if node not in self._wirings:
            ever = [definition for definition in node.definitions if definition.since <= self.at]
            definitions = ever if "removed" in self.include else definitions_at(node, self.at)
            self._wirings[node] = wiring_of(self.graph, definitions)
        return self._wirings[node]

    def edge(self, edge: Edge) -> Presence | None:
        """None if there was no such flow by then, or `since` or `include` leaves it out."""
        if edge in self._edges:
            return self._edges[edge]
        stop_if_cancelled()
        if len(self._edges) >= _EDGES_KEPT:
            self._edges.clear()
        status = self._edges[edge] = self._edge(edge)
        return status

    def _edge(self, edge: Edge) -> Presence | None:
        first, last = self.span(edge.seen)
        evidence: list[Evidence] = ["seen"] if last else []
        state: State = "active" if last and self._is_moving(edge, last) else "idle"
        current, ended = self._declared(edge) if edge.declared else (False, None)
        if current or (ended and not last):
            evidence.append("declared")
        if ended and not self._revived(edge.seen, ended):
            state = "removed"
        wanted = bool(evidence) and (current or self.is_recent(last or ended))
        wanted &= state != "removed" or "removed" in self.include
        if not wanted:
            evidence.clear()
        if edge.permitted and any(self.holds(period) for period in edge.permitted):
            evidence.append("permitted")
            state, wanted = state if wanted else "idle", True
        if edge.refusals and "denied" in self.include:
            first_refused, last_refused = self.span(edge.refusals)
            if last_refused and self.is_recent(last_refused):
                evidence.append("denied")
                if not last:
                    first, last = first_refused, last_refused
                    state = "active" if last >= self.idle_before(edge.refusals[0]) else "idle"
                wanted = True
        if not wanted:
            return None
        if self.removed_at(edge.source) or self.removed_at(edge.target):
            state = "removed"
        return Presence(state, first, last, tuple(evidence))

    def _declared(self, edge: Edge) -> tuple[bool, int | None]:
        """Whether a declaration holds, and if none does, when the last one ended."""
        periods = [period for period in edge.declared if self._has_begun(period)]
        if any(self.at < period.until for period in periods):
            return True, None
        return False, max((p.until for p in periods if not (p.lapses and edge.seen)), default=None)

    def _has_begun(self, period: Declared) -> bool:
        return period.since <= self.at and (not period.given or any(map(self._exists, period.given)))

    def _exists(self, node: Node) -> bool:
        if node not in self._existence:
            self._existence[node] = False  # What is declared only if it exists is no proof that it does.
            self._existence[node] = self._evidenced(node)
        return self._existence[node]

    def _is_moving(self, edge: Edge, last: int) -> bool:
        if last < self.idle_before(edge.seen[0]):
            return False
        application = edge.target.application
        return not (
            application and application.groups and edge.target.leaves and self._has_left(edge.target, edge, last)
        )

    def _has_left(self, node: Node, edge: Edge, last: int) -> bool:
        """Whether every instance that was reading has left its group since."""
        leaves = [fact for fact in node.leaves if last - _LEAVE_SLACK <= fact.history.last <= self.at]
        if not leaves:
            return False
        left = {instance: time for fact in leaves for instance, time in fact.instances.items()}
        groups = {fact.key.resource for fact in leaves}
        members = [
            f for f in (node.application.activities if node.application else ()) if f.key.action is Action.MEMBER
        ]
        return all(
            time - _LEAVE_SLACK <= left.get(instance, 0)
            for fact in (*edge.traffic, *(member for member in members if member.key.resource in groups))
            for instance, time in fact.instances.items()
            if last - _INSTANCE_TIMEOUT <= time <= self.at
        )

    def idle_before(self, fact: Activity) -> int:
        cluster = (
            self.graph.clusters.of_audit(fact.key.cluster) if fact.key.principal or not fact.key.normalised_id else ""
        )
        return self._idle_before.get(cluster, self.at - self.graph.graph_settings.window)

    def doubt(self, edge: Edge) -> str | None:
        """Why data may move along an edge that is not drawn."""
        for reason, activity, declared in edge.doubts:
            if declared and not (self.holds(declared) or ("removed" in self.include and declared.since <= self.at)):
                continue
            if activity is None or self.is_recent(activity.history.last_by(self.at)):
                return reason
        return None

    def may_read(self, possible: PossibleFlows, topic: Node, group: Node) -> bool:
        """Whether unattributed fetches from the topic may be this group's, which has no edge from it to go by."""
        if not self.is_recent(self.span(possible.fetches[topic])[1]) or not (self.admits(topic) and self.admits(group)):
            return False
        known = topic.targets.get(group)
        return not (known and known.seen) and self.node(group) is not None

    def node(self, node: Node) -> Presence | None:
        """None if nothing had shown it by then."""
        if node in self._nodes:
            return self._nodes[node]
        stop_if_cancelled()
        status = self._nodes[node] = self._node(node)
        return status

    def _node(self, node: Node) -> Presence | None:
        edges = node.edges
        first, last = self.span(node.activity)
        if last:
            active = self.is_active(node)
        else:
            others = node.application.activities if node.application else node.creations
            first, last = self.span(others or [fact for edge in edges for fact in edge.refusals])
            active = bool(last and node.application and not edges and others and last >= self.idle_before(others[0]))
            own = (edge for edge in edges if not edge.namesakes)
            if not (last or self._evidenced(node) or any(self.has(edge) or self.doubt(edge) for edge in own)):
                return None
        state: State = "removed" if self.removed_at(node) else "active" if active else "idle"
        return Presence(state, first, last)

    def is_active(self, node: Node) -> bool:
        for edge in chain(node.inputs, node.outputs):
            if (last := self.span(edge.seen)[1]) and self._is_moving(edge, last):
                return True
        return any((fact.history.last_by(self.at) or -1) >= self.idle_before(fact) for fact in node.other_activity)

    def _evidenced(self, node: Node, by_declaration: bool = True) -> bool:
        """Whether anything but a refusal, an ACL or a pattern had shown it by then."""
        at = self.at
        if any(definition.since <= at for definition in node.definitions) or any(
            d.since <= at and (d.exists or node.type == "dataset") for d in node.descriptions
        ):
            return True
        own, edges = (*node.creations, *node.deletions, *node.other_activity), node.edges
        return any(fact.history.first <= at for fact in chain(own, chain.from_iterable(map(_SEEN, edges)))) or (
            by_declaration and any(self._has_begun(period) for edge in edges for period in edge.declared)
        )

    def stands_alone(self, node: Node) -> bool:
        """Whether it belongs in the whole graph even with no edge there."""
        if not self.shows(node):
            return False
        if node.application and not node.definitions:
            flows = (e for e in node.edges if not (e.source.internal or e.target.internal))
            is_in_use = node.internal or self.span([fact for edge in flows for fact in edge.seen])[1]
            return bool(is_in_use and (status := self.node(node)) and self.is_recent(status.last))
        if not (self._evidenced(node, by_declaration=False) and (status := self.node(node))):
            return False
        current = any(d.since <= self.at < d.until and d.seen is None for d in node.definitions)
        current |= any(d.exists and d.since <= self.at < d.until for d in node.descriptions)
        return current or self.since is None or self.is_recent(self.removed_at(node) or status.last)

    def removed_at(self, node: Node) -> int | None:
        if not (node.definitions or node.deletions or node.descriptions):
            return None
        if node not in self._removals:
            self._removals[node] = self._removed_at(node)
        return self._removals[node]

    def _removed_at(self, node: Node) -> int | None:
        lives = [(d.since, d.until) for d in node.definitions if d.since <= self.at]
        lives += [(d.since, d.until) for d in node.descriptions if d.exists and d.since <= self.at]
        listed = [since for since, until in lives if self.at < until]
        deleted = self.span(node.deletions)[1] or 0
        if listed:
            # A listing that still holds long after a granted delete shows that the delete failed, or was undone.
            coverage = self.coverages.get(node.namespace)
            if not deleted or max(listed) > deleted or (coverage and coverage.last_poll > deleted + STRAGGLERS):
                return None
        ended = deleted if listed else max(deleted, *(until for _, until in lives), 0)
        if not ended or any(fact.history.surely_after(ended, self.at) for fact in node.creations):
            return None
        traffic = [fact for edge in node.edges for fact in edge.traffic]
        runs = [fact for edge in node.edges for fact in edge.other_activity if fact.key.action in _RUN_EVENTS]
        return None if self._revived([*traffic, *runs], ended) else ended

    def _revived(self, facts: Iterable[Activity], ended: int) -> bool:
        return any(fact.history.surely_after(ended + STRAGGLERS, self.at) for fact in facts)

    def span(self, facts: Iterable[Activity]) -> tuple[int | None, int | None]:
        """The first and last time of any of them, by then."""
        first, last, at = NEVER, 0, self.at
        for fact in facts:
            history = fact.history
            if history.first <= at:
                latest = history.last if history.last <= at else history.last_by(at) or 0
                if latest > last:
                    last = latest
                if history.first < first:
                    first = history.first
        return (first, last) if last else (None, None)

    def holds(self, period: Declared) -> bool:
        return period.since <= self.at < period.until

    def is_recent(self, time: int | None) -> bool:
        return time is not None and (self.since is None or time >= self.since)
