"""What is known of the inside of a node: which input feeds which output, and which column which."""

from dataclasses import dataclass, field

from kafka_lineage.definitions import ColumnLink, Definition
from kafka_lineage.graph.model import Edge, LineageGraph, Node


@dataclass(slots=True)
class Wiring:
    """Which of a process's inputs feed which outputs, and which columns feed which."""

    routes: set[tuple[Node, Node]] | None = None
    accounted: set[Node] = field(default_factory=set)
    """The inputs and outputs that `routes` speaks for."""
    links: dict[tuple[Node, Node], list[ColumnLink]] = field(default_factory=dict)
    named_columns: dict[Node, list[str]] = field(default_factory=dict)
    """Those that `links` name, by topic or dataset."""
    columns_known: set[Node] = field(default_factory=set)

    @property
    def is_known(self) -> bool:
        return self.routes is not None or bool(self.links or self.columns_known)

    def feeds(self, source: Node, target: Node) -> bool | None:
        """None where it may."""
        if self.routes is None or (source, target) in self.routes:
            return True
        return False if source in self.accounted and target in self.accounted else None


class Exits:
    """A process's edges in one direction, by the end through which it is entered."""

    def __init__(self, process: Node, wiring: Wiring, upstream: bool) -> None:
        self._edges = list(process.inputs if upstream else process.outputs)
        self._accounted = wiring.accounted
        places = {edge.source if upstream else edge.target: place for place, edge in enumerate(self._edges)}
        self._always = {place for end, place in places.items() if not (end.holds_data and end in wiring.accounted)}
        self._routed: dict[Node, set[int]] = {}
        for source, target in wiring.routes or ():
            entry, end = (target, source) if upstream else (source, target)
            if end in places:
                self._routed.setdefault(entry, set()).add(places[end])

    def open_to(self, entry: Node) -> list[Edge]:
        if entry not in self._accounted:
            return self._edges
        return [self._edges[place] for place in sorted(self._always.union(self._routed.get(entry, ())))]


def definitions_at(node: Node, at: int) -> list[Definition]:
    """Those that hold; or, once it is removed, the last that did."""
    begun = [definition for definition in node.definitions if definition.since <= at]
    newest = max((definition.until for definition in begun), default=0)
    return [definition for definition in begun if definition.until > at or definition.until == newest]


def wiring_of(graph: LineageGraph, definitions: list[Definition]) -> Wiring:
    wiring = Wiring()
    find = graph.find
    for definition in definitions:
        if definition.routes is not None:
            routes = {(s, t) for source, target in definition.routes if (s := find(source)) and (t := find(target))}
            wiring.routes = routes | (wiring.routes or set())
            wiring.accounted.update(end for route in routes for end in route)
            flows = (flow for flow in (*definition.reads, *definition.writes) if flow.seen is None and flow.certain)
            wiring.accounted.update(end for flow in flows if (end := find(flow.ref)))
        for link in definition.columns:
            if (source := find(link.source)) and (target := find(link.target)):
                wiring.links.setdefault((source, target), []).append(link)
                wiring.named_columns.setdefault(source, []).append(link.source_column)
                wiring.named_columns.setdefault(target, []).append(link.target_column)
        wiring.columns_known.update(known for ref in definition.columns_known if (known := find(ref)))
    return wiring
