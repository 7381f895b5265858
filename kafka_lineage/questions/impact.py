"""What breaks if this changes, and what it depends on."""

from collections.abc import Sequence

from kafka_lineage.answers import Caveat, Hit, Impact
from kafka_lineage.errors import BadQuestion
from kafka_lineage.graph.model import Node
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.fields import EVERY, columns_matching, described_fields, places_for
from kafka_lineage.questions.gate import judge
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.questions.walk import Reach, Step, Walk
from kafka_lineage.times import format_known

PATH_SHOWN = 50
_FIELDS_LISTED = 30


def impact(
    context: QueryContext,
    node: Node,
    upstream: bool,
    column: str | None,
    depth: int | None,
    limit: int | None,
    gate: GateOptions | None,
    starts: list[Step] | None = None,
) -> Impact:
    if node.internal:
        context = context.including("internal")
    if context.snapshot.removed_at(node):
        context = context.including("removed")
    starts, unsure = (starts, []) if starts else _starts(context, node, column)
    reach = Walk(snapshot=context.ahead.snapshot, upstream=upstream, depth=depth).reach(starts)
    internal = "internal" in context.snapshot.include
    steps = [step for other, step in reach.steps.items() if other is not node and (internal or not other.internal)]
    farthest = sorted(step.distance for step in steps)[:limit][-1] if steps else 0
    near = [step for step in steps if step.distance <= farthest]
    shown = sorted(near, key=lambda step: (step.distance, step.doubt is not None, order(step.node)))[:limit]
    context.check_size(len(shown))
    common = context.answer()
    answer: Impact = {
        "at": common["at"],
        "node": context.node(node),
        "affected": [_hit(context, step, reach, column) for step in shown],
        "omitted": len(steps) - len(shown),
        "coverage": common["coverage"],
        "warnings": common["warnings"] + unsure,
    }
    if gate:
        by_column = Walk(snapshot=context.ahead.snapshot).reach(starts) if column else None
        answer["gate"] = judge(context, node, by_column, gate, answer["warnings"])
    return answer


def field_impact(context: QueryContext, node: Node, fields: Sequence[str]) -> Impact:
    """Of exactly these columns together, or with none, of the whole node."""
    starts = [Step(node, column=name) for name in fields] or [Step(node)]
    return impact(context, node, False, EVERY, None, None, None, starts)


def _starts(context: QueryContext, node: Node, column: str | None) -> tuple[list[Step], list[Caveat]]:
    if column is None:
        return [Step(node)], []
    if not node.holds_data:
        raise BadQuestion(f"{node.name} is a {node.type}, and only topics and datasets have columns")
    if columns := columns_matching(context.snapshot, node, column):
        return [Step(node, column=name) for name in columns], []
    if names := [field.name for field in described_fields(context.snapshot, node)]:
        more = ", …" if len(names) > _FIELDS_LISTED else ""
        raise BadQuestion(f"{node.name} has no column {column!r}; it has {', '.join(names[:_FIELDS_LISTED])}{more}")
    unsure = caveat("unknown-column", f"No schema of {node.name} is known, so the column {column!r} may not exist.")
    return [Step(node, column=name) for name in places_for(context.snapshot, node, column)], [unsure]


def _hit(context: QueryContext, step: Step, reach: Reach, column: str | None) -> Hit:
    path = [node.id for node in step.path(PATH_SHOWN)]
    node = context.node_even_if_ahead(step.node)
    hit: Hit = {
        "node": node,
        "distance": step.distance,
        "certain": step.doubt is None,
        "through": path[-2],
        "path": path,
        "last_use": format_known(context.ahead.snapshot.span(step.edge.seen)[1]) if step.edge else node["last_seen"],
        "doubt": step.doubt,
    }
    if column is not None:
        hit["columns"] = sorted(reach.columns.get(step.node, ()))
    return hit
