"""A job's operators, and the records on each edge. A count that cannot be known is None.

An edge's count is what its consumer took in, because an operator with several outputs miscounts what it gives out.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from kafka_lineage.sources.flink.chains import metric_name
from kafka_lineage.sources.flink.statements import BACK_PRESSURED, BUSY, Metric, Plan, Vertex
from kafka_lineage.traces.answers import FlinkEdge, FlinkOperator

IN_FLIGHT = 0.01
"""By what share of an edge's count the sums at its two ends may differ, as records are on their way."""

_SINK = re.compile(r"^Sink: |: (?:Writer|Committer|Global Committer)$")
_HELPERS = ("_stream_key_by_map_operator", "_trace_source", "_trace_sink")
"""Added by PyFlink and by our tracer, often several to a chain. Each gives out one record for each that it takes."""
_SHARED_NAME = "Operators of one name in one chain share a counter. Give each its own name."
_NOT_REPORTED = "Flink has not reported this count for every subtask."
_MIXED = "Flink counts these records together with those of other edges."
_ORIGIN_UNSURE = "Flink says which chain these records leave, but not from which of its operators."


class _Chain:
    def __init__(self, vertex: Vertex) -> None:
        self.vertex = vertex
        self.links: list[_Link] = []
        self._names = [metric_name(operator.name) for operator in vertex.operators]
        self._uses = Counter(self._names)
        self.children: dict[int | None, list[int]] = defaultdict(list)
        for index, operator in enumerate(vertex.operators):
            self.children[operator.parent].append(index)
        # The totals that come with the job are some seconds older than its metrics.
        taken, given = self._whole("numRecordsIn"), self._whole("numRecordsOut")
        self.read = round(taken.sum) if taken else vertex.read
        self.written = round(given.sum) if given else vertex.written

    def id(self, index: int) -> str:
        return f"{self.vertex.id}-{index}"

    def is_shared(self, index: int) -> bool:
        return self._uses[self._names[index]] > 1

    def metric(self, index: int, side: str) -> Metric | None:
        return None if self.is_shared(index) else self.reported(index, side)

    def reported(self, index: int, side: str) -> Metric | None:
        return self._whole(f"{self._names[index]}.numRecords{side}")

    def _whole(self, name: str) -> Metric | None:
        found = self.vertex.metrics.get(name)
        is_whole = found and abs(found.mean * self.vertex.parallelism - found.sum) <= found.sum * 1e-6
        return found if is_whole else None

    def count(self, index: int, side: str) -> int | None:
        found = self.metric(index, side)
        return round(found.sum) if found else None

    def is_sink(self, index: int) -> bool:
        return bool(_SINK.search(self.vertex.operators[index].name))

    @cached_property
    def ends(self) -> list[int]:
        """The operators that must feed another chain, as nothing in this one follows them."""
        leaves = [index for index in range(len(self._names)) if not self.children[index]]
        return [index for index in leaves if not self.is_sink(index)]


@dataclass(slots=True, eq=False)
class _Link:
    """An edge between chains."""

    source: _Chain
    target: _Chain
    label: str
    records: int | None = None
    origin: int = 0
    is_origin_sure: bool = True


def operator_graph(plan: Plan) -> tuple[list[FlinkOperator], list[FlinkEdge]]:
    chains = {vertex.id: _Chain(vertex) for vertex in plan.vertices}
    incoming: dict[_Chain, list[_Link]] = defaultdict(list)
    for chain in chains.values():
        for entry in chain.vertex.inputs:
            if source := chains.get(entry.id):
                source.links.append(_Link(source, chain, entry.ship_strategy))
                incoming[chain].append(source.links[-1])
    _count_links(incoming)
    operators, edges = [], []
    for chain in chains.values():
        _place_links(chain)
        operators += [_operator(chain, index) for index in range(len(chain.vertex.operators))]
        edges += [*_chained_edges(chain), *map(_linking_edge, chain.links)]
    _add_pending(plan, chains, operators, edges)
    return operators, edges


