"""The full export: a header line, then one stored fact a line. The same facts always give the same bytes."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from kafka_lineage.answers import Caveat
from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import Fact, Json
from kafka_lineage.facts.codec import encode_fact

FORMAT_VERSION = 1
MARK = "kafka-lineage-export"
_LINES_PER_CHUNK = 2000


class Header(msgspec.Struct, rename={"version": MARK}):
    """The first line of an export."""

    version: int
    facts: int
    """How many follow, so that a copy that was cut short is noticed."""
    warnings: list[Caveat] = []
    """Of input that was skipped on the way to these facts."""


def export_chunks(facts: Iterable[Fact], warnings: Sequence[Caveat] = ()) -> Iterator[bytes]:
    lines = sorted(map(encode_fact, facts))
    yield msgspec.json.encode(Header(FORMAT_VERSION, len(lines), list(warnings))) + b"\n"
    for start in range(0, len(lines), _LINES_PER_CHUNK):
        yield b"\n".join(lines[start : start + _LINES_PER_CHUNK]) + b"\n"


def read_header(document: dict[str, Json], name: str) -> Header:
    version = document[MARK]
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerFormat(name, version, FORMAT_VERSION)
    try:
        return msgspec.convert(document, Header)
    except msgspec.ValidationError as error:
        raise BadInput(f"the export's header is damaged: {error}") from None
