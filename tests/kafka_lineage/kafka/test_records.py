"""`stored/` holds records as each release wrote them. Every later release must read them, so they never change."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from pathlib import Path

import fastavro
import msgspec
import pytest

from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import (
    Action,
    Activity,
    ActivityDelta,
    ActivityKey,
    FactSet,
    Gauge,
    GaugeKey,
    History,
    Statement,
)
from kafka_lineage.facts.codec import decode_fact, decode_key
from kafka_lineage.kafka.dead_letters import read_letter
from kafka_lineage.kafka.records import RecordCodec, schemas
from kafka_lineage.kafka.records.framing import RegistryDown
from kafka_lineage.settings import Settings

T = 1_767_600_000_000
READ = ActivityKey("c1", "User:billing", "consumer-billing-#", Action.READ, "orders")
SAMPLES = {
    "fetch": ActivityDelta(
        READ,
        History.of([T, T + 600_000]),
        {("consumer-billing-1", "10.0.0.1"): T, ("consumer-billing-2", "10.0.0.2"): T + 600_000},
        {"audit/0": [3, 5, 8]},
        {"audit/0": {5: 10}},
    ),
    "produce": ActivityDelta(
        READ._replace(action=Action.WRITE, resource="invoices"), History.of([T]), offsets={"a/1": [0]}
    ),
    "leave": ActivityDelta(READ._replace(action=Action.LEAVE, resource="billing"), History.of([T])),
    "refusal": ActivityDelta(READ._replace(granted=False), History.of([T]), commit_samples=((T, "10.0.0.1 7"),)),
    "activity": Activity(READ, History.of([T]), counts={"audit/0": (8, 12)}),
    "statement": Statement.of("connect:http://c:8083", "sink", "connector", T, {"topics": ["orders"]}),
    "reading": Gauge(GaugeKey("kafka:c1", "billing", "lag"), T, 7),
}
STORED = json.loads((Path(__file__).parent / "stored/version-1.json").read_text())
NAMES = ("id", "methodName", "topic", "user", "operation", "client_id")
ORIGINAL_FETCH = {
    "type": "record",
    "name": "data.lineage.forwarder.avro.FetchRequest",
    "fields": [*({"name": name, "type": "string"} for name in NAMES), {"name": "leaveGroup", "type": "boolean"}],
}


@pytest.fixture
def codec():
    return RecordCodec(Settings())


@pytest.fixture
def registry():
    """A stand-in for the two routes of Confluent's Schema Registry that the codec calls."""
    known = [json.dumps(ORIGINAL_FETCH)]

    class Routes(BaseHTTPRequestHandler):
        def do_POST(self):
            known.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["schema"])
            server.requests.append((self.path, self.headers["Authorization"]))
            self.reply(200, {"id": len(known)})

        def do_GET(self):
            number = int(self.path.removeprefix("/schemas/ids/"))
            status = server.status if number <= len(known) else 404
            self.reply(status, {"schema": known[number - 1]} if status == 200 else {"error_code": 40403})

        def reply(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Routes) as server:
        server.requests, server.status = [], 200
        server.settings = Settings(avro_registry=f"http://me:p%40ss@127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def avro(schema, record):
    buffer = BytesIO()
    fastavro.schemaless_writer(buffer, schema, record)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "topic", "key"),
    [
        ("fetch", "data-lineage-fetch-requests", b"orders"),
        ("produce", "data-lineage-produce-requests", b"invoices"),
        ("leave", "data-lineage-fetch-requests", b"billing"),
        (
            "refusal",
            "data-lineage-facts",
            b'["activity","c1","User:billing","consumer-billing-#","read","orders","",false]',
        ),
        ("activity", "data-lineage-facts", b"orders"),
        ("statement", "data-lineage-facts", b'["statement","connect:http://c:8083","sink","connector"]'),
        ("reading", "data-lineage-facts", b'["reading","kafka:c1","billing","lag"]'),
    ],
)
def test_each_kind_has_its_topic_and_key_and_comes_back_whole(codec, name, topic, key):
    [record] = codec.encode(SAMPLES[name])
    assert record[:2] == (topic, key)
    assert codec.decode(record[2], T) == SAMPLES[name]


@pytest.mark.parametrize("name", SAMPLES)
def test_records_of_version_1_still_open(codec, name):
    assert codec.decode(bytes.fromhex(STORED["records"][name]), T) == SAMPLES[name]


@pytest.mark.parametrize("name", ["activity", "statement", "reading"])
def test_changelog_rows_of_version_1_still_open(name):
    key, value = STORED["changelog"][name]
    assert (decode_key(key.encode()), decode_fact(value.encode())) == (SAMPLES[name].key, SAMPLES[name])


