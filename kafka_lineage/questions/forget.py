"""`forget`: gathers the evidence of a node or a flow, as the facts that withdraw it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kafka_lineage.answers import Caveat
from kafka_lineage.definitions import Definition, Ref
from kafka_lineage.errors import BadQuestion, NoSuchEdge
from kafka_lineage.facts import Action, Activity, ActivityKey, GaugeKey, Statement, StatementKey
from kafka_lineage.facts.client_ids import proves_nothing
from kafka_lineage.facts.polls import COLLECTOR_SILENCE, HEALTHS
from kafka_lineage.facts.withdrawals import Pattern, Triple, Withdrawal, statements_of, withdrawals_in
from kafka_lineage.gate_answers import Forgotten
from kafka_lineage.graph.flows import refused_topic
from kafka_lineage.graph.forgotten import CONFIGURED, flow_names, identity_of, told
from kafka_lineage.graph.model import Edge, LineageGraph, Node
from kafka_lineage.identity.client_runs import group_used
from kafka_lineage.identity.observed import CLIENT_ACTIONS
from kafka_lineage.questions.caveats import caveat, some
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.sources.admin.statements import GROUPS, SOURCE_PREFIX, TOPICS
from kafka_lineage.sources.openlineage.facts import JOB_ACTIONS
from kafka_lineage.sources.openlineage.names import one_by_one
from kafka_lineage.sources.openlineage.owners import Owner, keys_about, owner_of
from kafka_lineage.times import NEVER, format_time

_ON_TOPICS = (Action.READ, Action.WRITE, Action.POSITION, Action.DESCRIBE, Action.CREATE, Action.DELETE)
_POLLED = (Action.GROW, Action.ADVANCE)


@dataclass(slots=True)
class _Evidence:
    """The parts of a `Withdrawal`, as they are gathered."""

    graph: LineageGraph
    topics: set[tuple[str, str]] = field(default_factory=set)
    activities: set[ActivityKey] = field(default_factory=set)
    patterns: set[Pattern] = field(default_factory=set)
    statements: set[StatementKey] = field(default_factory=set)
    offsets: set[Triple] = field(default_factory=set)
    definitions: dict[Triple, set[str]] = field(default_factory=dict)
    flows: set[tuple[Triple, Triple, bool]] = field(default_factory=set)
    data: set[Ref] = field(default_factory=set)
    owners: set[Owner] = field(default_factory=set)
    """OpenLineage's jobs and datasets, with all that is stored of them."""
    listed_by: set[str] = field(default_factory=set)
    """The systems that declare it now."""

    def add_node(self, node: Node) -> None:
        if node.holds_data:
            self._add_data(node)
            return
        for edge in node.edges:
            self._add_concerned(edge.other(node))
        for possible in node.possible_flows:
            for topic in possible.fetches:
                self._add_concerned(topic)
        self._add_clients(node.application.activities if node.application else [])
        self._add_groups(node, None)
        for definition in node.definitions:
            self.definitions.setdefault(identity_of(definition), set()).update(flow_names(definition))
            self._add_system(definition)
            if definition.type == "job":
                self.owners.add(Owner("job", definition.system, definition.name))
        self.owners.update(Owner("job", f.key.cluster, f.key.normalised_id) for f in node.other_activity)

    def add_edge(self, edge: Edge) -> None:
        writes = edge.target.holds_data
        process, data = (edge.source, edge.target) if writes else (edge.target, edge.source)
        own = {fact.key for fact in edge.seen if fact.key.action not in JOB_ACTIONS}
        if sharers := [e.target.name for e in data.outputs if e is not edge and own & {f.key for f in e.seen}]:
            raise BadQuestion(
                f"the commits that show this flow cannot be told from those of {some(sorted(sharers))}; "
                f"forget {process.name} as a whole"
            )
        self._add_concerned(data)
        self.activities |= own | {fact.key for fact in edge.refusals}
        self.activities |= {f.key for f in edge.seen if f.key.action in JOB_ACTIONS and _is_of_a_series(self.graph, f)}
        if not writes and data.type == "topic":
            self._add_groups(process, data.name)
            for fact in process.application.activities if process.application else ():
                if fact.key.action is Action.POSITION and fact.key.resource == data.name:
                    self.activities.add(fact.key)
        for definition in process.definitions:
            for flow in definition.writes if writes else definition.reads:
                if self.graph.find(flow.ref) is data:
                    self.flows.add((identity_of(definition), flow.ref, writes))
                    self._add_system(definition)

    def _add_concerned(self, node: Node) -> None:
        if node.type == "topic":
            self.topics.add((node.namespace, node.name))

    def _add_system(self, definition: Definition) -> None:
        if definition.until == NEVER:
            self.listed_by.add(definition.system)

    def _add_clients(self, own: list[Activity]) -> None:
        keys = {fact.key for fact in own}
        self.activities |= keys
        # Strangers may go by a default id, and by any other of which this node holds only a part.
        whole = {key[:3] for key in keys if not proves_nothing(key.normalised_id)}
        whole -= {fact.key[:3] for fact in self.graph.shown.activities(*CLIENT_ACTIONS) if fact.key not in keys}
        self.patterns.update((*client, None, None) for client in whole)

    def _add_groups(self, node: Node, topic: str | None) -> None:
        source = SOURCE_PREFIX + node.namespace
        shown, groups = self.graph.shown, set(node.group_ids)
        # The listings of a series' groups are left out beside its clients, and would show once those are gone.
        own = {fact.key for fact in node.application.activities} if node.application else set()
        runs = {group_used(key) for key in shown.stored_keys(own) - own if isinstance(key, ActivityKey)}
        groups |= {group for group in runs if shown.series.listed_as(node.namespace, group) != group}
        for group in groups:
            if topic is None:
                self.statements.add(StatementKey(source, group, GROUPS.name))
            else:
                self.offsets.add((source, group, topic))
            listed = GROUPS.get(self.graph.shown, source, group)
            if listed and listed.value and topic in (None, *listed.value.topics):
                self.listed_by.add(node.namespace)
        for fact in (*shown.activities(Action.ADVANCE), *self.graph.facts.activities(Action.ADVANCE)) if groups else ():
            key = fact.key
            if key.cluster == node.namespace and key.group in groups and topic in (None, key.resource):
                self.activities.add(key)

    def _add_data(self, node: Node) -> None:
        graph = self.graph
        self.data.update(ref for ref, found in graph.by_ref.items() if found is node)
        self.data.update(description.ref for description in node.descriptions)
        for edge in node.edges:
            flows = (flow for each in edge.other(node).definitions for flow in (*each.reads, *each.writes))
            self.data.update(ref for ref in {flow.ref for flow in flows} if graph.find(ref) is node)
            for definition in edge.other(node).definitions if edge.declared else ():
                self._add_system(definition)
        if node.type == "dataset":
            named = {owner for fact in graph.shown if (owner := owner_of(fact.key)) and owner.kind == "dataset"}
            self.owners.update(owner for owner in named if graph.find(owner.ref()) is node)
            return
        self._add_concerned(node)
        source, clusters = SOURCE_PREFIX + node.namespace, {node.namespace}
        for fact in graph.shown.activities(*_ON_TOPICS, *_POLLED, Action.OTHER):
            if refused_topic(fact) == node.name and graph.clusters.of_audit(fact.key.cluster) == node.namespace:
                self.activities.add(fact.key)
                clusters.add(fact.key.cluster)
        self.patterns.update((c, None, None, action, node.name) for c in clusters for action in (*_ON_TOPICS, *_POLLED))
        self.statements.add(StatementKey(source, node.name, TOPICS.name))
        if (listed := TOPICS.get(graph.shown, source, node.name)) and listed.value:
            self.listed_by.add(node.namespace)
        for group in GROUPS.all(graph.shown):
            if group.key.source == source and any(node.name in value.topics for *_, value in group.periods()):
                self.offsets.add((source, group.key.subject, node.name))

    def withdrawal(self, name: str) -> Withdrawal:
        stored = self.graph.facts
        # A series is withdrawn run by run, so that it stays so whatever becomes of the series.
        shown = self.graph.shown
        self.owners.update(filter(None, map(owner_of, shown.stored_keys(keys_about(self.owners, shown)))))
        keys = shown.stored_keys([*self.activities, *self.statements, *keys_about(self.owners, stored)])
        for source, group, topic in list(self.offsets):
            listings = shown.stored_keys([StatementKey(source, group, GROUPS.name)])
            self.offsets.update((source, key[1], topic) for key in listings)
        activities = [
            fact for key in keys if isinstance(key, ActivityKey) if isinstance(fact := stored.get(key), Activity)
        ]
        jobs = {
            (owner.namespace, "", owner.name, action, None)
            for owner in self.owners
            if owner.kind == "job"
            for action in JOB_ACTIONS
        }
        return Withdrawal(
            name,
            tuple(sorted(self.topics)),
            tuple(sorted((fact.key, fact.history.last, fact.count) for fact in activities)),
            tuple(sorted(self.patterns | jobs, key=repr)),
            tuple(sorted({key for key in keys if isinstance(key, StatementKey)})),
            tuple(sorted({key for key in keys if isinstance(key, GaugeKey)})),
            tuple(sorted(self.offsets)),
            tuple(sorted((identity, tuple(sorted(names))) for identity, names in self.definitions.items())),
            tuple(sorted(self.flows)),
            tuple(sorted(self.data)),
        )


