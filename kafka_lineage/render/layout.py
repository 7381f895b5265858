"""A plain left-to-right arrangement, for pictures that are made without a browser."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import networkx as nx

Place = tuple[int, int]
"""A column and a row."""


def arrange(nodes: Sequence[str], edges: Sequence[tuple[str, str]]) -> dict[str, Place]:
    """No two nodes share a place. Separate pipelines lie one below another, the largest first."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    order = {node: index for index, node in enumerate(nodes)}
    columns = _columns(graph)
    parts = [sorted(part, key=order.__getitem__) for part in nx.weakly_connected_components(graph)]
    places: dict[str, Place] = {}
    top = 0
    for part in sorted(parts, key=lambda part: (-len(part), order[part[0]])):
        layers = defaultdict(list)
        for node in part:
            layers[columns[node]].append(node)
        for column, layer in sorted(layers.items()):
            feeds = {node: [places[feed][1] for feed in graph.predecessors(node) if feed in places] for node in layer}
            wanted = {node: fmean(rows or [top]) for node, rows in feeds.items()}
            row = top - 1
            for node in sorted(layer, key=wanted.__getitem__):
                row = max(row + 1, int(wanted[node]))
                places[node] = (column, row)
        top = 1 + max(places[node][1] for node in part)
    return places


def _columns(graph: "nx.DiGraph[str]") -> dict[str, int]:
    # In reverse post-order, only the edges that close a cycle point backwards. Those are left out of the count.
    finished: dict[str, None] = {}
    rooted = graph.copy()
    rooted.add_edges_from(("", node) for node in sorted(graph, key=lambda node: bool(graph.pred[node])))
    if graph:
        finished = dict.fromkeys(nx.dfs_postorder_nodes(rooted, ""))
        del finished[""]
    columns: dict[str, int] = {}
    for node in reversed(finished):
        columns[node] = max((columns[feed] + 1 for feed in graph.predecessors(node) if feed in columns), default=0)
    for node in graph:
        if not graph.pred[node] and graph.succ[node]:
            columns[node] = min(columns[reader] for reader in graph.successors(node)) - 1
    return columns
