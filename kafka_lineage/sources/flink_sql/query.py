"""Which columns of which tables a query's outputs come from."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.flink_sql.statements import Name
from kafka_lineage.sources.flink_sql.text import NAME, WORD, bracketed, name_of
from kafka_lineage.sources.ksqldb.syntax import STATEMENT_LIMIT

Tree = Any
"""An expression of sqlglot, which is only imported once there is SQL to read."""

_WINDOW = re.compile(r"\b(?:TABLE\s*\(\s*)?(?:TUMBLE|HOP|CUMULATE|SESSION)\s*\(\s*(?:DATA\s*=>\s*)?(?=TABLE\b)", re.I)
_COLUMN_LIMIT = 5000


class InputColumn(NamedTuple):
    """A column of a table that is read."""

    table: int
    """Its number among those that the statement reads."""
    column: str
    is_direct: bool = True
    is_copy: bool = True
    """Whether the value is the column itself, so that a field of one is a field of the other."""


@dataclass(slots=True)
class Rows:
    """The columns of a table, view or query in order, and the columns that decide which rows it has."""

    columns: list[tuple[str, frozenset[InputColumn]]] = field(default_factory=list)
    conditions: frozenset[InputColumn] = frozenset()
    open_table: int | None = None
    """The number of a table whose columns are not known, and which may so have any."""

    def get(self, path: list[str]) -> frozenset[InputColumn] | None:
        """Flink minds case, but a script that differs in it would not run."""
        found = [origins for name, origins in self.columns if name == path[0]]
        found = found or [origins for name, origins in self.columns if name.lower() == path[0].lower()]
        if not found:
            return None
        return frozenset(o._replace(column=".".join([o.column, *path[1:]])) if o.is_copy else o for o in found[0])

    def renamed(self, names: Iterable[str]) -> "Rows":
        columns = [(name, origins) for name, (_, origins) in zip(names, self.columns, strict=False)]
        return Rows(columns + self.columns[len(columns) :], self.conditions, self.open_table)


class Untraced(Exception):
    """A query's columns cannot be followed. The message says why."""


_Scope = list[tuple[str, Rows]]


def tables_named(query: str, is_known: Callable[[Name], bool]) -> list[Name]:
    """From its words alone, for a query that cannot be followed."""
    query = re.sub(
        r"\b(?:EXTRACT|TRIM|SUBSTRING|OVERLAY)\s*\([^()]*?\bFROM\b|\bDISTINCT\s+FROM\b", " ", query, flags=re.I
    )
    own = {name_of(name) for name in re.findall(rf"(?:\bWITH|,)\s*({WORD})\s+AS\s*\(", query, re.I)}
    found = re.findall(rf"(?:\b(FROM|JOIN|TABLE)\s+|,\s*)(?!(?:TABLE|LATERAL)\b)({NAME})(?!\s*\()", query, re.I)
    return [name for word, each in found if (name := name_of(each)) not in own and (word or is_known(name))]


def trace(query: str, find: Callable[[Name], Rows]) -> Rows:
    """`find` is called for each use of a table or view."""
    import sqlglot

    if len(query) > STATEMENT_LIMIT:
        raise Untraced(f"it is longer than {STATEMENT_LIMIT:,} characters")
    if re.search(r"\bMATCH_RECOGNIZE\b", query, re.I):
        raise Untraced("MATCH_RECOGNIZE is not followed")
    try:
        return _Tracer(find).rows(sqlglot.parse_one(_standard(query), read="spark"), [], {})
    except (sqlglot.errors.SqlglotError, BadInput):
        raise Untraced("its syntax is not known") from None
    except RecursionError:
        raise Untraced("it nests too deeply") from None


def _standard(query: str) -> str:
    """Flink's own forms, as standard SQL that uses the same columns."""
    query = re.sub(rf"\bFOR\s+SYSTEM_TIME\s+AS\s+OF\s+{NAME}(\s*\(\s*\))?", " ", query, flags=re.I)
    query = re.sub(r"\bLATERAL\s+TABLE\s*\(", "UNNEST(", query, flags=re.I)
    query = re.sub(r"\b(AS\s+TIMESTAMP)_LTZ\b", r"\1", query, flags=re.I)
    query = re.sub(r"\b(ARRAY|MAP)\s*\[", r"_items[", query, flags=re.I)
    query = re.sub(r"(\bINTERVAL\s+'[^']*'\s+\w+)\s*\(\d+\)", r"\1", query, flags=re.I)
    while window := _WINDOW.search(query):
        _, end = bracketed(query, query.index("(", window.start()))
        call = query[window.end() : end]
        table, time = re.match(rf"TABLE\s+({NAME})", call, re.I), re.search(rf"DESCRIPTOR\s*\(\s*({WORD})", call, re.I)
        if not (table and time):
            raise Untraced("a window's table is not a plain name")
        bounds = ", ".join(f"_window({time[1]}) AS window_{each}" for each in ("start", "end", "time"))
        query = f"{query[: window.start()]}(SELECT *, {bounds} FROM {table[1]}){query[end:]}"
    return re.sub(r"\bSESSION\s*\(", "_window(", query, flags=re.I)


def _indirect(origins: Iterable[InputColumn]) -> frozenset[InputColumn]:
    return frozenset(origin._replace(is_direct=False, is_copy=False) for origin in origins)


