"""Java's properties format."""

import re
from collections.abc import Iterator

_ENTRY = re.compile(r"((?:\\.|[^\\=:\s])*)\s*[=:]?\s*(.*)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}


def parse_properties(text: str) -> dict[str, str]:
    entries = (_ENTRY.fullmatch(line) for line in _logical_lines(text))
    # Kafka trims values, so a space left at the end of a line does no harm.
    return {_unescape(entry[1]): _unescape(entry[2]).strip() for entry in entries if entry}


def _logical_lines(text: str) -> Iterator[str]:
    parts: list[str] = []
    for raw in re.split(r"\r\n|\r|\n", text):
        line = raw.lstrip()
        if not parts and (not line or line[0] in "#!"):
            continue
        trimmed = line.rstrip()
        if (len(trimmed) - len(trimmed.rstrip("\\"))) % 2:
            parts.append(trimmed[:-1])
        else:
            yield "".join(parts) + line
            parts = []
    if parts:
        yield "".join(parts)


def _unescape(text: str) -> str:
    plain = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else _ESCAPES.get(match[2], match[2]), text)
    # Java writes a character beyond the basic plane as two escapes.
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
