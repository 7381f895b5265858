"""The formats that files may hold, besides audit events and exports. The first that takes something has it."""

from kafka_lineage.facts import Json
from kafka_lineage.sources.connect import files as connect
from kafka_lineage.sources.flink.files import FLINK_FILES
from kafka_lineage.sources.ksqldb import files as ksql
from kafka_lineage.sources.openlineage.files import OPENLINEAGE_EVENTS
from kafka_lineage.sources.recogniser import Recogniser
from kafka_lineage.sources.schema_registry import statements as schemas

JSON_FORMATS: tuple[Recogniser[dict[str, Json]], ...] = (
    connect.JSON,
    ksql.JSON,
    schemas.JSON,
    OPENLINEAGE_EVENTS,
    FLINK_FILES,
)
"""Offered each JSON object in a file. An outermost array is taken apart first."""

TEXT_FORMATS: tuple[Recogniser[str], ...] = (
    ksql.SQL,
    connect.PROPERTIES,
)
"""Offered the whole of a small file, decoded, with `\\n` line ends, before any JSON is looked for in it.

A file that starts with a JSON object or array is not offered.
"""
