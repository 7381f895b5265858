"""What the steps of a build hand to each other. `build.py` lists the steps."""

from enum import IntEnum
from typing import Any, NamedTuple

from kafka_lineage.config import ApplicationRule
from kafka_lineage.definitions import Alias, Claim, Definition, Description, NodeType, Notice, Part, Ref
from kafka_lineage.facts import Activity, Statement
from kafka_lineage.graph.clusters import SCHEME
from kafka_lineage.graph.editor import Editor
from kafka_lineage.graph.forgotten import ForgottenFindings
from kafka_lineage.graph.groups import ListedGroup
from kafka_lineage.graph.inputs import Inputs, WatchedFacts
from kafka_lineage.graph.model import Declared, Doubt, Hidden, LineageGraph, Node, PossibleFlows
from kafka_lineage.graph.work import Signal, Table, Work
from kafka_lineage.identity.application import Application, IdentityKey
from kafka_lineage.prefix_index import PrefixIndex
from kafka_lineage.sources.registry import SOURCES

Order = tuple[Any, ...]
"""Sorts rows by what they are, and never by when they came."""
Origin = tuple[int, Part]
"""An interpreter's place in `SOURCES`, and the part that it read."""
DefinitionKey = tuple[NodeType, str, str]
"""A type, a system and a name."""
FetchesKey = tuple[str, tuple[str, str, bool]]


class Placed(NamedTuple):
    """An application, with its cluster and its place among the others there."""

    cluster: str
    order: Order
    application: Application


class Process(NamedTuple):
    """What a process node is made of."""

    order: Order
    type: NodeType
    name: str
    namespace: str
    application: Application | None
    definitions: tuple[Definition, ...] = ()
    is_contested: bool = False


class DataPart(NamedTuple):
    """Some of what a topic or dataset node is made of."""

    order: Order = ()
    descriptions: tuple[Description, ...] = ()
    activities: tuple[Activity, ...] = ()
    other_names: tuple[str, ...] = ()


class Cause(IntEnum):
    """Why a doubt or note was added. Of an edge's doubts, answers give the first that holds."""

    CONTEST = 0
    RECREATION = 1
    MIRROR = 2
    TOPIC_NAMESAKE = 3
    ONE_KEY = 4
    DATASET_NAMESAKE = 5
    EARLIER_NAME = 6
    PREDICTION = 7
    NO_FLOW = 8


class IdRank(IntEnum):
    """Whose right to an id is the strongest, where several nodes have one."""

    DEFINITION = 0
    APPLICATION = 1
    SPELLING = 2
    FORMER = 3


class Addition(NamedTuple):
    """What a step adds to an edge that is not its own."""

    cause: Cause
    doubts: tuple[Doubt, ...]
    declared: tuple[Declared, ...] = ()
    namesakes: tuple[Ref, ...] = ()


class Sharer(NamedTuple):
    """One of the processes of a principal."""

    order: Order
    node: Node
    reads: bool
    writes: bool
    is_unsettled: bool


