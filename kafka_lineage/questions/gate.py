"""`--fail-if-used`. It passes only on four proofs: that nothing uses the node, and that nothing could have unseen."""

from collections.abc import Iterator

from kafka_lineage.answers import Caveat, Gate, GateCheck
from kafka_lineage.config import matches
from kafka_lineage.facts import History
from kafka_lineage.facts.client_ids import OVERFLOW
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.offsets import OffsetWitness
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.caveats import some
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.forget import forgotten_blockers, is_forgotten_reader
from kafka_lineage.questions.proofs import Proof, blockers_of, cluster_proofs
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.questions.walk import Reach
from kafka_lineage.sources.admin.statements import NEWEST_RECORDS, SOURCE_PREFIX
from kafka_lineage.times import DAY, FUTURE_LIMIT, format_time

DEFAULT_PERIOD = 35 * DAY


def judge(
    context: QueryContext, node: Node, by_column: Reach | None, options: GateOptions, warnings: list[Caveat]
) -> Gate:
    snapshot = context.snapshot
    candidates = set(by_column.steps) if by_column else _users(snapshot, node) | _users(context.ahead.snapshot, node)
    unplaced = _unplaced_users(context, node, readers_only=bool(by_column)) - candidates
    candidates = (candidates | unplaced) - {node}
    excused = {each for each in candidates if _excused(context, each, options, bool(by_column))}
    merged = {each for each in excused if _holds_merged_clients(context, each, None if by_column else node)}
    if "too-many-names" in options.accept:
        merged.clear()
    users = sorted((candidates - excused) | merged, key=order)
    proofs = [
        *cluster_proofs(context, node.namespace if node.type == "topic" else None, warnings),
        _quiet(context, node, users, merged, excused, bool(by_column)),
    ]
    if names := [user.name for user in users if user in unplaced]:
        proofs[-1].uses.append(f"The settings of {some(names)} name this topic but no broker, so it may be this one.")
    blockers = [entry for entry in blockers_of(proofs) if entry["code"] not in options.accept]
    return {
        "verdict": "used" if any(proof.uses for proof in proofs) else "unknown" if blockers else "unused",
        "users": [context.node_even_if_ahead(user) for user in users],
        "blockers": blockers,
        "checks": [check_of(proof, options.accept) for proof in proofs],
        "period": context.period(),
    }


def blockers_on(context: QueryContext, cluster: str | None, warnings: list[Caveat]) -> list[Caveat]:
    """What could hide a client of this cluster; or, with None, of any."""
    return blockers_of(cluster_proofs(context, cluster, warnings))


def check_of(proof: Proof, accept: tuple[str, ...] = ()) -> GateCheck:
    against = [*proof.uses, *(entry["message"] for entry in proof.blockers)]
    codes = list(dict.fromkeys(entry["code"] for entry in proof.blockers))
    return {
        "name": proof.name,
        "holds": not against,
        "detail": " ".join(against or proof.grounds),
        "codes": codes,
        "accepted": bool(codes) and not proof.uses and all(code in accept for code in codes),
    }


def _quiet(
    context: QueryContext, node: Node, users: list[Node], merged: set[Node], excused: set[Node], by_column: bool
) -> Proof:
    uses = []
    if users:
        uses.append(f"{'The column reaches' if by_column else 'It is used by'} {some([user.name for user in users])}.")
    if merged:
        uses.append(
            f"Clients past the limit of names were merged into {some(sorted(each.name for each in merged))}, so "
            "nothing excuses it but --accept too-many-names."
        )
    uses += _moved_offsets(context, node, by_column)
    but = f", apart from these ignored users: {some(sorted(each.name for each in excused))}" if excused else ""
    namesakes = (edge.other(node) for edge in node.edges if node.holds_data and edge.other(node).holds_data)
    blockers = list(forgotten_blockers(context, [node, *namesakes]))
    return Proof("quiet", [f"No use was seen or declared, and no offset was seen to move{but}."], blockers, uses)


