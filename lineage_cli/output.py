"""Results go to standard output, and all else to standard error."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

import msgspec
from rich.cells import cell_len, chop_cells

from lineage_core.answers import Caveat
from lineage_core.render.text import printable

_GAP = "  "
_NARROWEST = 16
_WIDEST_PADDED = 60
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
    sys.stdout.flush()
    sys.stdout.buffer.write(content.encode(errors="replace") if isinstance(content, str) else content)
    sys.stdout.buffer.flush()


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
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    terminal = sys.stdout.isatty()
    widths = _fit(widths, shutil.get_terminal_size().columns) if terminal else [min(w, _WIDEST_PADDED) for w in widths]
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
    if cell_len(cell) <= width:
        return [cell]
    return [part for line in textwrap.wrap(cell, width) for part in chop_cells(line, width)] or [""]


def _fit(widths: list[int], room: int) -> list[int]:
    """Narrows the widest columns first."""
    room -= len(_GAP) * (len(widths) - 1)
    ceiling = min(room, max(widths, default=0))
    while ceiling > _NARROWEST and sum(min(width, ceiling) for width in widths) > room:
        ceiling -= 1
    return [min(width, max(ceiling, _NARROWEST)) for width in widths]
