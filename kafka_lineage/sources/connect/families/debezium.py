"""Debezium's sources, 1.x to 3.x. Each writes a table to `<prefix>.<schema or database>.<table>`."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kafka_lineage.definitions import Claim
from kafka_lineage.identity.datasets import Database, jdbc_database, namespace
from kafka_lineage.prefix_index import PrefixIndex
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import ANY, Connector, ConnectorFamily, SourcePlan, Stream, is_unresolved
from kafka_lineage.sources.connect.fields import UNCHANGED, FieldMap


@dataclass(frozen=True)
class _Filter:
    """Lists of patterns, which match whole names and ignore case."""

    include: list[str]
    exclude: list[str]

    @classmethod
    def of(cls, connector: Connector, what: str) -> "_Filter":
        def patterns(*keys: str) -> list[str]:
            text = connector.get(*keys) and connector.required(*keys)
            # A comma inside braces or brackets, or after a backslash, is part of a pattern.
            return [
                part.strip() for part in re.findall(r"(?:\\.|\{[\d,]+\}|\[[^\]]{1,99}\]|[^,])+", text) if part.strip()
            ]

        return cls(
            patterns(f"{what}.include.list", f"{what}.whitelist"), patterns(f"{what}.exclude.list", f"{what}.blacklist")
        )

    def allows(self, name: str) -> bool:
        candidates = self._by_end.candidates(name.lower()[::-1])
        return any(java.pattern(pattern, True).matches(name) for pattern in candidates) == bool(self.include)

    @functools.cached_property
    def _by_end(self) -> PrefixIndex[str]:
        """Read backwards, as the entries of a long list start alike."""
        return PrefixIndex(
            (pattern, [java.plain_end(pattern).lower()[::-1]]) for pattern in self.include or self.exclude
        )


class _Capture:
    """A table is known by its container (a schema, or in MySQL and MongoDB a database) and its name."""

    def __init__(self, connector: Connector, kind: str) -> None:
        self.connector = connector
        self.kind = kind
        self.prefix = connector.required("topic.prefix", "database.server.name", "mongodb.name")
        self.delimiter = connector.get("topic.delimiter", default=".")
        if is_unresolved(self.delimiter):
            connector.note_unreadable("topic.delimiter")
        self.tables = _Filter.of(connector, "collection" if kind == "mongodb" else "table")
        self.containers = _Filter.of(connector, "database" if kind in ("mysql", "mongodb") else "schema")
        self.columns = _Filter.of(connector, "field" if kind == "mongodb" else "column")
        self.databases = self._databases()
        usual = "Default" if kind in ("mysql", "mongodb") else "Schema"
        self.is_named = bool(self.prefix) and connector.get("topic.naming.strategy").endswith(
            f".{usual}TopicNamingStrategy" if connector.get("topic.naming.strategy") else ""
        )

    def _databases(self) -> dict[str, Database]:
        """By the part that they add to a topic's name, which only SQL Server's `database.names` do."""
        connector, port = self.connector, self.connector.get("database.port")
        if self.kind == "mongodb":
            return {"": Database(connector.server("mongodb", "mongodb.connection.string", "mongodb.hosts"))}
        by_url = jdbc_database(connector.get("database.url"))
        space = by_url.namespace if by_url else connector.server(self.kind, "database.hostname", port=port)
        if self.kind == "mysql":
            return {"": Database(space)}
        if self.kind == "mssql" and not port and connector.get("database.instance"):
            space = self._instance_on(space)
        if self.kind == "mssql" and connector.get("database.names"):
            return {name: Database(space, name) for name in connector.items("database.names")}
        name = connector.get("database.pdb.name") or (by_url and by_url.name) or connector.required("database.dbname")
        return {"": Database(space if name else connector.unresolved(self.kind), name)}

    def _instance_on(self, server: str) -> str:
        instance, host = self.connector.required("database.instance"), self.connector.get("database.hostname")
        if ":unresolved:" in server or re.search(r"[:\\]", host):
            return server
        space = namespace("mssql", f"{host}\\{instance}") if instance else self.connector.unresolved("mssql")
        self.connector.earlier_servers[space] = server
        return space

    def listed(self) -> Iterator[Stream]:
        for pattern in self.tables.include:
            for name in java.spelled_out(pattern) or ():
                container, dot, table = (name.upper() if self.kind in ("oracle", "db2") else name).partition(".")
                if not dot or ("." in table and self.kind != "mongodb"):
                    self.connector.note(
                        f"{name} in its include list is not of the form it matches, such as public.orders."
                    )
                    continue
                for database in self.databases:
                    yield from (s._replace(any_case=True) for s in self._stream(database, container, table))

    @functools.cached_property
    def _named_containers(self) -> list[str]:
        starts = (re.split(r"\\?\.", pattern.removeprefix("^"))[0] for pattern in self.tables.include)
        spelled = (java.spelled_out(text) or () for text in (*starts, *self.containers.include))
        return sorted({name for names in spelled for name in names})

    def behind(self, topic: str) -> Iterator[Stream]:
        """The table that a topic is named after. If a router renamed it, its end may still be the table's name."""
        for database in self.databases:
            start = self.delimiter.join(filter(None, (self.prefix, database, ""))) + self.delimiter
            container, _, table = topic.removeprefix(start).partition(self.delimiter)
            if topic.startswith(start) and table:
                yield from self._stream(database, container, table)
            if self.connector.get("transforms"):
                ends = [topic, *(topic[gap.end() :] for gap in re.finditer(r"[._-]", topic))]
                for container in self._named_containers:
                    for table in filter(re.compile(r"[^.]+").fullmatch, ends):
                        yield from self._stream(database, container, table)

    def _stream(self, database: str, container: str, table: str) -> Iterator[Stream]:
        if self.containers.allows(container) and self.tables.allows(f"{container}.{table}"):
            topic = self.delimiter.join(filter(None, (self.prefix, database, container, table)))
            row = self._row(f"{container}.{table}")
            yield Stream(
                self.databases[database].table_of(container, table),
                re.sub(r"[^a-zA-Z0-9._-]", "_", topic) if self.is_named and not is_unresolved(topic) else ANY,
                row and row.wrap("before") | row.wrap("after"),
            )

    def _row(self, table: str) -> FieldMap | None:
        """None if a pattern leaves open which of its columns are captured."""
        columns = []
        for pattern in self.columns.include or self.columns.exclude:
            if self.kind != "mongodb" and not java.pattern(pattern, True).could_match(f"{table}."):
                continue
            # People write `.*\.password` for a column of any table.
            names = java.spelled_out(re.sub(r"^\^?\.\*\\?\.", lambda _: re.escape(f"{table}."), pattern))
            if names is None:
                return None
            columns += [name[len(table) + 1 :] for name in names if name.lower().startswith(f"{table.lower()}.")]
        return UNCHANGED.keep(columns) if self.columns.include else UNCHANGED.drop(columns)

    def plumbing(self) -> dict[str, bool]:
        connector, join = self.connector, self.delimiter.join
        heartbeat = connector.get("topic.heartbeat.prefix", "heartbeat.topics.prefix", default="__debezium-heartbeat")
        transaction = connector.get("transaction.topic").replace("${database.server.name}", self.prefix)
        topics = {
            self.prefix: self.kind not in ("postgres", "mongodb") and connector.flag("include.schema.changes", True),
            transaction
            or join((self.prefix, connector.get("topic.transaction", default="transaction"))): connector.flag(
                "provide.transaction.metadata"
            ),
            connector.get("topic.heartbeat.name") or join((heartbeat, self.prefix)): connector.get(
                "heartbeat.interval.ms", default="0"
            )
            != "0",
            connector.get("schema.history.internal.kafka.topic", "database.history.kafka.topic"): True,
            connector.get("signal.kafka.topic"): False,
            connector.get("notification.sink.topic.name"): True,
        }
        return {topic: used for topic, used in topics.items() if topic and self.prefix}


