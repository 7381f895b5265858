"""Everything known of one node."""

from collections.abc import Iterable

from kafka_lineage.answers import Details, FieldDetail, InheritedTag, Link, Period
from kafka_lineage.definitions import Definition, Description
from kafka_lineage.facts import Activity
from kafka_lineage.facts.history import Span, merged
from kafka_lineage.facts.typed import to_json
from kafka_lineage.graph.labels import etag_of, label_versions
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.schedule import runs_of, schedule_of
from kafka_lineage.graph.snapshot import Presence, Snapshot
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.fields import columns_matching, fields_of
from kafka_lineage.sources.admin.statements import MEMBERS
from kafka_lineage.times import ALWAYS, format_time

LISTED = 200


def runs(snapshot: Snapshot, facts: Iterable[Activity], after: int = ALWAYS) -> list[Span]:
    history = merged(fact.history for fact in facts)
    return runs_of(history, snapshot.at, snapshot.graph.graph_settings.window, after) if history else []


def details(context: QueryContext, node: Node) -> Details:
    context = context.including(
        *(["removed"] if context.snapshot.removed_at(node) else []), *(["internal"] if node.internal else [])
    )
    snapshot, node_index = context.snapshot, context.node_index
    stated = context.stated(node)
    definitions = [entry for entry in stated if isinstance(entry, Definition)]
    inputs, outputs = (
        {edge: status for edge in edges if (status := snapshot.drawn(edge))} for edges in (node.inputs, node.outputs)
    )
    inherited = node_index.inherited(node)
    own_runs = runs(snapshot, node.activity)
    activities = node.application.activities if node.application else []
    extra = {key: value for entry in reversed(stated) for key, value in entry.details.items()}
    for group in node.group_ids[:LISTED]:
        if members := context.gauge(node.namespace, group, MEMBERS):
            extra.setdefault("group_members", {})[group] = to_json(members)
    return {
        **context.node(node),
        **context.answer(),
        "description": node_index.labels[node].description,
        "addresses": sorted({address for fact in activities for _, address in fact.instances} - {""})[:LISTED],
        "schema": _schema(context, node, inherited),
        "schema_version": next(
            (e.schema_version for e in stated if isinstance(e, Description) and e.schema_version), None
        ),
        "sql": next((definition.sql for definition in definitions if definition.sql), None),
        "settings": {key: value for definition in reversed(definitions) for key, value in definition.settings.items()},
        "details": extra,
        "own_tags": sorted(node_index.labels[node].tags),
        "inherited_tags": inherited,
        "label_changes": [
            {
                "at": format_time(v.time),
                "by": v.by,
                "owner": v.value.owner,
                "tags": list(v.value.tags),
                "description": v.value.description,
            }
            for v in label_versions(node)
            if v.value
        ],
        "etag": etag_of(node),
        "schedule": _schedule(own_runs),
        "activity": _periods(own_runs),
        "inputs": [
            _link(context, e, inputs[e], e.source) for e in sorted(inputs, key=lambda e: order(e.source))[:LISTED]
        ],
        "outputs": [
            _link(context, e, outputs[e], e.target) for e in sorted(outputs, key=lambda e: order(e.target))[:LISTED]
        ],
        "omitted": max(0, len(inputs) - LISTED) + max(0, len(outputs) - LISTED),
    }


def _schema(context: QueryContext, node: Node, inherited_tags: list[InheritedTag]) -> list[FieldDetail]:
    tags: dict[str, set[str]] = {}
    for tag, pattern in context.node_index.labels[node].column_tags:
        for column in columns_matching(context.snapshot, node, pattern):
            tags.setdefault(column.casefold(), set()).add(tag)
    for inherited in inherited_tags:
        for column in inherited["columns"] if inherited["certain"] else ():
            tags.setdefault(column.casefold(), set()).add(inherited["tag"])
    fields = fields_of(context.snapshot, node)
    return [{"name": f.name, "type": f.type, "tags": sorted(tags.get(f.name.casefold(), ()))} for f in fields]


def _link(context: QueryContext, edge: Edge, status: Presence, other: Node) -> Link:
    own_runs = runs(context.snapshot, edge.seen or edge.refusals)
    return {
        "edge": context.edge(edge, status),
        "node": context.node(other),
        "activity": _periods(own_runs),
        "schedule": _schedule(own_runs),
    }


def _schedule(spans: list[Span]) -> str | None:
    schedule = schedule_of(spans)
    return str(schedule) if schedule else None


def _periods(spans: list[Span]) -> list[Period]:
    return [{"from": format_time(start), "to": format_time(end)} for start, end in spans[-LISTED:]]
