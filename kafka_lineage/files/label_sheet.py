"""Reads a CSV of owners, tags and descriptions, as a spreadsheet saves it."""

import csv
import io
import re
from dataclasses import dataclass, field
from itertools import islice

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.label_limits import DESCRIPTION_LIMIT, EDITS_LIMIT, TAGS_LIMIT, WORD_LIMIT
from kafka_lineage.questions.requests import NAME_LIMIT
from kafka_lineage.render.sheets import unguarded

_NAMES = ("node", "name", "topic", "application")
_LABELS = ("owner", "tags", "description")
_SYNONYMS = {"team": "owner", "tag": "tags", "namespace": "cluster", "topic name": "topic"}
_KNOWN = (*_NAMES, *_LABELS, "type", "cluster")
_HEADER_WITHIN = 20
_FAILED_FORMULA = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|NULL!|DIV/0!|NUM!|SPILL!|ERROR!)|Err:5\d\d")


@dataclass(slots=True)
class LabelSheet:
    """The edits that a sheet asks for, and what is wrong with its other rows. Both are by the sheet's row number."""

    edits: dict[int, dict[str, Json]] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    blank: int = 0
    """Rows that name a node and set nothing."""
    ignored: list[str] = field(default_factory=list)
    """Headings that mean nothing to us."""


def read_label_sheet(text: str) -> LabelSheet:
    delimiter, header_row = _find_header(text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    sheet, number = LabelSheet(), 0
    headings: list[str] = []
    try:
        for number, row in enumerate(rows, 1):
            cells = [unguarded(cell.strip()) for cell in row]
            if number == header_row:
                headings = _checked(_headings(cells))
                sheet.ignored = [
                    cell for cell, name in zip(cells, headings, strict=True) if name and name not in _KNOWN
                ]
            elif number > header_row and any(cells) and _headings(cells) != headings:
                _add_row(sheet, number, headings, cells)
    except csv.Error as error:
        raise BadInput(f"row {number + 1} is not valid CSV ({error}); look for a stray quotation mark") from None
    return sheet


def _find_header(text: str) -> tuple[str, int]:
    """The separator is the one that gives headings we know. A title may stand above them."""
    for number in range(1, _HEADER_WITHIN + 1):
        for delimiter in ",;\t|":
            rows = csv.reader(io.StringIO(text[: 2**16], newline=""), delimiter=delimiter, skipinitialspace=True)
            headings = {*_headings(next(islice(rows, number - 1, None), []))}
            if not headings.isdisjoint(_NAMES) and not headings.isdisjoint(_LABELS):
                return delimiter, number
    if text.startswith("PK\x03\x04"):
        raise BadInput("it is a workbook; save its sheet as CSV")
    raise BadInput(
        "it has no row of headings with `node` (or `name`, or `topic`), and `owner`, `tags` or `description`"
    )


def _headings(cells: list[str]) -> list[str]:
    names = (" ".join(cell.casefold().replace("_", " ").split()) for cell in cells)
    return [_SYNONYMS.get(name, name) for name in names]


def _checked(headings: list[str]) -> list[str]:
    if twice := next((name for name in _KNOWN if headings.count(name) > 1), None):
        raise BadInput(f"two columns give the {twice}; remove or rename one")
    if len(names := [name for name in _NAMES if name in headings]) > 1:
        raise BadInput(f"both `{names[0]}` and `{names[1]}` could name the node; remove or rename one")
    return headings


def _add_row(sheet: LabelSheet, number: int, headings: list[str], cells: list[str]) -> None:
    if len(sheet.edits) + len(sheet.errors) >= EDITS_LIMIT:
        raise BadInput(f"it has more than {EDITS_LIMIT:,} rows; split it")
    values = {name: cell for name, cell in zip(headings, cells, strict=False) if cell and name in _KNOWN}
    # A space that only looks like one would make two teams of one.
    values |= {name: re.sub(r"[^\S\r\n]+", " ", values[name]) for name in ("owner", "tags") if name in values}
    edit: dict[str, Json] = {name: values[name] for name in _LABELS if name in values}
    if "tags" in edit:
        edit["tags"] = [tag.strip() for tag in re.split(r"[,;\r\n]", edit["tags"]) if tag.strip()]
    if "description" in edit:
        edit["description"] = edit["description"].replace("\r\n", "\n")
    if any(cells[len(headings) :]):
        sheet.errors[number] = "it has more cells than there are headings; quote a cell that holds the separator"
    elif not edit:
        sheet.blank += 1
    elif fault := _fault(values, edit.get("tags", [])):
        sheet.errors[number] = fault
    else:
        sheet.edits[number] = {"node": _node(values), **edit}


def _node(values: dict[str, str]) -> str:
    name = next((values[heading] for heading in _NAMES if heading in values), "")
    kind = values.get("type", "topic" if "topic" in values else "").lower()
    if name and kind and not name.startswith(f"{kind}:"):
        name = f"{kind}:{name}"
    return f"{name}@{values['cluster']}" if name and "cluster" in values else name


def _fault(values: dict[str, str], tags: list[str]) -> str | None:
    if failed := next((name for name, cell in values.items() if _FAILED_FORMULA.fullmatch(cell)), None):
        return f"its {failed} is {values[failed]}, which a spreadsheet writes for a formula that failed"
    if not _node(values):
        return "it names no node"
    if re.search(r"[\x00-\x1f\x7f\u200b\ufeff]", "".join([values.get("owner", ""), *tags])):
        return "its owner or a tag holds a line break or an invisible character"
    limits = (
        ("name", len(_node(values)), NAME_LIMIT),
        ("owner", len(values.get("owner", "")), WORD_LIMIT),
        ("longest tag", max(map(len, tags), default=0), WORD_LIMIT),
        ("description", len(values.get("description", "")), DESCRIPTION_LIMIT),
    )
    for what, length, limit in limits:
        if length > limit:
            return f"its {what} has more than {limit:,} characters"
    return f"it has more than {TAGS_LIMIT} tags" if len(tags) > TAGS_LIMIT else None
