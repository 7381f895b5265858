"""The graph, whole or around some nodes."""

from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import chain
from operator import attrgetter

from kafka_lineage.answers import Beyond, Column, Direction, Graph
from kafka_lineage.definitions import ColumnLink
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.context import QueryContext, edge_order, order
from kafka_lineage.questions.fields import EVERY, carry, fields_of
from kafka_lineage.questions.scope import Filter
from kafka_lineage.questions.walk import Step, Walk


def whole(snapshot: Snapshot) -> tuple[set[Node], set[Edge]]:
    shown = set(filter(snapshot.shows, snapshot.graph.nodes))
    edges = {edge for node in shown for edge in node.outputs if edge.target in shown and snapshot.has(edge)}
    nodes = {edge.source for edge in edges} | {edge.target for edge in edges}
    return nodes | set(filter(snapshot.stands_alone, shown - nodes)), edges


def around(
    snapshot: Snapshot, focus: list[Node], direction: Direction, depth: int | None
) -> tuple[dict[Node, int], set[Edge]]:
    """Each node with its distance."""
    distances: dict[Node, int] = {}
    edges: set[Edge] = set()
    for upstream in {"up": [True], "down": [False], "both": [True, False]}[direction]:
        reach = Walk(snapshot=snapshot, upstream=upstream, depth=depth).subgraph([Step(node) for node in focus])
        edges |= reach.edges
        for node, step in reach.steps.items():
            distances[node] = min(step.distance, distances.get(node, step.distance))
    # A depth that ends inside a loop of two would make it look one-way.
    for edge in list(edges) if depth else ():
        if (back := edge.target.targets.get(edge.source)) and snapshot.drawn(back):
            edges.add(back)
    return distances, edges


def subgraph(
    context: QueryContext, focus: list[Node], direction: Direction, depth: int | None, limit: int | None, only: Filter
) -> Graph:
    if any(context.snapshot.removed_at(node) for node in focus):
        context = context.including("removed")
    snapshot = context.snapshot
    if focus:
        distances, edges = around(snapshot, focus, direction, depth)
        nodes = filtered(context, set(distances), edges, only) | {*focus}
        ranked = sorted(nodes, key=lambda node: (distances[node], order(node))) if limit else list(nodes)
    else:
        nodes, edges = whole(snapshot)
        nodes = filtered(context, nodes, edges, only)
        ranked = _grown(nodes, edges, limit) if limit is not None and limit < len(nodes) else list(nodes)
    kept = set(ranked[:limit])
    shown = [e for e in edges if e.source in kept and e.target in kept and _has_evidence(snapshot, e, only)]
    context.check_size(len(kept) + len(shown))
    answer = context.answer()
    graph: Graph = {
        "at": answer["at"],
        "nodes": [context.node(node) for node in sorted(kept, key=order)],
        "edges": [context.edge(e, status) for e in sorted(shown, key=edge_order) if (status := snapshot.edge(e))],
        "coverage": answer["coverage"],
        "omitted": len(nodes) - len(kept),
        "warnings": answer["warnings"],
    }
    if "columns" in snapshot.include:
        graph["columns"] = _columns(snapshot, kept)
    if focus or graph["omitted"] or only != Filter():
        graph["beyond"] = _beyond(snapshot, kept)
    return graph


def _has_evidence(snapshot: Snapshot, edge: Edge, only: Filter) -> bool:
    if not only.evidence:
        return True
    status = snapshot.edge(edge)
    return status is not None and any(evidence in only.evidence for evidence in status.evidence)


def filtered(context: QueryContext, nodes: set[Node], edges: set[Edge], only: Filter) -> set[Node]:
    node_index = context.node_index
    if only.prefixes:
        topics = {node for node in nodes if node.type == "topic" and node.name.startswith(only.prefixes)}
        nodes = topics | {
            end for e in edges if e.source in topics or e.target in topics for end in (e.source, e.target)
        }
    if only.evidence:
        having = (edge for edge in edges if _has_evidence(context.snapshot, edge, only))
        nodes = nodes & {end for edge in having for end in (edge.source, edge.target)}
    clusters = {name for cluster in only.clusters for name in (cluster, context.graph.clusters.resolve(cluster))}
    return {
        node
        for node in nodes
        if (not only.types or node.type in only.types)
        and (not clusters or node.namespace in clusters)
        and (not only.owners or node_index.labels[node].owner in only.owners)
        and (not only.tags or any(tag in only.tags for tag in node_index.tags(node)))
    }


def _grown(nodes: set[Node], edges: set[Edge], limit: int) -> list[Node]:
    """Best connected first, each next to one already listed, so that any first part is connected."""
    among = [edge for edge in edges if edge.source in nodes and edge.target in nodes]
    degree = Counter(chain(map(attrgetter("source"), among), map(attrgetter("target"), among)))
    by_degree = sorted(nodes, key=order)
    by_degree.sort(key=degree.__getitem__, reverse=True)
    rank = {node: place for place, node in enumerate(by_degree)}
    listed: dict[Node, None] = {}
    for seed in by_degree:
        frontier = [rank[seed]]
        while frontier and len(listed) < limit:
            if (node := by_degree[heappop(frontier)]) not in listed:
                listed[node] = None
                for edge in node.edges:
                    if edge in edges and (other := edge.other(node)) in nodes:
                        heappush(frontier, rank[other])
    return list(listed)


def _beyond(snapshot: Snapshot, kept: set[Node]) -> dict[str, Beyond]:
    beyond = {}
    for node in sorted(kept, key=order):
        inputs = sum(e.source not in kept and snapshot.shows(e.source) and snapshot.has(e) for e in node.inputs)
        outputs = sum(e.target not in kept and snapshot.shows(e.target) and snapshot.has(e) for e in node.outputs)
        if inputs or outputs:
            beyond[node.id] = Beyond(inputs=inputs, outputs=outputs)
    return beyond


def _columns(snapshot: Snapshot, kept: set[Node]) -> list[Column]:
    found = {
        (source.id, source_column, target.id, target_column, via.id, link.kind)
        for via in kept
        for (source, target), links in snapshot.wiring(via).links.items()
        if source in kept and target in kept
        for link in links
        for source_column, target_column in _spelled_out(snapshot, link, source, target)
    }
    return [
        {"source": {"node": s, "column": sc}, "target": {"node": t, "column": tc}, "via": via, "kind": kind}
        for s, sc, t, tc, via, kind in sorted(found)
    ]


def _spelled_out(snapshot: Snapshot, link: ColumnLink, source: Node, target: Node) -> Iterator[tuple[str, str]]:
    """A `*` becomes a link for each known field, of the source if any are known there, or else of the target."""
    sources, targets = ([field.name for field in fields_of(snapshot, end)] for end in (source, target))
    spelling = {name.casefold(): name for name in targets}
    if not link.source_column.endswith(EVERY):
        every = link.target_column == EVERY and targets
        yield from ((link.source_column, name) for name in (targets if every else [link.target_column]))
    elif sources:
        yield from ((n, spelling.get(far.casefold(), far)) for n in sources if (far := carry(link, n, upstream=False)))
    elif targets:
        yield from ((near, name) for name in targets if (near := carry(link, name, upstream=True)))
    else:
        yield link.source_column, link.target_column
