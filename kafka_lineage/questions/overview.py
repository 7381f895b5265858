"""A summary to choose from, for a graph too large to draw; and the active clients of each topic."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from operator import attrgetter

from kafka_lineage.answers import Overview, Pipeline, Tally, TopicClients
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.subgraph import whole

_LARGEST = 50


def overview(context: QueryContext) -> Overview:
    nodes, edges = whole(context.snapshot)
    inputs, outputs = (Counter(map(attrgetter(end), edges)) for end in ("target", "source"))
    degree = inputs + outputs

    def by_degree(node: Node) -> tuple[int, tuple[str, ...]]:
        return -degree[node], order(node)

    pipelines = []
    for members in _connected(degree, edges):
        hub, active = min(members, key=by_degree), sum(map(context.snapshot.is_active, members))
        pipelines.append(Pipeline(name=hub.name, focus=hub.id, nodes=len(members), active=active))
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
            {"node": context.node(node), "inputs": inputs[node], "outputs": outputs[node]}
            for node in nsmallest(_LARGEST, degree, key=by_degree)
        ],
        **context.answer(),
    }


def _connected(nodes: Iterable[Node], edges: set[Edge]) -> Iterator[list[Node]]:
    """On the graph itself, as a copy for networkx would take as much memory again."""
    left = set(nodes)
    while left:
        members = [left.pop()]
        for node in members:
            for ends in (node.sources, node.targets):
                found = [other for other in left.intersection(ends) if ends[other] in edges]
                left.difference_update(found)
                members += found
        yield members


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
