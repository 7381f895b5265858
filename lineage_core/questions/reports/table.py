from dataclasses import dataclass, field
from typing import Any

from lineage_core.answers import Caveat
from lineage_core.graph.model import Node
from lineage_core.questions.asking import Asking

Row = dict[str, Any]


@dataclass(slots=True)
class Table:
    headings: list[str]
    rows: list[Row]
    unexamined: list[Caveat] = field(default_factory=list)


def about(asking: Asking, node: Node) -> Row:
    owner = asking.catalogue.labels[node].owner
    return {"node": node.id, "name": node.name, "type": node.type, "cluster": node.namespace, "owner": owner}
