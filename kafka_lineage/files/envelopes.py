"""What the tools that save a topic or a log put around each event, and between events."""

import re

import msgspec

from kafka_lineage.facts import Json

_CHATTER = re.compile(
    rb"""
      Processed\ a\ total\ of\ \d+\ messages   # kafka-console-consumer
    | (?:\^C)+ | %[ \d]                        # an interrupt; kcat and librdkafka
    | (?:.*\s)?null$                           # a tombstone
    | \# | // | -{3} | ``` | ==>\ .*\ <==      # comments, Markdown's fences, tail
    | SLF4J | log4j: | Starting\ Kafka\ Consumer
    | at\ [\w.$/<>]+\( | Caused\ by: | \.{3}\ \d+\ more | [\w.$]+(?:Exception|Error)\b  # a stack trace
    | .{0,80}\d\d:\d\d:\d\d.{0,80}\b(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\b            # another logger's line
    """,
    re.VERBOSE,
)
_PRINTED_HEADER = re.compile(rb"(ce_[a-z]+)[:=]([^,\t ]*)")
_RECORD_MARKS = {"topic", "partition", "offset"}


def is_chatter(line: bytes) -> bool:
    """Whether a line that is no event is one that tools are known to print, and so no cause for a warning."""
    return bool(_CHATTER.match(line[:1000]))


def printed_headers(prefix: bytes) -> dict[str, bytes]:
    """CloudEvents headers, as kafka-console-consumer and kcat print them before a value."""
    return {name.decode(): value for name, value in _PRINTED_HEADER.findall(prefix)}


def open_envelope(document: dict[str, Json]) -> tuple[dict[str, bytes], bytes] | None:
    """The headers and value of a record as kcat -J, rpk or a web console writes it, or a JSON logger's message."""
    field: str | None
    if len(document.keys() & _RECORD_MARKS) >= 2:
        field = next((name for name in ("payload", "value") if name in document), None)
    else:
        field = next((name for name in ("message", "log") if isinstance(document.get(name), str)), None)
        if field and not ('{"' in document[field] or "Principal = " in document[field]):
            return None
    if field is None:
        return None
    value = document[field]
    return _headers(document.get("headers")), value.encode() if isinstance(value, str) else msgspec.json.encode(value)


def _headers(listed: Json) -> dict[str, bytes]:
    if isinstance(listed, dict):
        pairs = list(listed.items())
    elif not isinstance(listed, list):
        return {}
    elif all(isinstance(each, dict) for each in listed):
        pairs = [(each.get("key"), each.get("value", each.get("stringValue"))) for each in listed]
    else:
        pairs = list(zip(listed[::2], listed[1::2], strict=False))
    return {name: value.encode() for name, value in pairs if isinstance(name, str) and isinstance(value, str)}
