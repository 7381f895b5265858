"""Who has stopped, what nobody reads, and who is refused."""

from collections.abc import Iterable

from kafka_lineage.facts import Activity
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.schedule import schedule_of
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import QueryContext, edge_order, order
from kafka_lineage.questions.details import runs
from kafka_lineage.questions.reports.table import Row, Table, about
from kafka_lineage.times import format_known


def stale(context: QueryContext) -> Table:
    """Readers and writers that stopped. A job that keeps to a schedule has not, until it misses a run."""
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
    return Table(["name", "role", "topic", "last_seen", "schedule", "owner"], rows)


def unread(context: QueryContext) -> Table:
    snapshot, graph = context.snapshot, context.graph

    def users(edges: Iterable[Edge], node: Node) -> list[Node]:
        ends = (edge.other(node) for edge in edges if snapshot.flows(edge) or snapshot.doubt(edge))
        return [end for end in ends if snapshot.admits(end) and not context.node_index.labels[end].tool]

    rows: list[Row] = []
    for topic in sorted((node for node in graph.nodes if node.type == "topic" and snapshot.shows(node)), key=order):
        writers, readers = users(topic.inputs, topic), users(topic.outputs, topic)
        written = bool(writers) or snapshot.is_recent(snapshot.span(topic.other_activity)[1])
        if (written and readers) or not (written or readers) or not (status := snapshot.node(topic)):
            continue
        coverage = snapshot.coverages.get(topic.namespace)
        rows.append(
            about(context, topic)
            | {"topic": topic.name, "finding": "written, never read" if written else "read, never written"}
            | {"by": sorted(user.name for user in writers + readers), "last_seen": format_known(status.last)}
            | {"certain": bool(coverage and coverage.visibility("reads" if written else "writes") == "all")}
        )
    rows.sort(key=lambda row: row["finding"], reverse=True)
    unsure = caveat("not-watched", "Rows that are not certain are on a cluster where such clients can go unseen.")
    return Table(
        ["name", "finding", "by", "last_seen", "certain", "owner"],
        rows,
        [] if all(r["certain"] for r in rows) else [unsure],
    )


def denied(context: QueryContext) -> Table:
    snapshot = context.snapshot
    rows: list[Row] = []
    for node in sorted(context.graph.nodes, key=order):
        refusals: dict[tuple[str, str, str], list[Activity]] = {}
        for fact in node.application.activities if node.application else ():
            if not fact.key.granted:
                refusals.setdefault((fact.key.principal, *fact.key.right()), []).append(fact)
        for (principal, operation, resource), facts in sorted(refusals.items()):
            first, last = snapshot.span(facts)
            if snapshot.is_recent(last):
                kind, _, name = resource.partition(":")
                topic = context.graph.topic(node.namespace, name) if kind == "Topic" else None
                rows.append(
                    about(context, node)
                    | {"principal": principal, "operation": operation, "resource": name, "resource_type": kind}
                    | {"topic": topic and topic.name, "topic_node": topic and topic.id}
                    | {"first_seen": format_known(first), "last_seen": format_known(last)}
                    | {"attempts": sum(fact.count for fact in facts)}
                )
    rows.sort(key=lambda row: row["last_seen"], reverse=True)
    return Table(
        ["name", "principal", "operation", "resource_type", "resource", "first_seen", "last_seen", "attempts"], rows
    )
