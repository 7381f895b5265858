"""Ranked search over names, client ids, groups, principals, fields, owners and tags, across all of history."""

from bisect import bisect_right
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
_WORD_STARTS = " .-_:/@=,"


class SearchIndex:
    """One string of every term, as `str.find` scans it faster than any loop over the terms could."""

    def __init__(self, node_index: NodeIndex) -> None:
        holders: dict[str, list[tuple[int, str, Node]]] = {}
        for node in paced(node_index.graph.nodes):
            identity, labels = node_index.identities[node], node_index.labels[node]
            fields = {field.name for description in node.descriptions for field in description.fields}
            client_ids = {*identity.client_ids, *(node.application.normalised_ids if node.application else ())}
            terms = (
                [node.name],
                identity.groups,
                client_ids,
                identity.principals,
                fields,
                [labels.owner],
                node_index.tags(node),
                [labels.description],
            )
            for kind, texts in enumerate(terms):
                for text in filter(None, texts):
                    holders.setdefault(text.casefold().replace("\n", " "), []).append((kind, text, node))
        self._holders = list(holders.values())
        self._starts = [0, *accumulate(len(term) + 1 for term in holders)]
        self._text = "\n".join(holders) + "\n"

    def matches(self, word: str) -> dict[Node, tuple[int, int, str]]:
        """For each node, its best match: how good (lower is better), of what kind, and the text."""
        best: dict[Node, tuple[int, int, str]] = {}
        text, place = self._text, self._text.find(word)
        while place >= 0:
            term = bisect_right(self._starts, place) - 1
            start, end = self._starts[term], self._starts[term + 1]
            if place == start:
                closeness = 0 if end - 1 - start == len(word) else 1
            else:
                closeness = 2 if text[place - 1] in _WORD_STARTS else 3
            for kind, original, node in self._holders[term]:
                match = (closeness * 2 + (3 if kind else 0), kind, original)
                if node not in best or match < best[node]:
                    best[node] = match
            place = text.find(word, end)
        return best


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
