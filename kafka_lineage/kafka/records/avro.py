"""Avro's binary encoding of our three flat schemas. fastavro takes four times as long, and reads all other records."""

from kafka_lineage.kafka.records.schemas import FACT, FETCH, FORMAT_VERSION, PRODUCE, Schema

_TEXTS_IN_A_REQUEST = 6


class _Longs(dict[int, bytes]):
    """Zigzag varints of numbers that are not negative, with the small ones at hand."""

    def __missing__(self, number: int) -> bytes:
        rest, encoded = 2 * number, bytearray()
        while rest > 0x7F:
            encoded.append(rest & 0x7F | 0x80)
            rest >>= 7
        encoded.append(rest)
        if number < 4096:
            self[number] = bytes(encoded)
        return bytes(encoded)


_LONG = _Longs()
_VERSION = _LONG[FORMAT_VERSION]
_NO_FACT = _VERSION + _LONG[0]
_LEAVE_GROUP = {None: b"", False: b"\0", True: b"\1"}


def fact_record(header: bytes, fact: bytes = b"", delta: bytes = b"") -> bytes:
    return b"".join((header, _VERSION, _LONG[len(fact)], fact, _LONG[len(delta)], delta))


def request_record(
    header: bytes, texts: tuple[str, ...], leave_group: bool | None, requests: int, delta: bytes
) -> bytes:
    """`leave_group` is None for a ProduceRequest, which has no such field."""
    parts = [header]
    for text in texts:
        encoded = text.encode()
        parts += _LONG[len(encoded)], encoded
    parts += _LEAVE_GROUP[leave_group], _VERSION, _LONG[requests], _LONG[len(delta)], delta
    return b"".join(parts)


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
