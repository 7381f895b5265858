"""The fields of our records, and our shortcut to the delta in them, held against fastavro."""

from io import BytesIO

import fastavro
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_lineage.kafka.records import avro
from kafka_lineage.kafka.records.schemas import FACT, FETCH, PRODUCE

NAMES = ("id", "methodName", "topic", "user", "operation", "client_id")
SIZES = st.sampled_from([1, 1, 63, 64, 8191, 8192])
TEXTS = st.builds(str.__mul__, st.text(max_size=2), SIZES)
BYTES = st.builds(bytes.__mul__, st.binary(max_size=2), SIZES)


def written(schema, record):
    buffer = BytesIO()
    fastavro.schemaless_writer(buffer, schema, record)
    return b"head" + buffer.getvalue()


@given(st.tuples(*[TEXTS] * 6), st.sampled_from([None, False, True]), st.integers(0, 2**63 - 1), BYTES)
def test_requests_are_written_and_read_alike(texts, leaves, requests, delta):
    schema = PRODUCE if leaves is None else FETCH
    folded = {"leaveGroup": leaves, "version": 1, "requests": requests, "sighting": delta}
    value = written(schema, dict(zip(NAMES, texts, strict=True)) | folded)
    assert avro.request_record(b"head", texts, leaves, requests, delta) == value
    assert avro.delta_in(value, 4, schema) == delta


@given(TEXTS, BYTES)
def test_facts_are_written_and_read_alike(fact, delta):
    value = written(FACT, {"version": 1, "fact": fact, "sighting": delta})
    assert avro.fact_record(b"head", fact.encode(), delta) == value
    assert avro.delta_in(value, 4, FACT) == (None if fact else delta)


@pytest.mark.parametrize("schema", [FETCH, PRODUCE, FACT], ids=lambda schema: schema["name"])
def test_a_cut_padded_or_newer_record_is_left_to_fastavro(schema):
    record = dict.fromkeys(NAMES, "x" * 70) | {"leaveGroup": False, "version": 1, "sighting": b"packed"}
    value = written(schema, record)
    others = [*(value[:size] for size in range(len(value))), value + b"\0", written(schema, record | {"version": 2})]
    assert {avro.delta_in(other, 4, schema) for other in others} == {None}
