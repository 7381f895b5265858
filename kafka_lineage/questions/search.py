"""Ranked search over names, client ids, groups, principals, fields, owners and tags, across all of history."""

from array import array
from collections.abc import Iterable, Iterator
from heapq import merge
from typing import NamedTuple

from kafka_lineage.answers import Found
from kafka_lineage.errors import BadQuestion
from kafka_lineage.graph.model import Node
from kafka_lineage.pacing import paced
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.node_index import NodeIndex

TEXT_LIMIT = 500
_KINDS = ("name", "group", "client id", "principal", "field", "owner", "tag", "description")
_STATES = ("active", "idle", "removed")
_BUCKETS = 512
_WORD_STARTS = " .-_:/@=,"

_Term = tuple[bool, int, int, str, str, str, Node]
"""The fields of a `_Match`, less its score."""


class _Match(NamedTuple):
    """These sort best first."""

    is_internal: bool
    score: int
    kind: int
    length: int
    name: str
    id: str
    text: str
    node: Node


def _term(node: Node, kind: int, text: str) -> _Term:
    return node.internal, kind, len(node.name), node.name, node.id, text, node


def _match(term: _Term, closeness: int) -> _Match:
    return _Match(term[0], closeness * 2 + (3 if term[1] else 0), *term[1:])


def _folded(text: str) -> str:
    return text.casefold().replace("\n", " ")


def _by_closeness(word: str, texts: Iterable[str]) -> tuple[list[int], ...]:
    """The places of the texts that are the word, that start with it, that have a word which does, or only hold it."""
    found: tuple[list[int], ...] = [], [], [], []
    for number, text in enumerate(texts):
        if word in text:
            place = text.find(word)
            found[(2 if text[place - 1] in _WORD_STARTS else 3) if place else text != word].append(number)
    return found


class _Word(NamedTuple):
    """A word that is sought."""

    text: str
    tags: list[tuple[str, int, set[Node]]]
    """The inherited tags that hold it, each with its closeness and its carriers."""


class _Bucket:
    """Some nodes' terms, in the order in which equally close matches rank. So the best are found with no sorting.

    A search goes by places in that order, as just to touch 100,000 scattered nodes would take longer than all the rest.
    """

    def __init__(self) -> None:
        self._terms: list[_Term] = []
        self._names = array("I")
        """For each term, the place of its node's name."""
        self._text = ""

    def replace(self, nodes: set[Node], terms: list[_Term]) -> None:
        if sorted(terms) != [term for term in self._terms if term[-1] in nodes]:
            self._terms = sorted([*(term for term in self._terms if term[-1] not in nodes), *terms])
            names = {term[-1]: place for place, term in enumerate(self._terms) if not term[1]}
            self._names = array("I", [names[term[-1]] for term in self._terms])
            self._text = "\n".join(_folded(term[-2]) for term in self._terms)

    def find(self, first: _Word, others: list[_Word], also: Node | None) -> tuple[int, list[Iterator[_Match]]]:
        """How many nodes have all the words or are `also`, and runs of the first word's matches, each in order."""
        hits = self._hits(first)
        found = self._holders(hits)
        for word in others:
            found &= self._holders(self._hits(word)) if found else found
        if also:
            found.update(self._names_of({also}))
        return len(found), [self._matches(*each, found) for each in hits if found]

    def _hits(self, word: _Word) -> list[tuple[str | None, int, list[int]]]:
        texts = self._text.split("\n") if self._terms and word.text in self._text else ()
        own = [(None, closeness, places) for closeness, places in enumerate(_by_closeness(word.text, texts)) if places]
        return [*own, *((tag, closeness, self._names_of(carriers)) for tag, closeness, carriers in word.tags)]

    def _names_of(self, nodes: set[Node]) -> list[int]:
        return [place for place, term in enumerate(self._terms) if not term[1] and term[-1] in nodes]

    def _holders(self, hits: list[tuple[str | None, int, list[int]]]) -> set[int]:
        return {self._names[place] for _, _, places in hits for place in places}

    def _matches(self, tag: str | None, closeness: int, places: list[int], among: set[int]) -> Iterator[_Match]:
        for term in (self._terms[place] for place in places if self._names[place] in among):
            yield _match(term if tag is None else _term(term[-1], _KINDS.index("tag"), tag), closeness)


class SearchIndex:
    """Every node's terms, in buckets that are small enough to be sorted again when one node changes."""

    def __init__(self, node_index: NodeIndex) -> None:
        self._node_index = node_index
        self._buckets = [_Bucket() for _ in range(_BUCKETS)]
        self.update(node_index.graph.nodes)

    def update(self, nodes: Iterable[Node]) -> None:
        changed: dict[_Bucket, list[Node]] = {}
        for node in nodes:
            changed.setdefault(self._bucket_of(node), []).append(node)
        for bucket, own in paced(changed.items()):
            held = filter(self._node_index.graph.holds, own)
            bucket.replace(set(own), [term for node in held for term in self._terms(node)])

    def find(self, words: list[str], by_id: Node | None) -> tuple[int, Iterator[_Match]]:
        """How many nodes have all the words, and the matches of the first word, best first."""
        first, *others = map(self._word, words)
        home = by_id and self._bucket_of(by_id)
        found = [bucket.find(first, others, by_id if bucket is home else None) for bucket in self._buckets]
        exact = [_match(_term(by_id, 0, by_id.name), -1)] if by_id else []
        return sum(count for count, _ in found), merge(exact, *(run for _, runs in found for run in runs))

    def _bucket_of(self, node: Node) -> _Bucket:
        return self._buckets[hash(node.id) % len(self._buckets)]

    def _word(self, text: str) -> _Word:
        """Inherited tags are not in the buckets, as one new flow can take a tag to half the graph."""
        flow = self._node_index.flow
        tags = list(flow.tags()) if text else []
        hits = enumerate(_by_closeness(text, map(_folded, tags)))
        return _Word(text, [(tags[at], close, set(flow.carriers(tags[at]))) for close, places in hits for at in places])

    def _terms(self, node: Node) -> list[_Term]:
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
        return [_term(node, kind, text or "") for kind, texts in enumerate(terms) for text in texts if text or not kind]


def search(context: QueryContext, index: SearchIndex, text: str, limit: int) -> Found:
    if len(text) > TEXT_LIMIT:
        raise BadQuestion(f"the search text is longer than {TEXT_LIMIT} characters")
    context = context.including("removed", "denied", "internal")
    words = sorted(set(text.casefold().split()), key=lambda word: (-len(word), word))[:8] or [""]
    count, matches = index.find(words, context.graph.by_id.get(text))
    best: dict[Node, _Match] = {}
    for match in matches:
        best.setdefault(match.node, match)
        # Some of the best may not have existed at `at`, so twice as many are ranked as are wanted.
        if len(best) == 2 * limit:
            break
    present = [node for node in best if context.snapshot.node(node)]
    present.sort(key=lambda n: (best[n][:3], _prominence(context, n), len(n.name), order(n)))
    return {
        "nodes": [context.node(node) for node in present[:limit]],
        "matches": [f"{_KINDS[best[node].kind]} {best[node].text}" for node in present[:limit]],
        "omitted": max(0, count - len(best) + len(present) - limit),
        **context.answer(),
    }


def _prominence(context: QueryContext, node: Node) -> tuple[int, bool]:
    status = context.snapshot.node(node)
    return _STATES.index(status.state if status else "removed"), node.type != "topic"
