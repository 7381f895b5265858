"""Confluent's Oracle CDC source. It copies the redo log to one topic, and from there each table to its own."""

import re
from collections.abc import Iterator

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import Database
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import ANY, Connector, ConnectorFamily, SourcePlan, Stream, is_provided

_TABLE_TOPIC = "${databaseName}.${schemaName}.${tableName}"
_PARTS = ("databaseName", "schemaName", "tableName")


def source(connector: Connector) -> SourcePlan:
    server = connector.server("oracle", "oracle.server", port=connector.get("oracle.port"))
    database = connector.required("oracle.pdb.name", "oracle.sid", "oracle.service.name").upper()
    included, excluded = connector.required("table.inclusion.regex"), connector.get("table.exclusion.regex")
    # An empty template turns the tables' topics off.
    template = connector.text("table.topic.name.template", default=_TABLE_TOPIC)
    template = template.replace("${fullyQualifiedTableName}", _TABLE_TOPIC)

    def filled(text: str, *parts: str) -> str:
        known = {"connectorName": connector.name, **dict(zip(_PARTS, parts, strict=False))}
        text = re.sub(r"\$\{(\w+)\}", lambda variable: known.get(variable[1]) or ANY, text)
        return ANY if is_provided(text) else re.sub(r"[^a-zA-Z0-9._*-]", "_", text)

    redo_log = filled(
        connector.get("redo.log.topic.name", default="${connectorName}-${databaseName}-redo-log"), database
    )

    def streams(*parts: str) -> Iterator[Stream]:
        name = ".".join(parts)
        if java.pattern(included).matches(name) and not (excluded and java.pattern(excluded).matches(name)):
            table = Database(server).table_of(*parts)
            yield from [Stream(table, filled(template, *parts))] if template else ()
            yield Stream(table, redo_log, fields=None)

    def discover(topic: str) -> Iterator[Stream]:
        shape = re.escape(filled(template, database, "SCHEMA0", "TABLE0")).replace(re.escape(ANY), ".*")
        shape = shape.replace("SCHEMA0", "(?P<schema>[^.]+)", 1).replace("TABLE0", "(?P<table>[^.]+)", 1)
        found = re.fullmatch(shape, topic) if shape.count(".*") < 2 and topic != redo_log else None
        if found and len(found.groups()) == 2 and database:
            # A common user's `C##` is not allowed in a topic's name.
            schema = re.sub("^C__", "C##", found["schema"])
            yield from (stream for stream in streams(database, schema, found["table"]) if stream.topic == topic)

    names = [name.split(".") for name in java.spelled_out(included) or ()]
    listed = [stream for parts in names if len(parts) == 3 for stream in streams(*parts)]
    prefix = filled(template, database).partition(ANY)[0]
    return SourcePlan(
        listed or [Stream(_any_of(server, included), redo_log, fields=None)],
        discover,
        is_complete=bool(listed),
        prefix=prefix,
        plumbing={filled(topic, database): True for key in _OWN_TOPICS if (topic := connector.get(key))},
    )


def _any_of(server: str, regex: str) -> Ref | None:
    """One dataset, such as `PDB.*.ORDERS`, for all the tables that a simple pattern matches."""
    names = java.spelled_out(re.sub(r"(?<!\\)\.[*+]", "OPEN0", regex)) or ()
    return Database(server).table_of(names[0].replace("OPEN0", ANY)) if len(names) == 1 and names[0] else None


_OWN_TOPICS = ("redo.log.corruption.topic", "heartbeat.topic.name")

FAMILIES = (
    ConnectorFamily(
        classes=("io.confluent.connect.oracle.cdc.OracleCdcSourceConnector",),
        keys=f"""oracle.port oracle.sid oracle.pdb.name oracle.service.name table.inclusion.regex table.exclusion.regex
            table.topic.name.template lob.topic.name.template redo.log.topic.name {" ".join(_OWN_TOPICS)}""",
        urls="oracle.server",
        source=source,
    ),
)
