"""The templates in a family's row: `{setting}`, `{setting|older.name}`, `{setting=default}` and `${variable}`."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from kafka_lineage.sources.connect.family import ANY, Connector, hosts_in, is_unresolved

NUMBER = "#"
"""In a setting's name, where a connector numbers its settings: `api#.topics`."""

_SLOT = re.compile(r"(?<!\$)\{([\w.#-]+(?:\|[\w.#-]+)*)(?:=((?:\$\{[\w.-]+\}|[^{}])*))?\}")
_VARIABLE = re.compile(r"\$\{([\w.-]+)\}")


class Slot(NamedTuple):
    """A place in a template that a setting fills."""

    keys: tuple[str, ...]
    default: str | None


@functools.lru_cache(maxsize=4096)
def parse(template: str) -> tuple[str | Slot, ...]:
    pieces = _SLOT.split(template)
    parts: list[str | Slot] = [pieces[0]]
    for keys, default, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [Slot(tuple(keys.split("|")), default), text]
    if any(isinstance(part, str) and re.search("[{}]", _VARIABLE.sub("", part)) for part in parts):
        raise ValueError(f"{template!r} has a brace that is not part of {{setting}} or {{setting=default}}")
    return tuple(filter(None, parts))


def slots(*templates: str) -> list[Slot]:
    return [part for template in templates for part in parse(template) if isinstance(part, Slot)]


def variables_in(template: str) -> list[str]:
    return _VARIABLE.findall(template)


class Filler:
    """Fills templates from one connector's settings. It gives None, and leaves a note, where it cannot."""

    def __init__(self, connector: Connector, variables: Mapping[str, str], number: int = 1) -> None:
        self.connector = connector
        self.variables = variables
        self._number = number

    def given(self, variables: Mapping[str, str]) -> "Filler":
        return Filler(self.connector, {**self.variables, **variables}, self._number)

    def keys(self, slot: Slot) -> list[str]:
        return [key.replace(NUMBER, str(self._number)) for key in slot.keys]

    def is_set(self, template: str) -> bool:
        """Whether every setting that has no default is there."""
        return all(slot.default is not None or self.connector.get(*self.keys(slot)) for slot in slots(template))

    def text(self, template: str, open_ended: bool = False) -> str | None:
        """If `open_ended`, a variable that the connector fills from each record stands for any text."""
        values = [self._value(part, open_ended) for part in parse(template)]
        return None if None in values else "".join(filter(None, values))

    def items(self, template: str, open_ended: bool = False) -> list[str] | None:
        text = self.text(template, open_ended)
        return None if text is None else [item.strip() for item in text.split(",") if item.strip()]

    def address(self, template: str) -> str | None:
        """Between `://` and the path, a setting that holds URLs gives only their hosts."""
        text = ""
        for part in parse(template):
            if (value := self._value(part, False)) is None:
                return None
            is_host = isinstance(part, Slot) and re.fullmatch(r"[^/]+://[^/]*", text)
            if is_host and text.endswith(":") and not value.isdigit():
                self.connector.note("Its port is no number, so its server is not known.")
                return None
            text += hosts_in(value) if is_host else value
        return text

    def _value(self, part: str | Slot, open_ended: bool) -> str | None:
        def substituted(text: str) -> str:
            if "$" not in text:
                return text
            return _VARIABLE.sub(lambda found: self.variables.get(found[1], ANY if open_ended else found[0]), text)

        if isinstance(part, str):
            return substituted(part)
        keys = self.keys(part)
        value = substituted(self.connector.text(*keys, default=part.default or ""))
        # Examples that were never filled in say `<your bucket>`.
        if is_unresolved(value) or re.fullmatch("<.*>", value):
            self.connector.note_unreadable(next(filter(self.connector.get, keys), keys[0]))
            return None
        if not value and part.default is None:
            self.connector.required(*keys)
            return None
        return value
