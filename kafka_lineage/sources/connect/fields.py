"""Where a record's fields end up, as transforms rename, drop, wrap and unwrap them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from kafka_lineage.definitions import ColumnLink, Ref

Path = tuple[str, ...]


def path(dotted: str) -> Path:
    return tuple(dotted.split(".")) if dotted else ()


@dataclass(frozen=True, slots=True)
class _Link:
    """Everything under `source` lands under `target`, but for the parts in `unless`."""

    source: Path = ()
    target: Path = ()
    unless: frozenset[Path] = frozenset()
    kind: Literal["direct", "indirect"] = "direct"


@dataclass(frozen=True, slots=True)
class FieldMap:
    """Where each field of a record ends up. It starts as every field passing through unchanged."""

    links: frozenset[_Link] = frozenset({_Link()})

    def __or__(self, other: "FieldMap") -> Self:
        return type(self)(self.links | other.links)

    def extract(self, field: str) -> Self:
        """The record becomes that field's value."""
        wanted = path(field)
        return type(self)(frozenset(filter(None, (_inside(link, wanted) for link in self.links))))

    def wrap(self, field: str) -> Self:
        return type(self)(frozenset(replace(link, target=path(field) + link.target) for link in self.links))

    def keep(self, fields: Iterable[str]) -> Self:
        return type(self)(frozenset(link for field in fields for link in self.extract(field).wrap(field).links))

    def drop(self, fields: Iterable[str]) -> Self:
        dropped = [path(field) for field in fields]
        return type(self)(
            frozenset(
                replace(link, unless=link.unless | {p[len(link.target) :] for p in dropped if _starts(p, link.target)})
                for link in self.links
                if not any(_starts(link.target, p) for p in dropped)
            )
        )

    def rename(self, names: Mapping[str, str]) -> Self:
        moved = (link for old, new in names.items() for link in self.extract(old).wrap(new).links)
        return type(self)(self.drop(names).links.union(moved))

    def indirect(self) -> Self:
        return type(self)(frozenset(replace(link, kind="indirect") for link in self.links))

    def mask(self, fields: list[str]) -> Self:
        """A masked field still depends on its source, but no longer holds its values."""
        return self.drop(fields) | self.keep(fields).indirect()

    def flatten(self, delimiter: str, source_fields: Iterable[str]) -> Self:
        known = {path(field) for field in source_fields}
        leaves = known - {field[:end] for field in known for end in range(len(field))}
        return type(self)(
            frozenset(
                _Link(leaf, (delimiter.join(link.target + leaf[len(link.source) :]),), kind=link.kind)
                for link in self.links
                for leaf in leaves
                if _starts(leaf, link.source) and not any(_starts(leaf, link.source + p) for p in link.unless)
            )
        )

    def between(self, source: Ref, target: Ref) -> Iterator[ColumnLink]:
        for link in sorted(self.links, key=lambda link: (link.source, link.target, link.kind, sorted(link.unless))):
            star = () if link.source and link.target and not link.unless else ("*",)
            unless = tuple(sorted(".".join(link.source + part) for part in link.unless))
            yield ColumnLink(
                source, ".".join(link.source + star), target, ".".join(link.target + star), link.kind, unless
            )


def _starts(whole: Path, start: Path) -> bool:
    return whole[: len(start)] == start


def _inside(link: _Link, wanted: Path) -> _Link | None:
    if _starts(link.target, wanted):
        return replace(link, target=link.target[len(wanted) :])
    rest = wanted[len(link.target) :]
    if not _starts(wanted, link.target) or any(_starts(rest, part) for part in link.unless):
        return None
    unless = frozenset(part[len(rest) :] for part in link.unless if _starts(part, rest))
    return _Link(link.source + rest, (), unless, link.kind)


UNCHANGED = FieldMap()
