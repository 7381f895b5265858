"""Unpacks gzip that came over the network, where a few kilobytes can stand for gigabytes."""

import zlib

_MEMBERS = 100


def gunzip(packed: bytes | bytearray, limit: int) -> bytes | None:
    """Stops one byte past the limit. None if it is not gzip, or is cut short."""
    body = b""
    for _ in range(_MEMBERS):
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            body += inflater.decompress(packed, limit + 1 - len(body))
        except zlib.error:
            return None
        packed = inflater.unused_data
        if len(body) > limit or (inflater.eof and not packed):
            return body
        if not inflater.eof:
            return None
    return None
