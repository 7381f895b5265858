"""A query's output columns, named as ksqlDB names them, and where each comes from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from kafka_lineage.sources.ksqldb.expressions import (
    ROW_COLUMNS,
    WINDOW_COLUMNS,
    Origin,
    QuerySources,
    Relation,
    Value,
    computed,
)
from kafka_lineage.sources.ksqldb.syntax import SqlColumn, Tree, Type, name_of

_GENERATED = "KSQL_COL"
_OLD_KEY = "ROWKEY"


class Output(NamedTuple):
    """One column that a query selects."""

    name: str
    value: Value
    term: object
    """Equal for two ways of writing one column or expression."""
    is_key: bool = False


@dataclass(slots=True)
class Analysis:
    """A query's output columns, and the source columns that they depend on."""

    sources: dict[str, Relation]
    outputs: list[Output] = field(default_factory=list)
    conditions: tuple[Origin, ...] = ()
    """What filters, joins or groups the rows, and so bears on every column."""
    passed_through: list[Origin] = field(default_factory=list)
    """Stars whose columns are not known, and keep their names."""
    is_traced: bool = True
    """False if a star's columns are not known, and change their names."""
    is_windowed: bool = False

    @property
    def columns(self) -> tuple[SqlColumn, ...]:
        ordered = sorted(self.outputs, key=lambda output: not output.is_key)
        return tuple(SqlColumn(output.name, output.value.type, output.is_key) for output in ordered)

    @property
    def is_open(self) -> bool:
        return bool(self.passed_through) or not self.is_traced


class _Names:
    """Makes up names that no source column has: `KSQL_COL_0`, or `CITY` and then `CITY_1`."""

    def __init__(self, scope: QuerySources) -> None:
        self._taken = {self._split(name) for columns in scope.columns.values() for name in columns}
        self._numbers: dict[str, Iterator[int]] = defaultdict(count)

    def for_expression(self, tree: Tree) -> str:
        return self.next(name_of(tree.children[1]) if tree.data == "dereference" else _GENERATED)

    def next(self, wanted: str) -> str:
        base = self._split(wanted)[0]
        number = next(number for number in self._numbers[base] if (base, number) not in self._taken)
        return f"{base}_{number}" if number or base == _GENERATED else base

    @staticmethod
    def _split(name: str) -> tuple[str, int]:
        numbered = re.fullmatch(r"(.*)_([0-9]{1,9})", name, re.S)
        return (numbered[1], int(numbered[2])) if numbered else (name, 0)


def analyse(query: Tree, find: Callable[[str], Relation], types: Mapping[str, Type]) -> Analysis:
    return _Query(query, find, types).analyse()


