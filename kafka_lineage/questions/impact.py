"""What breaks if this changes, and what it depends on."""

from kafka_lineage.answers import Caveat, Hit, Impact
from kafka_lineage.errors import BadQuestion
from kafka_lineage.graph.model import Node
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import Asking, order
from kafka_lineage.questions.fields import columns_matching, described_fields, places_for
from kafka_lineage.questions.gate import judge
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.questions.walk import Reach, Step, Walk
from kafka_lineage.times import format_known

PATH_SHOWN = 50
_FIELDS_LISTED = 30


def impact(
    asking: Asking,
    node: Node,
    upstream: bool,
    column: str | None,
    depth: int | None,
    limit: int | None,
    gate: GateOptions | None,
) -> Impact:
    if node.internal:
        asking = asking.including("internal")
    if asking.view.removed_at(node):
        asking = asking.including("removed")
    starts, unsure = _starts(asking, node, column)
    reach = Walk(view=asking.view, upstream=upstream, depth=depth).reach(starts)
    internal = "internal" in asking.view.include
    steps = [step for other, step in reach.steps.items() if other is not node and (internal or not other.internal)]
    farthest = sorted(step.distance for step in steps)[:limit][-1] if steps else 0
    near = [step for step in steps if step.distance <= farthest]
    shown = sorted(near, key=lambda step: (step.distance, step.doubt is not None, order(step.node)))[:limit]
    context = asking.answer()
    answer: Impact = {
        "at": context["at"],
        "node": asking.node(node),
        "affected": [_hit(asking, step, reach, column) for step in shown],
        "omitted": len(steps) - len(shown),
        "coverage": context["coverage"],
        "warnings": context["warnings"] + unsure,
    }
    if gate:
        by_column = Walk(view=asking.view).reach(starts) if column else None
        answer["gate"] = judge(asking, node, by_column, gate, answer["warnings"])
    return answer


def _starts(asking: Asking, node: Node, column: str | None) -> tuple[list[Step], list[Caveat]]:
    if column is None:
        return [Step(node)], []
    if not node.holds_data:
        raise BadQuestion(f"{node.name} is a {node.type}, and only topics and datasets have columns")
    if columns := columns_matching(asking.view, node, column):
        return [Step(node, column=name) for name in columns], []
    if names := [field.name for field in described_fields(asking.view, node)]:
        more = ", …" if len(names) > _FIELDS_LISTED else ""
        raise BadQuestion(f"{node.name} has no column {column!r}; it has {', '.join(names[:_FIELDS_LISTED])}{more}")
    unsure = caveat("unknown-column", f"No schema of {node.name} is known, so the column {column!r} is taken on trust.")
    return [Step(node, column=name) for name in places_for(asking.view, node, column)], [unsure]


def _hit(asking: Asking, step: Step, reach: Reach, column: str | None) -> Hit:
    path = [node.id for node in step.path(PATH_SHOWN)]
    node = asking.node(step.node)
    hit: Hit = {
        "node": node,
        "distance": step.distance,
        "certain": step.doubt is None,
        "through": path[-2],
        "path": path,
        "last_use": format_known(asking.view.span(step.edge.seen)[1]) if step.edge else node["last_seen"],
        "doubt": step.doubt,
    }
    if column is not None:
        hit["columns"] = sorted(reach.columns.get(step.node, ()))
    return hit
