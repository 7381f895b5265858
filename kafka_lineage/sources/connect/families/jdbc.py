"""Confluent's JDBC source and sink, Aiven's forks of them, and Debezium's JDBC sink."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import Database, jdbc_database, split_name
from kafka_lineage.identity.datasets.databases import plain_jdbc_database
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import (
    ANY,
    Connector,
    ConnectorFamily,
    SinkPlan,
    SourcePlan,
    Stream,
    is_unresolved,
)
from kafka_lineage.sources.connect.fields import FieldMap
from kafka_lineage.sources.connect.settings import USER_KEYS

QUERY_LIMIT = 50_000
_DIALECTS = {"postgres": "postgres", "mysql": "mysql", "mssql": "tsql", "oracle": "oracle", "snowflake": "snowflake"}
_FOLDS = {"postgres": str.lower, "oracle": str.upper, "snowflake": str.upper}
_ENVELOPE = ("before", "after", "source", "op", "ts_ms", "ts_us", "ts_ns", "transaction")


def _database(connector: Connector) -> Database | None:
    url = connector.required("connection.url")
    if not connector.get("connection.url"):
        return None
    if database := jdbc_database(url):
        return database
    if url:
        connector.note("connection.url names no server, so it is not known where its tables are.")
    return Database(connector.unresolved("jdbc"))


def _once_named(connector: Connector, ref: Ref, parts: Sequence[str], is_source: bool = False) -> Ref:
    """Version 0.1 put the parts of a name, as they were written, after the URL's database and a plain schema."""
    database = _earlier_database(connector.get("connection.url"))
    if not database:
        return ref
    if is_source and re.fullmatch(r"\w+", schema := connector.get("schema.pattern")):
        database = replace(database, schema=schema)
    return connector.once_named(ref, database.table_of(*filter(None, parts)))


@functools.lru_cache(maxsize=1024)
def _earlier_database(url: str) -> Database | None:
    return None if is_unresolved(url) else plain_jdbc_database(url)


def _searched(connector: Connector, database: Database) -> Database:
    """Where a source looks for its tables. The patterns are those of SQL's LIKE."""
    for key in ("catalog.pattern", "schema.pattern"):
        if not (pattern := connector.get(key)):
            continue
        if not re.fullmatch(r"(?:[\w$# -]|\\_)+", pattern):
            if pattern == "%":
                continue
            connector.note(
                f"{key} is a pattern or comes from a config provider, so it is not known where its tables are."
            )
            return Database(connector.unresolved("jdbc"))
        name = pattern.replace("\\", "")
        if key == "schema.pattern":
            database = replace(database, schema=name)
        # These have no catalogs to choose from, and their drivers ignore the pattern.
        elif database.kind not in ("postgres", "oracle"):
            database = replace(database, name=name)
    return database


def source(connector: Connector) -> SourcePlan:
    database = _database(connector)
    if database and not connector.get("query"):
        database = _searched(connector, database)
    prefix = connector.get("topic.prefix")

    def table(parts: Sequence[str]) -> Ref | None:
        return _once_named(connector, database.table_of(*parts), parts, is_source=True) if database else None

    if query := connector.get("query"):
        # A listed table is looked for in every schema, and one in a query in the user's.
        database = database and database.for_user(connector.get(*USER_KEYS))
        tables = _tables_in(query, _DIALECTS.get(database.kind, "")) if database else ()
        if database and not tables:
            connector.note("The tables in its query could not be read.")
        origins = [table(parts) for parts in tables]
        return SourcePlan([Stream(origin, prefix, fields=None) for origin in origins or [None]])

    def stream(written: str) -> Stream:
        return Stream(table(split_name(written)), prefix + "".join(split_name(written)[-1:]))

    if connector.get("table.whitelist") and connector.required("table.whitelist"):
        return SourcePlan([stream(written) for written in connector.items("table.whitelist")])
    patterns = [] if is_unresolved(connector.get("table.include.list")) else connector.items("table.include.list")
    # These match the full name, so people write `.*\.orders`.
    spelled = [java.spelled_out(re.sub(r"^\.\*\\?\.", "", pattern)) for pattern in patterns]
    excluded = {name for written in connector.items("table.blacklist") for name in split_name(written)[-1:]}

    def is_wanted(found: Stream) -> bool:
        parts = (found.origin.name if found.origin else found.topic.removeprefix(prefix)).split(".")
        names = [".".join(parts[start:]) for start in range(len(parts))]

        def matched(listed: list[str]) -> bool:
            return any(java.pattern(pattern).matches(name) for pattern in listed for name in names)

        return (
            parts[-1] not in excluded
            and not matched(connector.items("table.exclude.list"))
            and matched(patterns or [".*"])
        )

    def discover(topic: str) -> Iterator[Stream]:
        if topic.startswith(prefix) and topic != prefix and is_wanted(found := stream(f'"{topic[len(prefix) :]}"')):
            yield found

    streams = [stream(name) for names in spelled for name in names or ()]
    is_complete = bool(spelled) and None not in spelled
    return SourcePlan(streams, None if is_complete else discover, is_complete, prefix)


