"""Walks up or down from nodes, along routes and columns where they are known, and through doubts where they are not."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

import msgspec

from kafka_lineage.graph.model import Edge, Node, PossibleFlows
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.graph.wiring import Exits, Wiring
from kafka_lineage.questions.fields import carry

_NESTING_LIMIT = 12
"""A cycle that wraps its columns would otherwise make ever longer names."""


class Step(msgspec.Struct, eq=False, gc=False):
    """A node that a walk came to, and the way that it came."""

    node: Node
    before: "Step | None" = None
    edge: Edge | None = None
    distance: int = 0
    doubt: str | None = None
    """The first on the way here."""
    column: str | None = None
    """None where the whole node is meant. At a process, it is the column of the node before."""

    def path(self, most: int) -> list[Node]:
        nodes: list[Node] = []
        step: Step | None = self
        while step and len(nodes) < most:
            nodes.append(step.node)
            step = step.before
        return nodes[::-1]


@dataclass(slots=True)
class Reach:
    """Everything that a walk came to."""

    steps: dict[Node, Step] = field(default_factory=dict)
    """The shortest certain way to each node, or else the shortest."""
    columns: dict[Node, set[str]] = field(default_factory=dict)
    edges: set[Edge] = field(default_factory=set)


@dataclass(frozen=True, slots=True, kw_only=True)
class Walk:
    """A breadth-first walk of a snapshot, upstream or downstream."""

    snapshot: Snapshot
    upstream: bool = False
    depth: int | None = None
    values_only: bool = False
    """Follow a column's values and not its influence: a reader receives them, and a filter passes none on."""

    def reach(self, starts: list[Step], doubtful: bool = True) -> Reach:
        """Twice where there is doubt, as the shortest way to a node need not be the certain one."""
        certain = Stepper(self)
        reach = certain.run(starts)
        if doubtful and certain.met_doubt:
            wider = Stepper(self, follow_doubts=True).run(starts)
            reach.steps = wider.steps | reach.steps
            reach.columns = wider.columns | reach.columns
        return reach

    def subgraph(self, starts: list[Step]) -> Reach:
        """Along drawn edges alone, with each edge that was taken."""
        return Stepper(self, drawing=True).run(starts)