def _count_links(incoming: dict[_Chain, list[_Link]]) -> None:
    """A chain reports one total for its inputs, and one for its outputs, which counts a broadcast record once."""
    for chain, links in incoming.items():
        if len(links) == 1:
            links[0].records = chain.read
    joins = {chain: links for chain, links in incoming.items() if len(links) > 1}
    sent = {link: _sent(link) for links in joins.values() for link in links}
    for chain, links in joins.items():
        counts, read = [sent[link] for link in links], chain.read
        excess = None if None in counts or read is None else abs(sum(filter(None, counts)) - read)
        for link, count in zip(links, counts, strict=True):
            adds_up = excess is not None and count is not None and excess <= count * IN_FLIGHT
            link.records = count if adds_up or len(link.source.links) == 1 else None


def _sent(link: _Link) -> int | None:
    others = [other for other in link.source.links if other is not link]
    written = link.source.written
    if written is None or any(other.records is None or other.label == "BROADCAST" for other in others):
        return None
    copies = link.target.vertex.parallelism if link.label == "BROADCAST" else 1
    rest = written - sum(other.records or 0 for other in others)
    return rest * copies if rest >= 0 else None


def _place_links(chain: _Chain) -> None:
    """Finds the operator that each link leaves from. Any operator can be one, but each of the chain's ends must."""
    operators, free = chain.vertex.operators, list(chain.ends)
    is_one_each = len(chain.links) == len(free)
    are_alike = len({(operators[end].name, operators[end].parent) for end in free}) == 1
    spent = set()
    # A window join puts a map of its own before each input, which feeds nothing else.
    for link in sorted(chain.links, key=lambda link: (not _is_window_join(link), link.records is None)):
        others = [index for index in reversed(range(len(operators))) if index not in spent and not chain.is_sink(index)]
        choices = free or others or [len(operators) - 1]
        link.origin = min(choices, key=partial(_misfit, link))
        link.is_origin_sure = len(operators) == 1 or (is_one_each and (are_alike or _is_only_fit(link)))
        if link.origin in free:
            free.remove(link.origin)
        if _is_window_join(link) and operators[link.origin].name == "Map":
            spent.add(link.origin)


def _misfit(link: _Link, index: int) -> float:
    """By what share an operator's output differs from the records on a link."""
    given = link.source.count(index, "Out")
    return math.inf if given is None or link.records is None else abs(given - link.records) / max(given, 1)


def _is_only_fit(link: _Link) -> bool:
    rivals = [_misfit(link, end) for end in link.source.ends if end != link.origin]
    return _misfit(link, link.origin) <= IN_FLIGHT and all(IN_FLIGHT < misfit < math.inf for misfit in rivals)


def _is_window_join(link: _Link) -> bool:
    return "CoGroupWindowFunction" in link.target.vertex.operators[0].description


def _linking_edge(link: _Link) -> FlinkEdge:
    unknown = _NOT_REPORTED if None in (link.target.read, link.source.written) else _MIXED
    notes = [unknown if link.records is None else "", "" if link.is_origin_sure else _ORIGIN_UNSURE]
    return FlinkEdge(
        source=link.source.id(link.origin),
        target=link.target.id(0),
        records=link.records,
        label=link.label or None,
        note=" ".join(filter(None, notes)) or None,
    )


def _records_in(chain: _Chain, index: int) -> int | None:
    operator, own = chain.vertex.operators[index], chain.count(index, "In")
    if own is not None:
        return own
    if operator.parent is None:
        return chain.read if chain.vertex.inputs else None
    leaving = [link for link in chain.links if link.origin == index]
    if operator.name in _HELPERS and len(leaving) == 1 and leaving[0].is_origin_sure:
        return None if leaving[0].label == "BROADCAST" else leaving[0].records
    if len(chain.children[operator.parent]) > 1:
        return _rest_of_split(chain, operator.parent, index)
    # Where a chain has more links than ends, any operator may have a second output, and so miscount.
    return chain.count(operator.parent, "Out") if len(chain.links) <= len(chain.ends) else None


