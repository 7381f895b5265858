"""Reads the text of `Topology.describe()`, alone or in an application's log."""

import re
from collections import defaultdict
from pathlib import PurePath

from kafka_lineage.facts import Statement
from kafka_lineage.facts.typed import to_json
from kafka_lineage.sources.audit import looks_like_audit
from kafka_lineage.sources.recogniser import FileContext, NotRead, Recogniser, saved_statement
from kafka_lineage.sources.streams.statements import SAVED, TOPOLOGIES, Topology, TopologyInput

NODE_LIMIT = 5000

_SECTION = re.compile(r"Sub-topology: *\d+( for global store)?")
_START = re.compile(r"\bTopologies:|\bTopology: \S+:$")
_NODE = re.compile(r"\b(Source|Processor|Sink): +(\S+)(?= +\(|$)", re.M)
_DETAIL = re.compile(r" +\((topics|stores|topic|extractor class): *(.*)\)$")
_ARROW = re.compile(r"(-->|<--) *(.*)")
_INTERNAL = re.compile(r".*-repartition|.*-subscription-(registration|response)(-\d+)?-topic", re.I)


class _Wiring:
    """The nodes, stores and topics of topologies, each named with its kind, and where records go from each."""

    def __init__(self) -> None:
        self.next: dict[str, set[str]] = defaultdict(set)
        self.inputs: dict[tuple[str, bool], set[str]] = defaultdict(set)
        self.outputs: dict[str, str] = {}
        self.global_sources: set[str] = set()
        self.nodes: set[str] = set()
        self.named: set[str] = set()
        self.chooses_topics = False

    def add(self, node: str, label: str, detail: str, scope: str) -> None:
        self.nodes.add(node)
        is_list = bool(re.fullmatch(r"\[[\w., -]*\]", detail))
        listed = _items(detail[1:-1]) if is_list else []
        if label == "topics":
            for name in listed if is_list else [detail]:
                self.inputs[name, not is_list].add(node)
        elif label == "stores":
            # The text does not say who writes a store and who only reads it.
            for store in listed:
                self.next[node].add(f"{scope}store {store}")
                self.next[f"{scope}store {store}"].add(node)
        elif label == "topic":
            self.outputs[node] = detail
        else:
            self.chooses_topics = True

    def topology(self) -> Topology:
        internal = {
            name for name in self.outputs.values() if _INTERNAL.fullmatch(name) and (name, False) in self.inputs
        }
        for node, name in self.outputs.items():
            if name in internal:
                self.next[node] |= self.inputs[name, False]
        outputs = {node: name for node, name in self.outputs.items() if name not in internal}
        inputs = [
            TopologyInput(name, is_pattern, tuple(sorted({outputs[n] for n in self._reached(nodes) if n in outputs})))
            for (name, is_pattern), nodes in sorted(self.inputs.items())
            if name not in internal
        ]
        return Topology(tuple(inputs), tuple(sorted(set(outputs.values()))), self.chooses_topics)

    def _reached(self, sources: set[str]) -> set[str]:
        # Any processor may read a global store, and the text does not say which do.
        if sources & self.global_sources:
            return self.nodes
        reached, pending = set(sources), list(sources)
        while pending:
            fresh = self.next[pending.pop()] - reached
            reached |= fresh
            pending += fresh
        return reached


def _read(text: str, context: FileContext) -> list[Statement] | None:
    if not (_SECTION.search(text) and _NODE.search(text)) or looks_like_audit(text.encode()):
        return None
    # A JSON logger or a quoted string keeps it on one line.
    lines = re.split(r"\n|\\n(?=\s|\\n|\")", text)
    wiring, scope, node, is_global, is_inside = _Wiring(), "", "", False, False
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if _START.search(line):
            scope, node = f"{number} ", ""
        if section := _SECTION.search(line):
            is_global, is_inside = bool(section[1]), True
        elif is_inside and (found := _NODE.search(line)):
            if not (detail := _DETAIL.match(line, found.end())):
                raise NotRead(f"line {number} of the topology is cut off, or in an unknown form")
            wiring.add(node := scope + found[2], detail[1], detail[2].strip(), scope)
            wiring.global_sources.update([node] if is_global else [])
            if len(wiring.nodes) > NODE_LIMIT:
                raise NotRead(f"the topology has more than the limit of {NODE_LIMIT:,} nodes")
        elif node and (arrow := _ARROW.search(line)):
            others = {scope + name for name in _items(arrow[2]) if name != "none"}
            wiring.named |= others
            wiring.next[node] |= others if arrow[1] == "-->" else set()
        elif line and not _START.search(line):
            node, is_inside = "", False
    if missing := wiring.named - wiring.nodes:
        raise NotRead(f"the topology is cut off: it has no node {min(missing).split()[-1][:200]}")
    if not wiring.inputs:
        return None
    name = re.sub(r"([._-]topology)?(\.(txt|log|out|gz))*$", "", PurePath(context.name).name, flags=re.I)
    return [saved_statement(SAVED, name.strip("-") or "topology", TOPOLOGIES.name, to_json(wiring.topology()))]


def _items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",") if item.strip()]


TOPOLOGY = Recogniser("a Kafka Streams topology", _read, turn=2)
