"""Which source columns an expression's value comes from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kafka_lineage.sources.ksqldb.syntax import SqlColumn, Tree, Type, name_of, type_of

ROW_COLUMNS = ("ROWTIME", "ROWPARTITION", "ROWOFFSET")
WINDOW_COLUMNS = ("WINDOWSTART", "WINDOWEND")

_TIME_UNITS = {unit + s for unit in ("DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND") for s in ("", "S")}
# What these return has the fields of their first argument, or for the second set, of any.
_KEEP_FIRST = {"AS_VALUE", "EXPLODE", "LATEST_BY_OFFSET", "EARLIEST_BY_OFFSET", "COLLECT_LIST", "COLLECT_SET", "SLICE"}
_KEEP_ANY = {"COALESCE", "IFNULL", "ARRAY_CONCAT"}


@dataclass(frozen=True, slots=True)
class Relation:
    """A stream or table."""

    name: str
    topic: str | None = None
    kind: str = "STREAM"
    columns: tuple[SqlColumn, ...] = ()
    is_open: bool = True
    """Whether it has more columns than we know, as when Schema Registry supplies them."""
    is_windowed: bool = False
    timestamp: str = ""
    """The column that gives a row its time."""
    states_key_format: bool = False


class Origin(NamedTuple):
    """A source column, or a field inside one, that a value comes from."""

    alias: str
    path: tuple[str, ...]
    into: tuple[str, ...] = ()
    """The field of the value that it fills."""
    is_copy: bool = True
    """Whether the fields inside it keep their names."""
    kind: Literal["direct", "indirect"] = "direct"


class Value(NamedTuple):
    """An expression's type, and the source columns that it comes from."""

    origins: tuple[Origin, ...] = ()
    type: Type = Type()

    def member(self, name: str) -> "Value":
        origins = []
        for origin in self.origins:
            if origin.into[:1] == (name,):
                origins.append(origin._replace(into=origin.into[1:]))
            elif not origin.into:
                origins.append(origin._replace(path=(*origin.path, name)) if origin.is_copy else origin)
        return Value(tuple(origins), self.type.member_types.get(name, Type()))

    def members(self) -> Iterator[tuple[str, "Value"]]:
        filling: dict[tuple[str, ...], list[Origin]] = defaultdict(list)
        for origin in self.origins:
            filling[origin.into[:1]].append(origin)
        for name, _, _ in self.type.members:
            yield name, Value((*filling[name,], *filling[()]), self.type).member(name)


def computed(values: Iterable[Value], kind: Literal["direct", "indirect"] = "direct") -> tuple[Origin, ...]:
    return tuple(
        Origin(origin.alias, origin.path, (), False, kind if origin.kind == "direct" else "indirect")
        for value in values
        for origin in value.origins
    )


