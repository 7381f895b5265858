"""Nodes and edges hold the facts that show them. What they were at a moment is for a snapshot to say."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.definitions import Definition, Description, NodeType, Notice, Ref
from kafka_lineage.facts import Action, Activity, FactSet, Statement
from kafka_lineage.graph.clusters import Clusters
from kafka_lineage.graph.shown import shown_facts
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.prefix_index import PrefixIndex, starts_of
from kafka_lineage.times import SECOND

DATA_TYPES = ("topic", "dataset")


def make_id(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=9).hexdigest()


@dataclass(slots=True, eq=False)
class Node:
    """A topic or dataset, or a process that reads or writes them, over all of its history."""

    id: str
    type: NodeType
    name: str
    namespace: str
    internal: bool = False
    infrastructure: bool = False
    """A topic that unrelated things share, such as Connect's offsets. No path leads through it."""
    sources: dict["Node", "Edge"] = field(default_factory=dict)
    targets: dict["Node", "Edge"] = field(default_factory=dict)
    """Its edges in and out, by their other end."""
    application: Application | None = None
    definitions: list[Definition] = field(default_factory=list)
    descriptions: list[Description] = field(default_factory=list)
    other_activity: list[Activity] = field(default_factory=list)
    """Activity that belongs to no edge: run events, or a topic's growth."""
    creations: list[Activity] = field(default_factory=list)
    deletions: list[Activity] = field(default_factory=list)
    leaves: list[Activity] = field(default_factory=list)
    possible_flows: list["PossibleFlows"] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    label_statements: list[Statement] = field(default_factory=list)
    other_names: tuple[str, ...] = ()
    """A dataset's other spellings, bare and as `name@namespace`. Labels may match any."""

    @property
    def holds_data(self) -> bool:
        return self.type in DATA_TYPES

    @property
    def inputs(self) -> Collection["Edge"]:
        return self.sources.values()

    @property
    def outputs(self) -> Collection["Edge"]:
        return self.targets.values()

    @property
    def edges(self) -> list["Edge"]:
        return [*self.sources.values(), *self.targets.values()]

    def __repr__(self) -> str:
        return f"{self.type}:{self.name}"


class Declared(NamedTuple):
    """A period in which a definition, group listing or ACL says that a flow exists."""

    since: int
    until: int
    given: tuple[Node, ...] = ()
    """If any, it holds only once one of these exists: it came of matching a pattern against all topics ever known."""
    lapses: bool = False
    """Its end shows nothing: a group's offsets expire while a monthly job still depends on the topic."""


class Doubt(NamedTuple):
    """A reason to think that data may move along an edge that is not drawn."""

    reason: str
    activity: Activity | None = None
    """Dates the doubt, if anything does."""
    declared: Declared | None = None


