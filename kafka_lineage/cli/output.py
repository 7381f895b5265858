"""Results go to standard output, and all else to standard error."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

import msgspec
from rich.cells import cell_len

from kafka_lineage.answers import Caveat
from kafka_lineage.errors import LineageError
from kafka_lineage.render.text import printable

_GAP = "  "
_NARROWEST = 24
_WIDEST_PADDED = 120
_COLOURS = {
    "active": "32", "unused": "32", "added": "32", "resumed": "32",
    "idle": "2", "not seen": "2",
    "removed": "31", "stopped": "31", "refused": "31", "denied": "31", "FAILED": "31",
    "uncertain": "33", "may carry": "33", "gap": "33",
}  # fmt: skip


def print_json(answer: object) -> None:
    write(msgspec.json.format(msgspec.json.encode(answer)) + b"\n")


def write(content: str | bytes) -> None:
    """In UTF-8 whatever the locale, as JSON and the other formats require."""
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content.encode(errors="replace") if isinstance(content, str) else content)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # A reader such as `head` has had enough. Go on in silence, so that the exit status keeps its meaning.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise LineageError(f"cannot write the result: {error.strerror}") from None


def say(line: str = "") -> None:
    write(printable(line) + "\n")


def note(line: str) -> None:
    print(printable(line), file=sys.stderr)


def warn(warnings: Iterable[Caveat]) -> None:
    for warning in warnings:
        note(f"warning: {warning['message']} [{warning['code']}]")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns with nothing in them are left out. On a terminal long cells wrap; elsewhere a row is one line."""
    body = [list(row) for row in rows]
    columns = [index for index in range(len(headings)) if any(_cell(row[index]) for row in body)]
    numeric = [all(type(row[index]) in (int, float, type(None)) for row in body) for index in columns]
    cells = [[headings[index].upper() for index in columns], *([_cell(row[i]) for i in columns] for row in body)]
    terminal = sys.stdout.isatty()
    if terminal:
        widths = _fit(list(zip(*cells, strict=True)), shutil.get_terminal_size().columns)
    else:
        widths = [min(max(map(cell_len, column)), _WIDEST_PADDED) for column in zip(*cells, strict=True)]
    coloured = terminal and _wants_colour()
    lines = []
    for number, row in enumerate(cells if columns else ()):
        pieces = [_wrap(cell, width) if terminal else [cell] for cell, width in zip(row, widths, strict=True)]
        for depth in range(max(map(len, pieces))):
            line = []
            for piece, width, right in zip(pieces, widths, numeric, strict=True):
                text = piece[depth] if depth < len(piece) else ""
                padding = " " * (width - cell_len(text))
                if coloured and (code := _COLOURS.get(text) if number else "1"):
                    text = f"\x1b[{code}m{text}\x1b[0m"
                line.append(padding + text if right else text + padding)
            lines.append(_GAP.join(line).rstrip() + "\n")
    write("".join(lines))


def _wants_colour() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.1f}"
        case list() | tuple():
            return ", ".join(map(_cell, value))
    return printable(str(value))


def _wrap(cell: str, width: int) -> list[str]:
    """Only at spaces, so that a name can still be read and copied."""
    if cell_len(cell) <= width:
        return [cell]
    return textwrap.wrap(cell, width, break_long_words=False, break_on_hyphens=False) or [""]


def _fit(columns: list[tuple[str, ...]], room: int) -> list[int]:
    """Narrows the widest columns first, each no further than its longest word."""
    widest = [max(map(cell_len, column)) for column in columns]
    words = [max((cell_len(word) for cell in column for word in cell.split()), default=0) for column in columns]
    room -= len(_GAP) * (len(columns) - 1)
    for ceiling in range(max(room, _NARROWEST), _NARROWEST - 1, -1):
        widths = [min(width, max(ceiling, word)) for width, word in zip(widest, words, strict=True)]
        if sum(widths) <= room:
            break
    return widths
