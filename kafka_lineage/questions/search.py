"""Ranked search over names, client ids, groups, principals, fields, owners and tags, across all of history."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from heapq import nsmallest
from itertools import accumulate

from kafka_lineage.answers import Found
from kafka_lineage.errors import BadQuestion
from kafka_lineage.graph.model import Node
from kafka_lineage.pacing import paced
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.node_index import NodeIndex

TEXT_LIMIT = 500
_KINDS = ("name", "group", "client id", "principal", "field", "owner", "tag", "description")
_STATES = ("active", "idle", "removed")
_SHELVES = 512
_WORD_STARTS = " .-_:/@=,"


_Terms = tuple[tuple[int, str], ...]
_Match = tuple[int, int, str]
"""How good it is (lower is better), of what kind, and the text."""


class _Shelf:
    """One string of some nodes' terms, as `str.find` scans it faster than any loop over the terms could."""

    def __init__(self) -> None:
        self.terms: dict[Node, _Terms] = {}
        self._holders: list[tuple[int, str, Node]] = []
        self._starts = array("L")
        self._text = ""

    def join(self) -> None:
        self._holders = [(kind, text, node) for node, terms in self.terms.items() for kind, text in terms]
        folded = [text.casefold().replace("\n", " ") for _, text, _ in self._holders]
        self._starts = array("L", [0, *accumulate(len(term) + 1 for term in folded)])
        self._text = "\n".join(folded) + "\n"

    def add_matches(self, word: str, best: dict[Node, _Match]) -> None:
        text, starts, place = self._text, self._starts, self._text.find(word)
        while place >= 0:
            term = bisect_right(starts, place) - 1
            end = starts[term + 1]
            closeness = _closeness(text, starts[term], end - 1, place, word)
            kind, original, node = self._holders[term]
            match = (closeness * 2 + (3 if kind else 0), kind, original)
            if node not in best or match < best[node]:
                best[node] = match
            place = text.find(word, end)


def _closeness(text: str, start: int, end: int, place: int, word: str) -> int:
    if place == start:
        return 0 if end - start == len(word) else 1
    return 2 if text[place - 1] in _WORD_STARTS else 3


class SearchIndex:
    """Every node's terms, on shelves that are small enough to be joined again when one node changes."""

    def __init__(self, node_index: NodeIndex) -> None:
        self._node_index = node_index
        self._shelves = [_Shelf() for _ in range(_SHELVES)]
        self.update(node_index.graph.nodes)

    def update(self, nodes: Iterable[Node]) -> None:
        changed = set()
        for node in paced(nodes):
            shelf = self._shelves[hash(node.id) % _SHELVES]
            terms = self._terms(node) if self._node_index.graph.holds(node) else None
            if terms != shelf.terms.pop(node, None):
                changed.add(shelf)
            if terms is not None:
                shelf.terms[node] = terms
        for shelf in paced(changed):
            shelf.join()

    def matches(self, word: str) -> dict[Node, _Match]:
        """For each node, its best."""
        best: dict[Node, _Match] = {}
        for shelf in self._shelves:
            shelf.add_matches(word, best)
        # Inherited tags are not on the shelves, as one new flow can take a tag to half the graph.
        for tag in self._node_index.flow.tags():
            folded = tag.casefold().replace("\n", " ")
            if (place := folded.find(word)) >= 0:
                match = (_closeness(folded, 0, len(folded), place, word) * 2 + 3, _KINDS.index("tag"), tag)
                for node in self._node_index.flow.carriers(tag):
                    best[node] = min(match, best.get(node, match))
        return best

    def _terms(self, node: Node) -> _Terms:
        application, labels = node.application, self._node_index.labels[node]
        terms = (
            [node.name],
            application.groups if application else (),
            application.client_ids | application.normalised_ids if application else (),
            application.principals if application else (),
            {field.name for description in node.descriptions for field in description.fields},
            [labels.owner],
            labels.tags,
            [labels.description],
        )
        return tuple(sorted((kind, text) for kind, texts in enumerate(terms) for text in texts if text))


def search(context: QueryContext, index: SearchIndex, text: str, limit: int) -> Found:
    if len(text) > TEXT_LIMIT:
        raise BadQuestion(f"the search text is longer than {TEXT_LIMIT} characters")
    context = context.including("removed", "denied", "internal")
    first, *others = sorted(set(text.casefold().split()), key=lambda word: (-len(word), word))[:8] or [""]
    found = index.matches(first) if first else {node: (0, 0, node.name) for node in context.graph.nodes}
    for word in others:
        also = index.matches(word)
        found = {node: match for node, match in found.items() if node in also}
    if node := context.graph.by_id.get(text):
        found[node] = (-1, 0, node.name)
    # Some of the best may not have existed at `at`, so twice as many are ranked as are wanted.
    ranked = nsmallest(2 * limit, found, key=lambda n: (n.internal, found[n][:2], len(n.name), n.name, n.id))
    present = [node for node in ranked if context.snapshot.node(node)]
    present.sort(key=lambda n: (n.internal, found[n][:2], _prominence(context, n), len(n.name), order(n)))
    return {
        "nodes": [context.node(node) for node in present[:limit]],
        "matches": [f"{_KINDS[found[node][1]]} {found[node][2]}" for node in present[:limit]],
        "omitted": max(0, len(found) - len(ranked) + len(present) - limit),
        **context.answer(),
    }


def _prominence(context: QueryContext, node: Node) -> tuple[int, bool]:
    status = context.snapshot.node(node)
    return _STATES.index(status.state if status else "removed"), node.type != "topic"
