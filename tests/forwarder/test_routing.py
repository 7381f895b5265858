"""The forwarder's handler, with a list in place of Kafka."""

import random
from types import SimpleNamespace

import pytest
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from aiokafka.record.memory_records import MemoryRecords

from forwarder import routing
from kafka_lineage.facts import FactSet
from kafka_lineage.kafka.faust.batch import Batch
from kafka_lineage.kafka.faust.driver import _BatchedRecords
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.settings import Settings
from testbed.audit_load import Load, event
from testbed.pipeline import flows

SETTINGS = Settings(bootstrap_server="127.0.0.1:1")
LOG_LINE = (
    b"[2026-01-05 08:00:00,000] DEBUG Principal = User:a is Allowed operation = READ from host = 10.0.0.1 on resource"
    b" = Topic:LITERAL:orders for request = Fetch with resourceRefCount = 1 (kafka.authorizer.logger)"
)


@pytest.fixture
def forwarding(monkeypatch):
    sent = []
    sender = SimpleNamespace(send=lambda *record: sent.append(record), flush=lambda: None)
    monkeypatch.setattr("kafka_lineage.kafka.publisher.Sender", lambda *_, **__: sender)
    publisher = Publisher(SETTINGS, "forwarder")

    def facts():
        return FactSet(publisher.codec.decode(each[2], 1) for each in sent if each[0] != SETTINGS.dlq_topic)

    return SimpleNamespace(handler=routing.Forwarder(publisher, {"audit": "c1"}), sent=sent, facts=facts)


def batch(values, start=0):
    records = [SimpleNamespace(offset=n, key=None, value=value, headers=[]) for n, value in enumerate(values, start)]
    return Batch("audit", 0, start, start + len(records), records, "id/0")


def test_a_new_flow_goes_at_once_and_its_repeats_at_the_flush(forwarding):
    fetch, flow = event("User:a", "a", "FetchConsumer", "orders"), ("User:a", "orders", "read")
    forwarding.handler.handle(batch([fetch]))
    forwarding.handler.handle(batch([fetch] * 9, start=1))
    assert flows(forwarding.facts()) == {flow: 1}
    forwarding.handler.flush()
    assert flows(forwarding.facts()) == {flow: 10}


def test_no_more_than_the_limit_is_held(forwarding, monkeypatch):
    monkeypatch.setattr(routing, "HELD_LIMIT", 1500)
    load = Load(2)
    for start in (0, 1000):
        forwarding.handler.handle(batch(load.events(1000), start))
    assert flows(forwarding.facts()) == load.truth


def test_whatever_comes_in_what_goes_out_can_be_read(forwarding):
    rng, values = random.Random(1), []
    pieces = [b"\\ud800", b"\xff", b"\xed\xa0\x80", b"\0", b"%ff", b'"', b"9" * 30, b"\\u0000", b"-", b""]
    for _ in range(5000):
        whole = rng.choice([LOG_LINE, event("User:a", "a", "FetchConsumer", "orders")])
        at = rng.randrange(len(whole))
        values.append(whole[:at] + rng.choice(pieces) + whole[at + rng.randrange(3) :])
    forwarding.handler.handle(batch(values))
    forwarding.handler.flush()
    letters = sum(each[0] == SETTINGS.dlq_topic for each in forwarding.sent)
    assert letters > 500
    assert 500 < flows(forwarding.facts()).total() <= len(values) - letters


def test_a_header_name_that_is_not_utf8_is_reported_and_passed():
    class Name(str):
        def encode(self, *_):
            return b"\xff"

    builder = _DefaultRecordBatchBuilderPy(2, 0, 0, -1, -1, -1, 10_000)
    for offset, headers in enumerate([[], [(Name("x"), b"")], []]):
        builder.append(offset, 1, None, b"value", headers)
    stored = MemoryRecords(bytes(builder.build()))
    [found] = _BatchedRecords(SimpleNamespace(topic="audit", partition=0), stored, None, 0, None, None, True, 0)
    assert (found.offsets, found.unreadable, found.end) == ([0], 2, 3)
