"""Snowflake's sink."""

import re

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import Database, snowflake_namespace
from kafka_lineage.identity.datasets.keys import snowflake_identifier
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import ANY, Connector, Family, SinkPlan


def sink(connector: Connector) -> SinkPlan:
    url = connector.required("snowflake.url.name")
    name, schema = connector.required("snowflake.database.name"), connector.required("snowflake.schema.name")
    space = snowflake_namespace(url) if url and name and schema else connector.unresolved("snowflake")
    database = Database(space, snowflake_identifier(name), snowflake_identifier(schema))
    mapped = connector.pairs("snowflake.topic2table.map")

    def targets(topic: str) -> list[Ref]:
        matching = (table for pattern, table in mapped.items() if java.pattern(pattern).matches(topic))
        table = mapped.get(topic) or next(matching, None) or _table_for(topic)
        return [database.table_of(*map(snowflake_identifier, re.findall(r'"[^"]*"|[^."]+', table)))]

    has_columns = connector.flag("snowflake.enable.schematization", "Streaming" in connector.get("connector.class"))
    return SinkPlan(targets, lambda fields: fields if has_columns else fields.wrap("RECORD_CONTENT"))


def _table_for(topic: str) -> str:
    """A name that is no identifier is cleaned, and kept apart from others by its hash."""
    if re.fullmatch(r"[_a-zA-Z][_$a-zA-Z0-9]+", topic):
        return topic
    cleaned = re.sub(r"[^_$a-zA-Z0-9*]", "_", topic if re.match(r"[_a-zA-Z*]", topic) else f"_{topic}")
    return f"{cleaned}_{ANY if ANY in topic else abs(java.string_hash(topic))}"


FAMILIES = (
    Family(
        classes=(
            "com.snowflake.kafka.connector.SnowflakeSinkConnector",
            "com.snowflake.kafka.connector.SnowflakeStreamingSinkConnector",
        ),
        keys="""snowflake.database.name snowflake.schema.name snowflake.ingestion.method
            snowflake.enable.schematization""",
        naming="snowflake.topic2table.map",
        urls="snowflake.url.name",
        sink=sink,
    ),
)