def _rest_of_split(chain: _Chain, parent: int, index: int) -> int | None:
    """A shared counter is that of one of its operators. It is this one's if it makes the parent's split add up."""
    taken, shared = chain.count(parent, "In"), chain.reported(index, "In")
    parts = [chain.count(other, "In") or 0 for other in chain.children[parent] if other != index]
    parts.append(round(shared.sum) if shared else 0)
    return parts[-1] if all(parts) and sum(parts) == taken else None


def _records_out(chain: _Chain, index: int) -> int | None:
    counts = [_records_in(chain, child) for child in chain.children[index]]
    counts += [None if link.label == "BROADCAST" else link.records for link in chain.links if link.origin == index]
    return counts[0] if len(counts) == 1 else None


def _chained_edges(chain: _Chain) -> Iterator[FlinkEdge]:
    for index, operator in enumerate(chain.vertex.operators):
        if operator.parent is not None:
            records = _records_in(chain, index)
            note = None if records is not None else _SHARED_NAME if chain.is_shared(index) else _NOT_REPORTED
            yield FlinkEdge(
                source=chain.id(operator.parent), target=chain.id(index), records=records, label=None, note=note
            )


def _operator(chain: _Chain, index: int) -> FlinkOperator:
    vertex, operator = chain.vertex, chain.vertex.operators[index]
    is_source = index == 0 and not vertex.inputs
    spread = chain.metric(index, "Out" if is_source else "In")

    def share(metric: str, lifelong: float | None) -> float | None:
        found = vertex.metrics[metric].max / 1000 if metric in vertex.metrics else lifelong
        return None if found is None else round(min(found, 1.0), 3)

    return blank_operator(chain.id(index), operator.name) | {
        "type": "source" if is_source else "sink" if chain.is_sink(index) else "operator",
        "description": operator.description if operator.description not in ("", operator.name) else None,
        "chain": vertex.id,
        "parallelism": vertex.parallelism if vertex.parallelism > 0 else None,
        "records_in": None if is_source else _records_in(chain, index),
        "records_out": _records_out(chain, index),
        "busy": share(BUSY, vertex.busy),
        "back_pressure": share(BACK_PRESSURED, vertex.back_pressure),
        "skew": round(spread.max / spread.mean, 2) if spread and spread.mean else None,
    }


def blank_operator(identifier: str, name: str) -> FlinkOperator:
    return FlinkOperator(
        id=identifier,
        name=name,
        type="sink" if _SINK.search(name) else "operator",
        description=None,
        chain=None,
        parallelism=None,
        records_in=None,
        records_out=None,
        dropped=None,
        busy=None,
        back_pressure=None,
        skew=None,
        mean_nanos=None,
    )


def _add_pending(plan: Plan, chains: dict[str, _Chain], operators: list[FlinkOperator], edges: list[FlinkEdge]) -> None:
    ids = {}
    for node in plan.stream_graph:
        if chain := chains.get(node.job_vertex_id):
            names = [operator.name for operator in chain.vertex.operators]
            ids[node.id] = chain.id(names.index(node.operator) if node.operator in names else len(names) - 1)
    pending = [node for node in plan.stream_graph if node.id not in ids]
    ids |= {node.id: f"pending-{node.id}" for node in pending}
    for node in pending:
        operators.append(blank_operator(ids[node.id], node.operator))
        edges += [
            FlinkEdge(
                source=ids[entry.id],
                target=ids[node.id],
                records=None,
                label=entry.ship_strategy or None,
                note="This operator has not started.",
            )
            for entry in node.inputs
            if entry.id in ids
        ]
