"""The stored form of a fact: one JSON object, the same in tables, changelogs, data folders and exports."""

from typing import Annotated

import msgspec

from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts.activity import Activity, ActivityKey, CommitSample, OffsetCount
from kafka_lineage.facts.factset import Fact, FactKey
from kafka_lineage.facts.history import History
from kafka_lineage.facts.statement import Gauge, GaugeKey, Json, Statement, StatementKey, Version

FORMAT_VERSION = 1

_Time = Annotated[int, msgspec.Meta(ge=-62_135_596_800_000, lt=253_402_300_800_000)]  # The years 1 to 9999.


class _Stored(msgspec.Struct, tag_field="fact", omit_defaults=True):
    v: int


class _Activity(_Stored, tag="activity"):
    key: ActivityKey
    first: int
    last: _Time
    minutes: str  # Bitmaps are hexadecimal, as JSON readers cannot be trusted with long integers.
    hours: str
    days: str
    instances: list[tuple[str, str, _Time]] = []
    counts: dict[str, OffsetCount] = msgspec.field(default_factory=dict, name="tallies")
    commit_samples: tuple[CommitSample, ...] = msgspec.field(default=(), name="marks")


class _Statement(_Stored, tag="statement"):
    key: StatementKey
    versions: list[tuple[_Time, Json, str]]


class _Gauge(_Stored, tag="reading"):
    key: GaugeKey
    time: _Time
    value: Json


class _Header(msgspec.Struct):
    v: int


_KINDS: dict[str, type[FactKey]] = {"activity": ActivityKey, "statement": StatementKey, "reading": GaugeKey}
_KIND_NAMES = {kind: name for name, kind in _KINDS.items()}
_encode = msgspec.json.Encoder(order="deterministic").encode
_decode = msgspec.json.Decoder(_Activity | _Statement | _Gauge).decode


def encode_key(key: FactKey) -> bytes:
    return _encode([_KIND_NAMES[type(key)], *key])


def key_prefix(cluster: str, principal: str) -> bytes:
    """What the keys of all one principal's activities start with."""
    return _encode([_KIND_NAMES[ActivityKey], cluster, principal])[:-1] + b","


def decode_key(data: bytes) -> FactKey:
    try:
        kind, *parts = msgspec.json.decode(data, type=list[str | bool])
        return msgspec.convert(parts, _KINDS[str(kind)])
    except (ValueError, KeyError) as error:
        raise BadInput(f"not the key of a fact: {error}") from None


def encode_fact(fact: Fact) -> bytes:
    """Equal facts give equal bytes, with no line break in them."""
    if isinstance(fact, Statement):
        return _encode(_Statement(FORMAT_VERSION, fact.key, [(v.time, v.value, v.by) for v in fact.versions]))
    if isinstance(fact, Gauge):
        return _encode(_Gauge(FORMAT_VERSION, fact.key, fact.time, fact.value))
    when = fact.history
    bitmaps = hex(when.minutes)[2:], hex(when.hours)[2:], hex(when.days)[2:]
    instances = [(client_id, address, time) for (client_id, address), time in fact.instances.items()]
    instances.sort()
    return _encode(
        _Activity(
            FORMAT_VERSION,
            fact.key,
            when.first,
            when.last,
            *bitmaps,
            instances,
            fact.counts.copy(),
            fact.commit_samples,
        )
    )


def decode_fact(data: bytes) -> Fact:
    """Raises `NewerFormat` for a later release's fact, and `BadInput` for anything else that is not one."""
    try:
        stored = _decode(data)
        if stored.v > FORMAT_VERSION:
            raise NewerFormat("a stored fact", stored.v, FORMAT_VERSION)
        return _restore(stored)
    except (ValueError, RecursionError) as error:
        if (version := _version_of(data)) > FORMAT_VERSION:
            raise NewerFormat("a stored fact", version, FORMAT_VERSION) from None
        raise BadInput(f"not a stored fact: {error}") from None


def _restore(stored: _Activity | _Statement | _Gauge) -> Fact:
    if isinstance(stored, _Gauge):
        return Gauge(stored.key, stored.time, stored.value)
    if isinstance(stored, _Statement):
        if not stored.versions:
            raise ValueError("a statement has no version")
        return Statement(stored.key, tuple(Version(*version) for version in stored.versions))
    minutes, hours, days = bitmaps = int(stored.minutes, 16), int(stored.hours, 16), int(stored.days, 16)
    if not 0 <= stored.first <= stored.last or min(bitmaps) < 1 or not minutes & hours & days & 1:
        raise ValueError("an activity's times and bitmaps disagree")
    instances = {(client_id, address): time for client_id, address, time in stored.instances}
    return Activity(
        stored.key, History(stored.first, stored.last, *bitmaps), instances, stored.counts, stored.commit_samples
    )


def _version_of(data: bytes) -> int:
    try:
        return msgspec.json.decode(data, type=_Header).v
    except (ValueError, RecursionError):
        return 0
