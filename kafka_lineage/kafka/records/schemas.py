"""The writer schemas. A released one never changes, as stored records name it by its fingerprint."""

from typing import Any

FORMAT_VERSION = 1

Schema = dict[str, Any]

_REQUEST = [
    {"name": name, "type": "string"} for name in ("id", "methodName", "topic", "user", "operation", "client_id")
]
# With these at their defaults, a record is one of kafka-data-lineage's, and stands for one request.
_FOLDED = [
    {"name": "version", "type": "int", "default": 0},
    {"name": "requests", "type": "long", "default": 1},
    {"name": "sighting", "type": "bytes", "default": ""},
]


def _record(name: str, fields: list[Any]) -> Schema:
    return {"type": "record", "name": name, "namespace": "data.lineage.forwarder.avro", "fields": fields}


FETCH = _record("FetchRequest", [*_REQUEST, {"name": "leaveGroup", "type": "boolean"}, *_FOLDED])
PRODUCE = _record("ProduceRequest", [*_REQUEST, *_FOLDED])
FACT = _record(
    "Fact",
    [
        {"name": "version", "type": "int"},
        {"name": "fact", "type": "string", "default": ""},
        {"name": "sighting", "type": "bytes", "default": ""},
    ],
)
