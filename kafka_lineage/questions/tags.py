"""Tags flow downstream: a node's along every path, and a column's along the column."""

from collections.abc import Iterator

from kafka_lineage.graph.labels import NodeLabels
from kafka_lineage.graph.model import Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.fields import EVERY, columns_matching, places_for
from kafka_lineage.questions.walk import Step


def tagged_starts(
    snapshot: Snapshot, labels: dict[Node, NodeLabels], whole: str | None = None
) -> dict[str, list[Step]]:
    """By tag, the topics, datasets and columns that bear it. `whole` is the column that stands for a tagged node."""
    starts: dict[str, list[Step]] = {}
    for node in sorted(snapshot.graph.nodes, key=lambda node: node.id):
        for tag, column in starts_at(snapshot, node, labels[node]):
            starts.setdefault(tag, []).append(Step(node, column=column or whole))
    return starts


def starts_at(snapshot: Snapshot, node: Node, labels: NodeLabels) -> Iterator[tuple[str, str | None]]:
    """Each tag that a topic or dataset bears, with its column, or None for the whole."""
    if not node.holds_data:
        return
    yield from ((tag, None) for tag in labels.tags)
    for tag, pattern in labels.column_tags:
        columns = columns_matching(snapshot, node, pattern)
        if not columns and EVERY not in pattern and not node.descriptions:
            columns = places_for(snapshot, node, pattern)
        yield from ((tag, column) for column in columns)
