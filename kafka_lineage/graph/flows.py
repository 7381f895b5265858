"""Makes a process's own edges, and the topics at their ends that nothing else has shown."""

from typing import Any

from kafka_lineage.definitions import Definition, Flow, Ref
from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.client_ids import OVERFLOW
from kafka_lineage.graph.groups import ListedGroup
from kafka_lineage.graph.model import Declared, Doubt, Edge, Node
from kafka_lineage.graph.tables import Tables
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.monitors import own_positions, watches_others
from kafka_lineage.identity.principals import account_of

_ONLY_COMMITS = "It commits offsets for the topic, but has not been seen to fetch from it."
UNATTRIBUTED_READS = (
    "Clients with its principal and default client id read the topic, and their commits cannot be told apart."
)
_COPIED_OFFSETS = "The group has never had a member here, so its offsets may be MirrorMaker's copies."
_UNSURE = "Its definition does not show whether it uses this."


def refused_topic(fact: Activity) -> str | None:
    if fact.key.action is Action.OTHER:
        kind, _, name = fact.key.resource.partition(":")
        return name if kind == "Topic" and fact.key.group in ("Read", "Write") else None
    return fact.key.resource


class OwnEdges:
    """The edges of one process, by the topic or dataset at their other end. They are not yet in the graph."""

    def __init__(self, tables: Tables, node: Node) -> None:
        self.sources: dict[Node, Edge] = {}
        self.targets: dict[Node, Edge] = {}
        self.internal: dict[Node, None] = {}
        """The topics that a definition calls its own."""
        self._tables = tables
        self._node = node
        self._clusters: dict[str, str] = {}
        self._added: set[tuple[int, Ref, bool]] = set()
        self._ends: dict[Ref, Node] = {}

    def add_observed(self, application: Application) -> None:
        overflowing = set()
        for fact in application.activities:
            key = fact.key
            if OVERFLOW in (key.normalised_id, key.resource):
                overflowing.add(key.principal)
            if not key.granted:
                self._add_refusal(fact, application)
            elif key.action is Action.READ or key.action is Action.WRITE:
                self._edge(self._topic(fact), key.action is Action.WRITE).traffic += (fact,)
        for principal in overflowing:
            self._tables.overflowing.add(principal, None)
        for fact in application.commits:
            if not (edge := self._edge(self._topic(fact))).traffic:
                edge.other_activity += (fact,)
        if watches_others(application):
            for cluster, principal in {fact.key[:2] for fact in application.activities}:
                account = self._tables.clusters.of_audit(cluster), account_of(principal)
                self._tables.inputs.changed_in_account.watch(account)
        for facts, reason in ((own_positions(application), _ONLY_COMMITS), (application.may_read, UNATTRIBUTED_READS)):
            for fact in facts:
                if not (edge := self._edge(self._topic(fact))).seen:
                    edge.doubts += (Doubt(reason, fact),)

    def _add_refusal(self, fact: Activity, application: Application) -> None:
        if topic := refused_topic(fact):
            key = fact.key
            # A client with no rights at all is refused Describe, and only its id can hint at what it came for.
            reads = key.action is Action.READ or key.group == "Read"
            reads |= key.action is Action.DESCRIBE and ("consumer" in key.normalised_id or bool(application.groups))
            reads &= not (key.action is Action.DESCRIBE and "producer" in key.normalised_id)
            self._edge(self._topic(fact, topic), not reads).refusals += (fact,)

    def add_declared(self, definition: Definition) -> None:
        matched = {flow.ref for flow in definition.reads if flow.by_pattern}
        feeders: dict[Ref, list[Ref]] = {}
        for source, target in (definition.routes or ()) if matched else ():
            feeders.setdefault(target, []).append(source)
        always = Declared(definition.since, definition.until)
        runs: dict[Edge, list[Activity]] = {}
        for flows, writes in ((definition.reads, False), (definition.writes, True)):
            for flow in flows:
                # Each period repeats these, and a series of datasets has thousands on one edge.
                if flow.seen and (id(flow.seen), flow.ref, writes) in self._added:
                    continue
                end = self._end(flow.ref)
                if flow.internal:
                    self.internal[end] = None
                if flow.seen and flow.certain:
                    self._added.add((id(flow.seen), flow.ref, writes))
                    runs.setdefault(self._edge(end, writes), []).append(flow.seen)
                    continue
                sources = feeders.get(flow.ref, []) if writes else []
                given = [flow.ref] if flow.by_pattern else sources if matched.issuperset(sources) else []
                period = Declared(*always[:2], tuple(map(self._end, given))) if given else always
                _declare(self._edge(end, writes), flow, period)
        for edge, seen in runs.items():
            # Not by identity, as each period has its own copy of a fact that is partly forgotten.
            edge.other_activity = tuple({(f.key, f.history): f for f in (*edge.other_activity, *seen)}.values())

    def add_listed(self, cluster: str, group: ListedGroup) -> None:
        for name, period in group.topics:
            edge = self._edge(self._end(Ref("topic", cluster, name)))
            if self._may_be_copied(edge, group):
                edge.doubts += (Doubt(_COPIED_OFFSETS, declared=period),)
            # Offsets outlive a change of topics, which the node's own definition knows better.
            elif not any(definition.reads for definition in self._node.definitions):
                edge.declared += (period,)
        for advance in group.advances:
            edge = self._edge(self._topic(advance))
            if self._may_be_copied(edge, group):
                edge.doubts += (Doubt(_COPIED_OFFSETS, advance),)
            else:
                edge.other_activity += (advance,)

    def copies(self) -> list[Node]:
        """The topics that a connector writes from those of another cluster."""
        clusters = {end.namespace for end in self.sources if end.type == "topic" and self._node.type == "connector"}
        return [end for end in self.targets if end.type == "topic" and clusters - {end.namespace}] if clusters else []

    def _may_be_copied(self, edge: Edge, group: ListedGroup) -> bool:
        if group.normalised_ids or edge.traffic:
            return False
        # Its own row in the table may be that of its last run.
        by_others = any(copier is not self._node for copier in self._tables.copiers.get(edge.source))
        return by_others or (edge.source in self.targets and edge.source in self.copies())

    def _topic(self, fact: Activity, name: str | None = None) -> Node:
        tables, audited = self._tables, fact.key.cluster
        if audited not in self._clusters:
            self._clusters[audited] = tables.resolve(tables.clusters.of_audit(audited))
        # A plain tuple finds a `Ref`, and is much quicker to make.
        parts: Any = "topic", self._clusters[audited], name or fact.key.resource
        return tables.graph.by_ref.get(parts) or tables.editor.data_node(Ref(*parts))

    def _end(self, ref: Ref) -> Node:
        if (node := self._ends.get(ref)) is None:
            name = self._tables.name_of(ref)
            node = self._ends[ref] = self._tables.graph.by_ref.get(name) or self._tables.editor.data_node(name)
        return node

    def _edge(self, end: Node, writes: bool = False) -> Edge:
        edges = self.targets if writes else self.sources
        if (edge := edges.get(end)) is None:
            edge = edges[end] = Edge(self._node, end) if writes else Edge(end, self._node)
        return edge


def _declare(edge: Edge, flow: Flow, period: Declared) -> None:
    if not flow.certain:
        edge.doubts += (Doubt(_UNSURE, flow.seen, None if flow.seen else period),)
    else:
        edge.declared += (period,)
