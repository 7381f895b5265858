"""Nodes and edges hold the facts that show them. What they were at a moment is for a snapshot to say."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.definitions import Definition, Description, NodeType, Notice, Ref
from kafka_lineage.facts import Activity, FactSet, Statement
from kafka_lineage.graph.clusters import Clusters
from kafka_lineage.graph.ids import make_id as make_id
from kafka_lineage.graph.shown import ShownFacts
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.prefix_index import PrefixIndex, starts_of

DATA_TYPES = ("topic", "dataset")


class Hidden(IntEnum):
    """Whether a node is left out unless `include` names it."""

    NO = 0
    INTERNAL = 1
    INFRASTRUCTURE = 2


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
    definitions: Sequence[Definition] = ()
    descriptions: Sequence[Description] = ()
    other_activity: Sequence[Activity] = ()
    """Activity that belongs to no edge: run events, or a topic's growth."""
    creations: Sequence[Activity] = ()
    deletions: Sequence[Activity] = ()
    leaves: Sequence[Activity] = ()
    group_ids: Sequence[str] = ()
    """Of the groups that the admin API lists, those that it holds."""
    possible_flows: Sequence["PossibleFlows"] = ()
    notes: Sequence[str] = ()
    label_statements: Sequence[Statement[Any]] = ()
    hidden: Hidden = Hidden.NO
    """What `internal` and `infrastructure` were before any label had its say."""
    other_names: tuple[str, ...] = ()
    """A dataset's other spellings, bare and as `name@namespace`. Labels may match any."""

    @property
    def holds_data(self) -> bool:
        return self.type in DATA_TYPES

    @property
    def ref(self) -> Ref:
        """Of a topic or dataset."""
        return Ref("topic" if self.type == "topic" else "dataset", self.namespace, self.name)

    @property
    def inputs(self) -> Collection["Edge"]:
        return self.sources.values()

    @property
    def outputs(self) -> Collection["Edge"]:
        return self.targets.values()

    @property
    def edges(self) -> list["Edge"]:
        return [*self.sources.values(), *self.targets.values()]

    @property
    def own_edges(self) -> list["Edge"]:
        """As their processes made them, before any doubt was added. Building a graph reads no others."""
        return [edge.before_additions or edge for edge in self.edges if edge.is_owned]

    @property
    def activity(self) -> list[Activity]:
        """All that shows it moving data."""
        return [*self.other_activity, *[fact for edge in self.edges for fact in edge.seen]]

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
    is_owned: bool = True
    """Whether the process at one end made it. If not, it holds only doubts."""
    before_additions: "Edge | None" = None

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


class NodesById:
    """Also by the ids of weaker identity keys and other spellings, so that links and labels survive a join."""

    def __init__(self) -> None:
        self.own: dict[str, Node] = {}
        self.others: dict[str, str] = {}
        self.former: set[str] = set()
        """Those of `others` that only keep old links alive, such as that of a principal which turned out shared."""

    def get(self, node_id: str) -> Node | None:
        return self.own.get(node_id) or self.own.get(self.others.get(node_id, ""))

    def __contains__(self, node_id: str) -> bool:
        return self.get(node_id) is not None


class LineageGraph:
    """Every node and edge that the facts show, over all of history. Only a `GraphBuilder` changes it."""

    def __init__(self, facts: FactSet, config: Config, graph_settings: GraphSettings) -> None:
        self.facts = facts
        """As they are stored. What audits the log or advises on rights reads these."""
        self.config = config
        self.graph_settings = graph_settings
        self.labels = PrefixIndex((label, starts_of(label.match)) for label in config.labels)
        self.clusters = Clusters(facts, config)
        self.shown = ShownFacts(facts, config.applications, self.clusters.of_audit)
        """The facts that nodes and edges are made of."""
        self.by_id = NodesById()
        self.by_name: dict[str, list[Node]] = {}
        self.by_ref: dict[Ref, Node] = {}
        """Topics by their cluster's settled name, and datasets by every spelling."""
        self.by_key: dict[Ref, list[Node]] = {}
        """Datasets, by the key of each of their names."""
        self.earlier_names: dict[Ref, list[Node]] = {}
        """Datasets, by names that an earlier version gave them."""
        self.notices: list[Notice] = []
        self.overflowing: set[str] = set()
        """The principals that have used more names than are kept."""

    @property
    def nodes(self) -> Collection[Node]:
        """In no particular order."""
        return self.by_id.own.values()

    def holds(self, node: Node) -> bool:
        return self.by_id.own.get(node.id) is node

    def settle(self, ref: Ref) -> Ref:
        return Ref("topic", self.clusters.resolve(ref.namespace), ref.name) if ref.type == "topic" else ref

    def topic(self, cluster: str, name: str) -> Node | None:
        return self.find(Ref("topic", cluster, name))

    def find(self, ref: Ref) -> Node | None:
        if ref.type == "topic":
            return self.by_ref.get(self.settle(ref))
        if node := self.by_ref.get(ref):
            return node
        nodes = self.by_key.get(key_of(ref), ())
        return nodes[0] if len(nodes) == 1 else None

    def edges(self) -> list[Edge]:
        return [edge for node in self.nodes for edge in node.outputs]

    def dismantle(self) -> None:
        """Nodes and edges point at each other. Without this, old graphs would pile up until the collector came."""
        for node in self.nodes:
            node.sources, node.targets, node.possible_flows = {}, {}, ()