def source(connector: Connector, kind: str) -> SourcePlan:
    capture = _Capture(connector, kind)
    is_listed = capture.tables.include and all(map(java.spelled_out, capture.tables.include))
    history = [f"{capture.prefix}-{suffix}" for suffix in ("schemahistory", "dbhistory") if capture.prefix]
    return SourcePlan(
        list(capture.listed()),
        discover=capture.behind,
        is_complete=bool(is_listed),
        prefix=capture.prefix,
        plumbing=capture.plumbing(),
        claims=[Claim(by, name) for name in history for by in _HISTORY_CLAIMS],
    )


_HISTORY_CLAIMS: tuple[Literal["client", "group"], ...] = ("client", "group")
_KEYS = (
    " ".join(
        f"{what}.{how}"
        for what in ("database", "schema", "table", "column", "collection", "field")
        for how in ("include.list", "exclude.list", "whitelist", "blacklist")
    )
    + """
    topic.prefix database.server.name mongodb.name database.names database.pdb.name database.instance topic.delimiter
    topic.naming.strategy topic.heartbeat.prefix topic.heartbeat.name heartbeat.topics.prefix heartbeat.interval.ms
    topic.transaction transaction.topic provide.transaction.metadata include.schema.changes signal.kafka.topic
    schema.history.internal.kafka.topic database.history.kafka.topic notification.sink.topic.name
    snapshot.mode plugin.name slot.name publication.name
"""
)
_KINDS = {
    "postgresql.PostgresConnector": "postgres",
    "mysql.MySqlConnector": "mysql",
    "mariadb.MariaDbConnector": "mysql",
    "sqlserver.SqlServerConnector": "mssql",
    "oracle.OracleConnector": "oracle",
    "db2.Db2Connector": "db2",
    "informix.InformixConnector": "informix",
    "mongodb.MongoDbConnector": "mongodb",
}

FAMILIES = tuple(
    ConnectorFamily(
        classes=(f"io.debezium.connector.{name}",),
        keys=_KEYS,
        urls="database.url mongodb.connection.string mongodb.hosts",
        source=functools.partial(source, kind=kind),
    )
    for name, kind in _KINDS.items()
)
