"""Writes our three Avro records with fastavro, and finds the delta in one without decoding the other fields."""

from io import BytesIO
from typing import Any

from fastavro import parse_schema, schemaless_writer

from kafka_lineage.kafka.records.schemas import FACT, FETCH, FORMAT_VERSION, PRODUCE, Schema

_TEXTS_IN_A_REQUEST = 6
_VERSION = bytes([2 * FORMAT_VERSION])  # Avro's zigzag encoding of a small number.
_NO_FACT = _VERSION + b"\0"
_FACT, _FETCH, _PRODUCE = map(parse_schema, (FACT, FETCH, PRODUCE))


def fact_record(header: bytes, fact: bytes = b"", delta: bytes = b"") -> bytes:
    return _write(header, _FACT, {"version": FORMAT_VERSION, "fact": fact.decode(), "sighting": delta})


def request_record(
    header: bytes, texts: tuple[str, ...], leave_group: bool | None, requests: int, delta: bytes
) -> bytes:
    """`leave_group` is None for a ProduceRequest, which has no such field."""
    identity, method, topic, user, operation, client_id = texts
    record = {
        "id": identity,
        "methodName": method,
        "topic": topic,
        "user": user,
        "operation": operation,
        "client_id": client_id,
        "leaveGroup": leave_group,
        "version": FORMAT_VERSION,
        "requests": requests,
        "sighting": delta,
    }
    return _write(header, _PRODUCE if leave_group is None else _FETCH, record)


def _write(header: bytes, schema: Any, record: dict[str, Any]) -> bytes:
    buffer = BytesIO()
    schemaless_writer(buffer, schema, record)
    return header + buffer.getvalue()


def delta_in(value: bytes, at: int, schema: Schema) -> bytes | None:
    """The last field of a whole record of this version, whose body starts `at`. None for anything else."""
    try:
        if schema is FACT and value.startswith(_NO_FACT, at):
            at += len(_NO_FACT)
        elif schema is FETCH or schema is PRODUCE:
            for _ in range(_TEXTS_IN_A_REQUEST):
                if value[at] & 0x81:  # Longer than 63 bytes, or negative.
                    size, at = _read_long(value, at)
                    at += size
                else:
                    at += 1 + value[at] // 2
            at += schema is FETCH
            if value[at] != _VERSION[0]:
                return None
            _, at = _read_long(value, at + 1)
        else:
            return None
        size, at = _read_long(value, at)
    except (IndexError, ValueError):
        return None
    return value[at:] if at + size == len(value) else None


def _read_long(value: bytes, at: int) -> tuple[int, int]:
    """The number, and the place after it."""
    number, shift = 0, 0
    while (byte := value[at]) > 0x7F and shift < 63:
        number |= (byte & 0x7F) << shift
        at, shift = at + 1, shift + 7
    number |= byte << shift
    if number & 1 or byte > 0x7F:
        raise ValueError("negative, or too long")
    return number >> 1, at + 1
