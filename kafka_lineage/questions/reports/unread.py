"""Topics that are written and never read, or read and never written."""

from collections.abc import Iterable

from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.forget import forgotten_blockers, forgotten_topics
from kafka_lineage.questions.reports.table import ReportTable, Row, about
from kafka_lineage.times import format_known


def unread(context: QueryContext) -> ReportTable:
    snapshot, graph = context.snapshot, context.graph

    def users(edges: Iterable[Edge], node: Node) -> list[Node]:
        ends = (edge.other(node) for edge in edges if snapshot.flows(edge) or snapshot.doubt(edge))
        return [end for end in ends if snapshot.admits(end) and not context.node_index.labels[end].tool]

    forgotten = forgotten_topics(graph)
    rows: list[Row] = []
    for topic in sorted((node for node in graph.nodes if node.type == "topic" and snapshot.shows(node)), key=order):
        writers, readers = users(topic.inputs, topic), users(topic.outputs, topic)
        written = bool(writers) or snapshot.is_recent(snapshot.span(topic.other_activity)[1])
        if (written and readers) or not (written or readers) or not (status := snapshot.node(topic)):
            continue
        coverage = snapshot.coverages.get(topic.namespace)
        is_watched = bool(coverage and coverage.visibility("reads" if written else "writes") == "all")
        rows.append(
            about(context, topic)
            | {"topic": topic.name, "finding": "written, never read" if written else "read, never written"}
            | {"by": sorted(user.name for user in writers + readers), "last_seen": format_known(status.last)}
            | {"certain": is_watched and not (topic in forgotten and any(forgotten_blockers(context, [topic])))}
        )
    rows.sort(key=lambda row: row["finding"], reverse=True)
    unsure = caveat("not-watched", "Some rows are uncertain, as their cluster has clients that we cannot see.")
    return ReportTable(
        ["name", "finding", "by", "last_seen", "certain", "owner"],
        rows,
        [] if all(r["certain"] for r in rows) else [unsure],
    )
