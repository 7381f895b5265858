"""Turns a file's bytes into text. Every reader of users' files comes here."""

import codecs
from collections.abc import Iterable, Iterator

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_SAMPLE = 32
"""Enough to tell the forms apart. The detector gives up on a sample with damage in it, so less is better."""
_STRAY_BYTES = "kafka_lineage.cp1252"


def _read_stray_bytes(error: UnicodeError) -> tuple[str, int]:
    """Only the bytes that are not UTF-8 are read as Windows-1252, so a name never depends on the bytes around it.

    Detectors cannot make this choice: one bad byte makes them call a whole file Windows-1252, and the start of a large
    log may be all ASCII.
    """
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd", error.end


codecs.register_error(_STRAY_BYTES, _read_stray_bytes)


def encoding_of(head: bytes) -> str:
    """Which form of Unicode a file that starts with these bytes is in."""
    import chardet  # Slow to import, and not every command reads a file.

    sample = head[: min(_SAMPLE, len(head) // 4 * 4)] or head  # Whole units of UTF-32.
    found = chardet.detect(sample, include_encodings=_UNICODE, no_match_encoding="utf-8")
    return (found["encoding"] or "utf-8").lower()


def decode(data: bytes, encoding: str = "utf-8-sig") -> str:
    return data.decode(encoding, _STRAY_BYTES)


def decode_file(content: bytes) -> str:
    return decode(content, encoding_of(content))


def decode_blocks(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    return codecs.iterdecode(blocks, encoding, _STRAY_BYTES)
