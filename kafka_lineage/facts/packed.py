"""A small mapping in a third of a dict's memory, as a server holds two for each of millions of facts."""

import marshal
from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from functools import lru_cache
from sys import intern
from typing import Any, TypeVar

K = TypeVar("K", bound=str | tuple[str, ...])
V = TypeVar("V", bound=int | tuple[int, ...])


class Packed(Mapping[K, V]):
    """Read-only. Its keys are shared with all that have the same, and its numbers are kept as bytes."""

    __slots__ = ("_keys", "_values")

    def __init__(self, items: Mapping[K, V]) -> None:
        self._keys: tuple[K, ...] = _shared(tuple(items))
        self._values = marshal.dumps(tuple(items.values()))

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, key: K) -> V:
        return self.copy()[key]

    def __repr__(self) -> str:
        return repr(self.copy())

    def items(self) -> ItemsView[K, V]:
        return self.copy().items()

    def values(self) -> ValuesView[V]:
        return self.copy().values()

    def has_keys(self, keys: Iterable[K]) -> bool:
        """Whether it has just these, in any order."""
        return (given := tuple(keys)) == self._keys or set(given) == set(self._keys)

    def copy(self) -> dict[K, V]:
        """A dict, as a dict's `copy` gives."""
        return dict(zip(self._keys, marshal.loads(self._values)))  # noqa: B905  `strict` would take a third longer.


def packed(items: "dict[K, V] | Packed[K, V]") -> Packed[K, V]:
    return (Packed(items) if items else _EMPTY) if isinstance(items, dict) else items


@lru_cache(maxsize=2**17)
def _shared(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(intern(key) if isinstance(key, str) else tuple(map(intern, key)) for key in keys)


_EMPTY: Packed[Any, Any] = Packed({})
