"""Makes the graph from the facts. The same facts give the same graph, in whatever order they came."""

from operator import attrgetter

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.facts import Action, Activity, FactSet
from kafka_lineage.graph import datasets, doubts, flows, labels
from kafka_lineage.graph.clusters import SCHEME, brokers_in
from kafka_lineage.graph.damage import damage_notices
from kafka_lineage.graph.declarations import Declarations
from kafka_lineage.graph.groups import listed_groups
from kafka_lineage.graph.internals import mark_internals
from kafka_lineage.graph.model import Edge, LineageGraph, Node, make_id
from kafka_lineage.graph.permissions import add_permissions
from kafka_lineage.graph.processes import add_processes, identity_id
from kafka_lineage.graph.recreations import end_flows_of_old_topics
from kafka_lineage.identity.application import EvidenceRank, IdentityKey
from kafka_lineage.identity.joining import name_clients
from kafka_lineage.identity.observed import CLIENT_ACTIONS
from kafka_lineage.pacing import paced


def build_graph(
    facts: FactSet, config: Config, graph_settings: GraphSettings, permissions: bool = False
) -> LineageGraph:
    graph = LineageGraph(facts, config, graph_settings)
    activities: dict[str, list[Activity]] = {}
    for fact in paced(graph.shown.activities(*CLIENT_ACTIONS)):
        activities.setdefault(graph.clusters.of_audit(fact.key.cluster), []).append(fact)
    audited = {graph.clusters.of_audit(f.key.cluster) for f in facts.activities(Action.FEED) if f.key.group == "reads"}
    groups = {
        cluster: {
            name: group for name, group in sorted(listed.items()) if flows.worth_listing(name, cluster in audited)
        }
        for cluster, listed in listed_groups(graph.shown).items()
    }
    applications = {
        cluster: name_clients(
            activities.get(cluster, ()),
            graph.clusters.names(cluster),
            config,
            graph_settings,
            [group.application(name) for name, group in groups.get(cluster, {}).items()],
        )
        for cluster in sorted({*activities, *groups})
    }
    declarations = Declarations(graph, applications, groups)

    flows.add_data_nodes(graph, declarations)
    add_processes(graph, applications, declarations)
    processes = [(node, node.application) for node in graph.nodes if node.application]
    for node, application in paced(processes):
        flows.add_observed(graph, node, application)
    for node in [node for node in graph.nodes if node.definitions]:
        flows.add_declared(graph, node)
    for cluster, listed in groups.items():
        for name, group in listed.items():
            flows.add_listed(
                graph, cluster, graph.by_id[identity_id(cluster, IdentityKey(EvidenceRank.GROUP, name))], group
            )

    end_flows_of_old_topics(graph)
    doubts.add_unattributed_reads(graph, processes)
    mark_internals(graph, processes)
    doubts.add_shared_principals(graph, processes)
    doubts.add_mirror_doubts(graph, processes)
    doubts.add_namesake_doubts(graph)
    datasets.add_dataset_doubts(graph, declarations.aliases)
    datasets.add_predicted_topics(graph)
    if permissions:
        add_permissions(graph)
    _keep_former_ids(graph)
    _apply_labels(graph)
    graph.notices += damage_notices(facts)
    # So that of two equally short paths, the same is given whichever fact came first.
    for node in paced(graph.nodes):
        node.sources, node.targets = _in_order(node.sources), _in_order(node.targets)
    return graph


def _in_order(edges: dict[Node, Edge]) -> dict[Node, Edge]:
    return {end: edges[end] for end in sorted(edges, key=attrgetter("id"))} if len(edges) > 1 else edges


def _keep_former_ids(graph: LineageGraph) -> None:
    """Last, so that they take no id that a node needs for itself."""
    for node in graph.nodes:
        for identity_key in node.application.former_keys if node.application else ():
            graph.by_id.setdefault(identity_id(node.namespace, identity_key), node)
    # A topic had an id of its own under each address that was not yet known to be its cluster's.
    for ref, node in graph.by_ref.items():
        if ref.type == "topic" and ref.namespace.startswith(SCHEME):
            for host in brokers_in(ref.namespace):
                graph.by_id.setdefault(make_id("topic", SCHEME + host, ref.name), node)


def _apply_labels(graph: LineageGraph) -> None:
    for statement in labels.STORED_LABELS.all(graph.facts):
        if labelled := graph.by_id.get(statement.key.subject):
            labelled.label_statements.append(statement)
    for node in graph.nodes if any(label.internal is not None for label in graph.config.labels) else ():
        if chosen := [label.internal for label in labels.matching_labels(graph, node) if label.internal is not None]:
            node.internal = chosen[0]
            node.infrastructure &= node.internal
