"""From a file's bytes to blocks of UTF-8, whatever its compression and encoding."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from kafka_lineage.errors import BadInput
from kafka_lineage.gunzip import gunzip_blocks
from kafka_lineage.text import decode_blocks, encoding_of

STANDARD_INPUT = Path("-")
BLOCK = 2**20
_GZIP = b"\x1f\x8b"
_GZIP_LAYERS = 3
_UTF_8 = ("utf-8", "utf-8-sig")
_PACKED = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz", b"BZh91AY": "bzip2"}


def open_source(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


def raw_blocks(file: BinaryIO, progress: Callable[[int], None], length: int | None = None) -> Iterator[bytes]:
    while block := file.read(BLOCK if length is None else min(BLOCK, length)):
        if length is not None:
            length -= len(block)
        progress(len(block))
        yield block


def text_blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    head, blocks = _peek(blocks)
    for _ in range(_GZIP_LAYERS):
        if head.startswith(_GZIP):
            head, blocks = _peek(gunzip_blocks(blocks))
    # UTF-8 stays as bytes, which is what the JSON parser takes.
    if (encoding := encoding_of(head)) not in _UTF_8:
        head, blocks = _peek(text.encode() for text in decode_blocks(blocks, encoding))
    for magic, kind in _PACKED.items():
        if head.startswith(magic):
            raise BadInput(f"it is a {kind} archive; unpack it, or compress it with gzip")
    # A log that was truncated under its writer starts with a hole of zeros, and is text from there on.
    if b"\0" in head.lstrip(b"\0")[:512].rstrip(b"\0"):
        raise BadInput("it is not text")
    if _ends_lines_with_cr(head):
        blocks = (block.replace(b"\r", b"\n") for block in blocks)
    yield from blocks


def is_plain(head: bytes) -> bool:
    """Whether the bytes of a file that starts so are its text, and so may be read from anywhere."""
    return not (head.startswith(_GZIP) or encoding_of(head) not in _UTF_8 or _ends_lines_with_cr(head))


def _peek(blocks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    rest = iter(blocks)
    head = next(filter(None, rest), b"")
    return head, chain([head], rest)


def _ends_lines_with_cr(head: bytes) -> bool:
    return b"\n" not in head and b"\r" in head[:-1]
