from dataclasses import dataclass, field
from typing import Any

from kafka_lineage.answers import Caveat
from kafka_lineage.graph.model import Node
from kafka_lineage.questions.context import QueryContext

Row = dict[str, Any]


@dataclass(slots=True)
class ReportTable:
    """A report's rows, and what it could not examine."""

    headings: list[str]
    rows: list[Row]
    unexamined: list[Caveat] = field(default_factory=list)


def about(context: QueryContext, node: Node) -> Row:
    owner = context.node_index.labels[node].owner
    return {"node": node.id, "name": node.name, "type": node.type, "cluster": node.namespace, "owner": owner}
