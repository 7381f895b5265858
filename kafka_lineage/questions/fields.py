"""The columns of a topic or dataset, and where a column goes through a link. Names match in any case."""

from fnmatch import fnmatchcase

from kafka_lineage.definitions import ColumnLink, Field
from kafka_lineage.graph.declarations import fields_in
from kafka_lineage.graph.model import Node
from kafka_lineage.graph.snapshot import Snapshot

EVERY = "*"


def described_fields(snapshot: Snapshot, node: Node) -> tuple[Field, ...]:
    """With `removed` included, those of earlier versions too."""
    ever = "removed" in snapshot.include
    return fields_in([d for d in node.descriptions if d.since <= snapshot.at and (ever or snapshot.at < d.until)])


def fields_of(snapshot: Snapshot, node: Node) -> tuple[Field, ...]:
    """Those of its schema, or else those that its neighbours' column links name."""
    if fields := described_fields(snapshot, node):
        return fields
    names = {name.casefold(): name for name in _linked_columns(snapshot, node) if not name.endswith(EVERY)}
    return tuple(Field(name) for name in sorted(names.values()))


def _linked_columns(snapshot: Snapshot, node: Node) -> list[str]:
    names: list[str] = []
    for edge in node.edges if node.holds_data else ():
        names += snapshot.wiring(edge.other(node)).named_columns.get(node, ())
    return names


def columns_matching(snapshot: Snapshot, node: Node, pattern: str) -> list[str]:
    """The known columns that a name or pattern means. `email` also means `after.email` and `user.email`."""
    pattern = pattern.casefold()
    known = {name.casefold(): name for name in _linked_columns(snapshot, node) if not name.endswith(EVERY)}
    known |= {field.name.casefold(): field.name for field in described_fields(snapshot, node)}
    found = [
        name for folded, name in known.items() if fnmatchcase(folded, pattern) or fnmatchcase(folded, f"*.{pattern}")
    ]
    if not found and any(is_within(name, pattern) for name in known):
        return [pattern]
    return sorted(found)


def places_for(snapshot: Snapshot, node: Node, column: str) -> list[str]:
    """Where a column that no schema lists may be: at the top, or inside an envelope that a link names."""
    envelopes = {name.removesuffix(EVERY) for name in _linked_columns(snapshot, node) if name.endswith(EVERY)}
    return sorted({column, *(envelope + column for envelope in envelopes)})


def is_within(column: str, parent: str) -> bool:
    return not parent or column.casefold() == parent.casefold() or column.casefold().startswith(f"{parent.casefold()}.")


def carry(link: ColumnLink, column: str, upstream: bool) -> str | None:
    """The column at the other end of a link, if this one goes through it."""
    near, far = (link.target_column, link.source_column) if upstream else (link.source_column, link.target_column)
    asked, near_root, far_root = _root(column), _root(near), _root(far)
    if not upstream and any(is_within(asked, left_out) for left_out in link.unless):
        return None
    if is_within(near_root, asked):
        return far_root or EVERY
    if not is_within(asked, near_root):
        return None
    if link.kind == "indirect" or not near.endswith(EVERY):
        return far_root or EVERY
    rest = asked[len(near_root) :].lstrip(".")
    found = f"{far_root}.{rest}" if far_root and far.endswith(EVERY) else far_root or rest
    return None if upstream and any(is_within(found, left_out) for left_out in link.unless) else found


def _root(column: str) -> str:
    return column.removesuffix(EVERY).removesuffix(".") if column == EVERY or column.endswith(f".{EVERY}") else column
