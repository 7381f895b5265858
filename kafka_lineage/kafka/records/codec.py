"""Which topic and key a fact goes to, and its Avro record there."""

from functools import cached_property
from io import BytesIO
from typing import Any

from fastavro import schemaless_reader

from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import Action, ActivityDelta, ActivityKey, Fact, FactKey, History
from kafka_lineage.facts.client_ids import normalise_client_id
from kafka_lineage.facts.codec import decode_fact, encode_fact, encode_key
from kafka_lineage.kafka.records import avro
from kafka_lineage.kafka.records import deltas as packing
from kafka_lineage.kafka.records.framing import Framing
from kafka_lineage.kafka.records.schemas import FACT, FETCH, FORMAT_VERSION, PRODUCE, Schema
from kafka_lineage.kafka.sender import Headers
from kafka_lineage.settings import Settings

FACT_LIMIT = 4_000_000
VERSION_HEADER = "lineage.version"

Outgoing = tuple[str, bytes, bytes]
"""A topic, a key and a value."""

_REQUESTS = {
    Action.READ: ("kafka.FetchConsumer", "Read", False),
    Action.WRITE: ("kafka.Produce", "Write", None),
    Action.LEAVE: ("kafka.LeaveGroup", "Read", True),
}
"""The usual method and operation, and `leaveGroup`."""


def routing_key(key: FactKey) -> bytes:
    """All that merges into one fact has one key, whichever topic it takes, and so meets in one partition."""
    if isinstance(key, ActivityKey) and key.granted and key.action in _REQUESTS:
        return key.resource.encode()
    return encode_key(key)


class _Topic:
    def __init__(self, name: str, schema: Schema, framing: Framing) -> None:
        self.name = name
        self._schema = schema
        self._framing = framing

    @cached_property
    def header(self) -> bytes:
        return self._framing.header(self.name, self._schema)


class RecordCodec:
    """Turns facts into the Avro records of our topics, and back."""

    def __init__(self, settings: Settings) -> None:
        user_info = settings.client_properties().get("basic.auth.user.info")
        self._framing = Framing(settings.avro_registry, user_info)
        self._fetches = _Topic(settings.fetch_topic, FETCH, self._framing)
        self._produces = _Topic(settings.produce_topic, PRODUCE, self._framing)
        self._facts = _Topic(settings.facts_topic, FACT, self._framing)

    def register(self) -> None:
        """Meet the registry now, if there is one, and not at the first record."""
        for topic in (self._fetches, self._produces, self._facts):
            _ = topic.header

    def encode(self, update: Fact | ActivityDelta) -> list[Outgoing]:
        """One record, unless a delta lists too many offsets for one. Raises BadInput for a fact past the limit."""
        if not isinstance(update, ActivityDelta):
            if len(stored := encode_fact(update)) > FACT_LIMIT:
                raise BadInput(f"a fact of {len(stored):,} bytes is past the limit of {FACT_LIMIT:,}")
            return [(self._facts.name, routing_key(update.key), avro.fact_record(self._facts.header, fact=stored))]
        if (events := sum(map(len, update.offsets.values()))) > packing.OFFSETS_PER_RECORD:
            return [record for part in packing.split(update) for record in self.encode(part)]
        return [self._encode_delta(update, events)]

    def decode(self, value: bytes, time: int, headers: Headers = ()) -> Fact | ActivityDelta:
        """`time` is the record's timestamp. Raises BadInput, NewerFormat or RegistryDown."""
        # A release that changes a schema says so in a header, as we could not tell its records from junk.
        for name, text in headers:
            if name == VERSION_HEADER and text and text.isdigit() and int(text[:9]) > FORMAT_VERSION:
                raise NewerFormat("a record", int(text[:9]), FORMAT_VERSION)
        schema, start = self._framing.split(value)
        if packed := avro.delta_in(value, start, schema):
            return packing.unpack(packed)
        buffer = BytesIO(value)
        buffer.seek(start)
        try:
            record: Any = schemaless_reader(buffer, schema, None)
            version, packed, stored = int(record.get("version", 0)), record.get("sighting"), record.get("fact")
        except Exception as error:  # fastavro has no common base for its errors.
            raise BadInput(f"a damaged Avro record ({type(error).__name__})") from None
        if version > FORMAT_VERSION:
            raise NewerFormat("a record", version, FORMAT_VERSION)
        if packed and isinstance(packed, bytes):
            return packing.unpack(packed)
        if stored and isinstance(stored, str):
            return decode_fact(stored.encode())
        return _inherited(record, time)

    def _encode_delta(self, delta: ActivityDelta, events: int) -> Outgoing:
        key, packed = delta.key, packing.pack(delta)
        if not key.granted or key.action not in _REQUESTS:
            return self._facts.name, encode_key(key), avro.fact_record(self._facts.header, delta=packed)
        method, operation, leave_group = _REQUESTS[key.action]
        client_id, newest = key.normalised_id, -1
        for (name, _), time in delta.instances.items():
            if time > newest:
                client_id, newest = name, time
        origin, offsets = next(iter(delta.offsets.items()), ("", ()))
        identity = f"{origin}/{offsets[-1]}" if offsets else str(delta.history.last)
        method, operation = delta.method or method, delta.operation or operation
        texts = identity, method, key.resource, key.principal, operation, client_id
        requests = events + packing.folded_at_source(delta) if delta.weights else events
        topic = self._produces if leave_group is None else self._fetches
        return (
            topic.name,
            key.resource.encode(),
            avro.request_record(topic.header, texts, leave_group, requests, packed),
        )


def _inherited(record: dict[str, Any], time: int) -> ActivityDelta:
    """A record that kafka-data-lineage wrote. It names no cluster, and is not counted."""
    topic, user, client_id, operation = (record.get(name) for name in ("topic", "user", "client_id", "operation"))
    if not (isinstance(topic, str) and isinstance(user, str) and isinstance(client_id, str) and time > 0):
        raise BadInput("an Avro record that is neither a request nor a fact")
    action = Action.LEAVE if record.get("leaveGroup") else Action.WRITE if operation == "Write" else Action.READ
    key = ActivityKey("", user, normalise_client_id(client_id), action, topic)
    return ActivityDelta(key, History.of([time]), {(client_id, ""): time})