class Tables:
    """All that the steps read and write. A step that reads anything else that can change must `watch` it."""

    def __init__(self, work: Work, graph: LineageGraph) -> None:
        self.graph = graph
        self.listed_clusters = self.clusters = graph.clusters
        """As feeds, listings and settings name them; and with what the definitions' lists of brokers add."""
        self.editor = Editor(work, graph)
        self.inputs = Inputs(work, graph)
        self.forgotten = ForgottenFindings(WatchedFacts(self.inputs), self.settle_as_listed)
        self.resolved: dict[str, str] = {}
        self.resolution: Signal[str] = Signal(work)
        self.labels_hide = any(label.internal is not None for label in graph.config.labels)
        self.memories: dict[tuple[int, int], dict[Any, Any]] = {}
        self.rules: dict[str, PrefixIndex[ApplicationRule]] = {}

        # Who is who. Keys start with the cluster.
        self.group_accounts: Table[tuple[str, str], str] = Table(work)
        self.listed_groups: Table[tuple[str, str], ListedGroup] = Table(work)
        self.holders: Table[tuple[str, IdentityKey], Placed] = Table(work)
        self.applications: Table[tuple[str, Order], Application] = Table(work)
        self.claimable: Table[tuple[str, Claim], Placed] = Table(work)
        self.fetches: Table[FetchesKey, list[Activity]] = Table(work)

        # What interpreters find.
        self.named_topics: list[Table[tuple[str, str], None]] = [Table(work) for _ in range(len(SOURCES) + 1)]
        """Those that were created, and then those of each interpreter."""
        self.fields: Table[Ref, tuple[Order, Description]] = Table(work)
        self.by_type: Table[NodeType, tuple[Origin, tuple[Definition, ...]]] = Table(work)
        self.predicting: Table[Origin, tuple[Definition, ...]] = Table(work)
        self.definitions: Table[DefinitionKey, tuple[Origin, tuple[Definition, ...]]] = Table(work)
        self.descriptions: Table[Ref, tuple[Order, Description]] = Table(work)
        self.aliases: Table[Alias, None] = Table(work)
        self.notices: Table[None, Notice] = Table(work)
        self.broker_lists: Table[str, None] = Table(work)
        self.topics_by_brokers: Table[Ref, None] = Table(work)

        # Datasets. A key is what `key_of` gives, and a name is the one that a node takes.
        self.spellings: Table[Ref, Ref] = Table(work)
        self.earlier_spellings: Table[Ref, Ref] = Table(work)
        self.links: Table[Ref, Alias] = Table(work)
        self.name_of_spelling: Table[Ref, Ref] = Table(work)
        self.names_of_key: Table[Ref, Ref] = Table(work)
        self.names_of_earlier: Table[Ref, Ref] = Table(work)
        self.keys_of_group: Table[tuple[str, str], Ref] = Table(work)
        self.keys_of_namespace: Table[str, Ref] = Table(work)
        self.patterns: Table[str, None] = Table(work)

        # Nodes and edges to be. A `str` key is a node's id.
        self.data: Table[Ref, DataPart] = Table(work)
        self.claimants: Table[tuple[str, Order], tuple[DefinitionKey, str]] = Table(work)
        self.ids: Table[str, tuple[Order, str]] = Table(work)
        """Every id that leads to a node, with how strong the node's right to it is, and the node's own id."""
        self.processes: Table[str, Process] = Table(work)
        self.listings: Table[str, tuple[str, str, ListedGroup]] = Table(work)
        self.additions: Table[tuple[str, str], Addition] = Table(work)
        self.notes: Table[str, tuple[Cause, str]] = Table(work)

        # What is derived from nodes and their own edges.
        self.process_changed: Signal[Node] = Signal(work)
        self.neighbour_hidden: Signal[Node] = Signal(work)
        self.data_settled: Signal[Node] = Signal(work)
        self.hiding: Table[Node, Hidden] = Table(work)
        self.copiers: Table[Node, Node] = Table(work)
        self.overflowing: Table[str, None] = Table(work)
        self.worker_topics: Table[tuple[str, str], Node] = Table(work)
        self.sharers: Table[tuple[str, str], Sharer] = Table(work)
        self.fetchers: Table[FetchesKey, tuple[Order, Node]] = Table(work)
        self.possible_flows: Table[Node, tuple[Order, PossibleFlows]] = Table(work)
        self.possible_by_order: dict[Order, PossibleFlows] = {}
        self.connectors: Table[str, Node] = Table(work)
        self.label_statements: Table[Node, Statement[Any]] = Table(work)

    def resolve(self, namespace: str) -> str:
        """The cluster that a topic in this namespace is filed under."""
        if namespace.startswith(SCHEME):
            self.resolution.watch(namespace)
        if namespace not in self.resolved:
            self.resolved[namespace] = self.clusters.resolve(namespace)
        return self.resolved[namespace]

    def settle(self, ref: Ref) -> Ref:
        return Ref("topic", self.resolve(ref.namespace), ref.name) if ref.type == "topic" else ref

    def settle_as_listed(self, ref: Ref) -> Ref:
        """As interpreters see it, whose findings cannot depend on the lists of brokers that they give."""
        return Ref("topic", self.listed_clusters.resolve(ref.namespace), ref.name) if ref.type == "topic" else ref

    def name_of(self, ref: Ref) -> Ref:
        """The name of the node of a topic or dataset that an interpreter has given."""
        return self.settle(ref) if ref.type == "topic" else self.name_of_spelling.get(ref)[0]

    def doubt(self, source: str, target: str, cause: Cause, doubt: Doubt) -> None:
        self.additions.add((source, target), Addition(cause, (doubt,)))
