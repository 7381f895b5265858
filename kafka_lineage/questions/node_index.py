"""What holds for a graph at any moment, and so is worked out once for all questions."""

from dataclasses import dataclass
from functools import cached_property

from kafka_lineage.answers import InheritedTag
from kafka_lineage.facts import Action
from kafka_lineage.graph.labels import NodeLabels, labels_of
from kafka_lineage.graph.model import LineageGraph, Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.identity.application import EvidenceRank
from kafka_lineage.pacing import paced
from kafka_lineage.questions.tags import flow_tags
from kafka_lineage.times import NEVER

CLIENT_IDS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Identity:
    """The principals, client ids and groups that answers show for a node."""

    principals: list[str]
    client_ids: list[str]
    groups: list[str]
    why: list[str]
    notes: list[str]


class NodeIndex:
    """Each node's labels, identity and inherited tags, and the nodes by name."""

    def __init__(self, graph: LineageGraph) -> None:
        self.graph = graph
        self.labels: dict[Node, NodeLabels] = {node: labels_of(graph, node) for node in paced(graph.nodes)}
        self.identities: dict[Node, Identity] = {node: _identity(node) for node in paced(graph.nodes)}
        self.inherited: dict[Node, list[InheritedTag]] = flow_tags(Snapshot(graph, NEVER - 1), self.labels)
        self.by_name: dict[str, list[Node]] = {}
        for node in graph.nodes:
            self.by_name.setdefault(node.name, []).append(node)

    def tags(self, node: Node) -> list[str]:
        own = self.labels[node].tags
        if node not in self.inherited:
            return sorted(own)
        inherited = {tag["tag"] for tag in self.inherited[node] if tag["certain"]}
        return [*sorted(own), *sorted(inherited - own)]

    @cached_property
    def group_ids(self) -> dict[Node, list[str]]:
        """By node, the ids of the listed groups that it holds."""
        held: dict[Node, list[str]] = {}
        for group_id, node in self.graph.listed_groups:
            held.setdefault(node, []).append(group_id)
        return held


def _identity(node: Node) -> Identity:
    application = node.application
    if application is None:
        return Identity([], [], [], [], list(dict.fromkeys(node.notes)))
    seen: dict[str, int] = {}
    # Clients that move data come first, as there may be more than are shown.
    for fact in application.activities:
        rank = fact.history.last + (NEVER if fact.key.action in (Action.READ, Action.WRITE) else 0)
        for client_id, _ in fact.instances:
            if rank > seen.get(client_id, 0):
                seen[client_id] = rank
    seen.pop("", None)
    client_ids = sorted(seen, key=lambda client_id: (-seen[client_id], client_id))[:CLIENT_IDS_SHOWN]
    principals = {fact.key.principal for fact in application.activities}
    principals = principals or {
        identity_key.account
        for identity_key in application.identity_keys
        if identity_key.rank is EvidenceRank.PRINCIPAL
    }
    notes = list(dict.fromkeys([*node.notes, *sorted(application.notes)]))
    return Identity(
        sorted(principals),
        sorted(client_ids or application.normalised_ids - {""}),
        sorted(application.groups),
        sorted(application.why),
        notes,
    )
