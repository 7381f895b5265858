"""Lists a schema's fields, whatever its language. Arrays and maps add nothing to a name: `items.sku`."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from kafka_lineage.definitions import Field

FIELDS_LIMIT = 5000
DEPTH_LIMIT = 32


class RecordType(NamedTuple):
    """A type that has fields: an Avro record, a Protobuf message or a JSON object."""

    identity: Hashable
    """Tells when a record holds itself."""
    members: Callable[[], Iterable["RecordField"]]


class RecordField(NamedTuple):
    """One field of a record type."""

    name: str
    type: str
    tags: tuple[str, ...] = ()
    records: tuple[RecordType, ...] = ()
    """Those that its type holds: several for a union."""


class Outline(NamedTuple):
    """The record types that a schema defines, and the types that it uses but lacks."""

    records: dict[str, tuple[RecordType, ...]]
    """What the schema describes, by full name. The first is the one that a topic's records have by default."""
    missing: set[str]
    """Types that it uses and that were not given. Filled in as fields are listed."""


def list_fields(records: Iterable[RecordType]) -> tuple[list[Field], bool]:
    """Also says whether that is all of them."""
    found = list(islice(_walk(records, "", ()), FIELDS_LIMIT + 1))
    unique: dict[str, Field] = {}
    for field in found[:FIELDS_LIMIT]:
        unique.setdefault(field.name, field)
    return list(unique.values()), len(found) <= FIELDS_LIMIT


def _walk(records: Iterable[RecordType], prefix: str, inside: tuple[Hashable, ...]) -> Iterator[Field]:
    for record in records:
        if record.identity not in inside and len(inside) < DEPTH_LIMIT:
            for member in record.members():
                yield Field(prefix + member.name, member.type, member.tags)
                yield from _walk(member.records, f"{prefix}{member.name}.", (*inside, record.identity))


def tags_of(definition: object) -> tuple[str, ...]:
    tags = definition.get("confluent:tags") if isinstance(definition, dict) else None
    return tuple(map(str, tags)) if isinstance(tags, list) else ()