class _Query:
    def __init__(self, query: Tree, find: Callable[[str], Relation], types: Mapping[str, Type]) -> None:
        items, first, joins, self._window, where, group_by, partition_by, having = query.children[:8]
        self._items, self._joins = items.children, joins.children
        self._group_by, self._partition_by = _listed(group_by), _listed(partition_by)
        self._tests = [*(join.children[3] for join in self._joins), *_listed(where, False), *_listed(having, False)]
        relations = (relation.children for relation in (first, *(join.children[1] for join in self._joins)))
        self._scope = QuerySources({name_of(alias or name): find(name_of(name)) for name, alias in relations}, types)
        self._scope.learn(query)
        self._result = Analysis(self._scope.sources)

    def analyse(self) -> Analysis:
        scope, result = self._scope, self._result
        if self._joins and not self._key_candidates(self._joins[-1]):
            sides = map(scope.value, _sides(self._joins[-1]))
            scope.join_key = _Names(scope).next(_OLD_KEY), Value(computed(sides))
        names = _Names(scope)
        for item in self._items:
            result.outputs += self._outputs(item, names)
        self._set_keys()
        deciding = [scope.value(tree) for tree in (*self._tests, *self._group_by, *self._partition_by)]
        if self._window or any(join.children[2] for join in self._joins):
            deciding += [scope.column(alias, "ROWTIME") for alias in scope.sources]
        result.conditions = computed(deciding, "indirect")
        inherits = not self._group_by and any(source.is_windowed for source in scope.sources.values())
        result.is_windowed = bool(self._window) or inherits
        return result

    def _outputs(self, item: Tree, names: _Names) -> Iterator[Output]:
        if item.data == "star":
            yield from self._star(name_of(item.children[0]) if item.children else None)
        elif item.data == "struct_star":
            whole = self._scope.value(item.children[0])
            if not whole.type.members:
                self._result.passed_through += whole.origins
            yield from (Output(name, value, None) for name, value in whole.members())
        else:
            tree, alias = item.children
            if alias:
                name = name_of(alias)
            else:
                name = self._column_name(tree) if tree.data == "reference" else names.for_expression(tree)
            yield Output(name, self._scope.value(tree), self._term(tree))

    def _column_name(self, reference: Tree) -> str:
        """In a join, a name that two sources have gets its source's alias in front."""
        name, owners = name_of(reference.children[-1]), self._scope.owners(reference)
        shared = sum(name in columns for columns in self._scope.columns.values()) > 1
        shared |= name in ROW_COLUMNS or (name in WINDOW_COLUMNS and not self._window)
        return f"{owners[0]}_{name}" if self._joins and shared and len(owners) == 1 else name

    def _star(self, only: str | None) -> Iterator[Output]:
        scope = self._scope
        if scope.join_key and not only:
            yield Output(*scope.join_key, term=scope.join_key[0])
        for alias, source in scope.sources.items():
            if only not in (None, alias):
                continue
            if source.is_open and self._joins:
                self._result.is_traced = False
            elif source.is_open:
                self._result.passed_through.append(Origin(alias, ()))
            for name in self._star_names(alias, repartitioned=bool(self._partition_by) and not only):
                yield Output(f"{alias}_{name}" if self._joins else name, scope.column(alias, name), (alias, name))

    def _star_names(self, alias: str, repartitioned: bool) -> list[str]:
        columns = self._scope.columns[alias].values()
        keys, values = [c.name for c in columns if c.is_key], [c.name for c in columns if not c.is_key]
        bounds = WINDOW_COLUMNS if self._joins and self._scope.sources[alias].is_windowed else ()
        if repartitioned:
            # After a join, ksqlDB no longer tells its own columns from the user's.
            return [*values, *(ROW_COLUMNS if self._joins else ()), *keys, *bounds]
        return [*keys, *bounds, *values]

    def _term(self, tree: Tree) -> object:
        if not hasattr(tree, "children"):
            return str(tree)
        if tree.data == "reference":
            name, owners = name_of(tree.children[-1]), self._scope.owners(tree)
            return (owners[0], name) if owners else name
        return name_of(tree) if tree.data == "name" else (str(tree.data), *map(self._term, tree.children))

    def _key_candidates(self, join: Tree) -> list[Tree]:
        """A full join has rows with either side missing, so neither side can be its key."""
        is_full = re.match(r"FULL|OUTER", join.children[0], re.I)
        return [] if is_full else [side for side in _sides(join) if side.data == "reference"]

    def _set_keys(self) -> None:
        scope, outputs = self._scope, self._result.outputs
        first_alias, first = next(iter(scope.sources.items()))
        own_keys: list[object] = [(first_alias, c.name) for c in scope.columns[first_alias].values() if c.is_key]
        if chosen := [tree for tree in self._partition_by or self._group_by if tree.data != "null"]:
            self._add_keys_that_a_star_implies(chosen)
            key, found = Value(computed(map(scope.value, chosen))), self._set_as_key(map(self._term, chosen))
        elif self._partition_by:
            return
        elif scope.join_key:
            key, found = scope.join_key[1], self._set_as_key([scope.join_key[0]])
        elif self._joins:
            sides = [self._term(side) for join in reversed(self._joins) for side in self._key_candidates(join)]
            # Tables keep the left one's key, even when they are joined on another column.
            terms = [*own_keys, *sides] if first.kind == "TABLE" else sides
            key = Value(computed(map(scope.value, _sides(self._joins[-1]))))
            found = any(self._set_as_key([term]) for term in terms) and not self._joins_on_unselected_old_key(sides)
        else:
            key = Value((Origin(first_alias, (_OLD_KEY,)),))
            found = self._set_as_key(own_keys) or own_keys != [(first_alias, _OLD_KEY)]
        # Since 0.10 a query must select its key. One that does not is older, and has a key called ROWKEY.
        if not found and not self._result.is_open and all(output.name != _OLD_KEY for output in outputs):
            outputs[:] = [Output(_OLD_KEY, key, None, True), *(output._replace(is_key=False) for output in outputs)]

    def _joins_on_unselected_old_key(self, sides: list[object]) -> bool:
        old = [(alias, _OLD_KEY) for alias, source in self._scope.sources.items() if not source.states_key_format]
        return any(term in sides for term in old) and not any(output.term in old for output in self._result.outputs)

    def _add_keys_that_a_star_implies(self, chosen: list[Tree]) -> None:
        if self._partition_by and any(item.data == "star" and not item.children for item in self._items):
            names, selected = _Names(self._scope), {output.term for output in self._result.outputs}
            for tree in chosen:
                if (term := self._term(tree)) not in selected:
                    selected.add(term)
                    name = self._column_name(tree) if tree.data == "reference" else names.for_expression(tree)
                    self._result.outputs.append(Output(name, self._scope.value(tree), term))

    def _set_as_key(self, terms: Iterable[object]) -> bool:
        """Says whether any of them is selected."""
        outputs, found = self._result.outputs, False
        first = {output.term: at for at, output in reversed(list(enumerate(outputs)))}
        for term in terms:
            if (at := first.get(term)) is not None:
                outputs[at], found = outputs[at]._replace(is_key=True), True
        return found


def _listed(clause: Tree | None, may_be_bracketed: bool = True) -> list[Tree]:
    trees = list(clause.children) if clause else []
    return list(trees[0].children) if may_be_bracketed and len(trees) == 1 and trees[0].data == "parentheses" else trees


def _sides(join: Tree) -> list[Tree]:
    """Of the equality that it joins on."""
    condition = join.children[3]
    parts = condition.children if condition.data == "expression" else [condition]
    at = next((at for at, part in enumerate(parts) if part.data == "operator" and part.children == ["="]), None)
    halves = [parts] if at is None else [parts[:at], parts[at + 1 :]]
    return [half[0] if len(half) == 1 else type(condition)("expression", half) for half in halves]
