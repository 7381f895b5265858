"""Tags flow downstream: a node's along every path, and a column's along the column."""

from kafka_lineage.answers import InheritedTag
from kafka_lineage.graph.labels import NodeLabels
from kafka_lineage.graph.model import Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.fields import EVERY, columns_matching, places_for
from kafka_lineage.questions.walk import Step, Walk


def tagged_starts(
    snapshot: Snapshot, labels: dict[Node, NodeLabels], whole: str | None = None
) -> dict[str, list[Step]]:
    """By tag, the topics, datasets and columns that bear it. `whole` is the column that stands for a tagged node."""
    starts: dict[str, list[Step]] = {}
    for node in sorted(
        (n for n, own in labels.items() if n.holds_data and (own.tags or own.column_tags)), key=lambda n: n.id
    ):
        for tag in labels[node].tags:
            starts.setdefault(tag, []).append(Step(node, column=whole))
        for tag, pattern in labels[node].column_tags:
            columns = columns_matching(snapshot, node, pattern)
            if not columns and EVERY not in pattern and not node.descriptions:
                columns = places_for(snapshot, node, pattern)
            starts.setdefault(tag, []).extend(Step(node, column=column) for column in columns)
    return starts


def flow_tags(snapshot: Snapshot, labels: dict[Node, NodeLabels]) -> dict[Node, list[InheritedTag]]:
    inherited: dict[Node, list[InheritedTag]] = {}
    for tag, starts in sorted(tagged_starts(snapshot, labels).items()):
        reach = Walk(snapshot=snapshot, values_only=True).reach(starts)
        origins: dict[Step, Node] = {}
        for node, step in reach.steps.items():
            if step.before or step.column:
                origin = origin_of(step, origins)
                columns = sorted(reach.columns.get(node, ()))
                inherited.setdefault(node, []).append(
                    InheritedTag(
                        tag=tag, origin=origin.id, origin_name=origin.name, certain=not step.doubt, columns=columns
                    )
                )
    return inherited


def origin_of(step: Step, known: dict[Step, Node]) -> Node:
    """`known` saves walking a long chain again for each of its steps."""
    start = step
    while start.before and start not in known:
        start = start.before
    known[step] = known.get(start, start.node)
    return known[step]
