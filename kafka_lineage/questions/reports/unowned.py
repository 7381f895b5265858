"""Nodes that have no owner, with the owners around them as a hint."""

from collections import Counter
from collections.abc import Iterable

from kafka_lineage.graph.labels import etag_of
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.reports.table import ReportTable, Row, about
from kafka_lineage.questions.subgraph import whole
from kafka_lineage.times import format_known


def unowned(context: QueryContext) -> ReportTable:
    """The columns are those of `labels import`, so the CSV can be filled in and imported."""
    snapshot, labels = context.snapshot, context.node_index.labels
    nodes, drawn = whole(snapshot)

    def owners(node: Node, edges: Iterable[Edge]) -> list[str]:
        """The one with the most flows first."""
        found = (labels[edge.other(node)].owner for edge in edges if edge in drawn and snapshot.flows(edge))
        counts = Counter(filter(None, found))
        return sorted(counts, key=lambda owner: (-counts[owner], owner))

    rows: list[Row] = [
        about(context, node)
        | {"state": status.state, "last_seen": format_known(status.last), "etag": etag_of(node)}
        | {"upstream_owners": owners(node, node.inputs), "downstream_owners": owners(node, node.outputs)}
        for node in sorted(nodes, key=order)
        if not labels[node].owner and (status := snapshot.node(node))
    ]
    return ReportTable(
        ["name", "type", "cluster", "owner", "state", "last_seen", "upstream_owners", "downstream_owners"], rows
    )
