"""Parses one statement. Expressions stay as the parser's trees, whose shapes `grammar.lark` gives."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import TYPE_CHECKING, Any, NamedTuple

from kafka_lineage.sources.ksqldb.text import identifier, unquoted

if TYPE_CHECKING:
    from lark import Lark

STATEMENT_LIMIT = 200_000
DEPTH_LIMIT = 150

Tree = Any
"""A `lark.Tree`, which is only imported once there is SQL to read."""


@dataclass(frozen=True)
class Type:
    """A ksqlDB data type."""

    text: str = ""
    members: tuple["SqlColumn", ...] = ()
    """Of a struct, or of the structs in an array or map."""

    @functools.cached_property
    def member_types(self) -> dict[str, "Type"]:
        return {member.name: member.type for member in reversed(self.members)}


class SqlColumn(NamedTuple):
    """A column of a stream or table, or a member of a struct."""

    name: str
    type: Type = Type()
    is_key: bool = False


class Unreadable(Exception):
    """A statement cannot be parsed. The message says where and quotes nothing, as a connector's holds secrets."""


@functools.cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(resources.files(__package__).joinpath("grammar.lark").read_text(), parser="lalr")


def parse(statement: str) -> Tree:
    from lark import Tree as Branch
    from lark import UnexpectedInput

    if len(statement) > STATEMENT_LIMIT:
        raise Unreadable(f"it is longer than {STATEMENT_LIMIT:,} characters")
    try:
        tree = _parser().parse(statement)
    except UnexpectedInput as error:
        raise Unreadable(f"its syntax is not known at line {error.line}, column {error.column}") from None
    level = [tree]
    for _ in range(DEPTH_LIMIT):
        if not (level := [child for branch in level for child in branch.children if isinstance(child, Branch)]):
            return tree
    raise Unreadable(f"it nests more than {DEPTH_LIMIT} deep")


def name_of(tree: Tree) -> str:
    return identifier(str(tree.children[0]))


def properties_of(tree: Tree | None) -> dict[str, str]:
    """With keys as they were written."""
    pairs = (entry.children for entry in tree.children) if tree else ()
    return {unquoted(str(getattr(key, "children", [key])[0])): unquoted(str(value)) for key, value in pairs}


def column_of(tree: Tree, types: Mapping[str, Type]) -> SqlColumn:
    name, kind, *constraint = tree.children
    return SqlColumn(name_of(name), type_of(kind, types), any(token and token.type == "KEY" for token in constraint))


def type_of(tree: Tree, types: Mapping[str, Type]) -> Type:
    """`types` are those of `CREATE TYPE`."""
    written, arguments, sizes = tree.children
    name = name_of(written)
    inner = [child for child in arguments.children if child] if arguments else []
    if name == "STRUCT":
        return Type(name, tuple(column_of(member, types) for member in inner if member.data == "member"))
    if held := [type_of(child, types) for child in inner if child.data == "type"]:
        return Type(f"{name}<{', '.join(each.text for each in held)}>", held[-1].members)
    return types.get(name) or Type(f"{name}({', '.join(sizes.children)})" if sizes else name)
