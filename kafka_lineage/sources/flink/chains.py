"""The operators inside a vertex, which Flink gives only as text.

The vertex's name, `a -> (b, c -> d)`, has the names that metrics go by, but a name may hold a comma or an arrow. Its
description is a true tree, but shows some operators by what they do. So the tree guides the reading of the name.
"""

import html
import re

import msgspec

from kafka_lineage.sources.openlineage.secrets import scrub

DESCRIPTION_LIMIT = 600
OPERATOR_LIMIT = 300

_BRANCH = re.compile(r"((?::  |   )*)[:+]- (.*)", re.DOTALL)
_SQL_NUMBER = re.compile(r"(\[\d+\]):")


class Operator(msgspec.Struct, frozen=True):
    """One operator in a vertex's chain."""

    name: str
    description: str
    parent: int | None
    """Its place in the chain, which lists every parent before its children."""


def metric_name(name: str) -> str:
    return re.sub(r"[ ,.:]", "_", name[:80])


def operators_of(name: str, description: str) -> list[Operator]:
    """The whole chain as one operator, if the two texts do not agree."""
    name = re.sub(r"^\[vertex-\d+\]", "", name)
    tree = _tree(description)
    names = _Names(name, tree).read() if len(tree) <= OPERATOR_LIMIT else None
    if names is None:
        return [Operator(_shown(name), _shown("\n".join(text for text, _ in tree)), None)]
    return [Operator(_shown(own), _shown(text), parent) for own, (text, parent) in zip(names, tree, strict=True)]


def _shown(text: str) -> str:
    return scrub(text, DESCRIPTION_LIMIT)


def _tree(description: str) -> list[tuple[str, int | None]]:
    first, *lines = (html.unescape(line) for line in description.removesuffix("<br/>").split("<br/>"))
    nodes: list[tuple[str, int | None]] = [(first, None)]
    path = [0]
    for line in lines:
        branch = _BRANCH.fullmatch(line)
        if branch and (depth := len(branch[1]) // 3) < len(path):
            nodes.append((branch[2], path[depth]))
            path[depth + 1 :] = [len(nodes) - 1]
        else:
            nodes[-1] = (f"{nodes[-1][0]}\n{line}", nodes[-1][1])
    return nodes


class _Names:
    def __init__(self, text: str, tree: list[tuple[str, int | None]]) -> None:
        self._rest, self._tree = text, tree
        self._names: list[str] = []

    def read(self) -> list[str] | None:
        return self._names if self._chain(0, "") and not self._rest else None

    def _chain(self, index: int, closer: str) -> bool:
        """Reads one operator and all behind it, up to `closer`, or to the end if that is empty."""
        children = [child for child, (_, parent) in enumerate(self._tree) if parent == index]
        if not self._own_name(self._tree[index][0], " -> " if children else closer):
            return False
        if len(children) < 2:
            return not children or (self._take(" -> ") and self._chain(children[0], closer))
        closers = [*[", "] * (len(children) - 1), ")"]
        branches = zip(children, closers, strict=True)
        return self._take(" -> (") and all(self._chain(child, end) and self._take(end) for child, end in branches)

    def _own_name(self, description: str, closer: str) -> bool:
        if not closer:
            length = len(self._rest)
        elif self._rest.startswith(description + closer):
            length = len(description)
        else:
            number = _SQL_NUMBER.match(description)
            length = self._rest.find(closer, max(0, self._rest.find(number[1])) if number else 0)
        self._names.append(self._rest[:length])
        self._rest = self._rest[length:]
        return length > 0

    def _take(self, text: str) -> bool:
        found = self._rest.startswith(text)
        self._rest = self._rest.removeprefix(text)
        return found
