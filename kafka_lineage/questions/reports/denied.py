"""Who is refused what, and since when."""

from kafka_lineage.facts import Activity
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.reports.table import ReportTable, Row, about
from kafka_lineage.times import format_known


def denied(context: QueryContext) -> ReportTable:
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
    return ReportTable(
        ["name", "principal", "operation", "resource_type", "resource", "first_seen", "last_seen", "attempts"], rows
    )
