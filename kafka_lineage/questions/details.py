"""Everything known of one node."""

from collections.abc import Iterable

from kafka_lineage.answers import Details, FieldDetail, Link, Period
from kafka_lineage.definitions import Definition, Description
from kafka_lineage.facts import Activity
from kafka_lineage.facts.history import Span, merged
from kafka_lineage.graph.labels import label_versions
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.schedule import runs_of, schedule_of
from kafka_lineage.graph.snapshot import Status, View
from kafka_lineage.questions.context import Asking, order
from kafka_lineage.questions.fields import columns_matching, fields_of
from kafka_lineage.times import format_time

LISTED = 200


def runs(view: View, facts: Iterable[Activity]) -> list[Span]:
    history = merged(fact.history for fact in facts)
    return runs_of(history, view.at, view.estate.tuning.window) if history else []


def signs_of_life(view: View, node: Node) -> list[Activity]:
    return [*node.signs, *(fact for edge in node.edges for fact in edge.seen)]


def details(asking: Asking, node: Node) -> Details:
    asking = asking.including(
        *(["removed"] if asking.view.removed_at(node) else []), *(["internal"] if node.internal else [])
    )
    view, catalogue = asking.view, asking.catalogue
    stated = asking.stated(node)
    definitions = [entry for entry in stated if isinstance(entry, Definition)]
    inputs, outputs = (
        {edge: status for edge in edges if (status := view.drawn(edge))} for edges in (node.inputs, node.outputs)
    )
    own_runs = runs(view, signs_of_life(view, node))
    activities = node.party.activities if node.party else []
    extra = {key: value for entry in reversed(stated) for key, value in entry.details.items()}
    for group in catalogue.group_ids.get(node, ())[:LISTED]:
        if members := asking.reading(node.namespace, group, "members"):
            extra.setdefault("group_members", {})[group] = members
    return {
        **asking.node(node),
        **asking.answer(),
        "description": catalogue.labels[node].description,
        "addresses": sorted({address for fact in activities for _, address in fact.instances} - {""})[:LISTED],
        "schema": _schema(asking, node),
        "schema_version": next(
            (e.schema_version for e in stated if isinstance(e, Description) and e.schema_version), None
        ),
        "sql": next((definition.sql for definition in definitions if definition.sql), None),
        "settings": {key: value for definition in reversed(definitions) for key, value in definition.settings.items()},
        "details": extra,
        "own_tags": sorted(catalogue.labels[node].tags),
        "inherited_tags": catalogue.inherited.get(node, []),
        "label_changes": [
            {
                "at": format_time(v.time),
                "by": v.by,
                "owner": v.value["owner"],
                "tags": v.value["tags"],
                "description": v.value["description"],
            }
            for v in label_versions(node)
        ],
        "schedule": _schedule(own_runs),
        "activity": _periods(own_runs),
        "inputs": [
            _link(asking, e, inputs[e], e.source) for e in sorted(inputs, key=lambda e: order(e.source))[:LISTED]
        ],
        "outputs": [
            _link(asking, e, outputs[e], e.target) for e in sorted(outputs, key=lambda e: order(e.target))[:LISTED]
        ],
        "omitted": max(0, len(inputs) - LISTED) + max(0, len(outputs) - LISTED),
    }


def _schema(asking: Asking, node: Node) -> list[FieldDetail]:
    tags: dict[str, set[str]] = {}
    for tag, pattern in asking.catalogue.labels[node].column_tags:
        for column in columns_matching(asking.view, node, pattern):
            tags.setdefault(column.casefold(), set()).add(tag)
    for inherited in asking.catalogue.inherited.get(node, ()):
        for column in inherited["columns"] if inherited["certain"] else ():
            tags.setdefault(column.casefold(), set()).add(inherited["tag"])
    fields = fields_of(asking.view, node)
    return [{"name": f.name, "type": f.type, "tags": sorted(tags.get(f.name.casefold(), ()))} for f in fields]


def _link(asking: Asking, edge: Edge, status: Status, other: Node) -> Link:
    own_runs = runs(asking.view, edge.seen or edge.refusals)
    return {
        "edge": asking.edge(edge, status),
        "node": asking.node(other),
        "activity": _periods(own_runs),
        "schedule": _schedule(own_runs),
    }


def _schedule(spans: list[Span]) -> str | None:
    schedule = schedule_of(spans)
    return str(schedule) if schedule else None


def _periods(spans: list[Span]) -> list[Period]:
    return [{"from": format_time(start), "to": format_time(end)} for start, end in spans[-LISTED:]]
