"""Which source records are traced. The choice is by key, so that a traced key's state and windows are whole."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import orjson

from flink_trace.settings import Settings

KEYLESS_ALLOWANCE = 1000
"""Enough for malformed records, and for a small table that all keys share."""


class Sampler:
    """Chooses among one source's records. `fields` names their columns, if they are rows."""

    def __init__(
        self, settings: Settings, fields: Sequence[str] = (), warn: Callable[[str], None] | None = None
    ) -> None:
        self._share = settings.sample
        self._threshold = settings.sample * 2**32
        self._by = settings.sample_by
        self._position = fields.index(self._by) if isinstance(self._by, str) and self._by in fields else None
        self._always = settings.always
        self._warn = warn
        self._seen = self._keyless_chosen = 0

    def chooses(self, record: object) -> bool:
        if self._share == 1:
            return True
        self._seen += 1
        try:
            key = self._key(record)
        except Exception:
            key = None
        if key is None:
            return self._chooses_keyless()
        text = str(key)
        # The multiplication spreads the checksums of keys that differ in one digit.
        return text in self._always or zlib.crc32(text.encode(errors="replace")) * 0x9E3779B1 % 2**32 < self._threshold

    def _chooses_keyless(self) -> bool:
        """Records with no key are all traced at first, and then only the share that was asked for."""
        chosen = self._keyless_chosen < KEYLESS_ALLOWANCE + self._share * self._seen
        self._keyless_chosen += chosen
        if self._warn and (self._seen == 1 or not chosen):
            wanted = "key" if callable(self._by) else f'"{self._by}"'
            self._warn(
                f"It gives out records in which sample_by finds no {wanted}. The first {KEYLESS_ALLOWANCE} of those"
                " are traced, and then a share of them that is not chosen by key."
            )
            self._warn = None
        return chosen

    def _key(self, record: Any) -> object:
        if callable(self._by):
            return self._by(record)
        if self._position is not None:
            return record[self._position]
        if isinstance(record, str | bytes):
            record = orjson.loads(record)
        try:
            return record[self._by]
        except TypeError:
            return getattr(record, str(self._by))