class _Tracer:
    def __init__(self, find: Callable[[Name], Rows]) -> None:
        self._find = find

    def rows(self, tree: Tree, outer: list[_Scope], named: dict[str, Rows]) -> Rows:
        clause = tree.args.get("with_") or tree.args.get("with")
        for each in clause.expressions if clause else ():
            named = named | {each.alias: self.rows(each.this, outer, named).renamed(each.alias_column_names)}
        if tree.key in ("subquery", "paren", "lateral"):
            return self.rows(tree.this, outer, named)
        if tree.key == "select":
            return self._select(tree, outer, named)
        if tree.key == "values":
            return Rows([(f"EXPR${n}", frozenset()) for n, _ in enumerate(tree.expressions[0].expressions)])
        if tree.key not in ("union", "intersect", "except"):
            raise Untraced("its syntax is not known")
        left, right = self.rows(tree.this, outer, named), self.rows(tree.expression, outer, named)
        if len(left.columns) != len(right.columns):
            raise Untraced("the sides of a UNION differ in their columns")
        conditions = left.conditions | right.conditions
        if tree.key != "union":
            return Rows(left.columns, conditions | _indirect(o for _, os in left.columns + right.columns for o in os))
        return Rows([(name, a | b) for (name, a), (_, b) in zip(left.columns, right.columns, strict=True)], conditions)

    def _select(self, tree: Tree, outer: list[_Scope], named: dict[str, Rows]) -> Rows:
        scope: _Scope = []
        scopes, start = [scope, *outer], tree.args.get("from_") or tree.args.get("from")
        joins = tree.args.get("joins") or []
        if tree.args.get("laterals") or any(join.method for join in joins):
            raise Untraced("its kind of join is not followed")
        for item in [each.this for each in ([start] if start else []) + joins]:
            scope.append((item.alias_or_name, self._source(item, scopes, named).renamed(item.alias_column_names)))
        columns: list[tuple[str, frozenset[InputColumn]]] = []
        shared = [name.name for join in joins for name in join.args.get("using") or ()]
        for item in tree.expressions:
            if item.key == "star" or (item.key == "column" and item.this.key == "star"):
                chosen = [rows for alias, rows in scope if item.key == "star" or alias == item.table]
                if not chosen or shared or any(rows.open_table is not None for rows in chosen):
                    raise Untraced("not every column behind its * is known")
                columns += [column for rows in chosen for column in rows.columns]
            else:
                columns.append((item.alias_or_name or f"EXPR${len(columns)}", self._value(item, scopes, named)))
            if len(columns) > _COLUMN_LIMIT:
                raise Untraced(f"it has more than {_COLUMN_LIMIT:,} columns")
        tests = [tree.args.get(key) for key in ("where", "group", "having", "qualify")]
        tests += [*(join.args.get("on") for join in joins), *(tree.args.get("windows") or ())]
        tests += [tree.args.get("order")] if tree.args.get("limit") else []
        with_outputs = [scope, [("", Rows(columns))], *outer]
        used = [origin for test in tests if test for origin in self._value(test, with_outputs, named)]
        used += [origin for name in shared for _, rows in scope for origin in rows.get([name]) or ()]
        return Rows(columns, _indirect(used).union(*(rows.conditions for _, rows in scope)))

    def _source(self, item: Tree, scopes: list[_Scope], named: dict[str, Rows]) -> Rows:
        if item.key == "table":
            if item.this.key != "identifier" or item.args.get("joins"):
                raise Untraced("a table function is not followed")
            name = tuple(part.name for part in item.parts)
            return named[name[0]] if len(name) == 1 and name[0] in named else self._find(name)
        if item.key == "unnest":
            origins = frozenset(
                o._replace(is_copy=False) for each in item.expressions for o in self._value(each, scopes, named)
            )
            if not item.alias_column_names:
                raise Untraced("the columns of an UNNEST or a table function are not named")
            return Rows([(name, origins) for name in item.alias_column_names], _indirect(origins))
        return self.rows(item, scopes, named)

    def _value(self, tree: Tree, scopes: list[_Scope], named: dict[str, Rows]) -> frozenset[InputColumn]:
        if tree.key in ("alias", "paren"):
            return self._value(tree.this, scopes, named)
        if tree.key == "column":
            return self._column([part.name for part in tree.parts], scopes)
        if tree.key in ("select", "subquery", "union"):
            rows = self.rows(tree, scopes, named)
            return rows.conditions.union(*(origins for _, origins in rows.columns))
        found: set[InputColumn] = set()
        for child in tree.iter_expressions():
            origins = self._value(child, scopes, named)
            is_test = (tree.key in ("if", "case") and child.arg_key == "this") or tree.key == "where"
            is_test |= tree.key == "window" and child.arg_key != "this"
            found |= _indirect(origins) if is_test else {origin._replace(is_copy=False) for origin in origins}
        return frozenset(found)

    def _column(self, path: list[str], scopes: list[_Scope]) -> frozenset[InputColumn]:
        for scope in scopes:
            places = [(rows, path[n + 1 :]) for n in range(len(path) - 1) for alias, rows in scope if alias == path[n]]
            places = places[:1] + [(rows, path) for _, rows in scope]
            for rows, rest in places:
                if (found := rows.get(rest)) is not None:
                    return found
            if unknown := [(rows.open_table, rest) for rows, rest in places if rows.open_table is not None]:
                is_qualified = len(unknown[0][1]) < len(path)
                return frozenset(
                    InputColumn(table, ".".join(rest)) for table, rest in unknown[: 1 if is_qualified else None]
                )
        if len(path) == 1 and path[0].upper() in _NO_COLUMNS:
            return frozenset()
        raise Untraced(f"no table of it has a column {'.'.join(path)[:100]}")


_NO_COLUMNS = {
    *("_ITEMS", "LOCALTIME", "LOCALTIMESTAMP", "CURRENT_TIME", "CURRENT_DATE", "CURRENT_TIMESTAMP"),
    *("MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR"),
}
