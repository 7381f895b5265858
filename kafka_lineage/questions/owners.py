"""The map of which owner's data reaches which other owner."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import get_args

from kafka_lineage import answers
from kafka_lineage.graph.model import Edge, Node, make_id
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.scope import Filter
from kafka_lineage.questions.subgraph import around, filtered, whole
from kafka_lineage.times import format_known

NO_OWNER = "No owner"
Owner = str | None


@dataclass(slots=True)
class _Handover:
    """How one topic or dataset takes data from one owner to another."""

    writes: list[Edge]
    reads: list[Edge]


def owner_graph(
    context: QueryContext,
    focus: list[Node],
    direction: answers.Direction,
    depth: int | None,
    limit: int | None,
    only: Filter,
) -> answers.Graph:
    """The focus and filters choose the topics and datasets. All their users count, so that no dependant is missed."""
    if any(context.snapshot.removed_at(node) for node in focus):
        context = context.including("removed")
    if focus:
        distances, edges = around(context.snapshot, focus, direction, depth)
        nodes = set(distances)
    else:
        nodes, edges = whole(context.snapshot)
    nodes = filtered(context, nodes, edges, replace(only, owners=())) | {*focus}
    between: defaultdict[tuple[Owner, Owner], dict[Node, _Handover]] = defaultdict(dict)
    size = 0
    for data in sorted((node for node in nodes if node.holds_data), key=order):
        for pair, handover in _handovers(context, data).items():
            if not only.owners or any(owner in only.owners for owner in pair):
                context.check_size(size := size + 1 + len(handover.writes) + len(handover.reads))
                between[pair][data] = handover
                nodes.update(edge.other(data) for edge in (*handover.writes, *handover.reads))
    members: defaultdict[Owner, list[Node]] = defaultdict(list)
    for node in nodes:
        members[_owner(context, node)].append(node)
    neighbours = Counter(owner for pair in between for owner in pair)
    owners = [owner for owner in members if not only.owners or owner in only.owners or owner in neighbours]
    kept = set(sorted(owners, key=lambda owner: (owner not in only.owners, -neighbours[owner], _order(owner)))[:limit])
    pairs = sorted((pair for pair in between if kept.issuperset(pair)), key=lambda pair: [*map(_order, pair)])
    common = context.answer()
    return {
        "at": common["at"],
        "nodes": [_node(context, owner, members[owner]) for owner in sorted(kept, key=_order)],
        "edges": [_edge(context, *pair, between[pair]) for pair in pairs],
        "coverage": common["coverage"],
        "omitted": len(owners) - len(kept),
        "warnings": common["warnings"],
    }


def _handovers(context: QueryContext, data: Node) -> dict[tuple[Owner, Owner], _Handover]:
    """A reader depends on the topic's owner and on its writers' owners. So does the topic's owner on its writers'."""
    snapshot, own = context.snapshot, _owner(context, data)
    writes: dict[Owner, list[Edge]] = {own: []} if own else {}
    reads: dict[Owner, list[Edge]] = {own: []} if own else {}
    for by_owner, edges in ((writes, data.inputs), (reads, data.outputs)):
        for edge in edges:
            if snapshot.drawn(edge) and snapshot.flows(edge):
                by_owner.setdefault(_owner(context, edge.other(data)), []).append(edge)
    return {
        (source, target): _Handover(written, read)
        for source, written in (writes or {None: []}).items()
        for target, read in reads.items()
        if source != target
    }


def _owner(context: QueryContext, node: Node) -> Owner:
    return context.node_index.labels[node].owner or None


def _order(owner: Owner) -> tuple[bool, str]:
    return owner is None, owner or ""


def _id(owner: Owner) -> str:
    return make_id("owner", owner or "")


def _node(context: QueryContext, owner: Owner, members: list[Node]) -> answers.Node:
    statuses = [status for node in members if (status := context.snapshot.node(node))]
    return {
        "id": _id(owner),
        "type": "owner",
        "name": owner or NO_OWNER,
        "namespace": "",
        "state": _liveliest({status.state for status in statuses}),
        "internal": False,
        "first_seen": format_known(min((status.first for status in statuses if status.first), default=None)),
        "last_seen": format_known(max((status.last for status in statuses if status.last), default=None)),
        "principals": [],
        "client_ids": [],
        "groups": [],
        "owner": owner,
        "tags": [],
        "notes": [],
        "why": [],
        "status": None,
        "rate": None,
        "partitions": None,
        "tool": False,
        "members": len(members),
    }


def _edge(context: QueryContext, source: Owner, target: Owner, topics: dict[Node, _Handover]) -> answers.Edge:
    """Its state and times are those of the flows by which the data arrives."""
    arrivals = {edge for handover in topics.values() for edge in handover.reads or handover.writes}
    statuses = [status for edge in arrivals if (status := context.snapshot.edge(edge))]
    evidence = {kind for status in statuses for kind in status.evidence}
    return {
        "id": make_id("edge", _id(source), _id(target)),
        "source": _id(source),
        "target": _id(target),
        "state": _liveliest({status.state for status in statuses}),
        "evidence": [kind for kind in ("seen", "declared") if kind in evidence],
        "first_seen": format_known(min((status.first for status in statuses if status.first), default=None)),
        "last_seen": format_known(max((status.last for status in statuses if status.last), default=None)),
        "requests": sum(fact.count for edge in arrivals for fact in edge.traffic),
        "rate": None,
        "lag": None,
        "topics": [
            {
                "id": data.id,
                "type": data.type,
                "name": data.name,
                "namespace": data.namespace,
                "owner": _owner(context, data),
                "writers": _ends(data, handover.writes),
                "readers": _ends(data, handover.reads),
            }
            for data, handover in topics.items()
        ],
    }


def _ends(data: Node, edges: list[Edge]) -> list[answers.NamedNode]:
    return [{"id": node.id, "name": node.name} for node in sorted((edge.other(data) for edge in edges), key=order)]


def _liveliest(states: set[answers.State]) -> answers.State:
    return min(states, key=get_args(answers.State).index, default="idle")
