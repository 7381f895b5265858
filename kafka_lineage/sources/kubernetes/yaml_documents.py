"""Reads YAML within limits. Every scalar stays text, so that a topic called `no` or `010` keeps its name."""

from collections.abc import Iterator
from dataclasses import dataclass

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json

NESTING_LIMIT = 100
VALUE_LIMIT = 500_000
"""Of the keys and values in a file, with its aliases written out. Long text counts as several."""
_CHARACTERS_A_VALUE = 64
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class _Open:
    """A mapping or list whose end is yet to come."""

    anchor: str | None
    values_before: int
    items: list[Json]
    """A mapping's keys and values alternate."""


def read_documents(text: str) -> list[tuple[int, Json]]:
    """Each with its first line. An error quotes nothing, as the text may hold secrets."""
    import yaml  # Not every command reads YAML.

    try:
        return list(_documents(text))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # The parser looks ahead, and may meet a limit of its own first.
            raise _too_deep(line) from None
        has_tab = "\t" in "".join(text.split("\n")[line - 1 : line])
        raise BadInput(f"line {line} is not valid YAML: {'it has a tab' if has_tab else error.problem}") from None
    except yaml.YAMLError:
        raise BadInput("it is not valid YAML: it holds control characters") from None


def _too_deep(line: int) -> BadInput:
    return BadInput(f"line {line} is nested deeper than the limit of {NESTING_LIMIT} levels")


def _documents(text: str) -> Iterator[tuple[int, Json]]:
    """Built from the parser's events, as its loaders can be stopped by no limit."""
    import yaml

    stack: list[_Open] = []
    anchors: dict[str | None, tuple[Json, int]] = {}
    values = first_line = 0
    value: Json
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        line = event.start_mark.line + 1 if event.start_mark else 1
        first_line = first_line if stack else line
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event.anchor, values, []))
            values += 1
            if len(stack) > NESTING_LIMIT:
                raise _too_deep(line)
            continue
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
            anchors[event.anchor] = value, (size := 1 + len(event.value) // _CHARACTERS_A_VALUE)
            values += size
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise BadInput(f"line {line} has an alias with no anchor before it; put a value with a * in quotes")
            value, size = anchors[event.anchor]
            values += size
        elif isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            is_list = isinstance(event, yaml.SequenceEndEvent)
            value = ended.items if is_list else _mapping(ended.items, first_line)
            anchors[ended.anchor] = value, values - ended.values_before
        else:
            continue
        if values > VALUE_LIMIT:
            raise BadInput(f"it has more than the limit of {VALUE_LIMIT:,} YAML values, counting those of its aliases")
        if stack:
            stack[-1].items.append(value)
        else:
            yield first_line, value


def _mapping(items: list[Json], line: int) -> dict[str, Json]:
    merged: dict[str, Json] = {}
    own: dict[str, Json] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if isinstance(key, dict | list):
            raise BadInput(f"the document at line {line} is a template; give what it renders")
        if key == "<<":
            for other in value if isinstance(value, list) else [value]:
                merged = {**other, **merged} if isinstance(other, dict) else merged
        elif key == "apiVersion" and key in own:
            raise BadInput(f"the document at line {line} holds two resources; put a line of --- between them")
        else:
            own[key or ""] = value
    return merged | own
