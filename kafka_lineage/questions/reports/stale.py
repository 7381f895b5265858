"""Readers and writers that stopped."""

from kafka_lineage.graph.schedule import schedule_of
from kafka_lineage.questions.context import QueryContext, edge_order
from kafka_lineage.questions.details import runs
from kafka_lineage.questions.reports.table import ReportTable, Row, about
from kafka_lineage.times import format_known


def stale(context: QueryContext) -> ReportTable:
    """A job that keeps to a schedule has not stopped until it misses a run."""
    snapshot = context.snapshot
    rows: list[Row] = []
    for edge in sorted(context.graph.edges(), key=edge_order):
        status = snapshot.drawn(edge)
        if not status or status.state != "idle" or "seen" not in status.evidence:
            continue
        reads = edge.source.holds_data
        data_node, process = (edge.source, edge.target) if reads else (edge.target, edge.source)
        spans = runs(snapshot, edge.seen)
        schedule = schedule_of(spans)
        coverage = snapshot.coverages.get(process.namespace)
        now, began = coverage.clock if coverage else snapshot.at, spans[-1][0]
        unwatched = sum(end - start for start, end in coverage.gaps() if start >= began) if coverage and schedule else 0
        if not (schedule and schedule.allows(now - began - unwatched)):
            rows.append(
                about(context, process)
                | {"role": "reader" if reads else "writer", "topic": data_node.name, "topic_node": data_node.id}
                | {"last_seen": format_known(status.last), "schedule": str(schedule) if schedule else None}
            )
    rows.sort(key=lambda row: row["last_seen"])
    return ReportTable(["name", "role", "topic", "last_seen", "schedule", "owner"], rows)