@dataclass(slots=True, eq=False)
class Edge:
    """A flow of data from one node to another, with its evidence. Fields are tuples, so empty ones cost nothing."""

    source: Node
    target: Node
    traffic: tuple[Activity, ...] = ()
    """Granted Fetch or Produce requests."""
    other_activity: tuple[Activity, ...] = ()
    """Whatever else shows data moving."""
    declared: tuple[Declared, ...] = ()
    permitted: tuple[Declared, ...] = ()
    refusals: tuple[Activity, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    """Reasons to think that data may move here. They are never drawn."""
    namesakes: tuple[Ref, ...] = ()
    """The two keys by which its ends may be one dataset, if that is all it says."""

    @property
    def id(self) -> str:
        return make_id("edge", self.source.id, self.target.id)

    def may_follow(self, before: "Edge | None") -> bool:
        """Two names that may each be a third are not one for that, as two folders inside a third are not."""
        return not (before and any(key in before.namesakes for key in self.namesakes))

    def other(self, end: Node) -> Node:
        return self.source if self.target is end else self.target

    @property
    def seen(self) -> tuple[Activity, ...]:
        return self.traffic + self.other_activity if self.other_activity else self.traffic


@dataclass(slots=True, eq=False)
class PossibleFlows:
    """Data may move from any of `readers` to any of `writers`. Saves an edge for each pair.

    They are clients that may be one application; or, with `fetches`, the topics and groups of unattributed clients.
    """

    reason: str
    readers: dict[Node, None]
    writers: dict[Node, None]
    """Sets that keep their order."""
    fetches: dict[Node, list[Activity]] = field(default_factory=dict)
    """By topic."""


class LineageGraph:
    """Every node and edge that the facts show, over all of history."""

    def __init__(self, facts: FactSet, config: Config, graph_settings: GraphSettings) -> None:
        self.facts = facts
        """As they are stored. What audits the log or advises on rights reads these."""
        self.shown = shown_facts(facts)
        """Those that nodes and edges are made of."""
        self.config = config
        self.graph_settings = graph_settings
        self.labels = PrefixIndex((label, starts_of(label.match)) for label in config.labels)
        self.clusters = Clusters(facts, config)
        self.nodes: list[Node] = []
        self.by_id: dict[str, Node] = {}
        """Also by the ids of weaker identity keys, so that links and labels survive a join."""
        self.by_ref: dict[Ref, Node] = {}
        self.by_key: dict[Ref, list[Node]] = {}
        """Datasets, by the key of each of their names."""
        self.earlier_names: dict[Ref, list[Node]] = {}
        """Datasets, by names that an earlier version gave them."""
        self.notices: list[Notice] = []
        self.listed_groups: list[tuple[str, Node]] = []
        """The id of each group that the admin API lists, with the node that holds it."""
        self.unnamed_deletions = [fact for fact in facts.activities(Action.DELETE) if not fact.key.resource]
        self.overflowing: set[str] = set()
        """The principals that have used more names than are kept."""
        self._refused_creations = {
            (*fact.key[:3], fact.key.resource.removeprefix("Topic:")): fact.history
            for fact in facts.activities(Action.OTHER)
            if not fact.key.granted and fact.key.group == "Create"
        }

    def is_refused_creation(self, fact: Activity) -> bool:
        """CreateTopics checks DescribeConfigs on a topic even when it has refused to create it."""
        key = fact.key
        refused = key.action is Action.CREATE and key.group and self._refused_creations.get((*key[:3], key.resource))
        return bool(refused and abs(refused.last - fact.history.last) <= SECOND)

    def add(self, node: Node, *other_ids: str) -> Node:
        self.nodes.append(node)
        self.by_id[node.id] = node
        for other in other_ids:
            self.by_id.setdefault(other, node)
        return node

    def settle(self, ref: Ref) -> Ref:
        return ref._replace(namespace=self.clusters.resolve(ref.namespace)) if ref.type == "topic" else ref

    def topic(self, cluster: str, name: str) -> Node | None:
        return self.find(Ref("topic", cluster, name))

    def find(self, ref: Ref) -> Node | None:
        if node := self.by_ref.get(ref):
            return node
        if ref.type == "topic":
            return self.by_ref.get(self.settle(ref))
        nodes = self.by_key.get(key_of(ref), ())
        return nodes[0] if len(nodes) == 1 else None

    def data_node(self, ref: Ref) -> Node:
        """The node of a topic or dataset, made if need be."""
        node = self.by_ref.get(ref)
        if node is None:
            settled = self.settle(ref)
            node = self.by_ref.get(settled) or self.add(Node(make_id(*settled), ref.type, ref.name, settled.namespace))
            self.by_ref[ref] = self.by_ref[settled] = node
        return node

    def edge(self, source: Node, target: Node) -> Edge:
        """The edge between two nodes, made if need be."""
        edge = source.targets.get(target)
        if edge is None:
            edge = source.targets[target] = target.sources[source] = Edge(source, target)
        return edge

    def flow(self, process: Node, data_node: Node, writes: bool) -> Edge:
        return self.edge(process, data_node) if writes else self.edge(data_node, process)

    def edges(self) -> list[Edge]:
        return [edge for node in self.nodes for edge in node.outputs]

    def dismantle(self) -> None:
        """Nodes and edges point at each other. Without this, old graphs would pile up until the collector came."""
        for node in self.nodes:
            node.sources, node.targets, node.possible_flows = {}, {}, []
