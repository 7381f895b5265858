"""What holds for a graph at any moment, and so is worked out once for all questions and patched with the graph."""

import copy
import weakref
from collections.abc import Callable
from typing import NamedTuple

from kafka_lineage.answers import InheritedTag
from kafka_lineage.facts import Action
from kafka_lineage.graph.editor import Patch
from kafka_lineage.graph.labels import NodeLabels, labels_of
from kafka_lineage.graph.model import LineageGraph, Node
from kafka_lineage.graph.permitted import PermittedGraph
from kafka_lineage.identity.application import Application
from kafka_lineage.pacing import paced
from kafka_lineage.questions.tag_flow import TagFlow
from kafka_lineage.times import NEVER

CLIENT_IDS_SHOWN = 20
_UNLABELLED = NodeLabels()


class Identity(NamedTuple):
    """The principals, client ids and groups that answers show for a node."""

    principals: list[str]
    client_ids: list[str]
    groups: list[str]
    why: list[str]
    notes: list[str]


class _Labels(dict[Node, NodeLabels]):
    """Holds only the nodes that have any, and gives empty labels for the rest."""

    def __missing__(self, node: Node) -> NodeLabels:
        return _UNLABELLED


class _LabelsOnDemand(_Labels):
    def __init__(self, graph: LineageGraph) -> None:
        self._graph = graph

    def __missing__(self, node: Node) -> NodeLabels:
        return self.setdefault(node, labels_of(self._graph, node))


class NodeIndex:
    """Each node's labels and inherited tags."""

    def __init__(self, graph: LineageGraph) -> None:
        self.graph = graph
        self.labels = _Labels()
        for node in paced(graph.nodes):
            self._label(node)
        self.flow = TagFlow(graph, self.labels)
        self._original: Callable[[Node], Node] = lambda node: node

    def patch(self, patch: Patch) -> None:
        for node in patch.nodes:
            self._label(node)
        self.flow.patch(patch)

    def through(self, permitted: PermittedGraph) -> "NodeIndex":
        """For one question. No tag flows along a permission."""
        index = copy.copy(self)
        index.graph, index.labels, index._original = permitted, _LabelsOnDemand(permitted), permitted.original
        weakref.finalize(index, permitted.dismantle).atexit = False
        return index

    def tags(self, node: Node) -> list[str]:
        own = self.labels[node].tags
        inherited = self.flow.certain(self._original(node))
        return [*sorted(own), *sorted(set(inherited) - own)] if inherited else sorted(own)

    def inherited(self, node: Node) -> list[InheritedTag]:
        return self.flow.inherited(self._original(node))

    def _label(self, node: Node) -> None:
        may_have = node.label_statements or node.definitions or node.descriptions or node.application
        if (may_have or self.graph.labels) and self.graph.holds(node):
            labels = labels_of(self.graph, node)
            if labels != _UNLABELLED:
                self.labels[node] = labels
                return
        self.labels.pop(node, None)


def identity_of(node: Node) -> Identity:
    application = node.application
    if application is None:
        return Identity([], [], [], [], list(node.notes))
    return Identity(
        sorted(application.principals),
        sorted(_shown_client_ids(application) or application.normalised_ids - {""}),
        sorted(application.groups),
        sorted(application.why),
        list(dict.fromkeys([*node.notes, *sorted(application.notes)])),
    )


def _shown_client_ids(application: Application) -> list[str]:
    """Where there are too many, those that move data come first, and then the newest."""
    if len(application.client_ids) <= CLIENT_IDS_SHOWN:
        return list(application.client_ids)
    seen: dict[str, int] = {}
    for fact in application.activities:
        rank = fact.history.last + (NEVER if fact.key.action in (Action.READ, Action.WRITE) else 0)
        for client_id, _ in fact.instances:
            if rank > seen.get(client_id, 0):
                seen[client_id] = rank
    seen.pop("", None)
    return sorted(seen, key=lambda client_id: (-seen[client_id], client_id))[:CLIENT_IDS_SHOWN]
