"""Runs the steps of scripts as Flink would, to learn what each insert reads and writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kafka_lineage.facts import Statement
from kafka_lineage.sources.flink_sql.query import InputColumn, Rows, Untraced, tables_named, trace
from kafka_lineage.sources.flink_sql.statements import Name, ScriptStep, TableColumn

_DEFAULT = ("default_catalog", "default_database")
_USES_LIMIT = 1000
"""Of tables and views in one insert, with its views written out."""


@dataclass(frozen=True, slots=True)
class CatalogTable:
    """A table or view, under its catalog, database and name."""

    name: Name
    columns: tuple[TableColumn, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    view: ScriptStep | None = None
    catalog: dict[str, str] | None = None
    """The options of its catalog, if a script makes that."""
    is_declared: bool = True
    is_certain: bool = True
    """False if several other files make it, each in its own way."""


@dataclass(slots=True)
class Insert:
    """One query that fills a table."""

    step: ScriptStep
    targets: list[CatalogTable]
    sources: list[CatalogTable] = field(default_factory=list)
    rows: Rows | None = None
    problem: str = ""


class Session:
    """The tables that one file sees: its own as it makes them, and those that the other files leave."""

    def __init__(self, others: Sequence["Session"] = ()) -> None:
        self.tables: dict[Name, CatalogTable] = {}
        self.catalogs: dict[str, dict[str, str]] = {}
        self.declared: list[CatalogTable] = []
        self._others = others
        self._place: Name = _DEFAULT

    def run(self, steps: Sequence[ScriptStep]) -> Iterator[ScriptStep]:
        """Gives each insert when its turn comes."""
        for step in steps:
            name = self._full(step.name)
            if step.kind == "insert":
                yield step
            elif step.kind == "catalog":
                self.catalogs[step.name[-1]] = step.options
            elif step.kind == "use-catalog":
                self._place = (step.name[-1], self._database_of(step.name[-1]))
            elif step.kind == "use":
                self._place = (self._place[0], *step.name)[-2:]
            elif step.kind == "drop":
                self.tables.pop(name, None)
            elif step.kind == "alter":
                old, new_name = self.find(step.name)[0], self._full(step.like or step.name)
                self.tables.pop(name, None)
                self.tables[new_name] = replace(old, name=new_name, options=old.options | step.options)
            elif step.kind == "view":
                self.tables[name] = CatalogTable(name, view=step)
            elif not (step.if_new and name in self.tables):
                base = self.find(step.like)[0] if step.like else CatalogTable(name)
                own = {column.name for column in step.columns}
                columns = (*(column for column in base.columns if column.name not in own), *step.columns)
                options = (base.options if step.like_options else {}) | step.options
                self.tables[name] = CatalogTable(name, columns, options, catalog=self._catalog(name[0]))
                self.declared.append(self.tables[name])

    def find(self, written: Name) -> list[CatalogTable]:
        name = self._full(written)
        if name in self.tables:
            return [self.tables[name]]
        found = [other.tables[name] for other in self._others if name in other.tables]
        if not found and len(written) == 1 and self._place == _DEFAULT:
            # Another file, run first, may have chosen the catalog and database.
            found = [table for other in self._others for table in other.tables.values() if table.name[-1] == name[-1]]
        found = [table for index, table in enumerate(found) if table not in found[:index]]
        if len(found) > 1:
            return [replace(table, is_certain=False) for table in found]
        return found or [CatalogTable(name, catalog=self._catalog(name[0]), is_declared=False)]

    def follow(self, step: ScriptStep) -> Insert:
        targets = [replace(table, options=table.options | step.options) for table in self.find(step.name)]
        insert = Insert(step, targets)
        try:
            insert.rows = self._rows(step, insert.sources, (), [0])
        except Untraced as error:
            insert.problem = str(error)
            insert.sources = list(self._sources(step, set()))
        return insert

    def _rows(self, step: ScriptStep, sources: list[CatalogTable], within: tuple[Name, ...], uses: list[int]) -> Rows:
        hints = list(step.hints)

        def rows_of(name: Name) -> Rows:
            uses[0] += 1
            table, *rivals = self.find(name)
            if rivals or table.name in within or uses[0] > _USES_LIMIT:
                raise Untraced(f"{name[-1]} is made in several ways" if rivals else "its views nest too deeply")
            if table.view:
                rows = self._rows(table.view, sources, (*within, table.name), uses)
                return rows.renamed(column.name for column in table.view.columns)
            if hint := next((hint for hint in hints if hint.table == name[-1]), None):
                hints.remove(hint)
                table = replace(table, options=table.options | hint.options)
            sources.append(table)
            return _table_rows(table, len(sources) - 1)

        return trace(step.query, rows_of)

    def _sources(self, step: ScriptStep, seen: set[Name]) -> Iterator[CatalogTable]:
        for name in dict.fromkeys(tables_named(step.query, lambda name: self.find(name)[0].is_declared)):
            for table in self.find(name):
                if not table.view:
                    overrides = [hint.options for hint in step.hints if hint.table == name[-1]] or [{}]
                    yield from (replace(table, options=table.options | options) for options in overrides)
                elif table.name not in seen and len(seen) < _USES_LIMIT // 2:
                    seen.add(table.name)
                    yield from self._sources(table.view, seen)

    def _full(self, written: Name) -> Name:
        return (*self._place[: max(0, 3 - len(written))], *written[-3:])

    def _catalog(self, name: str) -> dict[str, str] | None:
        return next((each.catalogs[name] for each in (self, *self._others) if name in each.catalogs), None)

    def _database_of(self, catalog: str) -> str:
        return (
            _DEFAULT[1] if catalog == _DEFAULT[0] else (self._catalog(catalog) or {}).get("default-database", "default")
        )


def _table_rows(table: CatalogTable, number: int) -> Rows:
    """Metadata, such as a record's time, is no field of the record."""
    physical = {column.name for column in table.columns if column.kind == "physical"}
    columns = []
    for column in table.columns:
        if column.kind == "physical":
            columns.append((column.name, frozenset([InputColumn(number, column.name)])))
        elif column.kind != "field":
            used = frozenset(InputColumn(number, name, is_copy=False) for name in column.uses if name in physical)
            columns.append((column.name, used))
    return Rows(columns, open_table=None if physical else number)


def sessions(scripts: Sequence[Statement[tuple[ScriptStep, ...]]]) -> list[Session]:
    """A fresh one for each script, which knows what the others leave when they are run alone."""
    alone = [Session() for _ in scripts]
    for _ in range(2):  # A table may be LIKE one of another file.
        for session, script in zip(alone, scripts, strict=True):
            list(session.run(script.value or ()))
        alone = [Session([other for other in alone if other is not session]) for session in alone]
    return alone
