"""Which source records are traced. The choice is by key, so that a traced key's state and windows are whole."""

import zlib
from typing import Any

import orjson

from flink_trace.settings import Settings


class Sampler:
    def __init__(self, settings: Settings) -> None:
        self._everything = settings.sample == 1
        self._threshold = settings.sample * 2**32
        self._by = settings.sample_by
        self._always = settings.always

    def chooses(self, record: object) -> bool:
        """A record with no key is traced: it is malformed, or from a source that all keys share."""
        if self._everything:
            return True
        try:
            key = self._key(record)
        except Exception:
            return True
        if key is None:
            return True
        text = str(key)
        # The multiplication spreads the checksums of keys that differ in one digit.
        return text in self._always or zlib.crc32(text.encode(errors="replace")) * 0x9E3779B1 % 2**32 < self._threshold

    def _key(self, record: Any) -> object:
        if callable(self._by):
            return self._by(record)
        if isinstance(record, str | bytes):
            record = orjson.loads(record)
        try:
            return record[self._by]
        except TypeError:
            return getattr(record, str(self._by))
