"""One question's snapshot of the graph, and the JSON of what it finds there."""

from functools import cached_property
from typing import TypeVar

from kafka_lineage import answers
from kafka_lineage.definitions import Definition, Description
from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts import Action
from kafka_lineage.facts.typed import Measure
from kafka_lineage.graph.coverage import coverage_of
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.snapshot import Presence, Snapshot
from kafka_lineage.graph.wiring import definitions_at
from kafka_lineage.identity.principals import short_name
from kafka_lineage.questions.caveats import caveats_of
from kafka_lineage.questions.fields import fields_of
from kafka_lineage.questions.node_index import NodeIndex, identity_of
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.questions.series import series_by_run, series_notes
from kafka_lineage.sources.admin.statements import LAGS, RATES, SOURCE_PREFIX
from kafka_lineage.times import format_known, format_time

T = TypeVar("T")

_UNSEEN = Presence("idle", None, None)
_UNKNOWN_WRITER = "It grows, but no writer is known. Turn on an audit log to see its producers."


def order(node: Node) -> tuple[str, str, str, str]:
    return node.type, node.name, node.namespace, node.id


def edge_order(edge: Edge) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return order(edge.source), order(edge.target)


class QueryContext:
    """The snapshot that one question is asked of. It turns nodes and edges into their JSON."""

    def __init__(self, node_index: NodeIndex, snapshot: Snapshot, scope: QueryScope) -> None:
        self.node_index = node_index
        self.graph = snapshot.graph
        self.snapshot = snapshot
        self.scope = scope

    def through(self, snapshot: Snapshot) -> "QueryContext":
        return self if snapshot is self.snapshot else QueryContext(self.node_index, snapshot, self.scope)

    def including(self, *names: str) -> "QueryContext":
        return self.through(self.snapshot.including(*names))

    @property
    def ahead(self) -> "QueryContext":
        """For a question about the present: also what brokers whose clocks run ahead have dated later."""
        # Caching itself would make a cycle, which keeps the question's memory until the collector comes.
        return self if self.snapshot.horizon == self.snapshot.at else self._ahead

    @cached_property
    def _ahead(self) -> "QueryContext":
        snapshot, scope = self.snapshot, self.scope
        later = Snapshot(self.graph, snapshot.horizon, snapshot.since, snapshot.include)
        return QueryContext(self.node_index, later, scope)

    @cached_property
    def nameable(self) -> Snapshot:
        """All that a user may name, drawn or not."""
        return self.snapshot.including("removed", "denied")

    @cached_property
    def by_alias(self) -> dict[str, list[Node]]:
        """The nodes by their groups, client ids, principals, and the names that their systems give them."""
        found: dict[str, list[Node]] = {}
        for node in self.graph.nodes:
            if application := node.application:
                principals = (*application.principals, *map(short_name, application.principals))
                client_ids = application.client_ids or application.normalised_ids - {""}
                for name in (*application.groups, *client_ids, *principals):
                    found.setdefault(name, []).append(node)
        for ref, node in self.graph.by_ref.items():
            found.setdefault(ref.name, []).append(node)
        return found

    @cached_property
    def series_by_run(self) -> dict[str, list[str]]:
        return series_by_run(self.graph)

    @cached_property
    def _series_notes(self) -> dict[Node, list[str]]:
        return series_notes(self.graph)

    def check_size(self, count: int) -> None:
        """Call it before making the JSON of that many nodes, edges or changes."""
        if self.scope.largest is not None and count > self.scope.largest:
            raise BadQuestion(
                f"the answer would list more than {self.scope.largest:,} nodes, edges and changes. Narrow it with "
                "limit, focus or depth, or raise the server's LINEAGE_ANSWER_LIMIT."
            )

    def node_even_if_ahead(self, node: Node) -> answers.Node:
        return (self if self.snapshot.node(node) else self.ahead).node(node)

    def period(self) -> answers.Period:
        """Of a question that has a `since`."""
        return {"from": format_time(self.snapshot.since or 0), "to": format_time(min(self.snapshot.at, self.scope.now))}

    def answer(self) -> answers.Answer:
        return {
            "at": format_time(self.snapshot.at),
            "coverage": [coverage_of(coverage, self.graph.clusters) for coverage in self.snapshot.coverages.values()],
            "warnings": [*self.scope.warnings, *caveats_of(self.snapshot, self.scope.live)],
        }

    def stated(self, node: Node) -> list[Definition | Description]:
        """What its own systems say of it at the moment."""
        described = [entry for entry in node.descriptions if entry.since <= self.snapshot.at < entry.until]
        return [*definitions_at(node, self.snapshot.at), *described]

    def node(self, node: Node) -> answers.Node:
        status = self.snapshot.node(node) or _UNSEEN
        identity, labels = identity_of(node), self.node_index.labels[node]
        found: answers.Node = {
            "id": node.id,
            "type": node.type,
            "name": node.name,
            "namespace": node.namespace,
            "state": status.state,
            "internal": node.internal,
            "first_seen": format_known(status.first),
            "last_seen": format_known(status.last),
            "principals": identity.principals,
            "client_ids": identity.client_ids,
            "groups": identity.groups,
            "owner": labels.owner,
            "tags": self.node_index.tags(node),
            "notes": identity.notes,
            "why": identity.why,
            "status": None,
            "rate": self._rate(node) if self._measured else None,
            "partitions": None,
            "tool": labels.tool,
        }
        if node.definitions or node.descriptions:
            stated = self.stated(node)
            found["notes"] = list(dict.fromkeys([*identity.notes, *(note for entry in stated for note in entry.notes)]))
            found["status"] = next((e.status for e in stated if isinstance(e, Definition) and e.status), None)
            found["partitions"] = next((e.details["partitions"] for e in stated if "partitions" in e.details), None)
        if node in self._series_notes:
            found["notes"] = [*self._series_notes[node], *found["notes"]]
        if node.other_activity and self._grows_unexplained(node):
            found["notes"] = [*found["notes"], _UNKNOWN_WRITER]
        if "columns" in self.snapshot.include:
            found["fields"] = [field.name for field in fields_of(self.snapshot, node)]
        return found

    def edge(self, edge: Edge, status: Presence) -> answers.Edge:
        rate, lag = self._volume(edge) if self._measured and status.state != "removed" else (None, None)
        return {
            "id": edge.id,
            "source": edge.source.id,
            "target": edge.target.id,
            "state": status.state,
            "evidence": list(status.evidence),
            "first_seen": format_known(status.first),
            "last_seen": format_known(status.last),
            "requests": sum(fact.count for fact in edge.traffic),
            "rate": rate,
            "lag": lag,
        }

    def lag(self, edge: Edge) -> int | None:
        return self._volume(edge)[1] if self._measured else None

    def name(self, node: Node) -> str:
        """As a NODE argument would give it."""
        return f"{node.type}:{node.name}@{self.graph.clusters.names(node.namespace)[-1]}"

    def _grows_unexplained(self, node: Node) -> bool:
        growing = any(
            fact.key.action is Action.GROW and fact.history.first <= self.snapshot.at for fact in node.other_activity
        )
        return growing and not any(
            (status := self.snapshot.edge(edge)) and {"seen", "declared"} & {*status.evidence} for edge in node.inputs
        )

    @cached_property
    def _measured(self) -> set[str]:
        """The clusters whose gauges tell of this moment. Only the newest are kept, so the past has none."""
        window = self.graph.graph_settings.window
        return {
            cluster
            for cluster, coverage in self.snapshot.coverages.items()
            if coverage.last_poll and coverage.last_poll >= max(coverage.newest_poll, self.snapshot.at) - window
        }

    def gauge(self, cluster: str, subject: str, measure: Measure[T]) -> T | None:
        if cluster not in self._measured:
            return None
        gauge = measure.get(self.graph.facts, SOURCE_PREFIX + cluster, subject)
        return gauge.value if gauge else None

    def _rate(self, node: Node) -> float | None:
        return self.gauge(node.namespace, node.name, RATES) if node.type == "topic" else None

    def _volume(self, edge: Edge) -> tuple[float | None, int | None]:
        topic = edge.source if edge.source.type == "topic" else edge.target
        if topic is edge.target:
            # Offsets cannot tell one writer's messages from another's.
            writers = [e for e in topic.inputs if (s := self.snapshot.edge(e)) and s.state == "active" and e.seen]
            return self._rate(topic) if writers == [edge] else None, None
        groups = edge.target.group_ids
        by_group = (self.gauge(topic.namespace, group, LAGS) for group in groups)
        entries = [by_topic[topic.name] for by_topic in by_group if by_topic and topic.name in by_topic]
        rates = [entry.rate for entry in entries if entry.rate is not None]
        lags = [entry.lag for entry in entries if entry.lag is not None]
        return sum(rates) if rates else None, sum(lags) if lags else None
