"""Every place that tagged data, or a column, reaches or has reached."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from kafka_lineage.answers import Caveat
from kafka_lineage.graph.model import Node
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.fields import EVERY, columns_matching, described_fields
from kafka_lineage.questions.impact import PATH_SHOWN
from kafka_lineage.questions.node_index import identity_of
from kafka_lineage.questions.reports.table import ReportTable, Row, about
from kafka_lineage.questions.tags import tagged_starts
from kafka_lineage.questions.walk import Reach, Step, Walk
from kafka_lineage.times import format_known

_NAMES_LISTED = 20


def sensitive(context: QueryContext, column: str | None = None, tag: str | None = None) -> ReportTable:
    context = context.including("removed", "internal")
    snapshot = context.snapshot
    data_nodes = sorted((node for node in context.graph.nodes if node.holds_data and snapshot.node(node)), key=order)
    subjects = {}
    if tag or not column:
        tagged = tagged_starts(snapshot, context.node_index.labels, whole=EVERY)
        subjects = {name: starts for name, starts in tagged.items() if not tag or fnmatchcase(name, tag)}
    if column:
        subjects[column] = [
            Step(node, column=name) for node in data_nodes for name in columns_matching(snapshot, node, column)
        ]
    rows = []
    reached: set[Node] = set()
    for subject, starts in sorted(subjects.items()):
        reach = Walk(snapshot=snapshot, values_only=True).reach(
            [start for start in starts if snapshot.node(start.node)]
        )
        reached |= reach.steps.keys()
        steps = sorted(reach.steps.values(), key=lambda step: (step.doubt is not None, step.distance, order(step.node)))
        rows += [
            _row(context, subject, step, reach) for step in steps if not (step.node.infrastructure and step.before)
        ]
    unexamined = list(_unexamined(context, data_nodes, reached, column, bool(rows)))
    return ReportTable(
        ["data", "name", "type", "finding", "columns", "state", "principals", "owner", "path"], rows, unexamined
    )


def _row(context: QueryContext, subject: str, step: Step, reach: Reach) -> Row:
    status = context.snapshot.node(step.node)
    return about(context, step.node) | {
        "data": subject,
        "finding": "may carry" if step.doubt else "carries",
        "certain": not step.doubt,
        "doubt": step.doubt,
        "columns": sorted(reach.columns.get(step.node, set()) - {EVERY}),
        "state": status and status.state,
        "last_seen": format_known(status.last if status else None),
        "internal": step.node.internal,
        "principals": identity_of(step.node).principals,
        "path": [node.name for node in step.path(PATH_SHOWN)],
    }


def _unexamined(
    context: QueryContext, data_nodes: list[Node], reached: set[Node], column: str | None, found: bool
) -> Iterator[Caveat]:
    if not found and not column:
        yield caveat("nothing-tagged", "Nothing has such a tag. Tag topics in lineage.toml, or ask for a --column.")
    snapshot = context.snapshot
    unknown = [
        n
        for n in data_nodes
        if not (n in reached or n.internal or described_fields(snapshot, n)) and snapshot.stands_alone(n)
    ]
    if column and unknown:
        yield caveat("no-schema", f"No schema is known, so the column may also be in: {_listed(unknown)}.")
    sinks = [n for n in reached if n.type == "connector" and not any(snapshot.flows(e) for e in n.outputs)]
    if sinks:
        yield caveat("unknown-destination", f"It is not known where these connectors send it: {_listed(sinks)}.")
    if ends := [n for n in reached if not n.holds_data and n.type != "connector" and not n.definitions]:
        yield caveat("outside-kafka", f"What these do with it outside Kafka is not seen: {_listed(ends)}.")


def _listed(nodes: list[Node]) -> str:
    names = sorted(node.name for node in nodes)
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return ", ".join(names[:_NAMES_LISTED]) + more
