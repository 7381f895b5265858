"""What came, went and changed between two moments."""

from heapq import nsmallest

from kafka_lineage.answers import Diff, Subgraph
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.changes import Changes
from kafka_lineage.questions.context import QueryContext, edge_order, order
from kafka_lineage.questions.subgraph import around, whole
from kafka_lineage.times import format_time

_Shown = tuple[set[Node], set[Edge]]


def diff(then: QueryContext, now: QueryContext, focus: Node | None, limit: int | None) -> Diff:
    if focus and focus.internal:
        then, now = then.including("internal"), now.including("internal")
    old, new = _shown(then.snapshot, focus), _shown(now.snapshot, focus)
    # What came and went in between has changes too.
    ever = now.snapshot.including("removed", "denied")
    nodes, edges = _shown(ever, focus)
    events = Changes(ever, then.snapshot.at).of(nodes, edges, everywhere=focus is None)
    kept = events[-limit:] if limit else events
    # What merely came into the focus's reach, or left it, was neither added nor removed.
    before, after = (_part_of_whole(then.snapshot, new), _part_of_whole(now.snapshot, old)) if focus else (old, new)
    added, cut_added, ends = _only_in(now, new, before, limit)
    removed, cut_removed, more_ends = _only_in(then, old, after, limit)
    return {
        "from": format_time(then.snapshot.at),
        "to": format_time(now.snapshot.at),
        "added": added,
        "removed": removed,
        "changed": [event.as_change() for event in kept],
        "names": {node.id: node.name for node in sorted(ends | more_ends, key=order)},
        "omitted": len(events) - len(kept) + cut_added + cut_removed,
        **now.answer(),
    }


def _shown(snapshot: Snapshot, focus: Node | None) -> _Shown:
    if focus is None:
        return whole(snapshot)
    if snapshot.node(focus) is None or not snapshot.admits(focus):
        return set(), set()
    distances, edges = around(snapshot, [focus], "both", None)
    return _part_of_whole(snapshot, (set(distances), edges))


def _part_of_whole(snapshot: Snapshot, some: _Shown) -> _Shown:
    """Those of them that `whole` would give."""
    nodes = {node for node in some[0] if any(map(snapshot.drawn, node.edges)) or snapshot.stands_alone(node)}
    return nodes, set(filter(snapshot.drawn, some[1]))


def _only_in(context: QueryContext, here: _Shown, there: _Shown, limit: int | None) -> tuple[Subgraph, int, set[Node]]:
    """Also how many were cut, and the ends of the edges."""
    snapshot = context.snapshot
    nodes, edges = list(here[0] - there[0]), list(here[1] - there[1])
    total = len(nodes) + len(edges)

    def first_seen(edge: Edge) -> int:
        return snapshot.span(edge.seen)[0] or ((status := snapshot.edge(edge)) and status.first) or 0

    if limit:
        nodes = nsmallest(limit, nodes, key=lambda n: (-(((s := snapshot.node(n)) and s.first) or 0), order(n)))
        edges = nsmallest(limit, edges, key=lambda edge: (-first_seen(edge), edge_order(edge)))
    subgraph: Subgraph = {
        "nodes": [context.node(node) for node in sorted(nodes, key=order)],
        "edges": [context.edge(e, status) for e in sorted(edges, key=edge_order) if (status := snapshot.edge(e))],
    }
    return subgraph, total - len(nodes) - len(edges), {end for edge in edges for end in (edge.source, edge.target)}