def _is_of_a_series(graph: LineageGraph, fact: Activity) -> bool:
    """And of one topic or dataset alone."""
    return len(graph.shown.stored_keys([fact.key])) > 1 and len(one_by_one((fact.key.group, fact.key.resource))) == 1


def find_edge(context: QueryContext, edge_id: str) -> Edge:
    for edge in context.graph.edges():
        if edge.id == edge_id and context.snapshot.edge(edge):
            return edge
    raise NoSuchEdge


def forget(context: QueryContext, target: Node | Edge, by: str) -> tuple[list[Statement], Forgotten]:
    graph, now = context.graph, context.scope.now
    evidence = _Evidence(graph)
    if isinstance(target, Edge):
        name = f"{target.source.name} → {target.target.name}"
        evidence.add_edge(target)
    else:
        name = target.name
        evidence.add_node(target)
    if CONFIGURED in evidence.listed_by:
        raise BadQuestion(f"lineage.toml declares {name}; take it out there first")
    withdrawal = evidence.withdrawal(name)
    polled = {g.key.source.partition(":")[2] for g in HEALTHS.all(graph.facts) if g.time >= now - COLLECTOR_SILENCE}
    answer: Forgotten = {
        "id": target.id,
        "name": name,
        "at": format_time(now),
        "by": by,
        "topics": sorted({topic for _, topic in evidence.topics}),
        "notes": [
            f"{system} still lists it, so it comes back with the next poll unless it is removed there."
            for system in sorted(evidence.listed_by & polled)
        ],
    }
    return statements_of(withdrawal, target.id, now, by), answer


def is_forgotten_reader(graph: LineageGraph, topic: Node, group: str | None) -> bool:
    """Whether all that polls have seen of the group on this topic is withdrawn."""
    key = ActivityKey(topic.namespace, "", "", Action.ADVANCE, topic.name, group or "")
    return graph.shown.is_withdrawn(key)


def forgotten_topics(graph: LineageGraph) -> set[Node]:
    return {node for each in withdrawals_in(graph.facts) for topic in each.what.topics if (node := graph.topic(*topic))}


def forgotten_blockers(context: QueryContext, nodes: Iterable[Node]) -> Iterator[Caveat]:
    """Until a whole period has passed since, in which whoever was forgotten by mistake would have shown again."""
    graph, wanted = context.graph, set(nodes)
    recent = [each for each in withdrawals_in(graph.facts) if context.snapshot.is_recent(each.time)]
    reasons = [told(each) for each in recent if any(graph.topic(*topic) in wanted for topic in each.what.topics)]
    if reasons:
        yield caveat("forgotten", f"{some(list(dict.fromkeys(reasons)))}, so a user may be hidden.")
