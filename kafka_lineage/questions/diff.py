"""What came, went and changed between two moments."""

from heapq import nlargest, nsmallest

from kafka_lineage.answers import Diff, Subgraph
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.changes import Changes, DatedChange
from kafka_lineage.questions.context import QueryContext, edge_order, order
from kafka_lineage.questions.subgraph import around, whole
from kafka_lineage.times import format_time

_Shown = tuple[set[Node], set[Edge]]
_SORTED_AT_ONCE = 50_000


def diff(then: QueryContext, now: QueryContext, focus: Node | None, limit: int | None) -> Diff:
    if focus and focus.internal:
        then, now = then.including("internal"), now.including("internal")
    # One more than may be listed is enough to refuse the answer.
    most = min(filter(None, (limit, now.scope.largest and now.scope.largest + 1)), default=None)
    changes, cut_changes = _changes(then.snapshot, now.snapshot, focus, most)
    old, new = _shown(then.snapshot, focus), _shown(now.snapshot, focus)
    # What merely came into the focus's reach, or left it, was neither added nor removed.
    before, after = (_part_of_whole(then.snapshot, new), _part_of_whole(now.snapshot, old)) if focus else (old, new)
    added, cut_added = _only_in(now.snapshot, new, before, most)
    removed, cut_removed = _only_in(then.snapshot, old, after, most)
    now.check_size(len(changes) + sum(len(nodes) + len(edges) for nodes, edges in (added, removed)))
    ends = {end for edge in added[1] | removed[1] for end in (edge.source, edge.target)}
    return {
        "from": format_time(then.snapshot.at),
        "to": format_time(now.snapshot.at),
        "added": _listed(now, added),
        "removed": _listed(then, removed),
        "changed": [change.as_change() for change in changes],
        "names": {node.id: node.name for node in sorted(ends, key=order)},
        "omitted": cut_changes + cut_added + cut_removed,
        **now.answer(),
    }


def _changes(then: Snapshot, now: Snapshot, focus: Node | None, most: int | None) -> tuple[list[DatedChange], int]:
    """The newest, oldest first, and how many were cut. A week of flickering flows has too many to hold them all."""
    # What came and went in between has changes too.
    ever = now.including("removed", "denied")
    kept: list[DatedChange] = []
    total = 0
    for change in Changes(ever, then.at).of(*_shown(ever, focus), everywhere=focus is None):
        total += 1
        kept.append(change)
        if most and len(kept) > most + _SORTED_AT_ONCE:
            kept = _newest(kept, most)
    kept = _newest(kept, most or total)
    return kept, total - len(kept)


def _newest(changes: list[DatedChange], most: int) -> list[DatedChange]:
    earliest = min(nlargest(most, (change.time for change in changes)), default=0)
    return sorted((change for change in changes if change.time >= earliest), key=DatedChange.order)[-most:]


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


def _only_in(snapshot: Snapshot, here: _Shown, there: _Shown, most: int | None) -> tuple[_Shown, int]:
    """The newest of them, and how many were cut."""

    def node_began(node: Node) -> int:
        return snapshot.span(node.activity)[0] or ((status := snapshot.node(node)) and status.first) or 0

    def edge_began(edge: Edge) -> int:
        return snapshot.span(edge.seen)[0] or ((status := snapshot.edge(edge)) and status.first) or 0

    nodes = [node for node in here[0] if node not in there[0]]
    edges = [edge for edge in here[1] if edge not in there[1]]
    total = len(nodes) + len(edges)
    if most:
        nodes = nsmallest(most, nodes, key=lambda node: (-node_began(node), order(node)))
        edges = nsmallest(most, edges, key=lambda edge: (-edge_began(edge), edge_order(edge)))
    return (set(nodes), set(edges)), total - len(nodes) - len(edges)


def _listed(context: QueryContext, shown: _Shown) -> Subgraph:
    statuses = ((edge, context.snapshot.edge(edge)) for edge in sorted(shown[1], key=edge_order))
    return {
        "nodes": [context.node(node) for node in sorted(shown[0], key=order)],
        "edges": [context.edge(edge, status) for edge, status in statuses if status],
    }