class Stepper:
    """Takes the steps of one walk."""

    def __init__(self, walk: Walk, follow_doubts: bool = False, drawing: bool = False) -> None:
        self.walk = walk
        self.snapshot = walk.snapshot
        self.follow_doubts = follow_doubts
        self.drawing = drawing
        self.met_doubt = False
        self._whole: set[Node] = set()
        """Nodes whose every way onward has been taken."""
        self._partly: set[tuple[Node, Node | None, str | None]] = set()
        self._waiting: dict[PossibleFlows, list[Node]] = {}
        """The far ends that have not been taken yet."""
        self._exits: dict[Node, Exits] = {}
        self._edges_of: Callable[[Node], dict[Node, Edge]] = attrgetter("sources" if walk.upstream else "targets")

    def run(self, starts: list[Step]) -> Reach:
        reach = Reach()
        queue = deque(start for start in starts if self._is_new(start))
        while queue:
            step = queue.popleft()
            reach.steps.setdefault(step.node, step)
            if step.column:
                reach.columns.setdefault(step.node, set()).add(step.column)
            if step.distance == self.walk.depth or (step.node.infrastructure and step.before):
                continue
            node = step.node
            plain = not (self.drawing or step.column or node.definitions or node.internal)
            edges = self._take_plain(step, queue) if plain else self._ways_on(node, step.before)
            for onward in self._onward(step, edges) if edges or node.possible_flows else ():
                if onward.doubt and not self.follow_doubts and not self.drawing:
                    self.met_doubt = True
                    continue
                if self.drawing and onward.edge:
                    reach.edges.add(onward.edge)
                if self._is_new(onward):
                    queue.append(onward)
        return reach

    def along_edges(self, step: Step) -> Iterator[Step]:
        """The next steps, certain or not, for a caller that keeps track of where it has been."""
        return self._along(step, self._ways_on(step.node, step.before))

    def may_enter(self, possible: PossibleFlows, node: Node) -> bool:
        """Whether possible flows lead to this node on their far side."""
        snapshot = self.snapshot
        return snapshot.admits(node) and (
            snapshot.node(node) is not None if possible.fetches else self._is_in_use(node)
        )

    def _take_plain(self, step: Step, queue: deque[Step]) -> list[Edge]:
        """A shortcut for observed traffic to a node with nothing declared, as most is. Gives the other edges."""
        whole, snapshot = self._whole, self.snapshot
        since, at = snapshot.since or 0, snapshot.at
        rest = []
        for other, edge in self._edges_of(step.node).items():
            if other in whole:
                continue
            # `snapshot.flows` and `snapshot.admits`, with their usual cases spelled out.
            seen = edge.traffic and not edge.declared and since <= edge.traffic[0].history.last <= at
            mortal = other.deletions or other.descriptions
            if other.definitions or not (seen or snapshot.flows(edge)) or (mortal and not snapshot.admits(other)):
                rest.append(edge)
            else:
                whole.add(other)
                queue.append(Step(other, step, edge, step.distance + 1, step.doubt))
        return rest

    def _ways_on(self, node: Node, before: Step | None) -> Collection[Edge]:
        """Without those that a process's routes rule out, as it may be entered once for each of many inputs."""
        if not (node.definitions and before and before.node.holds_data) or node.holds_data:
            return self._edges_of(node).values()
        if node not in self._exits:
            self._exits[node] = Exits(node, self.snapshot.wiring(node), self.walk.upstream)
        return self._exits[node].open_to(before.node)

    def _is_new(self, step: Step) -> bool:
        node = step.node
        if node in self._whole:
            return False
        entry = step.before.node if step.before and node.definitions and self.snapshot.wiring(node).is_known else None
        if step.edge and step.edge.namesakes:
            entry = node
        if entry is None and step.column is None:
            self._whole.add(node)
            return True
        state = (node, entry, step.column and step.column.casefold())
        if state in self._partly:
            return False
        self._partly.add(state)
        return True

    def _onward(self, step: Step, edges: Collection[Edge]) -> Iterator[Step]:
        yield from self._along(step, edges)
        if step.node.possible_flows and not self.drawing:
            yield from self._possibly(step)

    def _along(self, step: Step, edges: Collection[Edge]) -> Iterator[Step]:
        upstream, node = self.walk.upstream, step.node
        wiring = self.snapshot.wiring(node) if node.definitions and step.before else None
        for edge in edges:
            other = edge.source if upstream else edge.target
            if other in self._whole and not self.drawing:
                continue
            # Back from its own changelog or repartition topic, a process has nothing that it did not have already.
            if node.internal and node.holds_data and step.before and other is step.before.node and not self.drawing:
                continue
            if edge.namesakes and not edge.may_follow(step.edge):
                continue
            passable, doubt = self._passage(edge, other)
            if not passable:
                continue
            onward = Step(other, step, edge, step.distance + 1, step.doubt or doubt, step.column)
            if not node.holds_data:
                yield from self._leave(step, onward, wiring)
            elif step.column is None or other.holds_data or self._enter(step, onward):
                yield onward

    def _passage(self, edge: Edge, other: Node) -> tuple[bool, str | None]:
        snapshot = self.snapshot
        if self.drawing:
            return snapshot.shows(other) and snapshot.has(edge), None
        if not snapshot.admits(other):
            # A dropped table's rows live on in what was made of them, and the next run may create it again.
            onward = self._edges_of(other).values() if other.type == "dataset" and snapshot.flows(edge) else ()
            return any(map(snapshot.flows, onward)), f"{other.name} has been dropped, and may be created again."
        if snapshot.flows(edge):
            return True, None
        if edge.doubts and (doubt := snapshot.doubt(edge)):
            return snapshot.node(other) is not None, doubt
        status = snapshot.edge(edge)
        return (True, f"The flow is only {' and '.join(status.evidence)}.") if status else (False, None)

    def _enter(self, step: Step, onward: Step) -> bool:
        """Whether a column matters to the process that `onward` comes to. Marks it uncertain if unknown."""
        process = onward.node
        if self.walk.values_only:
            return True
        wiring = self.snapshot.wiring(process)
        ends = [
            edge.source if self.walk.upstream else edge.target
            for edge in self._ways_on(process, step)
            if self.snapshot.flows(edge)
        ]
        # Its own changelog and dead letters say nothing of whether it uses the column.
        pairs = [self._pair(step.node, end) for end in ends if not end.internal]
        pairs = [pair for pair in pairs if wiring.feeds(*pair) is not False]
        if any(self._carried(wiring, pair, step.column or "") for pair in pairs):
            return True
        onward.doubt = onward.doubt or _opaque(process)
        return not pairs or any(target not in wiring.columns_known for _, target in pairs)

    def _leave(self, step: Step, onward: Step, wiring: Wiring | None) -> Iterator[Step]:
        if step.before is None or wiring is None or not (step.before.node.holds_data and onward.node.holds_data):
            if step.column:
                onward.column, onward.doubt = None, onward.doubt or _opaque(step.node)
            yield onward
            return
        pair = self._pair(step.before.node, onward.node)
        feeds = wiring.feeds(*pair)
        if feeds is False:
            return
        if feeds is None:
            onward.doubt = onward.doubt or f"{step.node.name} may or may not send {pair[0].name} to {pair[1].name}."
        if step.column is None:
            yield onward
            return
        for column in self._carried(wiring, pair, step.column):
            yield Step(onward.node, step, onward.edge, onward.distance, onward.doubt, column)
        if pair[1] not in wiring.columns_known:
            onward.column, onward.doubt = None, onward.doubt or _opaque(step.node)
            yield onward

    def _pair(self, entry: Node, way_out: Node) -> tuple[Node, Node]:
        return (way_out, entry) if self.walk.upstream else (entry, way_out)

    def _carried(self, wiring: Wiring, pair: tuple[Node, Node], column: str) -> list[str]:
        links = (link for link in wiring.links.get(pair, ()) if link.kind == "direct" or not self.walk.values_only)
        found = {carried for link in links if (carried := carry(link, column, self.walk.upstream))}
        return sorted({".".join(name.split(".")[:_NESTING_LIMIT]) for name in found})

    def _possibly(self, step: Step) -> Iterator[Step]:
        for possible in step.node.possible_flows:
            near, far = (
                (possible.writers, possible.readers) if self.walk.upstream else (possible.readers, possible.writers)
            )
            if step.node not in near:
                continue
            waiting, self._waiting[possible] = self._waiting.get(possible, far), []
            column = step.column if step.node.holds_data else None
            for other in waiting:
                if possible.fetches and not self.snapshot.may_read(possible, *self._pair(step.node, other)):
                    self._waiting[possible].append(other)
                elif possible.fetches or (
                    other is not step.node and self.snapshot.admits(other) and self._is_in_use(other)
                ):
                    yield Step(other, step, None, step.distance + 1, step.doubt or possible.reason, column)

    def _is_in_use(self, node: Node) -> bool:
        if self.walk.upstream and any(possible.fetches for possible in node.possible_flows):
            return True
        return any(self.snapshot.flows(edge) or self.snapshot.doubt(edge) for edge in self._edges_of(node).values())


def _opaque(process: Node) -> str:
    return f"It is not known what {process.name} does with each column."
