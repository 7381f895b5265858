"""Java's properties format."""

import re

import javaproperties

_BACKSLASH_U = re.compile(r"(\\\\)|\\(?=u(?![0-9a-fA-F]{4}))")


def parse_properties(text: str) -> dict[str, str]:
    """Forgives two slips of hand-written files: a space after a line's last backslash, and a path like C:\\users."""
    lines = "\n".join(line.strip() for line in re.split(r"\r\n|\r|\n", text))
    entries = javaproperties.loads(_BACKSLASH_U.sub(r"\1", lines))
    # Kafka trims values too.
    return {_encodable(key): _encodable(value).strip() for key, value in entries.items()}


def _encodable(text: str) -> str:
    """An escape can spell half of a surrogate pair, which could not be stored."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