@dataclass(slots=True)
class QuerySources:
    """The sources of one query, by alias."""

    sources: dict[str, Relation]
    types: Mapping[str, Type]
    columns: dict[str, dict[str, SqlColumn]] = field(init=False)
    join_key: tuple[str, Value] | None = None
    """The column that a join makes up, where no source's can be its key."""

    def __post_init__(self) -> None:
        self.columns = {alias: {c.name: c for c in source.columns} for alias, source in self.sources.items()}

    def learn(self, query: Tree) -> None:
        """A column that the query names exists, though a schema that we lack may be all that declares it."""
        for reference in query.find_data("reference"):
            *alias, name = map(name_of, reference.children)
            if alias and alias[0] in self.columns and name not in (*ROW_COLUMNS, *WINDOW_COLUMNS):
                self.columns[alias[0]].setdefault(name, SqlColumn(name, is_key=name == "ROWKEY"))

    def owners(self, reference: Tree) -> list[str]:
        """Several, if it is not known which of them has it."""
        *alias, name = map(name_of, reference.children)
        if alias and alias[0] in self.sources:
            return alias
        if known := [each for each, columns in self.columns.items() if name in columns]:
            return known
        if name in _TIME_UNITS or (self.join_key and name == self.join_key[0]):
            return []
        return [each for each, source in self.sources.items() if source.is_open] or list(self.sources)

    def column(self, alias: str, name: str) -> Value:
        if known := self.columns[alias].get(name):
            return Value((Origin(alias, (name,)),), known.type)
        if name == "ROWTIME" and (timestamp := self.sources[alias].timestamp):
            return Value((Origin(alias, (timestamp,)),), Type("BIGINT"))
        if name in (*ROW_COLUMNS, *WINDOW_COLUMNS):
            return Value((), Type("INTEGER" if name == "ROWPARTITION" else "BIGINT"))
        return Value((Origin(alias, (name,)),))

    def value(self, tree: Tree, bound: frozenset[str] = frozenset()) -> Value:
        """`bound` holds the arguments of the lambdas around it."""
        parts = tree.children
        match tree.data:
            case "reference":
                return self._reference(tree, bound)
            case "dereference":
                return self.value(parts[0], bound).member(name_of(parts[1]))
            case "subscript" if parts[0].data == "reference" and name_of(parts[0].children[-1]) == "ARRAY":
                return _any_of([self.value(part, bound) for part in parts[1:]])._replace(type=Type("ARRAY"))
            case "subscript":
                whole = self.value(parts[0], bound)
                return Value(whole.origins + computed(self._values(parts[1:], bound)), _element(whole.type))
            case "cast":
                return self.value(parts[0], bound)._replace(type=type_of(parts[1], self.types))
            case "call":
                return self._call(name_of(parts[0]), parts[1:], bound)
            case "lambda":
                names = {name_of(each.children[0]) for each in parts[0].find_data("reference")}
                return self.value(parts[1], bound | names)
            case "case":
                tests = [parts[0], *(when.children[0] for when in parts[1:-1])]
                chosen = _any_of(list(self._values([*(when.children[1] for when in parts[1:-1]), parts[-1]], bound)))
                return chosen._replace(origins=chosen.origins + computed(self._values(tests, bound), "indirect"))
            case "literal" | "null" | "operator":
                return Value()
        return Value(computed(self._values(parts, bound)))

    def _values(self, trees: Iterable[Tree], bound: frozenset[str]) -> Iterator[Value]:
        return (self.value(tree, bound) for tree in trees if tree is not None)

    def _reference(self, tree: Tree, bound: frozenset[str]) -> Value:
        *qualifier, name = map(name_of, tree.children)
        if not qualifier and name in bound:
            return Value()
        if not qualifier and self.join_key and name == self.join_key[0]:
            return self.join_key[1]
        if qualifier and qualifier[0] not in self.sources:
            # Before 5.0 a dot also reached into a struct.
            return self._reference(type(tree)("reference", tree.children[:1]), bound).member(name)
        return _any_of([self.column(alias, name) for alias in self.owners(tree)])

    def _call(self, function: str, arguments: list[Tree], bound: frozenset[str]) -> Value:
        if function == "STRUCT" and all(
            a.data == "assignment" and a.children[0].data == "reference" for a in arguments
        ):
            members = {name_of(a.children[0].children[0]): self.value(a.children[1], bound) for a in arguments}
            origins = (o._replace(into=(name, *o.into)) for name, value in members.items() for o in value.origins)
            return Value(tuple(origins), Type("STRUCT", tuple(SqlColumn(name, v.type) for name, v in members.items())))
        values = list(self._values(arguments, bound))
        if function in _KEEP_ANY:
            return _any_of(values)
        if function in _KEEP_FIRST and values:
            first = values[0].type
            kind = _element(first) if function == "EXPLODE" else first
            kind = Type(f"ARRAY<{first.text}>", first.members) if function.startswith("COLLECT") else kind
            return Value(values[0].origins + computed(values[1:]), kind)
        return Value(computed(values), Type("BIGINT" if function.startswith("COUNT") else ""))


def _any_of(values: list[Value]) -> Value:
    kind = next((value.type for value in values if value.type.text), Type())
    return Value(tuple(origin for value in values for origin in value.origins), kind)


def _element(kind: Type) -> Type:
    inner = kind.text.partition("<")[2].removesuffix(">")
    return Type(inner.partition(", ")[2] if kind.text.startswith("MAP") else inner, kind.members)
