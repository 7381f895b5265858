"""Where tags have flowed to, over all of history. All tags go in one pass, and a patch redoes only its surroundings.

A place is a node, with as much of the way in as decides the ways out: the column, or the input of a process that has
routes. Each place keeps its next places, and a bit for each tag that reaches it.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from kafka_lineage.answers import InheritedTag
from kafka_lineage.definitions import Ref
from kafka_lineage.graph.editor import Patch
from kafka_lineage.graph.labels import NodeLabels
from kafka_lineage.graph.model import Edge, LineageGraph, Node, PossibleFlows
from kafka_lineage.graph.snapshot import Presence, Snapshot
from kafka_lineage.graph.wiring import Wiring, definitions_at
from kafka_lineage.pacing import paced
from kafka_lineage.questions.tags import starts_at
from kafka_lineage.questions.walk import Step, Stepper, Walk
from kafka_lineage.times import NEVER


class _Way(NamedTuple):
    column: str | None = None
    entry: Node | None = None
    namesakes: tuple[Ref, ...] = ()
    through: PossibleFlows | None = None
    """Set on the far side of possible flows, before it is known whether the node is in use."""


_WHOLE = _Way()


class _Place:
    __slots__ = ("at", "certain", "possible", "sure", "unsure", "way")

    def __init__(self, at: Node | PossibleFlows, way: _Way) -> None:
        self.at = at
        self.way = way
        self.sure: tuple[_Place, ...] = ()
        self.unsure: tuple[_Place, ...] = ()
        self.certain = self.possible = 0


class _Timeless(Snapshot):
    """All of history. It notes the nodes that may change with no change next to them, as by a mere repeat."""

    def __init__(self, graph: LineageGraph, unsteady: set[Node]) -> None:
        super().__init__(graph, NEVER - 1)
        self._unsteady = unsteady

    def wiring(self, node: Node) -> Wiring:
        if node.definitions and node not in self._wirings:
            links = (link for definition in definitions_at(node, self.at) for link in definition.columns)
            ends = map(self.graph.find, {ref for link in links for ref in (link.source, link.target)})
            # A column link holds only while both its ends are nodes, and one with no edge here may come or go.
            if any(end not in node.sources and end not in node.targets for end in ends):
                self._unsteady.add(node)
        return super().wiring(node)

    def _removed_at(self, node: Node) -> int | None:
        if (removed := super()._removed_at(node)) or node.deletions:
            self._unsteady.add(node)
        return removed

    def _edge(self, edge: Edge) -> Presence | None:
        if (status := super()._edge(edge)) is None and edge.declared:
            self._unsteady.add(edge.source)
        return status


class TagFlow:
    """The tags that each node inherits from upstream."""

    def __init__(self, graph: LineageGraph, labels: Mapping[Node, NodeLabels]) -> None:
        self._graph = graph
        self._labels = labels
        self._bits: dict[str, int] = {}
        self._starts: dict[Node, dict[_Place, int]] = {}
        self._places: dict[Node | PossibleFlows, dict[_Way, _Place]] = {}
        self._unexplored: list[_Place] = []
        self._unsteady: set[Node] = set()
        self._before: dict[_Place, list[tuple[_Place, bool]]] | None = None
        self._update(list(labels), ())

    def certain(self, node: Node) -> list[str]:
        places = self._places.get(node)
        return self._tags(_union(place.certain for place in places.values())) if places else []

    def tags(self) -> Iterable[str]:
        return self._bits.keys()

    def carriers(self, tag: str) -> list[Node]:
        """Those that it certainly reaches."""
        bit, places = self._bits[tag], (place for own in self._places.values() for place in own.values())
        return [place.at for place in places if place.certain & bit and isinstance(place.at, Node)]

    def inherited(self, node: Node) -> list[InheritedTag]:
        """With the nearest node that bears each. One that the node bears as a whole is not inherited."""
        places = [place for place in self._places.get(node, {}).values() if not place.way.through]
        borne = self._starts.get(node, {})
        wanted = _union(p.possible for p in places) & ~_union(borne[p] for p in borne if p.way.column is None)
        certain = _union(place.certain for place in places) & wanted
        origins = self._origins(places, certain, True) | self._origins(places, wanted & ~certain, False)
        found = []
        for tag, origin in sorted(origins.items(), key=lambda item: item[0]):
            bit = self._bits[tag]
            columns = [p.way.column for p in places if p.way.column and p.certain & bit]
            columns = columns or [p.way.column for p in places if p.way.column and p.possible & bit]
            once = sorted({column.casefold(): column for column in sorted(columns)}.values())
            found.append(
                InheritedTag(
                    tag=tag, origin=origin.id, origin_name=origin.name, certain=bool(certain & bit), columns=once
                )
            )
        return found

    def patch(self, patch: Patch) -> None:
        if not self._bits:
            self._update(patch.nodes, ())
            return
        changed = {*patch.nodes, *(end for ends in patch.edges for end in ends)}
        changed |= _declared_if_present(changed, patch)
        if patch.repeats or patch.kinds:
            changed, self._unsteady = changed | self._unsteady, set()
        near = changed | {source for node in changed for source in node.sources}
        if patch.renamed:
            near |= {at for at in self._places if isinstance(at, Node) and at.definitions} | self._labels.keys()
        # A process's column links name columns of the topics and datasets on both its sides.
        tagged = near | {target for node in changed if node.definitions for target in node.targets}
        self._update(tagged, (*near, *patch.possible_flows))

    def _update(self, tagged: Iterable[Node], explored: Iterable[Node | PossibleFlows]) -> None:
        snapshot = _Timeless(self._graph, self._unsteady)
        gained, has_lost = self._restart(snapshot, tagged)
        self._unexplored += (place for node in explored for place in self._places.get(node, {}).values())
        stepper = Stepper(Walk(snapshot=snapshot, values_only=True))
        for place in paced(self._drain()):
            sure, unsure = self._next_places(stepper, place)
            if (sure, unsure) != (place.sure, place.unsure):
                has_lost |= not (set(place.sure) <= set(sure) and set(place.unsure) <= set(unsure))
                place.sure, place.unsure, self._before = sure, unsure, None
                gained.append(place)
        if has_lost:
            self._spread_anew()
        else:
            self._spread(gained)

    def _drain(self) -> Iterator[_Place]:
        while self._unexplored:
            yield self._unexplored.pop()

    def _restart(self, snapshot: Snapshot, nodes: Iterable[Node]) -> tuple[list[_Place], bool]:
        gained, has_lost = [], False
        for node in nodes:
            old, new = self._starts.pop(node, {}), dict[_Place, int]()
            if labels := self._labels.get(node):
                for tag in (*labels.tags, *(tag for tag, _ in labels.column_tags)):
                    self._bits.setdefault(tag, 1 << len(self._bits))
                for tag, column in starts_at(snapshot, node, labels):
                    place = self._place(node, _Way(column))
                    new[place] = new.get(place, 0) | self._bits[tag]
            has_lost |= any(bits & ~new.get(place, 0) for place, bits in old.items())
            for place, bits in new.items():
                self._starts[node] = new
                if bits != old.get(place):
                    place.certain, place.possible = place.certain | bits, place.possible | bits
                    gained.append(place)
        return gained, has_lost

    def _place(self, at: Node | PossibleFlows, way: _Way) -> _Place:
        if (places := self._places.get(at)) is None:
            places = self._places[at] = {}
        if (place := places.get(way)) is None:
            place = places[way] = _Place(at, way)
            self._unexplored.append(place)
        return place

    def _next_places(self, stepper: Stepper, place: _Place) -> tuple[tuple[_Place, ...], tuple[_Place, ...]]:
        node, (column, entry, namesakes, through) = place.at, place.way
        if isinstance(node, PossibleFlows):
            return (), tuple(self._place(far, _Way(column, through=node)) for far in node.writers)
        if not self._graph.holds(node) or (entry and node.infrastructure):
            return (), ()
        if through:
            return (), (self._place(node, _Way(column)),) if stepper.may_enter(through, node) else ()
        step = Step(node, column=column)
        if entry:
            step.before, step.edge = Step(entry), Edge(entry, node, namesakes=namesakes)
        sure: list[_Place] = []
        unsure: list[_Place] = []
        for onward in stepper.along_edges(step):
            other, alike = onward.node, onward.edge.namesakes if onward.edge else ()
            by_entry = alike or other.infrastructure or (other.internal and other.holds_data)
            if by_entry or (other.definitions and stepper.snapshot.wiring(other).is_known):
                way = _Way(onward.column, node, alike)
            else:
                way = _WHOLE if onward.column is None else _Way(onward.column)
            (unsure if onward.doubt else sure).append(self._place(other, way))
        for possible in node.possible_flows:
            if node in possible.readers and (not possible.fetches or stepper.snapshot.admits(node)):
                unsure.append(self._place(possible, _Way(column if node.holds_data else None)))
        return tuple(sure), tuple(unsure)

    def _spread(self, gained: Iterable[_Place]) -> None:
        waiting = deque(dict.fromkeys(gained))
        queued = set(waiting)
        while waiting:
            queued.discard(place := waiting.popleft())
            possible = place.possible
            for others, certain in ((place.sure, place.certain), (place.unsure, 0)):
                for other in others:
                    if certain & ~other.certain or possible & ~other.possible:
                        other.certain, other.possible = other.certain | certain, other.possible | possible
                        if other not in queued:
                            queued.add(other)
                            waiting.append(other)

    def _spread_anew(self) -> None:
        """A tag that lost one way may still have another, so they all flow again, along the ways already known."""
        known = [place for places in self._places.values() for place in places.values()]
        starts = {place: bits for own in self._starts.values() for place, bits in own.items()}
        for place in known:
            place.certain = place.possible = starts.get(place, 0)
        self._spread(starts)
        for place in known:
            if not place.possible:
                del self._places[place.at][place.way]
                if not self._places[place.at]:
                    del self._places[place.at]
        self._before = None

    def _origins(self, places: list[_Place], wanted: int, surely: bool) -> dict[str, Node]:
        """Searches upstream, one step at a time. Of equally near nodes, the one with the lowest id."""
        origins: dict[str, Node] = {}
        level, met = list(places), set(places)
        while wanted and level:
            bearers = [
                (p.at, bits) for p in level if isinstance(p.at, Node) and (bits := self._starts.get(p.at, {}).get(p))
            ]
            for node, bits in sorted(bearers, key=lambda bearer: bearer[0].id):
                origins |= dict.fromkeys(self._tags(bits & wanted), node)
                wanted &= ~bits
            waiting, level = level if wanted else [], []
            while waiting:
                for other, is_sure in self._places_before().get(waiting.pop(), ()):
                    if other not in met and (other.certain * is_sure if surely else other.possible) & wanted:
                        met.add(other)
                        is_a_step = isinstance(other.at, Node) and not other.way.through
                        (level if is_a_step else waiting).append(other)
        return origins

    def _places_before(self) -> dict[_Place, list[tuple[_Place, bool]]]:
        if (before := self._before) is None:
            before = {}
            for place in (place for places in self._places.values() for place in places.values()):
                for others, way_in in ((place.sure, (place, True)), (place.unsure, (place, False))):
                    for other in others:
                        before.setdefault(other, []).append(way_in)
            self._before = before
        return before

    def _tags(self, bits: int) -> list[str]:
        return [tag for tag, bit in self._bits.items() if bits & bit] if bits else []


def _union(masks: Iterable[int]) -> int:
    whole = 0
    for mask in masks:
        whole |= mask
    return whole


def _declared_if_present(changed: set[Node], patch: Patch) -> set[Node]:
    """The ends of the flows that a pattern declares only if one of the changed topics exists."""
    found: set[Node] = set()
    waiting = [node for node in changed if node.holds_data]
    while waiting:
        topic = waiting.pop()
        readers = [edge.target for edge in topic.outputs if any(period.given for period in edge.declared)]
        if readers and not any(edge.seen and (edge.source, edge.target) not in patch.edges for edge in topic.edges):
            written = (edge for reader in readers for edge in reader.outputs)
            ends = {edge.target for edge in written if any(topic in period.given for period in edge.declared)}
            waiting += ends - found
            found.update(ends, readers)
    return found
