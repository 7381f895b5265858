"""The one list of audit dialects, and how an event finds its own."""

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.audit import authorizer_log, cloud, confluent, redpanda
from kafka_lineage.sources.audit.check import Check

DIALECTS = (redpanda.DIALECT, cloud.DIALECT, confluent.DIALECT, authorizer_log.DIALECT)
"""The first that takes an event has it. Confluent Platform's takes any with a `data` object."""


def looks_like_audit(value: bytes) -> bool:
    """A quick guess from one event or line, for recognising files."""
    return any(dialect.looks_like(value) for dialect in DIALECTS)


def read_checks(value: bytes) -> list[Check]:
    """Raises `BadInput`, with the cause, for what is not an audit event."""
    if not value or value.isspace():
        raise BadInput("the record is empty")
    try:
        return _dispatch(value)
    except RecursionError:
        raise BadInput("the JSON is nested too deeply") from None
    except KeyError as error:
        raise BadInput(f"the event has no {error}") from None
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise BadInput(f"the event is malformed: {error}") from None


def _dispatch(value: bytes) -> list[Check]:
    for dialect in DIALECTS:
        if dialect.looks_like(value):
            if dialect.read_line:
                return dialect.read_line(value)
            break
    try:
        document = msgspec.json.decode(value)
    except ValueError as error:
        raise BadInput(f"neither JSON nor an authorizer log line: {error}") from None
    if isinstance(document, dict):
        for dialect in DIALECTS:
            if dialect.read_json and (checks := dialect.read_json(document, value)) is not None:
                return checks
        if "methodName" in document:
            raise BadInput("a binary-mode CloudEvent came without its ce_time header; save the headers too")
    raise BadInput("not an audit event: it has no `data` object (Confluent) and no `class_uid` (Redpanda)")