def test_dead_letters_of_version_1_still_open_and_newer_ones_are_refused():
    headers = {name: value.encode() for name, value in STORED["dead_letter_headers"].items()}
    letter = read_letter(T, b"junk", headers)
    assert (letter.topic, letter.partition, letter.offset, letter.reason) == ("audit", 2, 41, "not JSON")
    assert (letter.origin, letter.cluster, letter.is_whole, letter.headers) == ("id/2", "c1", True, {"trace": b"t"})
    with pytest.raises(NewerFormat):
        read_letter(T, b"", headers | {"lineage.version": b"2"})


def test_a_reader_with_the_original_schema_understands_our_fetches(codec):
    [(_, _, value)] = codec.encode(SAMPLES["fetch"])
    assert fastavro.schemaless_reader(BytesIO(value[10:]), schemas.FETCH, ORIGINAL_FETCH) == {
        "id": "audit/0/8",
        "methodName": "kafka.FetchConsumer",
        "topic": "orders",
        "user": "User:billing",
        "operation": "Read",
        "client_id": "consumer-billing-2",
        "leaveGroup": False,
    }
    assert fastavro.schemaless_reader(BytesIO(value[10:]), schemas.FETCH)["requests"] == 12


def test_a_delta_with_many_offsets_is_split_and_counts_the_same(codec):
    offsets = {"audit/0": list(range(2**40, 2**40 + 150_000)), "audit/1": [1]}
    large = msgspec.structs.replace(SAMPLES["fetch"], offsets=offsets, weights={"audit/0": {2**40 + 70_000: 5}})
    values = [value for _, _, value in codec.encode(large)]
    assert max(map(len, values)) < 200_000
    assert FactSet(codec.decode(value, T) for value in values).get(READ) == FactSet([large]).get(READ)


def test_a_newer_record_is_refused(codec):
    [(_, _, value)] = codec.encode(SAMPLES["reading"])
    with pytest.raises(NewerFormat, match="version 2"):
        codec.decode(value[:10] + avro(schemas.FACT, {"version": 2, "fact": "?", "sighting": b""}), T)
    with pytest.raises(NewerFormat, match="version 3"):
        codec.decode(b"\xc3\x01 of a schema not yet written", T, [("lineage.version", b"3")])


def test_damaged_records_are_refused_or_merge_but_never_crash(codec):
    rng, refused = random.Random(1), 0
    for _ in range(3000):
        value = bytearray(codec.encode(rng.choice(list(SAMPLES.values())))[0][2])
        value[rng.randrange(len(value))] = rng.randrange(256)
        try:
            FactSet([*SAMPLES.values(), codec.decode(bytes(value[: rng.choice([None, rng.randrange(200)])]), T)])
        except (BadInput, NewerFormat):
            refused += 1
    assert refused > 1000


def test_with_a_registry_records_take_confluent_s_framing(registry, codec):
    [(_, _, value)] = RecordCodec(registry.settings).encode(SAMPLES["fetch"])
    assert value[:5] == b"\0\0\0\0\2"
    assert registry.requests == [("/subjects/data-lineage-fetch-requests-value/versions", "Basic bWU6cEBzcw==")]
    reader = RecordCodec(registry.settings)
    assert reader.decode(value, T) == reader.decode(codec.encode(SAMPLES["fetch"])[0][2], T) == SAMPLES["fetch"]
    with pytest.raises(BadInput, match="KAFKA_SCHEMA_REGISTRY_URL"):
        codec.decode(value, T)


def test_a_record_that_the_original_wrote_is_a_delta(registry):
    fields = ("1", "kafka.FetchConsumer", "orders", "User:billing", "Read", "consumer-billing-1")
    value = b"\0\0\0\0\1" + avro(ORIGINAL_FETCH, dict(zip(NAMES, fields, strict=True)) | {"leaveGroup": False})
    delta = RecordCodec(registry.settings).decode(value, T)
    assert (delta.key, delta.history.last) == (READ._replace(cluster=""), T)


def test_an_unknown_schema_is_the_record_s_fault_but_an_outage_is_not(registry):
    registry.status = 503
    with pytest.raises(BadInput, match="id 9"):
        RecordCodec(registry.settings).decode(b"\0\0\0\0\x09", T)
    with pytest.raises(RegistryDown) as raised:
        RecordCodec(registry.settings).decode(b"\0\0\0\0\1", T)
    assert "p%40ss" not in str(raised.value)
