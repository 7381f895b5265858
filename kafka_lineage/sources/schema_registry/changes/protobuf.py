"""Changes of a Protobuf schema, judged by what happens on the wire, where fields go by number."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kafka_lineage.sources.schema_registry.changes.model import Comparison, FieldChange, Schema, child
from kafka_lineage.sources.schema_registry.protobuf_types import ProtoField, ProtoFile, read_file

_ALSO_READS = {
    "int32": {"bool", "enum"},
    "int64": {"bool", "enum", "int32", "uint32"},
    "uint32": {"bool"},
    "uint64": {"bool", "uint32"},
    "sint64": {"sint32"},
    "bytes": {"string", "message"},
}
"""By a reader's type, the other types that are encoded as it is, and whose every value it can hold."""


def parse(schema: Schema) -> ProtoFile:
    return read_file(schema.text, schema.references)


def compare(old: ProtoFile, new: ProtoFile, comparison: Comparison) -> None:
    """Any message of the file may be what the topic holds. The graph's columns are those of the first."""
    walk = _Walk(old, new, comparison)
    for name in old.outermost:
        if name in walk.visited:
            continue
        is_first = name == old.outermost[0]
        path = "" if is_first else name.rpartition(".")[2]
        found = []
        successor = name if name in new.messages else new.outermost[0] if is_first else None
        if successor != name:
            # A deserializer picks its class by the message's name.
            detail = f"message {name} becomes {successor}" if successor else f"message {name} is gone"
            found.append(FieldChange(path, "changed" if successor else "removed", detail, True, True))
        if successor:
            found += walk.of_message(name, successor, path, ())
        comparison.changes += (replace(change, is_column=is_first) for change in found)


@dataclass(slots=True)
class _Walk:
    old: ProtoFile
    new: ProtoFile
    comparison: Comparison
    visited: set[str] = field(default_factory=set)

    def of_message(self, old: str, new: str, path: str, inside: tuple[tuple[str, str], ...]) -> Iterator[FieldChange]:
        if (old, new) in inside:
            return
        self.visited.add(old)
        before, after = self.old.messages[old], self.new.messages[new]
        numbers = {each.name: number for number, each in after.fields.items()}
        moved = set()
        for number, one in before.fields.items():
            self.comparison.step()
            name, other = child(path, one.name), after.fields.get(number)
            if numbers.get(one.name, number) != number:
                moved.add(numbers[one.name])
                yield FieldChange(name, "changed", f"its number, {number}, becomes {numbers[one.name]}", True, True)
            elif other is None:
                advice = "" if after.reserves(number) else f"; reserve its number, {number}"
                required = one.label == "required"
                yield FieldChange(
                    name, "removed", ("it is required" if required else "readers get its default") + advice, required
                )
            else:
                if one.name != other.name:
                    yield FieldChange(name, "renamed", f"to {other.name}, with the same number")
                yield from self._of_field(one, other, name, (*inside, (old, new)))
                if one.oneof or other.oneof:
                    had, has = (m.rivals(number) & before.fields.keys() & after.fields.keys() for m in (before, after))
                    if had != has:
                        detail = "it shares a oneof with other fields than before"
                        yield FieldChange(name, "changed", detail, bool(had - has), bool(has - had))
        for number, other in after.fields.items():
            if number not in before.fields and number not in moved:
                reused = before.reserves(number)
                detail = str(other) + (f", with the number {number}, which was reserved" if reused else "")
                yield FieldChange(child(path, other.name), "added", detail, False, reused or other.label == "required")

    def _of_field(
        self, old: ProtoField, new: ProtoField, path: str, inside: tuple[tuple[str, str], ...]
    ) -> Iterator[FieldChange]:
        self.comparison.unread.update(each.type for each in (old, new) if each.kind == "missing")
        if (str(old), old.kind) != (str(new), new.kind):
            yield FieldChange(path, "changed", f"{old} becomes {new}", not _reads(old, new), not _reads(new, old))
        if old.kind == new.kind and old.kind in ("message", "group"):
            yield from self.of_message(old.type, new.type, path, inside)
        elif old.kind == new.kind == "enum":
            yield from _of_enum(self.old.enums[old.type], self.new.enums[new.type], path)


def _reads(reader: ProtoField, writer: ProtoField) -> bool:
    if reader.key != writer.key and writer.key not in _ALSO_READS.get(reader.key, ()):
        return False
    if writer.label != reader.label and (reader.label == "required" or writer.label == "repeated"):
        return False
    if reader.kind == writer.kind:
        return reader.type == writer.type or reader.kind in ("message", "group", "enum")
    return writer.kind in _ALSO_READS.get(reader.kind, ())


def _of_enum(old: dict[str, int], new: dict[str, int], path: str) -> Iterator[FieldChange]:
    if renumbered := [name for name in old if new.get(name, old[name]) != old[name]]:
        yield FieldChange(path, "changed", f"its enum gives {', '.join(renumbered)} another number", True, True)
    for verb, names in (("gains", new.keys() - old.keys()), ("loses", old.keys() - new.keys())):
        if names:
            yield FieldChange(path, "changed", f"its enum {verb} {', '.join(sorted(names))}")
