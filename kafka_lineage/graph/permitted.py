"""The graph with ACLs as `permitted` edges. One wildcard makes thousands, so each is made when a question meets it."""

from bisect import bisect_left
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

from kafka_lineage.errors import BadQuestion
from kafka_lineage.graph.model import Declared, Edge, LineageGraph, Node, NodesById, PossibleFlows
from kafka_lineage.graph.permissions import Grant, Grants

K = TypeVar("K")
V = TypeVar("V")

PERMITTED_LIMIT = 400_000
"""Permitted flows that one question may look at. Each takes memory until it is answered."""

_NO_EDGES: dict[Node, Edge] = {}
_NAME = attrgetter("name")
_MADE_ON_DEMAND = ("sources", "targets", "possible_flows")
_COPIED = [each.name for each in fields(Node) if each.name not in _MADE_ON_DEMAND]


class _Twin(Node):
    """A node's copy, whose edges are filled in when they are first read."""

    __slots__ = ("graph", "original")

    def __init__(self, graph: "PermittedGraph", original: Node) -> None:
        self.graph, self.original = graph, original
        for name in _COPIED:
            setattr(self, name, getattr(original, name))

    def __getattr__(self, name: str) -> Any:
        if name not in _MADE_ON_DEMAND:
            raise AttributeError(name)
        if name == "possible_flows":
            value: Any = tuple(map(self.graph.possible_flows_like, self.original.possible_flows))
        else:
            value = self.graph.edges_of(self, outward=name == "targets")
        setattr(self, name, value)
        return value


class _Translated(Mapping[K, V]):
    def __init__(self, originals: Mapping[K, Any], translate: Callable[[Any], V]) -> None:
        self._originals = originals
        self._translate = translate

    def __getitem__(self, key: K) -> V:
        return self._translate(self._originals[key])

    def __iter__(self) -> Iterator[K]:
        return iter(self._originals)

    def __len__(self) -> int:
        return len(self._originals)


class PermittedGraph(LineageGraph):
    """A view of a graph for one question. It adds the principals and topics that only ACLs name."""

    def __init__(self, graph: LineageGraph, grants: Grants) -> None:
        vars(self).update(vars(graph))
        self._graph = graph
        self._grants = grants
        self._twins: dict[Node, _Twin] = {}
        self._made: tuple[dict[Node, dict[Node, Edge]], ...] = {}, {}
        """The edges in and the edges out that have been filled in, which their other ends must share."""
        self._possible: dict[PossibleFlows, PossibleFlows] = {}
        self._count = 0
        extra = [node for node in grants.nodes if self._known(node) is node]
        names: dict[str, list[Node]] = {}
        for node in extra:
            names.setdefault(node.name, list(graph.by_name.get(node.name, ()))).append(node)
        view: Any = self
        view.by_id = NodesById()
        view.by_id.own = _Translated(ChainMap({node.id: node for node in extra}, graph.by_id.own), self._twin)
        view.by_id.others = graph.by_id.others
        view.by_ref = _Translated(ChainMap({n.ref: n for n in extra if n.holds_data}, graph.by_ref), self._twin)
        view.by_name, view.by_key, view.earlier_names = (
            _Translated(lists, lambda nodes: list(map(self._twin, nodes)))
            for lists in (ChainMap(names, graph.by_name), graph.by_key, graph.earlier_names)
        )

    @staticmethod
    def original(node: Node) -> Node:
        return node.original if isinstance(node, _Twin) else node

    def dismantle(self) -> None:
        for twin in self._twins.values():
            twin.sources, twin.targets, twin.possible_flows = {}, {}, ()
        vars(self).clear()

    def possible_flows_like(self, original: PossibleFlows) -> PossibleFlows:
        if original not in self._possible:
            readers, writers = (dict.fromkeys(map(self._twin, side)) for side in (original.readers, original.writers))
            fetches = {self._twin(topic): facts for topic, facts in original.fetches.items()}
            self._possible[original] = PossibleFlows(original.reason, readers, writers, fetches)
        return self._possible[original]

    def edges_of(self, twin: _Twin, outward: bool) -> dict[Node, Edge]:
        node = twin.original
        own = node.targets if outward else node.sources
        permitted: dict[Node, tuple[Declared, ...]] = {}
        operation = "READ" if outward == node.holds_data else "WRITE"
        for grant, topic, other in self._covered(node, operation):
            if periods := self._grants.periods(grant, operation, topic.name):
                permitted[other] = permitted.get(other, ()) + periods
        edges = {}
        for other in sorted(own.keys() | permitted.keys(), key=attrgetter("id")):
            end = self._twin(other)
            ends = (twin, end) if outward else (end, twin)
            if (edge := self._made[not outward].get(end, _NO_EDGES).get(twin)) is None:
                edge = replace(own[other], source=ends[0], target=ends[1]) if other in own else Edge(*ends)
                edge.permitted = permitted.get(other, ())
                self._count += other in permitted
            edges[end] = edge
        if self._count > PERMITTED_LIMIT:
            raise BadQuestion(
                f"ACLs permit more than {PERMITTED_LIMIT:,} flows here, which is too many to show. Focus on a node "
                "with a small depth, or leave permitted out of include. `report grants` lists the ACLs themselves."
            )
        self._made[outward][twin] = edges
        return edges

    def _covered(self, node: Node, operation: str) -> Iterator[tuple[Grant, Node, Node]]:
        """Each grant that may give the node an edge, with the topic and the other end."""
        if node.type == "topic":
            for grant in self._grants.on(node, is_known=self._graph.holds(node)):
                yield grant, node, self._known(grant.holder)
        for grant in self._held.get(node, ()):
            if grant.stored.acl.operation not in (operation, "ALL"):
                continue
            if grant.topic:
                yield grant, (topic := self._known(grant.topic)), topic
                continue
            bounds = (grant.prefix, f"{grant.prefix}\U0010ffff")
            start, end = (bisect_left(self._topics, bound, key=_NAME) for bound in bounds)
            yield from ((grant, t, t) for t in self._topics[start:end] if t.namespace == grant.stored.cluster)

    def _known(self, node: Node) -> Node:
        by_id = self._graph.by_id
        return (by_id.own.get(node.id) if node.id in by_id.former else by_id.get(node.id)) or node

    def _twin(self, node: Node) -> Node:
        return self._twins.get(node) or self._twins.setdefault(node, _Twin(self, node))

    @cached_property
    def _held(self) -> Mapping[Node, Collection[Grant]]:
        held: dict[Node, list[Grant]] = {}
        for holder, grants in self._grants.by_holder.items():
            held.setdefault(self._known(holder), []).extend(grants)
        return held

    @cached_property
    def _topics(self) -> list[Node]:
        return sorted((node for node in self._graph.nodes if node.type == "topic"), key=_NAME)