def _moved_offsets(context: QueryContext, node: Node, by_column: bool) -> Iterator[str]:
    """Use of a topic by someone who is no node."""
    snapshot = context.snapshot
    coverage = snapshot.coverages.get(node.namespace)
    if node.type != "topic" or coverage is None:
        return
    witness = OffsetWitness(context.graph, coverage, (snapshot.since or 0, context.ahead.snapshot.at + 1))
    has_node = {group for holder in node.targets for group in holder.group_ids}
    for moved in witness.reading(node.name):
        group = context.graph.shown.series.listed_as(node.namespace, moved.group or "")
        if moved.unexplained and group not in has_node and not is_forgotten_reader(context.graph, node, moved.group):
            yield f"The group {moved.group} read it, last at {format_time(moved.unexplained[-1][1] - 1)}."
    # Where no log shows writes, a declared writer is all that can be known, and it is a user in its own right.
    if by_column or (not coverage.shown("writes") and any(map(snapshot.flows, node.inputs))):
        return
    newest = NEWEST_RECORDS.get(context.graph.facts, SOURCE_PREFIX + node.namespace, node.name)
    if grown := [moved.unexplained[-1][1] - 1 for moved in witness.growth(node.name) if moved.unexplained]:
        yield f"It grew, last at {format_time(max(grown))}, and no writer is known for that."
    # A producer may date a record as it likes, and one dated years ahead would hold the gate for ever.
    elif (
        newest
        and newest.value <= newest.time + FUTURE_LIMIT
        and witness.unexplained_growth(node.name, History.of([newest.value]))
    ):
        yield f"It holds a record of {format_time(newest.value)}, and no writer is known for that."


def _holds_merged_clients(context: QueryContext, user: Node, data_node: Node | None) -> bool:
    """Whether it stands for clients whose names were not kept, so that no rule can tell that all are tools."""
    snapshot = context.ahead.snapshot
    return any(
        fact.key.normalised_id == OVERFLOW
        and fact.key.granted
        and (data_node is None or fact.key.resource == data_node.name)
        and snapshot.is_recent(fact.history.last_by(snapshot.at))
        for fact in (user.application.activities if user.application else ())
    )


def _users(snapshot: Snapshot, node: Node) -> set[Node]:
    users = set()
    pending: list[tuple[Node, Edge | None]] = [(node, None)]
    visited = {node}
    while pending:
        current, before = pending.pop()
        for edge in current.edges:
            other = edge.other(current)
            if other in visited or snapshot.removed_at(other) or not (snapshot.flows(edge) or snapshot.doubt(edge)):
                continue
            if not edge.may_follow(before):
                continue
            visited.add(other)
            # A namesake that may be this very topic is no user, but its users may be.
            if other.holds_data and current.holds_data:
                pending.append((other, edge))
            else:
                users.add(other)
        for possible in current.possible_flows:
            ends = possible.writers if current.holds_data else possible.readers
            pairs = ((end, *((current, end) if current.holds_data else (end, current))) for end in ends)
            users.update(
                end for end, topic, group in pairs if possible.fetches and snapshot.may_read(possible, topic, group)
            )
    return users


def _unplaced_users(context: QueryContext, topic: Node, readers_only: bool) -> set[Node]:
    """The users of its name at an address such as `kafka://null:-1`. No path leads there, but it may be any cluster."""
    graph = context.graph
    return {
        user
        for other in (graph.by_name.get(topic.name, ()) if topic.type == "topic" else ())
        if other.type == "topic" and graph.clusters.is_placeholder(other.namespace)
        for user in _users(context.snapshot, other) | _users(context.ahead.snapshot, other)
        if not readers_only or user in other.targets
    }


def _excused(context: QueryContext, node: Node, options: GateOptions, by_column: bool) -> bool:
    labels = context.node_index.labels[node]
    if labels.tool or labels.owner in options.ignore_owners or (by_column and node.internal):
        return True
    return matches(options.ignore, node.name, f"{node.type}:{node.name}", node.id)
