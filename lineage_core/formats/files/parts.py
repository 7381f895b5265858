"""Cuts large audit logs into parts, so that each core can read its own."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from lineage_core.errors import BadInput
from lineage_core.facts import Fact, FactSet, Sighting
from lineage_core.formats.audit import looks_like_audit
from lineage_core.formats.files.reader import FileReader, Outcome
from lineage_core.formats.files.recogniser import FileContext, SetAside
from lineage_core.formats.files.streams import BLOCK, is_plain, raw_blocks, text_blocks

SMALLEST_PART = 24 * 2**20
"""Below this, starting a process and merging its findings cost more than they save."""
LARGEST_PART = 256 * 2**20
_SAMPLE = 2**16
_GZIP_RATIO = 10
# A line that starts at the margin, after one that leaves nothing open, starts a new event.
_BOUNDARY = re.compile(rb'[^,:\[{\s]\r?\n(?=[^\s\]}"])|\},\r?\n(?=\{"[^\n]{200})')


@dataclass(frozen=True, slots=True)
class Part:
    path: Path
    start: int
    length: int
    origin: str
    """Empty where the part is the whole file."""


def parts_of(path: Path, workers: int, now: int) -> list[Part]:
    """None unless it starts as an audit log. Other formats may build on what was read before them."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE)
        try:
            text = next(text_blocks([head]), b"")[:_SAMPLE]
            reader = FileReader(FileContext(str(path), now, FactSet()), lambda _: None)
            if not (looks_like_audit(text) and reader.read([text]).recognised and reader.origin):
                return []
        except (BadInput, SetAside):
            return []
        count = min(size // SMALLEST_PART, workers * math.ceil(size / LARGEST_PART / workers))
        if count < 2 or not is_plain(head):
            return [Part(path, 0, size, "")]
        cuts = sorted({0, size, *(_boundary(file, size * index // count) for index in range(1, count))})
    return [Part(path, start, end - start, reader.origin) for start, end in pairwise(cuts)]


def weight(part: Part) -> int:
    """Roughly how much text it holds."""
    return part.length * (_GZIP_RATIO if part.path.suffix == ".gz" else 1)


def read_part(part: Part, now: int) -> tuple[list[Fact | Sighting], Outcome]:
    """The parts of a file must be absorbed in order."""
    found: list[Fact | Sighting] = []
    # A whole file may be of any size, so its sightings are merged as they come.
    merged = FactSet()
    context = FileContext(str(part.path), now, merged)
    with part.path.open("rb") as file:
        file.seek(part.start)
        blocks = raw_blocks(file, lambda _: None, part.length)
        if part.origin:
            return found, FileReader(context, found.extend, part.origin).read(blocks, part.start)
        outcome = FileReader(context, merged.add_all).read(text_blocks(blocks))
    return list(merged), outcome


def _boundary(file: BinaryIO, near: int) -> int:
    file.seek(near)
    found = _BOUNDARY.search(file.read(BLOCK))
    return near + found.end() if found else 0
