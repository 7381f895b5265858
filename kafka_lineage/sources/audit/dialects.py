"""Tells the dialects apart."""

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.sources.audit import authorizer_log, cloud, confluent, redpanda
from kafka_lineage.sources.audit.check import Check


def looks_like_audit(value: bytes) -> bool:
    """A quick guess from one event or line, for recognising files."""
    return b'"methodName"' in value or b'"class_uid"' in value or authorizer_log.is_decision(value)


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
    if authorizer_log.is_decision(value) and b'"methodName"' not in value and b'"class_uid"' not in value:
        return authorizer_log.checks_of(value)
    try:
        document = msgspec.json.decode(value)
    except ValueError as error:
        raise BadInput(f"neither JSON nor an authorizer log line: {error}") from None
    if isinstance(document, dict) and "class_uid" in document:
        return redpanda.checks_of(document)
    if not isinstance(document, dict) or not isinstance(document.get("data"), dict):
        if isinstance(document, dict) and "methodName" in document:
            raise BadInput("a binary-mode CloudEvent came without its ce_time header; save the headers too")
        raise BadInput("not an audit event: it has no `data` object (Confluent) and no `class_uid` (Redpanda)")
    if _is_cloud_request(document):
        return cloud.checks_of(document)
    return confluent.checks_of(confluent.decode_event(value), value)


def _is_cloud_request(document: Json) -> bool:
    kind = str(document.get("type"))
    other_service = kind.startswith("io.confluent.") and not kind.startswith("io.confluent.kafka.")
    return other_service or kind.endswith("/request") or "cloudResources" in document["data"]
