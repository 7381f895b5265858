"""Avro schemas."""

from collections.abc import Iterator, Mapping

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.sources.schema_registry.tree import Outline, RecordField, RecordType, tags_of

_PRIMITIVES = {"null", "boolean", "int", "long", "float", "double", "bytes", "string"}


def _parse(text: str, references: Mapping[str, str]) -> tuple[Json, "_Names"]:
    names = _Names()
    schema = msgspec.json.decode(text) if text.strip() not in _PRIMITIVES else text.strip()
    for each in (*map(msgspec.json.decode, references.values()), schema):
        names.learn(each, "")
    return schema, names


def outline(text: str, references: Mapping[str, str]) -> Outline:
    schema, names = _parse(text, references)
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

    def expand(self, schema: Json, namespace: str, defined: set[str]) -> Json:
        if isinstance(schema, list):
            return [self.expand(branch, namespace, defined) for branch in schema]
        if isinstance(schema, str):
            if schema in _PRIMITIVES:
                return schema
            name = next((name for name in (f"{namespace}.{schema}", schema) if name in self._named), None)
            if name is None:
                raise ValueError(f"the type {schema} is not defined")
            return self.expand(self._named[name] | {"name": name, "namespace": ""}, namespace, defined)
        kind = schema["type"]
        if kind in ("array", "map"):
            key = "items" if kind == "array" else "values"
            return schema | {key: self.expand(schema[key], namespace, defined)}
        if kind not in ("record", "error", "enum", "fixed"):
            return schema if isinstance(kind, str) and kind in _PRIMITIVES else self.expand(kind, namespace, defined)
        if (name := _full_name(schema, namespace)) in defined:
            return name
        defined.add(name)
        space, _, short = name.rpartition(".")
        whole = {key: value for key, value in schema.items() if key != "namespace"} | {"name": short}
        if space or namespace:
            whole["namespace"] = space
        if "aliases" in schema:
            whole["aliases"] = [_full_name({"name": alias}, space) for alias in schema["aliases"]]
        if kind in ("record", "error"):
            fields = [field | {"type": self.expand(field["type"], space, defined)} for field in schema["fields"]]
            whole |= {"type": "record", "fields": fields}
        return whole

    def _named_type(self, name: str) -> tuple[str, tuple[RecordType, ...]]:
        namespace, _, short = name.rpartition(".")

        def members() -> Iterator[RecordField]:
            for field in self._named[name].get("fields", ()):
                text, records = self.read(field["type"], namespace)
                yield RecordField(str(field["name"]), text, tags_of(field), records)

        return short, (RecordType(name, members),)


def self_contained(text: str, references: Mapping[str, str]) -> Json:
    """The schema with each type that it refers to defined where it is first used, and with every name in full."""
    schema, names = _parse(text, references)
    return names.expand(schema, "", set())
