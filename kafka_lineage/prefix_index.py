"""Finds the few patterns that could match a name, as trying each on every name takes their product in time."""

import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from kafka_lineage.config import Patterns, listed

Item = TypeVar("Item")

_WILDCARD = re.compile(r"[*?[]")


class PrefixIndex(Generic[Item]):
    """Finds the items whose patterns could match a name, by the literal text that the patterns start with."""

    def __init__(self, entries: Iterable[tuple[Item, Iterable[str]]]) -> None:
        """Each item comes with some texts, and can only match a name that starts with one of them."""
        self._items: list[Item] = []
        self._by_start: dict[str, list[int]] = {}
        for item, starts in entries:
            for start in starts:
                self._by_start.setdefault(start, []).append(len(self._items))
            self._items.append(item)
        self._lengths = {len(start) for start in self._by_start}

    def __bool__(self) -> bool:
        return bool(self._items)

    def candidates(self, *names: str) -> list[Item]:
        """In the order given."""
        starts = {name[:length] for name in names for length in self._lengths}
        places = {place for start in starts for place in self._by_start.get(start, ())}
        return [self._items[place] for place in sorted(places)]


def starts_of(patterns: Patterns) -> list[str]:
    """Of shell-style patterns."""
    return [_WILDCARD.split(pattern, 1)[0] for pattern in listed(patterns)]
