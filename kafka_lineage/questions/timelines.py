"""`coverage`: when each cluster and broker was watched, and what the polled offsets say of the audit log."""

from kafka_lineage.answers import Caveat, Period
from kafka_lineage.gate_answers import BrokerSpan, BrokerState, BrokerTimeline, ClusterTimeline, CoverageReport
from kafka_lineage.graph.brokers import BrokerCoverage
from kafka_lineage.graph.coverage import ClusterCoverage
from kafka_lineage.graph.intervals import Interval, intersect, intervals_of, subtract, union
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.questions.gate import check_of
from kafka_lineage.questions.proofs import cluster_proofs, compare_offsets
from kafka_lineage.times import format_known, format_time

_TIMES_LISTED = 200


def coverage_report(context: QueryContext) -> CoverageReport:
    common = context.answer()
    clusters = [_cluster(context, coverage, common["warnings"]) for coverage in context.snapshot.coverages.values()]
    return {**common, "period": context.period(), "clusters": clusters}


def _cluster(context: QueryContext, coverage: ClusterCoverage, warnings: list[Caveat]) -> ClusterTimeline:
    since = context.snapshot.since or 0
    period = [(since, min(coverage.at, context.scope.now))]
    log = coverage.history if coverage.shown("reads") or coverage.shown("writes") else None
    # The end counts as heard, as any shorter silence does.
    heard = union([*intervals_of(log), (coverage.at, coverage.at + 1)], coverage.window)
    logged = intersect(heard, period)
    brokers, controllers = coverage.brokers(since)
    moved = compare_offsets(context, coverage)
    return {
        "cluster": coverage.cluster,
        "alias": context.graph.clusters.aliases.get(coverage.cluster),
        "audit_log": _periods(logged),
        "names_brokers": coverage.names_brokers,
        "brokers": [
            _broker(broker, period, [] if coverage.names_brokers else logged)
            for broker in brokers
            if broker.watched or broker.unwatched or broker.unknown
        ],
        "controllers": controllers,
        "offsets": {
            "polled": _periods(subtract(period, coverage.unpolled)),
            "topics_grown": sum(each.group is None for each in moved),
            "groups_moved": len({each.group for each in moved} - {None}),
            "unaudited": [
                {"topic": each.topic, "group": each.group, "times": _periods(each.unexplained[-_TIMES_LISTED:])}
                for each in moved
                if each.unexplained
            ],
        },
        "checks": [check_of(proof) for proof in cluster_proofs(context, coverage.cluster, warnings)],
    }


def _broker(broker: BrokerCoverage, period: list[Interval], vouched: list[Interval]) -> BrokerTimeline:
    """`vouched` is when a log that names no brokers ran."""
    states: dict[BrokerState, list[Interval]] = {
        "watched": union([*broker.watched, *subtract(vouched, broker.down)]),
        "down": broker.down,
        "unwatched": subtract(broker.unwatched, vouched),
        "unknown": subtract(broker.unknown, vouched),
    }
    ordered = sorted((times, state) for state, all_times in states.items() for times in intersect(all_times, period))
    spans: list[BrokerSpan] = [
        {"from": format_time(start), "to": format_time(end), "state": state} for (start, end), state in ordered
    ]
    return {
        "id": broker.node,
        "address": broker.address,
        "spans": spans,
        "last_heard": format_known(broker.last_heard),
        "switched_off": broker.switched_off,
        "exact": broker.exact,
    }


def _periods(intervals: list[Interval]) -> list[Period]:
    return [{"from": format_time(start), "to": format_time(end)} for start, end in intervals]
