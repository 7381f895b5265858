"""What can be told of SQL from its words alone: where statements end, and what one that will not parse names."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

NAME = r"(?:`(?:[^`]|``)*+`|\"(?:[^\"]|\"\")*+\"|[\w@${}]+)"
_STRING = r"'(?:[^']|'')*+'"
_PIECE = re.compile(rf"--[^\n]*|/\*.*?(?:\*/|\Z)|{_STRING}|`[^`]*`|\"[^\"]*\"|;|\w+|\s+|.", re.S)
VARIABLE = re.compile(r"\$\{[^{}]{0,200}\}|\{\{[^{}]{0,200}\}\}")
TOPIC_PREFIX = re.compile(rf"(?:UN)?SET\s*'ksql\.output\.topic\.name\.prefix'(?:\s*=\s*({_STRING}))?", re.I)
_TARGET = re.compile(
    rf"(?:CREATE\s+(?:OR\s+REPLACE\s+)?(?:SOURCE\s+)?(STREAM|TABLE)(?:\s+IF\s+NOT\s+EXISTS)?|INSERT\s+INTO)\s*({NAME})",
    re.I,
)


class Sketch(NamedTuple):
    """What a statement makes and reads, as far as its words show without parsing it."""

    kind: str
    """STREAM, TABLE or INSERT."""
    target: str
    topic: str | None
    sources: tuple[str, ...]


def split_statements(text: str, hints: bool = False) -> list[tuple[int, str]]:
    """Each with its first line's number, and without its comments or semicolon. `hints` keeps `/*+ … */`."""
    statements: list[tuple[int, str]] = []
    pieces: list[str] = []
    line = start = 1
    for piece in [*_PIECE.findall(text), ";"]:
        # KSQL 5 needed a backslash at the end of each line of a statement.
        is_comment = piece.startswith(("--", "/*", "\\")) and not (hints and pieces and piece.startswith("/*+"))
        if piece == ";":
            statements += [(start, "".join(pieces).strip())] if pieces else []
            pieces = []
        elif pieces or not (is_comment or piece.isspace()):
            start = start if pieces else line
            pieces.append(" " if is_comment else piece)
        line += piece.count("\n")
    return statements


def identifier(written: str) -> str:
    """Only quotes keep a name's case."""
    return unquoted(written) if written[0] in '`"' else written.upper()


def unquoted(written: str) -> str:
    quote = written[0]
    return written[1:-1].replace(quote * 2, quote) if quote in "'`\"" else written


def names_like(written: str, names: Iterable[str]) -> list[str]:
    """Those that it may be, in any case and whatever its variables hold."""
    pattern = VARIABLE.sub("*", written).upper()
    return [name for name in names if fnmatchcase(name.upper(), pattern)]


def sketch(statement: str) -> Sketch | None:
    if not (target := _TARGET.match(statement)):
        return None
    topic = re.search(rf"\bKAFKA_TOPIC['`\"]?\s*=\s*({_STRING})", statement, re.I)
    bare = re.sub(rf"{_STRING}|\bDISTINCT\s+FROM\b", " ", statement, flags=re.I)
    sources = [name for name in re.findall(rf"\b(?:FROM|JOIN)\b\s*({NAME})|{NAME}", bare, re.I) if name]
    return Sketch(
        (target[1] or "INSERT").upper(),
        identifier(target[2]),
        unquoted(topic[1]) if topic else None,
        tuple(dict.fromkeys(map(identifier, sources))),
    )
