"""JSON Schema, of any draft."""

from collections.abc import Iterator, Mapping
from urllib.parse import unquote

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.sources.schema_registry.tree import Outline, RecordField, RecordType, tags_of

_PARTS = ("allOf", "anyOf", "oneOf", "items", "prefixItems", "additionalProperties", "then", "else")


def outline(text: str, references: Mapping[str, str]) -> Outline:
    schema = msgspec.json.decode(text)
    documents = Documents({name: msgspec.json.decode(other) for name, other in references.items()})
    title = schema.get("title", "") if isinstance(schema, dict) else ""
    return Outline({str(title): documents.records(schema, schema)}, documents.missing)


class Documents:
    """A schema's references, through which its `$ref`s are followed."""

    def __init__(self, references: dict[str, Json]) -> None:
        self._references = references
        self.missing: set[str] = set()

    def records(self, schema: Json, document: Json) -> tuple[RecordType, ...]:
        parts = self._parts(schema, document, set(), _PARTS)
        return tuple(self._record(part["properties"], home) for part, home in parts if part.get("properties"))

    def _record(self, properties: Json, document: Json) -> RecordType:
        def members() -> Iterator[RecordField]:
            for name, schema in properties.items():
                types = [part.get("type") for part, _ in self._parts(schema, document, set(), _PARTS[:3])]
                names = [each for kind in types for each in (kind if isinstance(kind, list) else [kind])]
                text = " | ".join(dict.fromkeys(str(each) for each in names if each not in (None, "null")))
                yield RecordField(name, text, tags_of(schema), self.records(schema, document))

        return RecordType(id(properties), members)

    def _parts(
        self, schema: Json, document: Json, seen: set[int], keys: tuple[str, ...]
    ) -> Iterator[tuple[Json, Json]]:
        """The schema and all that it is made of, each with the document that its references start from."""
        for part in schema if isinstance(schema, list) else [schema]:
            if isinstance(part, dict) and id(part) not in seen:
                seen.add(id(part))
                yield part, document
                if isinstance(part.get("$ref"), str):
                    yield from self._parts(*self.follow(part["$ref"], document), seen, keys)
                for key in keys:
                    yield from self._parts(part.get(key), document, seen, keys)

    def follow(self, reference: str, document: Json) -> tuple[Json, Json]:
        address, _, pointer = reference.partition("#")
        if address:
            file = address.rpartition("/")[2]
            alike = (other for name, other in self._references.items() if name.rpartition("/")[2] == file)
            document = self._references.get(address) or next(alike, None)
        target = document if pointer[:1] in ("", "/") else None
        for step in pointer.split("/")[1:]:
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            listed = {str(n): item for n, item in enumerate(target)} if isinstance(target, list) else target
            target = listed.get(key) if isinstance(listed, dict) else None
        if target is None:
            self.missing.add(reference)
        return target, document
