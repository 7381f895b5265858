"""Users' values as JSON: never raising, never changing the value, masked and cut to size."""

import hashlib
import math
import re
from collections import deque
from collections.abc import Mapping
from typing import Any

import orjson

from flink_trace.settings import Settings

MASK = "***"
_MAX_DEPTH = 32
MAX_SAFE_INTEGER = 2**53 - 1
_MAX_KEY_CHARACTERS = 256


class ValueWriter:
    def __init__(self, settings: Settings) -> None:
        self._limit = settings.max_value_bytes
        self._secret = settings.key_secret if settings.hide_keys else None
        self._masked = {name.casefold() for name in settings.mask}
        names = "|".join(map(re.escape, self._masked))
        # A cheap test that spares most values the walk. JSON text can spell a name in escapes.
        self._may_need_mask = re.compile(rf"{names}|\\u", re.IGNORECASE)
        self._names_a_field = re.compile(rf"(?<!\w)(?:{names})[\\\"']*\s*[:=>]", re.IGNORECASE)

    def encode(self, value: object) -> bytes:
        """The whole value, unmasked: a snapshot that later changes to the object do not reach."""
        try:
            encoded = orjson.dumps(value, default=self._simplify, option=orjson.OPT_STRICT_INTEGER)
            if value is None or b"null" not in encoded:  # NaN is written as null
                return encoded
        except TypeError:
            pass
        try:
            return orjson.dumps(self._plain(value, frozenset()))
        except Exception:
            return orjson.dumps(f"<{type(value).__name__}>")

    def members(self, value: bytes, before: bytes = b"null") -> str:
        """What may be shown of an encoded value, and of the one that it replaced, as members of an event."""
        if before == b"null" and not self._masked and len(value) <= self._limit:
            return "" if value == b"null" else ',"value":' + value.decode()
        text, cut = "", ""
        for name, encoded in (("before", before), ("value", value)):
            if encoded != b"null":
                shown = self._mask_json(encoded) if self._masked else encoded
                if len(shown) > self._limit:
                    shown, cut = orjson.dumps(shown[: self._limit].decode(errors="ignore")), ',"cut":true'
                text += f',"{name}":{shown.decode()}'
        return text + cut

    def key_text(self, key: object) -> str:
        if type(key) is str and key.isascii() and not self._secret and not self._masked:
            return key[:_MAX_KEY_CHARACTERS]
        encoded = self.encode(key)
        if self._secret:
            return hashlib.blake2b(encoded, key=self._secret, digest_size=8).hexdigest()
        if self._masked:
            encoded = self._mask_json(encoded)
        text: str = orjson.loads(encoded) if encoded.startswith(b'"') else encoded.decode()
        return text[:_MAX_KEY_CHARACTERS]

    def _simplify(self, value: Any) -> object:
        """One step from an object that JSON has no form for towards one that it has."""
        if isinstance(value, bytes | bytearray):
            try:
                return value.decode()
            except UnicodeDecodeError:
                return MASK if self._masked else value.hex()
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return dict(zip(value._fields, value, strict=False))
        if hasattr(value, "get_row_kind"):
            if names := getattr(value, "_fields", None):
                return dict(zip(names, value._values, strict=False))
            # A row that has not been given its names yet could hold a masked field anywhere.
            return [MASK] * len(value._values) if self._masked else list(value._values)
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, tuple | deque):
            return list(value)
        if isinstance(value, Mapping):
            return dict(value)
        return getattr(value, "__dict__", None) or str(value)

    def _plain(self, value: Any, within: frozenset[int]) -> object:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        if isinstance(value, int):
            return int(value) if abs(value) <= MAX_SAFE_INTEGER else str(value)
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else str(value)
        if id(value) in within or len(within) > _MAX_DEPTH:
            return "…"
        within |= {id(value)}
        if isinstance(value, dict):
            return {self._plain(str(name), within): self._plain(item, within) for name, item in value.items()}
        if isinstance(value, list):
            return [self._plain(item, within) for item in value]
        return self._plain(self._simplify(value), within)

    def _mask_json(self, encoded: bytes) -> bytes:
        if not self._may_need_mask.search(encoded.decode()):
            return encoded
        try:
            return orjson.dumps(self._mask(orjson.loads(encoded)))
        except (RecursionError, TypeError, ValueError):
            return orjson.dumps(MASK)

    def _mask(self, value: object) -> object:
        if isinstance(value, dict):
            return {name: MASK if name.casefold() in self._masked else self._mask(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._mask(item) for item in value]
        if isinstance(value, str):
            return self._mask_text(value)
        return value

    def _mask_text(self, text: str) -> str:
        """Records often arrive as JSON text. Other text that names a masked field is hidden whole."""
        if text.lstrip().startswith(("{", "[")):
            try:
                parsed = orjson.loads(text)
            except orjson.JSONDecodeError:
                pass
            else:
                masked = self._mask(parsed)
                return text if masked == parsed else orjson.dumps(masked).decode()
        return MASK if self._names_a_field.search(text) else text
