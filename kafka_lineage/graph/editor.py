"""Every change to a graph's nodes and edges goes through here, and is recorded."""

from dataclasses import dataclass, field
from operator import attrgetter

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import ActivityKey, Fact, FactKey
from kafka_lineage.graph.model import Edge, LineageGraph, Node, PossibleFlows, make_id
from kafka_lineage.graph.work import Signal, Work

_ID = attrgetter("id")


@dataclass(slots=True)
class Patch:
    """What one patch changed. The graph holds how each node and edge is now, or lacks it if it went."""

    nodes: dict[Node, bool] = field(default_factory=dict)
    """Those that came, went, or may differ in more than their edges; each with whether it was there before."""
    edges: dict[tuple[Node, Node], Edge | None] = field(default_factory=dict)
    """By source and target, as each was before. None for a new one."""
    possible_flows: set[PossibleFlows] = field(default_factory=set)
    """Those whose readers or writers may differ."""
    repeats: dict[ActivityKey, bool] = field(default_factory=dict)
    """Activities with new times or counts, which the nodes and edges that hold them show by themselves."""
    facts: dict[FactKey, Fact | None] = field(default_factory=dict)
    """The other facts that changed, with None for one that went."""
    kinds: set[str] = field(default_factory=set)
    """The actions, aspects and measures of those."""
    renamed: bool = False
    """Whether a name that was already given now leads to another node."""

    def __bool__(self) -> bool:
        return bool(self.nodes or self.edges or self.renamed)


class Editor:
    """Adds and removes nodes and edges, and tells the steps that depend on them."""

    def __init__(self, work: Work, graph: LineageGraph) -> None:
        self.patch: Patch | None = None
        """None in the first build, where everything is new."""
        self.data_changed: Signal[Node] = Signal(work)
        """A topic or dataset, or one of its own edges."""
        self.id_changed: Signal[str] = Signal(work)
        self.name_changed: Signal[str] = Signal(work)
        self.topic_changed: Signal[Ref] = Signal(work)
        """These three: a node of this id, name or reference came or went."""
        self._graph = graph
        self._unsorted: set[Node] = set()

    def touch(self, node: Node, was_there: bool = True) -> None:
        if self.patch is not None:
            self.patch.nodes.setdefault(node, was_there)

    def touch_possible(self, possible: PossibleFlows) -> None:
        if self.patch is not None:
            self.patch.possible_flows.add(possible)

    def note_renaming(self) -> None:
        if self.patch is not None:
            self.patch.renamed = True

    def add(self, node: Node) -> Node:
        self._graph.by_id.own[node.id] = node
        self._graph.by_name.setdefault(node.name, []).append(node)
        if node.type == "topic":
            self._graph.by_ref[Ref("topic", node.namespace, node.name)] = node
        self._came_or_went(node, was_there=False)
        return node

    def remove(self, node: Node) -> None:
        for edge in node.edges:
            self.put(edge.source, edge.target, None)
        del self._graph.by_id.own[node.id]
        self._unlist(node)
        if node.type == "topic":
            del self._graph.by_ref[Ref("topic", node.namespace, node.name)]
        self._came_or_went(node, was_there=True)

    def rename(self, process: Node, name: str) -> None:
        self._unlist(process)
        process.name = name
        self._graph.by_name.setdefault(name, []).append(process)

    def data_node(self, name: Ref) -> Node:
        """Made if need be."""
        node_id = make_id(*name)
        return self._graph.by_id.own.get(node_id) or self.add(Node(node_id, name.type, name.name, name.namespace))

    def put(self, source: Node, target: Node, edge: Edge | None) -> None:
        before = source.targets.get(target)
        if self.patch is not None:
            self.patch.edges.setdefault((source, target), before)
        if edge is None:
            del source.targets[target], target.sources[source]
            return
        source.targets[target] = target.sources[source] = edge
        if before is None:
            self._unsorted.add(source)
            self._unsorted.add(target)

    def sort_edges(self) -> None:
        """So that of two equally short paths, the same is given whichever fact came first."""
        for node in self._unsorted:
            node.sources, node.targets = _in_order(node.sources), _in_order(node.targets)
        self._unsorted = set()

    def _unlist(self, node: Node) -> None:
        self._graph.by_name[node.name].remove(node)
        if not self._graph.by_name[node.name]:
            del self._graph.by_name[node.name]

    def _came_or_went(self, node: Node, was_there: bool) -> None:
        self.touch(node, was_there)
        self.id_changed.send(node.id)
        if node.type == "topic":
            self.name_changed.send(node.name)
            self.topic_changed.send(Ref("topic", node.namespace, node.name))


def _in_order(edges: dict[Node, Edge]) -> dict[Node, Edge]:
    return {end: edges[end] for end in sorted(edges, key=_ID)} if len(edges) > 1 else edges