@functools.lru_cache(maxsize=1024)
def _tables_in(query: str, dialect: str) -> tuple[tuple[str, ...], ...]:
    import sqlglot
    from sqlglot import exp

    if len(query) > QUERY_LIMIT or not re.match(r"[\s(]*(select|with)\b", query, re.I):
        return ()
    try:
        tree = sqlglot.parse_one(query, read=dialect or None)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return ()
    fold = _FOLDS.get(dialect, str)
    local = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    tables = (t for t in tree.find_all(exp.Table) if t.name and (t.db or t.name.lower() not in local))
    return tuple(sorted({tuple(p.name if p.args.get("quoted") else fold(p.name) for p in t.parts) for t in tables}))


def _with_source(template: str, topic: str) -> str:
    parts = topic.split(".")
    known = {"table": parts[-1], "schema": parts[-2]} if len(parts) > 2 else {}
    return re.sub(r"\$\{source\.(\w+)\}", lambda field: known.get(field[1], ANY), template)


def _as_the_sink_reads(connector: Connector, database: Database, name: str) -> Ref:
    """Confluent's and Aiven's sinks split a name on its dots, whether they come from the format or from the topic."""
    if connector.get("quote.sql.identifiers").lower() == "never":
        name = _FOLDS.get(database.kind, str)(name)
    parts = split_name(name)
    if len(parts) > 3:
        connector.note(f"Of a name with over three parts, such as {name}, the sink keeps only the first two.")
        return database.table_of(*parts[:2])
    if len(parts) == 3 and database.kind == "postgres" and database.name not in ("", parts[0]):
        connector.note(
            f"The sink takes {parts[0]} in {name} for a database, but PostgreSQL lets it reach only {database.name}. "
            "The table is shown there; check that its writes succeed."
        )
        return database.table_of(*parts[1:])
    if len(parts) == 3 and database.kind in ("mysql", "oracle"):
        connector.note(f"{name} has more parts than a table's name can have there; check that its writes succeed.")
    return database.table(name)


def _sink(connector: Connector, dots: str) -> SinkPlan:
    database = _database(connector)
    database = database and database.for_user(connector.get(*USER_KEYS))
    template = connector.text("collection.name.format", "table.name.format", default="${topic}")
    if "${source." in template:
        connector.note("Each record's source names its table. That is read off the topic's name, as Debezium makes it.")
    if "Default" not in connector.get("collection.naming.strategy", "table.naming.strategy", default="Default"):
        connector.note("It names tables by a class of its own, so they are not known.")
        database = None
    if not template:
        connector.required("table.name.format")
        database = None
    renamed = connector.pairs("topics.to.tables.mapping")

    def targets(topic: str) -> list[Ref]:
        name = renamed.get(topic) or _with_source(template, topic).replace("${topic}", topic.replace(".", dots))
        if connector.flag("table.name.normalize") and topic not in renamed:
            name = re.sub(r"[^a-zA-Z0-9_*]", "_", name)
        if not database:
            return []
        ref = _as_the_sink_reads(connector, database, name) if dots == "." else database.table(name)
        return [_once_named(connector, ref, split_name(name))]

    def fields(given: FieldMap) -> FieldMap:
        if dots != ".":
            # Debezium's sink opens an envelope itself, and takes a flat record as it is.
            given = given.extract("after") | given.drop(_ENVELOPE)
        if included := [name.rpartition(":")[2] for name in connector.items("fields.whitelist", "field.include.list")]:
            given = given.keep([*included, *connector.items("pk.fields", "primary.key.fields")])
        return given.drop(name for name in connector.items("field.exclude.list") if ":" not in name)

    return SinkPlan(targets, fields)


_SINK_NAMING = """
    table.name.format collection.name.format collection.naming.strategy table.naming.strategy table.name.normalize
    topics.to.tables.mapping quote.sql.identifiers
"""
_SINK_KEYS = """
    fields.whitelist field.include.list field.exclude.list insert.mode delete.enabled
    pk.mode pk.fields primary.key.mode primary.key.fields auto.create auto.evolve schema.evolution
"""

FAMILIES = (
    ConnectorFamily(
        classes=("io.confluent.connect.jdbc.JdbcSourceConnector", "io.aiven.connect.jdbc.JdbcSourceConnector"),
        keys="""topic.prefix table.whitelist table.blacklist table.include.list table.exclude.list schema.pattern mode
            catalog.pattern incrementing.column.name timestamp.column.name poll.interval.ms""",
        queries="query",
        source=source,
    ),
    ConnectorFamily(
        classes=("io.confluent.connect.jdbc.JdbcSinkConnector", "io.aiven.connect.jdbc.JdbcSinkConnector"),
        keys=_SINK_KEYS,
        naming=_SINK_NAMING,
        sink=functools.partial(_sink, dots="."),
    ),
    ConnectorFamily(
        classes=("io.debezium.connector.jdbc.JdbcSinkConnector",),
        keys=_SINK_KEYS,
        naming=_SINK_NAMING,
        sink=functools.partial(_sink, dots="_"),
    ),
)
