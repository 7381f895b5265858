"""Who has stopped, what nobody reads, and who is refused."""

from kafka_lineage.facts import Activity
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.schedule import schedule_of
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import Asking, edge_order, order
from kafka_lineage.questions.details import runs
from kafka_lineage.questions.reports.table import Row, Table, about
from kafka_lineage.times import format_known


def stale(asking: Asking) -> Table:
    """Readers and writers that stopped. A job that keeps to a schedule has not, until it misses a run."""
    view = asking.view
    rows: list[Row] = []
    for edge in sorted(asking.estate.edges(), key=edge_order):
        status = view.drawn(edge)
        if not status or status.state != "idle" or "seen" not in status.evidence:
            continue
        reads = edge.source.holds_data
        store, process = (edge.source, edge.target) if reads else (edge.target, edge.source)
        spans = runs(view, edge.seen)
        schedule = schedule_of(spans)
        watch = view.watches.get(process.namespace)
        now, began = watch.clock if watch else view.at, spans[-1][0]
        unwatched = sum(end - start for start, end in watch.gaps() if start >= began) if watch and schedule else 0
        if not (schedule and schedule.allows(now - began - unwatched)):
            rows.append(
                about(asking, process)
                | {"role": "reader" if reads else "writer", "topic": store.name, "topic_node": store.id}
                | {"last_seen": format_known(status.last), "schedule": str(schedule) if schedule else None}
            )
    rows.sort(key=lambda row: row["last_seen"])
    return Table(["name", "role", "topic", "last_seen", "schedule", "owner"], rows)


def unread(asking: Asking) -> Table:
    view, estate = asking.view, asking.estate

    def users(edges: list[Edge], node: Node) -> list[Node]:
        ends = (edge.other(node) for edge in edges if view.flows(edge) or view.doubt(edge))
        return [end for end in ends if view.admits(end) and not asking.catalogue.labels[end].tool]

    rows: list[Row] = []
    for topic in sorted((node for node in estate.graph if node.type == "topic" and view.shows(node)), key=order):
        writers, readers = users(topic.inputs, topic), users(topic.outputs, topic)
        written = bool(writers) or view.is_recent(view.span(topic.signs)[1])
        if (written and readers) or not (written or readers) or not (status := view.node(topic)):
            continue
        watch = view.watches.get(topic.namespace)
        rows.append(
            about(asking, topic)
            | {"topic": topic.name, "finding": "written, never read" if written else "read, never written"}
            | {"by": sorted(user.name for user in writers + readers), "last_seen": format_known(status.last)}
            | {"certain": bool(watch and watch.sight("reads" if written else "writes") == "all")}
        )
    rows.sort(key=lambda row: row["finding"], reverse=True)
    unsure = caveat("not-watched", "Rows that are not certain are on a cluster where such clients can go unseen.")
    return Table(
        ["name", "finding", "by", "last_seen", "certain", "owner"],
        rows,
        [] if all(r["certain"] for r in rows) else [unsure],
    )


def denied(asking: Asking) -> Table:
    view = asking.view
    rows: list[Row] = []
    for node in sorted(asking.estate.graph, key=order):
        refusals: dict[tuple[str, str, str], list[Activity]] = {}
        for fact in node.party.activities if node.party else ():
            if not fact.key.granted:
                refusals.setdefault((fact.key.principal, *fact.key.right()), []).append(fact)
        for (principal, operation, resource), facts in sorted(refusals.items()):
            first, last = view.span(facts)
            if view.is_recent(last):
                kind, _, name = resource.partition(":")
                topic = asking.estate.topic(node.namespace, name) if kind == "Topic" else None
                rows.append(
                    about(asking, node)
                    | {"principal": principal, "operation": operation, "resource": name, "resource_type": kind}
                    | {"topic": topic and topic.name, "topic_node": topic and topic.id}
                    | {"first_seen": format_known(first), "last_seen": format_known(last)}
                    | {"attempts": sum(fact.count for fact in facts)}
                )
    rows.sort(key=lambda row: row["last_seen"], reverse=True)
    return Table(
        ["name", "principal", "operation", "resource_type", "resource", "first_seen", "last_seen", "attempts"], rows
    )
