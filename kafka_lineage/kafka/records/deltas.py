"""An activity delta packed as a MessagePack array, which Python writes ten times faster than the same in Avro."""

from collections.abc import Iterator
from typing import Annotated

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import ActivityDelta, ActivityKey, History

OFFSETS_PER_RECORD = 20_000

_Time = Annotated[int, msgspec.Meta(ge=0, lt=2**47)]
_Packed = tuple[
    ActivityKey,
    _Time,
    _Time,
    tuple[str, str, str] | None,
    dict[tuple[str, str], _Time],
    dict[str, list[int]],
    dict[str, dict[int, Annotated[int, msgspec.Meta(ge=0, le=2**48)]]],
    tuple[tuple[_Time, str], ...],
]
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Packed).decode


def pack(delta: ActivityDelta) -> bytes:
    when = delta.history
    bitmaps = None if when.minutes == when.hours == when.days == 1 else _hexadecimal(when)
    parts = delta.instances, delta.offsets, delta.weights, delta.commit_samples
    return _encode((delta.key, when.first, when.last, bitmaps, *parts))


def unpack(data: bytes) -> ActivityDelta:
    try:
        key, first, last, bitmaps, instances, offsets, weights, commit_samples = _decode(data)
        bits = [int(each, 16) for each in bitmaps] if bitmaps else ()
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not a packed delta: {error}") from None
    if first > last or (bits and not all(each > 0 and each & 1 for each in bits)):
        raise BadInput("a delta's times and bitmaps disagree")
    return ActivityDelta(key, History(first, last, *bits), instances, offsets, weights, commit_samples)


def folded_at_source(delta: ActivityDelta) -> int:
    """The requests that its events stand for beyond one each."""
    return sum(sum(weights.values()) - len(weights) for weights in delta.weights.values())


def split(delta: ActivityDelta) -> Iterator[ActivityDelta]:
    """Parts that each fit a record and, absorbed in order, equal the whole."""
    for origin, offsets in delta.offsets.items():
        weights = delta.weights.get(origin, {})
        for start in range(0, len(offsets), OFFSETS_PER_RECORD):
            part = offsets[start : start + OFFSETS_PER_RECORD]
            weighted = {origin: {offset: weights[offset] for offset in part if offset in weights}} if weights else {}
            yield msgspec.structs.replace(delta, offsets={origin: part}, weights=weighted)


def _hexadecimal(when: History) -> tuple[str, str, str]:
    return f"{when.minutes:x}", f"{when.hours:x}", f"{when.days:x}"
