"""The formats that files may hold, besides audit events and exports. The first that takes something has it."""

from lineage_core.facts import Json
from lineage_core.formats.connect import files as connect
from lineage_core.formats.files.recogniser import Recogniser
from lineage_core.formats.flink.files import FLINK_FILES
from lineage_core.formats.ksql import files as ksql
from lineage_core.formats.openlineage.files import OPENLINEAGE_EVENTS
from lineage_core.formats.schemas import statements as schemas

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
