"""Unpacks gzip a block at a time, as a few kilobytes can stand for gigabytes."""

import gzip
import io
import math
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from kafka_lineage.errors import BadInput

_BLOCK = 2**20


class Truncated(BadInput):
    """The rest of a file cannot be read. What came before it stands."""


class _BlockFile(io.BufferedIOBase):
    """Blocks of bytes as a file, for the gzip module to read."""

    def __init__(self, blocks: Iterable[bytes], max_reads: float) -> None:
        self._blocks = iter(blocks)
        self._current = io.BytesIO()
        self._reads_left = max_reads

    def read(self, size: Any = -1) -> bytes:
        self._reads_left -= 1
        if self._reads_left < 0:
            raise gzip.BadGzipFile("too many members, or too much padding")
        data = self._current.read(size)
        while len(data) < size and (block := next(self._blocks, None)) is not None:
            self._current = io.BytesIO(block)
            data += self._current.read(size - len(data))
        return data


def gunzip_blocks(blocks: Iterable[bytes], max_reads: float = math.inf) -> Iterator[bytes]:
    """Yields all that can be unpacked, and then raises `Truncated` if that was not everything."""
    unpacked, problem = bytearray(), None
    try:
        with gzip.GzipFile(fileobj=_BlockFile(blocks, max_reads), mode="rb") as file:
            # Unlike read, read1 loses nothing that came before an error.
            while part := file.read1(_BLOCK - len(unpacked)):
                unpacked += part
                if len(unpacked) == _BLOCK:
                    yield bytes(unpacked)
                    unpacked.clear()
    except (EOFError, Truncated):
        problem = "the gzip data ends early"
    except (gzip.BadGzipFile, zlib.error):
        problem = "the gzip data is damaged from here on"
    yield bytes(unpacked)
    if problem:
        raise Truncated(problem)


def gunzip(packed: bytes | bytearray, limit: int) -> bytes | None:
    """Stops one byte past the limit. None if it is not gzip, or is cut short."""
    body = bytearray()
    # Empty members and padding cost time and unpack to nothing, so the size limit alone would not stop them.
    max_reads = 2000 + (len(packed) + limit) // 4096
    try:
        for block in gunzip_blocks([bytes(packed)], max_reads):
            body += block[: limit + 1 - len(body)]
            if len(body) > limit:
                break
    except Truncated:
        return None
    return bytes(body) if packed else None
