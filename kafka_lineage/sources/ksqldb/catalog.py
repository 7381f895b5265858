"""Runs statements as ksqlDB would, to learn each stream's topic and columns and what each query does."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from kafka_lineage.definitions import Field
from kafka_lineage.sources.ksqldb import syntax
from kafka_lineage.sources.ksqldb.expressions import Relation
from kafka_lineage.sources.ksqldb.query import Analysis, analyse
from kafka_lineage.sources.ksqldb.syntax import SqlColumn, Tree, Type, Unreadable, column_of, name_of, type_of
from kafka_lineage.sources.ksqldb.text import Sketch, identifier, sketch
from kafka_lineage.sources.schema_registry.interpreter import KEY_SUFFIX
from kafka_lineage.sources.schema_registry.tree import DEPTH_LIMIT, FIELDS_LIMIT

_REGISTRY_FORMATS = ("AVRO", "PROTOBUF", "JSON_SR")


@dataclass(frozen=True, slots=True)
class Effect:
    """What one statement makes."""

    created: Relation | None = None
    sink: Relation | None = None
    sources: tuple[Relation, ...] = ()
    analysis: Analysis | None = None
    id: str = ""
    """The query's, or its start where ksqlDB would add a number. Empty if it starts none."""
    problem: str = ""


@functools.lru_cache(maxsize=8192)
def _parsed(statement: str) -> Tree | str:
    try:
        return syntax.parse(statement)
    except Unreadable as error:
        return str(error)


@dataclass(slots=True)
class Catalog:
    """The streams, tables and types that the statements run so far have made."""

    registered: Callable[[str], tuple[Field, ...]]
    """A topic's fields in Schema Registry."""
    elsewhere: Callable[[str], Relation | None] = lambda _: None
    sources: dict[str, Relation] = field(default_factory=dict)
    types: dict[str, Type] = field(default_factory=dict)
    topic_prefix: str = ""
    """For the output of a query that names no topic."""

    def find(self, name: str) -> Relation:
        source = self.sources.get(name) or self.elsewhere(name) or Relation(name)
        registered = self.registered(source.topic) if source.topic and source.is_open else ()
        if not (values := [each for each in registered if not each.type.endswith(KEY_SUFFIX)]):
            return source
        declared = {column.name for column in source.columns}
        inferred = (column for column in _nest(values) if column.name not in declared)
        return replace(source, columns=(*source.columns, *inferred), is_open=False)

    def run(self, statement: str) -> Effect:
        tree = _parsed(statement)
        if isinstance(tree, str):
            effect = self._guess(sketch(statement), tree)
        elif tree.data == "create":
            effect = self._create(*tree.children)
        elif tree.data == "insert":
            name, properties, query = tree.children
            analysis = analyse(query, self.find, self.types)
            query_id = _upper_keys(properties).get("QUERY_ID", "").upper() or "INSERTQUERY_"
            effect = Effect(None, self.find(name_of(name)), tuple(analysis.sources.values()), analysis, query_id)
        elif tree.data == "alter":
            source = self.find(name_of(tree.children[0]))
            added = (column_of(column, self.types) for column in tree.children[1:])
            effect = Effect(replace(source, columns=(*source.columns, *added)))
        else:
            if tree.data == "create_type":
                self.types[name_of(tree.children[1])] = type_of(tree.children[2], self.types)
            effect = Effect()
        if effect.created:
            self.sources[effect.created.name] = effect.created
        return effect

    def _create(self, words: str, _: object, name: Tree, columns: Tree, properties: Tree, query: Tree) -> Effect:
        settings = _upper_keys(properties)
        source = Relation(
            name_of(name),
            settings.get("KAFKA_TOPIC", self.topic_prefix + name_of(name) if query else None),
            words.split()[-1].upper(),
            is_windowed="WINDOW_TYPE" in settings,
            timestamp=identifier(settings["TIMESTAMP"]) if settings.get("TIMESTAMP") else "",
            states_key_format="KEY_FORMAT" in settings or "FORMAT" in settings,
        )
        if query:
            analysis = analyse(query, self.find, self.types)
            made = replace(source, columns=analysis.columns, is_open=analysis.is_open, is_windowed=analysis.is_windowed)
            return Effect(made, made, tuple(analysis.sources.values()), analysis, _id_start(source.kind, source.name))
        declared = tuple(column_of(column, self.types) for column in columns.children) if columns else ()
        value_format = settings.get("VALUE_FORMAT", settings.get("FORMAT", "")).upper()
        is_open = all(column.is_key for column in declared) and (not declared or value_format in _REGISTRY_FORMATS)
        if _has_unnamed_key(settings) and not any(column.is_key for column in declared):
            declared = (SqlColumn("ROWKEY", is_key=True), *declared)
        source = replace(source, columns=declared, is_open=is_open)
        if re.search(r"SOURCE\s+TABLE", words, re.I):
            return Effect(source, sources=(source,), id=f"CST_{source.name}_")
        return Effect(source)

    def _guess(self, outline: Sketch | None, problem: str) -> Effect:
        if outline is None:
            return Effect(problem=problem)
        sources = tuple(map(self.find, outline.sources))
        if outline.kind == "INSERT":
            return Effect(None, self.find(outline.target), sources, id="INSERTQUERY_", problem=problem)
        topic = outline.topic or (self.topic_prefix + outline.target if sources else None)
        made = Relation(outline.target, topic, outline.kind)
        return Effect(made, made, sources, id=_id_start(made.kind, made.name) if sources else "", problem=problem)


def _upper_keys(properties: Tree | None) -> dict[str, str]:
    return {key.upper(): value for key, value in syntax.properties_of(properties).items()}


def _has_unnamed_key(settings: Mapping[str, str]) -> bool:
    """As before 0.10, when `KEY` named a copy of it; or when Schema Registry gives its type."""
    return (
        "KEY" in settings
        or "KEY_SCHEMA_ID" in settings
        or settings.get("KEY_FORMAT", "").upper() in ("AVRO", "JSON_SR")
    )


def _id_start(kind: str, sink: str) -> str:
    return f"C{kind[0]}AS_{re.sub(r'[^A-Z0-9_]', '_', sink.upper())}_"


def _nest(fields: list[Field]) -> Iterator[SqlColumn]:
    members: dict[str, list[Field]] = {}
    for found in fields:
        members.setdefault(found.name[: found.name.rfind(".") + 1], []).append(found)

    def columns(prefix: str) -> Iterator[SqlColumn]:
        for found in members.get(prefix, ()):
            yield SqlColumn(found.name.removeprefix(prefix).upper(), Type(found.type, tuple(columns(f"{found.name}."))))

    return columns("")


def flatten(columns: Iterable[SqlColumn]) -> tuple[Field, ...]:
    fields: list[Field] = []

    def add(column: SqlColumn, prefix: str, depth: int) -> None:
        fields.append(Field(prefix + column.name, column.type.text + (KEY_SUFFIX if column.is_key else "")))
        for member in column.type.members:
            if len(fields) < FIELDS_LIMIT and depth < DEPTH_LIMIT:
                add(member, f"{prefix}{column.name}.", depth + 1)

    for column in columns:
        add(column, "", 0)
    return tuple(fields)
