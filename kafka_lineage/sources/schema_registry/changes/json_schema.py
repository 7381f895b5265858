"""Changes of a JSON Schema. One breaks if it lets through a record that the other would refuse.

Writers are taken to send only the properties that they list. A keyword that we cannot judge breaks if it differs.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from kafka_lineage.facts import Json
from kafka_lineage.sources.schema_registry.changes.json_shapes import Shape, link, refusals, shapes_of
from kafka_lineage.sources.schema_registry.changes.model import Comparison, FieldChange, Schema, child

_Inside = frozenset[tuple[object, object]]


def parse(schema: Schema) -> tuple[Json, set[str]]:
    root = json.loads(schema.text)
    if not isinstance(root, dict | bool):
        raise ValueError("it is no object")
    return root, link(root, {name: json.loads(text) for name, text in schema.references.items()})


def compare(old: tuple[Json, set[str]], new: tuple[Json, set[str]], comparison: Comparison) -> None:
    comparison.unread |= old[1] | new[1]
    comparison.changes += _Walk(comparison).of_value([old[0]], [new[0]], "", frozenset())


@dataclass(slots=True)
class _Walk:
    comparison: Comparison

    def of_value(self, old: list[Json], new: list[Json], path: str, inside: _Inside) -> Iterator[FieldChange]:
        """Each side is the schemas that the value must all fit."""
        pair = (frozenset(map(id, old)), frozenset(map(id, new)))
        if pair in inside or not (old or new):
            return
        inside |= {pair}
        olds, news = shapes_of(old, self.comparison), shapes_of(new, self.comparison)
        lost, gained = (
            any(not any(reader.takes_type(writer) for reader in readers) for writer in writers)
            for readers, writers in ((olds, news), (news, olds))
        )
        if lost or gained:
            yield FieldChange(path, "changed", f"{_types(olds)} becomes {_types(news)}", lost, gained)
        for family in dict.fromkeys(shape.family for shape in olds):
            before, after = ([shape for shape in side if shape.family == family] for side in (olds, news))
            if len(before) == len(after) == 1:
                yield from self._of_shape(before[0], after[0], path, inside)
            elif after:
                yield from self._of_choice(before, after, path, inside)

    def _of_choice(self, olds: list[Shape], news: list[Shape], path: str, inside: _Inside) -> Iterator[FieldChange]:
        """Several forms of one type: each that is written needs one that reads it."""
        table = [[list(self._of_shape(old, new, path, inside)) for new in news] for old in olds]
        same = [
            [not cell and old.type == new.type for new, cell in zip(news, row, strict=True)]
            for old, row in zip(olds, table, strict=True)
        ]
        if all(map(any, same)) and all(map(any, zip(*same, strict=True))):
            return
        breaks = any(
            all(not old.takes_type(new) or any(c.breaks for c in table[i][j]) for i, old in enumerate(olds))
            for j, new in enumerate(news)
        )
        replay = any(
            all(not new.takes_type(old) or any(c.breaks_replay for c in table[i][j]) for j, new in enumerate(news))
            for i, old in enumerate(olds)
        )
        yield FieldChange(path, "changed", f"the forms of {olds[0].family} that it may take differ", breaks, replay)

    def _of_shape(self, old: Shape, new: Shape, path: str, inside: _Inside) -> Iterator[FieldChange]:
        self.comparison.step()
        lost, gained = refusals(old, new), refusals(new, old)
        for keyword in sorted(lost | gained):
            detail = f"{keyword}: {old.show(keyword)} becomes {new.show(keyword)}"
            yield FieldChange(path, "changed", detail, keyword in lost, keyword in gained)
        if old.type == "array":
            yield from self.of_value(old.items, new.items, path, inside)
        elif old.type == "object":
            yield from self._of_object(old, new, path, inside)

    def _of_object(self, old: Shape, new: Shape, path: str, inside: _Inside) -> Iterator[FieldChange]:
        olds, news = old.properties, new.properties
        for name in olds | news:
            field, was, now = child(path, name), name in old.required, name in new.required
            if name not in news:
                refused = self._refuses(new.rules_for_other(name), olds[name], inside)
                yield FieldChange(field, "removed", "it is required" if was else "it is optional", was, refused)
            elif name not in olds:
                refused = self._refuses(old.rules_for_other(name), news[name], inside)
                detail = f"{_types(shapes_of(news[name], self.comparison))}, {'required' if now else 'optional'}"
                yield FieldChange(
                    field, "added", detail + ("; the present schema forbids it" if refused else ""), refused, now
                )
            else:
                if was != now:
                    yield FieldChange(field, "changed", f"it becomes {'required' if now else 'optional'}", was, now)
                yield from self.of_value(olds[name], news[name], field, inside)
        if old.is_closed != new.is_closed:
            detail = f"it {'no longer allows' if new.is_closed else 'now allows'} properties that it does not list"
            yield FieldChange(path, "changed", detail, old.is_closed, new.is_closed)
        elif not old.is_closed:
            yield from self.of_value(old.others, new.others, path, inside)

    def _refuses(self, reader: list[Json], writer: list[Json], inside: _Inside) -> bool:
        return bool(reader) and any(change.breaks for change in self.of_value(reader, writer, "", inside))


def _types(shapes: list[Shape]) -> str:
    names = list(dict.fromkeys(shape.type for shape in shapes))
    return "anything" if len({shape.family for shape in shapes}) == 6 else " | ".join(names) or "nothing"
