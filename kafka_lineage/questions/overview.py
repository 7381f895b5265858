"""A summary to choose from, for a graph too large to draw; and the active clients of each topic."""

import re
from collections import Counter
from collections.abc import Iterable

import networkx as nx

from kafka_lineage.answers import Overview, Pipeline, Tally, TopicClients
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.subgraph import whole

_LARGEST = 50


def overview(context: QueryContext) -> Overview:
    nodes, edges = whole(context.snapshot)
    graph: nx.DiGraph[Node] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((edge.source, edge.target) for edge in edges)
    active = set(filter(context.snapshot.is_active, nodes))
    degree = dict(graph.degree)

    def by_degree(node: Node) -> tuple[int, tuple[str, ...]]:
        return -degree[node], order(node)

    pipelines = []
    for members in nx.weakly_connected_components(graph):
        if len(members) > 1:
            hub = min(members, key=by_degree)
            pipelines.append(Pipeline(name=hub.name, focus=hub.id, nodes=len(members), active=len(members & active)))
    node_index = context.node_index
    prefixes = (re.match(r"_*[^._-]*[._-]?", node.name) for node in nodes if node.type == "topic")
    return {
        "nodes": len(nodes),
        "edges": len(edges),
        "types": _tally(node.type for node in nodes),
        "namespaces": _tally(node.namespace for node in nodes),
        "owners": _tally(owner for node in nodes if (owner := node_index.labels[node].owner)),
        "tags": _tally(tag for node in nodes for tag in node_index.tags(node)),
        "prefixes": _tally(prefix[0] for prefix in prefixes if prefix)[:_LARGEST],
        "pipelines": sorted(pipelines, key=lambda p: (-p["nodes"], p["name"], p["focus"]))[:_LARGEST],
        "hubs": [
            {"node": context.node(node), "inputs": len(graph.pred[node]), "outputs": len(graph.succ[node])}
            for node in sorted(nodes, key=by_degree)[:_LARGEST]
            if degree[node]
        ],
        **context.answer(),
    }


def _tally(names: Iterable[str]) -> list[Tally]:
    counts = sorted(Counter(names).items(), key=lambda item: (-item[1], item[0]))
    return [{"name": name, "count": count} for name, count in counts]


def active_clients(context: QueryContext) -> list[TopicClients]:
    snapshot = context.snapshot

    def clients(edges: Iterable[Edge]) -> list[str]:
        active = [edge for edge in edges if (status := snapshot.drawn(edge)) and status.state == "active"]
        facts = [fact for edge in active for fact in edge.traffic]
        return sorted(
            {client for f in facts for (client, _), time in f.instances.items() if time >= snapshot.idle_before(f)}
        )

    rows = [
        TopicClients(
            topic=node.name,
            consumers=clients(node.outputs),
            producers=clients(node.inputs),
        )
        for node in sorted(context.graph.nodes, key=order)
        if node.type == "topic"
    ]
    return [row for row in rows if row["consumers"] or row["producers"]]
