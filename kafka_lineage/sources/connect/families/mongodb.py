"""MongoDB's own source and sink."""

import re
from collections.abc import Iterator

import msgspec

from kafka_lineage.definitions import Ref
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import ANY, Connector, ConnectorFamily, SinkPlan, SourcePlan, Stream
from kafka_lineage.sources.connect.fields import UNCHANGED


def source(connector: Connector) -> SourcePlan:
    server = connector.server("mongodb", "connection.uri")
    separator = connector.text("topic.separator", default=".")
    prefix, suffix = connector.get("topic.prefix"), connector.get("topic.suffix")
    database, collection = connector.get("database"), connector.get("collection")
    fields = UNCHANGED if connector.flag("publish.full.document.only") else UNCHANGED.wrap("fullDocument")
    try:
        mapped = msgspec.json.decode(connector.get("topic.namespace.map", default="{}"), type=dict[str, str])
    except ValueError:
        mapped = {"*": ANY}
    if not connector.get("topic.mapper", default="DefaultTopicMapper").endswith("DefaultTopicMapper"):
        mapped = {"*": ANY}

    def stream(db: str, coll: str) -> Stream:
        topic = separator.join(filter(None, (prefix, _mapped_name(mapped, db, coll, separator), suffix)))
        return Stream(Ref("dataset", server, f"{db}.{coll}"), topic, fields)

    def discover(topic: str) -> Iterator[Stream]:
        middle = topic.removeprefix(prefix and prefix + separator).removesuffix(suffix and separator + suffix)
        db, _, coll = middle.partition(separator) if separator else (middle, "", "")
        if coll and database in ("", db) and not any(topic == listed.topic for listed in streams):
            yield stream(db, coll)

    plumbing = {connector.get("heartbeat.topic.name", default="__mongodb_heartbeats"): False}
    if database and collection:
        return SourcePlan([stream(database, collection)], plumbing=plumbing)
    named = (key.partition(".") for key in mapped if not key.startswith("/"))
    streams = [stream(db, coll) for db, _, coll in named if coll and database in ("", db)]
    return SourcePlan(streams, discover, is_complete=False, prefix=prefix or database, plumbing=plumbing)


def _mapped_name(mapped: dict[str, str], db: str, coll: str, separator: str) -> str:
    """The most exact entry wins: the collection's, its database's, a pattern's, then the wildcard's."""
    if exact := mapped.get(f"{db}.{coll}"):
        return exact
    if of_database := mapped.get(db):
        return of_database + separator + coll
    values = {"db": db, "coll": coll, "sep": separator}
    for key, template in mapped.items():
        if key.startswith("/") and java.pattern(key[1:]).matches(f"{db}.{coll}"):
            return re.sub(r"\{(\w+)\}", lambda v: "".join(values.get(part, "") for part in v[1].split("_")), template)
    return mapped.get("*") or db + separator + coll


def sink(connector: Connector) -> SinkPlan:
    server = connector.server("mongodb", "connection.uri")

    def targets(topic: str) -> list[Ref]:
        def setting(key: str) -> str:
            return connector.get(f"topic.override.{topic}.{key}", key)

        if not (setting("namespace.mapper") or "DefaultNamespaceMapper").endswith("DefaultNamespaceMapper"):
            connector.note("Each record may name its own collection; only the default ones are shown.")
        database = setting("database") or connector.required("database")
        return [Ref("dataset", server, f"{database}.{setting('collection') or topic}")] if database else []

    reshapes = any(re.search("projection|handler|renamer|post.processor", key) for key in connector.settings)
    return SinkPlan(targets, lambda fields: None if reshapes else fields)


_PER_TOPIC = (
    "database collection namespace.mapper value.projection.type change.data.capture.handler post.processor.chain"
)

FAMILIES = (
    ConnectorFamily(
        classes=("com.mongodb.kafka.connect.MongoSourceConnector",),
        keys="""database collection topic.prefix topic.suffix topic.mapper
            publish.full.document.only heartbeat.topic.name""",
        naming="topic.separator topic.namespace.map",
        urls="connection.uri",
        source=source,
    ),
    ConnectorFamily(
        classes=("com.mongodb.kafka.connect.MongoSinkConnector",),
        keys=" ".join(f"{key} topic.override.*.{key}" for key in _PER_TOPIC.split()),
        urls="connection.uri",
        sink=sink,
    ),
)
