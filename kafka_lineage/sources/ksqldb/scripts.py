"""Runs `.sql` files in the order of their names, as migrations are run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

from kafka_lineage.definitions import Field
from kafka_lineage.facts import Statement
from kafka_lineage.sources.ksqldb.catalog import Catalog
from kafka_lineage.sources.ksqldb.expressions import Relation
from kafka_lineage.sources.ksqldb.queries import Query
from kafka_lineage.sources.ksqldb.statements import SOURCE_PREFIX
from kafka_lineage.sources.ksqldb.text import NAME, TOPIC_PREFIX, identifier, sketch, unquoted

PASSES = 4
"""A file may use a stream that a later one makes, so they are run again with what the last pass found."""

_DROP = re.compile(rf"DROP\s+(?:STREAM|TABLE)\s+(?:IF\s+EXISTS\s+)?({NAME})", re.I)
_TERMINATE = re.compile(rf"TERMINATE\s+({NAME})", re.I)
_CREATE = re.compile(r"CREATE\s+(?P<replace>OR\s+REPLACE\s+)?(SOURCE\s+)?\w+\s+(?P<if_new>IF\s+NOT\s+EXISTS)?", re.I)


@dataclass(slots=True)
class Scripts:
    """The streams, tables and queries that a set of SQL files makes.

    What stands once all have run. Files that make one name each in their own way are taken as unrelated.
    """

    catalog: Catalog
    sources: dict[tuple[str, str], Relation] = field(default_factory=dict)
    """By file and name."""
    problems: dict[tuple[str, str], str] = field(default_factory=dict)

    _files: dict[str, set[str]] = field(default_factory=dict)
    """Those that have made each name."""
    _started: list[Query | None] = field(default_factory=list)
    """None once it has ended."""
    _places: dict[str, list[int]] = field(default_factory=dict)
    """In `_started`, by a query's id, the start of that, and its sink's name."""

    @property
    def queries(self) -> list[Query]:
        return list(filter(None, self._started))

    def run(self, script: Statement[tuple[str, ...]]) -> None:
        file, numbers = script.key.source, count()
        self.catalog.topic_prefix = ""
        for sql in script.value or ():
            if prefix := TOPIC_PREFIX.fullmatch(sql):
                self.catalog.topic_prefix = unquoted(prefix[1]) if prefix[1] else ""
            elif dropped := _DROP.match(sql):
                self._drop(identifier(dropped[1]))
            elif ended := _TERMINATE.match(sql):
                self._terminate(identifier(ended[1]))
            elif not re.match(r"DROP\b", sql, re.I) and self._takes_effect(sql):
                effect = self.catalog.run(sql)
                if effect.created:
                    self.sources[file, effect.created.name] = effect.created
                    self._files.setdefault(effect.created.name, set()).add(file)
                    self.problems[file, effect.created.name] = "" if effect.id else effect.problem
                if effect.id:
                    query_id = effect.id + str(next(numbers)) if effect.id.endswith("_") else effect.id
                    system = f"{script.key.subject} ({file.removeprefix(SOURCE_PREFIX)})"
                    details = {"file": script.key.subject}
                    self._start(Query(id=query_id, sql=sql, effect=effect, system=system, details=details))

    def _start(self, query: Query) -> None:
        effect = query.effect
        for name in {query.id, effect.id, *(each.name for each in (effect.sink, effect.created) if each)}:
            self._places.setdefault(name, []).append(len(self._started))
        self._started.append(query)

    def _running(self, name: str) -> list[tuple[int, Query]]:
        running = [(place, query) for place in self._places.get(name, ()) if (query := self._started[place])]
        self._places[name] = [place for place, _ in running]
        return running

    def _takes_effect(self, sql: str) -> bool:
        create, outline = _CREATE.match(sql), sketch(sql)
        if not (create and outline and outline.target in self.catalog.sources):
            return True
        if create["replace"]:
            self._drop(outline.target, with_inserts=False)
        return not create["if_new"]

    def _drop(self, name: str, with_inserts: bool = True) -> None:
        """Only the last of that name, as an earlier one is an unrelated file's."""
        if (source := self.catalog.sources.pop(name, None)) is None:
            return
        for file in [file for file in self._files.get(name, ()) if self.sources[file, name] is source]:
            self._files[name].remove(file)
            del self.sources[file, name]
        for place, query in self._running(name):
            sink, created = query.effect.sink, query.effect.created
            is_insert = with_inserts and not created and sink and (sink.name, sink.topic) == (name, source.topic)
            if created is source or is_insert:
                self._started[place] = None

    def _terminate(self, query_id: str) -> None:
        """A server numbers queries in its own way, so the sink in the id is what tells."""
        start = re.sub(r"\d+$", "", query_id) if query_id.startswith(("CSAS_", "CTAS_")) else query_id
        meant = [place for place, query in self._running(start) if query_id == query.id or start == query.effect.id]
        if query_id == "ALL":
            self._started, self._places = [], {}
        elif meant:
            self._started[meant[-1]] = None


def run_scripts(
    scripts: Sequence[Statement[tuple[str, ...]]],
    registered: Callable[[str], tuple[Field, ...]],
    elsewhere: Callable[[str], Relation | None],
) -> Scripts:
    ordered = sorted(scripts, key=lambda s: (re.sub(r"\d+", lambda n: n[0].zfill(20), s.key.subject), s.key))
    later = Catalog(registered)
    for _ in range(PASSES if len(scripts) > 1 else 1):
        result = _run_once(ordered, later, elsewhere)
        if result.catalog.sources == later.sources:
            break
        later = result.catalog
    return result


def _run_once(
    scripts: list[Statement[tuple[str, ...]]], later: Catalog, elsewhere: Callable[[str], Relation | None]
) -> Scripts:
    result = Scripts(
        Catalog(later.registered, lambda name: later.sources.get(name) or elsewhere(name), {}, {**later.types})
    )
    for script in scripts:
        result.run(script)
    return result
