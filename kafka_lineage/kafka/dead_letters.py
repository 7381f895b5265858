"""A dead letter: the record as it came, with headers that say where from, and why it was set aside."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kafka_lineage.errors import NewerFormat
from kafka_lineage.kafka.faust.batch import Batch
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.sender import Headers

FORMAT_VERSION = 1
# Together these stay under a broker's default limit, in case someone else made the topic.
VALUE_LIMIT = 900_000
EXTRAS_LIMIT = 30_000
_PREFIX = "lineage."


@dataclass(frozen=True, slots=True, kw_only=True)
class DeadLetter:
    """A record that could not be understood, with the reason and where it came from."""

    time: int
    reason: str
    topic: str
    partition: int
    offset: int
    origin: str
    cluster: str
    size: int
    value: bytes
    headers: Mapping[str, bytes]

    @property
    def is_whole(self) -> bool:
        return len(self.value) == self.size


def letter_for(
    batch: Batch, offset: int, reason: str, *, cluster: str, withhold: bool
) -> tuple[bytes | None, bytes, Headers]:
    record = batch.record_at(offset)
    value = record.value or b""
    about = {
        "version": FORMAT_VERSION,
        "reason": reason[:1000],
        "topic": batch.topic,
        "partition": batch.partition,
        "offset": offset,
        "origin": batch.origin,
        "cluster": cluster,
        "size": len(value),
    }
    headers = [(_PREFIX + name, str(each).encode(errors="replace")) for name, each in about.items()]
    if withhold:
        return None, b"", headers
    own = [(name, each) for name, each in record.headers if not name.startswith(_PREFIX) and "\0" not in name]
    fits = sum(len(name.encode()) + len(each or b"") + 10 for name, each in own) <= EXTRAS_LIMIT
    key = record.key if len(record.key or b"") <= EXTRAS_LIMIT else None
    return key, value[:VALUE_LIMIT], [*(own if fits else ()), *headers]


def read_letter(time: int, value: bytes, headers: Mapping[str, bytes]) -> DeadLetter:
    """Also takes the letters of kafka-data-lineage, which have no headers."""

    def text(name: str) -> str:
        return headers.get(_PREFIX + name, b"").decode(errors="replace")

    def number(name: str, default: int) -> int:
        return int(text(name)) if text(name).isdecimal() and len(text(name)) < 20 else default

    if (version := number("version", 0)) > FORMAT_VERSION:
        raise NewerFormat("a dead letter", version, FORMAT_VERSION)
    return DeadLetter(
        time=time,
        reason=text("reason") or "no reason was given",
        topic=text("topic"),
        partition=number("partition", -1),
        offset=number("offset", -1),
        origin=text("origin"),
        cluster=text("cluster"),
        size=number("size", len(value)),
        value=value,
        headers={name: each for name, each in headers.items() if not name.startswith(_PREFIX)},
    )


def read_letters(inspector: Inspector, topic: str) -> Iterator[DeadLetter]:
    """All that the topic holds now; one for each record, though a record read again after a crash has several."""
    seen: set[tuple[str, int]] = set()
    partitions = inspector.partitions([topic])
    starts, ends = inspector.starts(partitions), inspector.ends(partitions)
    for tp in partitions:
        for message in inspector.read(*tp, starts[tp], ends[tp]):
            headers = {name: each for name, each in dict(message.headers() or ()).items() if isinstance(each, bytes)}
            letter = read_letter(message.timestamp()[1], message.value() or b"", headers)
            if not letter.origin or (letter.origin, letter.offset) not in seen:
                seen.add((letter.origin, letter.offset))
                yield letter
