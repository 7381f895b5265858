"""Makes the edges, and the topics and datasets at their ends."""

from kafka_lineage.definitions import Flow, Ref
from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.client_ids import OVERFLOW, group_proves_nothing
from kafka_lineage.graph.datasets import add_datasets
from kafka_lineage.graph.declarations import Declarations
from kafka_lineage.graph.groups import ListedGroup
from kafka_lineage.graph.model import Declared, Doubt, Edge, LineageGraph, Node
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.monitors import own_positions

_ONLY_COMMITS = "It commits offsets for the topic, but has not been seen to fetch from it."
UNATTRIBUTED_READS = (
    "Clients with its principal and default client id read the topic, and their commits cannot be told apart."
)
_COPIED_OFFSETS = "The group has never had a member here, so its offsets may be MirrorMaker's copies."
_UNSURE = "Its definition does not settle whether it uses this."


def add_data_nodes(graph: LineageGraph, declarations: Declarations) -> None:
    refs = [flow.ref for d in declarations.all_definitions for flow in (*d.reads, *d.writes)]
    refs += [description.ref for description in declarations.descriptions]
    graph.clusters.learn({ref.namespace for ref in refs if ref.type == "topic"})
    add_datasets(graph, refs, declarations.aliases)
    for description in declarations.descriptions:
        node = graph.data_node(description.ref)
        node.descriptions.append(description)
        node.internal |= description.internal
    for fact in graph.shown.activities(Action.CREATE, Action.DELETE, Action.GROW):
        if fact.key.resource and not graph.is_refused_creation(fact):
            node = _topic(graph, fact)
            {Action.CREATE: node.creations, Action.DELETE: node.deletions}.get(
                fact.key.action, node.other_activity
            ).append(fact)


def _topic(graph: LineageGraph, fact: Activity) -> Node:
    return graph.data_node(Ref("topic", graph.clusters.of_audit(fact.key.cluster), fact.key.resource))


def add_observed(graph: LineageGraph, node: Node, application: Application) -> None:
    for fact in application.activities:
        key = fact.key
        if OVERFLOW in (key.normalised_id, key.resource):
            graph.overflowing.add(key.principal)
        if not key.granted:
            _add_refusal(graph, node, fact)
        elif key.action is Action.READ or key.action is Action.WRITE:
            graph.flow(node, _topic(graph, fact), key.action is Action.WRITE).traffic += (fact,)
        elif key.action is Action.LEAVE:
            node.leaves.append(fact)
    unsure = [(fact, _ONLY_COMMITS) for fact in own_positions(application)] + [
        (fact, UNATTRIBUTED_READS) for fact in application.may_read
    ]
    for fact in application.commits:
        if not (edge := graph.edge(_topic(graph, fact), node)).traffic:
            edge.other_activity += (fact,)
    for fact, reason in unsure:
        if not (edge := graph.edge(_topic(graph, fact), node)).seen:
            edge.doubts += (Doubt(reason, fact),)


def refused_topic(fact: Activity) -> str | None:
    if fact.key.action is Action.OTHER:
        kind, _, name = fact.key.resource.partition(":")
        return name if kind == "Topic" and fact.key.group in ("Read", "Write") else None
    return fact.key.resource


def _add_refusal(graph: LineageGraph, node: Node, fact: Activity) -> None:
    if topic := refused_topic(fact):
        key = fact.key
        # A client with no rights at all is refused Describe, and only its id can hint at what it came for.
        reads = key.action is Action.READ or key.group == "Read"
        reads |= key.action is Action.DESCRIBE and (
            "consumer" in key.normalised_id or bool(node.application and node.application.groups)
        )
        reads &= not (key.action is Action.DESCRIBE and "producer" in key.normalised_id)
        data_node = graph.data_node(Ref("topic", graph.clusters.of_audit(key.cluster), topic))
        graph.flow(node, data_node, not reads).refusals += (fact,)


def add_declared(graph: LineageGraph, node: Node) -> None:
    for definition in node.definitions:
        matched = {flow.ref for flow in definition.reads if flow.by_pattern}
        feeders: dict[Ref, list[Ref]] = {}
        for source, target in definition.routes or ():
            feeders.setdefault(target, []).append(source)
        for flows, writes in ((definition.reads, False), (definition.writes, True)):
            for flow in flows:
                data_node = graph.data_node(flow.ref)
                data_node.internal |= flow.internal
                sources = feeders.get(flow.ref, []) if writes else []
                given = [flow.ref] if flow.by_pattern else sources if matched.issuperset(sources) else []
                period = Declared(definition.since, definition.until, tuple(map(graph.data_node, given)))
                _declare(graph.flow(node, data_node, writes), flow, period)


def _declare(edge: Edge, flow: Flow, period: Declared) -> None:
    if not flow.certain:
        edge.doubts += (Doubt(_UNSURE, flow.seen, None if flow.seen else period),)
    elif flow.seen is None:
        edge.declared += (period,)
    elif all(flow.seen is not known for known in edge.other_activity):
        edge.other_activity += (flow.seen,)


def add_listed(graph: LineageGraph, cluster: str, node: Node, group: ListedGroup) -> None:
    graph.listed_groups += [(group_id, node) for group_id in sorted(group.ids)]
    for name, period in group.topics:
        edge = graph.edge(graph.data_node(Ref("topic", cluster, name)), node)
        if _may_be_copied(graph, edge, group):
            edge.doubts += (Doubt(_COPIED_OFFSETS, declared=period),)
        # Offsets outlive a change of topics, which the node's own definition knows better.
        elif not any(definition.reads for definition in node.definitions):
            edge.declared += (period,)
    for advance in group.advances:
        edge = graph.edge(_topic(graph, advance), node)
        if _may_be_copied(graph, edge, group):
            edge.doubts += (Doubt(_COPIED_OFFSETS, advance),)
        else:
            edge.other_activity += (advance,)


def _may_be_copied(graph: LineageGraph, edge: Edge, group: ListedGroup) -> bool:
    if group.normalised_ids or edge.traffic:
        return False
    topic = edge.source
    return any(
        origin.source.type == "topic" and origin.source.namespace != topic.namespace
        for written in topic.inputs
        if written.source.type == "connector"
        for origin in written.source.inputs
    )


def worth_listing(name: str, audited: bool) -> bool:
    """An audit log knows a generated group's clients by principal, and the listing would only double them."""
    return not (audited and (group_proves_nothing(name) or "*" in name))
