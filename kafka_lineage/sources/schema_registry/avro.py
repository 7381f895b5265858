"""Avro schemas."""

from collections.abc import Iterator, Mapping

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.sources.schema_registry.tree import Outline, RecordField, RecordType, tags_of

_PRIMITIVES = {"null", "boolean", "int", "long", "float", "double", "bytes", "string"}


def outline(text: str, references: Mapping[str, str]) -> Outline:
    names = _Names()
    schema = msgspec.json.decode(text) if text.strip() not in _PRIMITIVES else text.strip()
    for each in (*map(msgspec.json.decode, references.values()), schema):
        names.learn(each, "")
    own = _full_name(schema, "") if isinstance(schema, dict) and "name" in schema else ""
    return Outline({own: names.read(schema, "")[1]}, names.missing)


def _full_name(schema: Json, namespace: str) -> str:
    space = "" if "." in schema["name"] else schema.get("namespace", namespace)
    return f"{space}.{schema['name']}" if space else str(schema["name"])


class _Names:
    def __init__(self) -> None:
        self._named: dict[str, Json] = {}
        self.missing: set[str] = set()

    def learn(self, schema: Json, namespace: str) -> None:
        if isinstance(schema, list):
            for branch in schema:
                self.learn(branch, namespace)
        elif isinstance(schema, dict):
            if schema["type"] in ("record", "error", "enum", "fixed"):
                self._named[name := _full_name(schema, namespace)] = schema
                namespace = name.rpartition(".")[0]
            inner = [field["type"] for field in schema.get("fields", ())]
            self.learn([*inner, schema["type"], schema.get("items"), schema.get("values")], namespace)

    def read(self, schema: Json, namespace: str) -> tuple[str, tuple[RecordType, ...]]:
        """A type's text, and the records in it."""
        if isinstance(schema, list):
            branches = [self.read(branch, namespace) for branch in schema if branch != "null"]
            return " | ".join(text for text, _ in branches) or "null", tuple(r for _, some in branches for r in some)
        if isinstance(schema, str):
            name = next((name for name in (f"{namespace}.{schema}", schema) if name in self._named), None)
            if name is None and schema not in _PRIMITIVES:
                self.missing.add(schema)
            return self._named_type(name) if name and schema not in _PRIMITIVES else (schema, ())
        match schema["type"]:
            case "record" | "error" | "enum" | "fixed":
                return self._named_type(_full_name(schema, namespace))
            case "array" | "map" as kind:
                text, records = self.read(schema["items" if kind == "array" else "values"], namespace)
                return f"{kind}<{text}>", records
        return (str(schema["logicalType"]), ()) if "logicalType" in schema else self.read(schema["type"], namespace)

    def _named_type(self, name: str) -> tuple[str, tuple[RecordType, ...]]:
        namespace, _, short = name.rpartition(".")

        def members() -> Iterator[RecordField]:
            for field in self._named[name].get("fields", ()):
                text, records = self.read(field["type"], namespace)
                yield RecordField(str(field["name"]), text, tags_of(field), records)

        return short, (RecordType(name, members),)
