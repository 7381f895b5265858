"""`--fail-if-used`. It passes only when nothing uses the node and nothing could have done so unseen."""

from collections.abc import Iterator
from itertools import pairwise

from kafka_lineage.answers import Caveat, Gate
from kafka_lineage.config import matches
from kafka_lineage.facts import History
from kafka_lineage.graph.coverage import ClusterCoverage
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.questions.caveats import caveat, of_cluster
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.questions.walk import Reach
from kafka_lineage.times import DAY, HOUR, describe_duration, format_time

DEFAULT_PERIOD = 35 * DAY

_NOT_BLOCKING = ("unnamed-deletion", "too-many-names", "acls-unread", "feed-silent")
"""The first three hide no client. The last is judged again here, against the wall clock."""
_ROUTE_SILENCE = 25 * HOUR
"""A whole cluster with no Fetch, or no Produce, for longer than this has probably had that audit route off."""
_LONG_WEEKEND = 5 * DAY
"""The same in mid-period, where holidays are sure to fall. Easter's four days and their nights fit."""


def judge(
    context: QueryContext, node: Node, by_column: Reach | None, options: GateOptions, warnings: list[Caveat]
) -> Gate:
    candidates = set(by_column.steps) if by_column else _users(context, node)
    users = sorted((n for n in candidates - {node} if not _excused(context, n, options, bool(by_column))), key=order)
    cluster = node.namespace if node.type == "topic" else None
    blockers = [entry for entry in blockers_on(context, cluster, warnings) if entry["code"] not in options.accept]
    return {
        "verdict": "used" if users else "unknown" if blockers else "unused",
        "users": [context.node(user) for user in users],
        "blockers": blockers,
    }


def _users(context: QueryContext, node: Node) -> set[Node]:
    snapshot = context.snapshot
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


def _excused(context: QueryContext, node: Node, options: GateOptions, by_column: bool) -> bool:
    labels = context.node_index.labels[node]
    if labels.tool or labels.owner in options.ignore_owners or (by_column and node.internal):
        return True
    return matches(options.ignore, node.name, f"{node.type}:{node.name}", node.id)


def blockers_on(context: QueryContext, cluster: str | None, warnings: list[Caveat]) -> list[Caveat]:
    """What could hide a client of this cluster; or, with None, of any."""
    snapshot = context.snapshot
    coverages = [coverage for name, coverage in snapshot.coverages.items() if cluster in (None, name)]
    others = [coverage for coverage in snapshot.coverages.values() if coverage not in coverages]
    elsewhere = [entry for coverage in others for entry in of_cluster(snapshot, coverage, snapshot.since or 0)]
    found = [entry for entry in warnings if entry not in elsewhere and entry["code"] not in _NOT_BLOCKING]
    if not coverages:
        found.append(caveat("not-watched", f"No audit log or admin collector watches {cluster or 'any cluster'}."))
    return found + [entry for coverage in coverages for entry in _lapses(context, coverage)]


def _lapses(context: QueryContext, coverage: ClusterCoverage) -> Iterator[Caveat]:
    """Whatever keeps its coverage from spanning `since` up to the wall clock."""
    now, since = context.scope.now, context.snapshot.since or 0
    name = context.graph.clusters.names(coverage.cluster)[-1]
    history = coverage.history
    if history is None:
        yield caveat("not-watched", f"No audit log or admin collector watches {name}.")
        return
    if now - coverage.clock > coverage.window or coverage.clock < since:
        yield caveat("feed-silent", f"What is known of {name} ends {describe_duration(now - coverage.clock)} ago.")
    if history.first > since:
        yield caveat(
            "short-history",
            f"{name} has been watched only since {format_time(history.first)}, and the question goes back to "
            f"{format_time(since)}. Shorten --since if no job runs that seldom.",
        )
    if gaps := [(start, end) for start, end in coverage.gaps() if end > since]:
        start, end = max(gaps, key=lambda gap: gap[1] - gap[0])
        longest = f"the longest from {format_time(start)} for {describe_duration(end - start)}"
        yield caveat("feed-gap", f"The feed of {name} has gaps: {len(gaps)}, {longest}.")
    for what, code in (("reads", "readers-unseen"), ("writes", "writers-unseen")):
        shown = coverage.shown(what)
        start = max(since, history.first)
        if shown and (shown.first - start > _ROUTE_SILENCE or coverage.clock - shown.last > _ROUTE_SILENCE):
            period = f"from {format_time(shown.first)} to {format_time(shown.last)}"
            yield caveat(code, f"The audit log of {name} shows {what} only {period}; its route may have been off.")
        elif shown and (pause := _long_pause(coverage, shown, since)):
            period = f"from {format_time(pause[0])} to {format_time(pause[1])}"
            yield caveat(code, f"The audit log of {name} shows no {what} {period}; its route may have been off.")


def _long_pause(coverage: ClusterCoverage, shown: History, since: int) -> tuple[int, int] | None:
    """A time in the period when the feed went on without these requests."""
    gaps = coverage.gaps()
    for (_, ended), (resumed, _) in pairwise(shown.spans()):
        start, end = max(ended, since), min(resumed, coverage.at)
        if end - start > _LONG_WEEKEND + sum(max(0, min(end, to) - max(start, began)) for began, to in gaps):
            return start, end
    return None
