"""Flattens a JSON Schema into the forms that a value may take, and compares the limits of two of them."""

import json
import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import regex

from kafka_lineage.facts import Json
from kafka_lineage.sources.schema_registry.changes.model import Comparison
from kafka_lineage.sources.schema_registry.json_schema import Documents

_TYPES = ("null", "boolean", "number", "string", "array", "object")
_TYPE_OF = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
_ANY = ("not", "if", "then", "else", "$ref", "$dynamicRef", "$recursiveRef")
_KEYWORDS = {
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "string": ("minLength", "maxLength", "pattern", "format"),
    "array": (
        *("minItems", "maxItems", "uniqueItems", "prefixItems", "additionalItems", "unevaluatedItems"),
        *("contains", "minContains", "maxContains"),
    ),
    "object": (
        *("minProperties", "maxProperties", "patternProperties", "propertyNames", "unevaluatedProperties"),
        *("dependencies", "dependentRequired", "dependentSchemas"),
    ),
}
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentSchemas")
_DATA = ("enum", "const", "default", "examples")


@dataclass(frozen=True)
class Shape:
    """One type, and the schemas that a value of it must all fit."""

    type: str
    parts: tuple[dict[str, Json], ...]

    @property
    def family(self) -> str:
        return "number" if self.type == "integer" else self.type

    def takes_type(self, other: "Shape") -> bool:
        return self.type in (other.type, other.family)

    def all(self, keyword: str) -> list[Json]:
        found = [part[keyword] for part in self.parts if keyword in part]
        if keyword == "prefixItems":  # As earlier drafts spell it.
            found += [each for each in self.all("items") if isinstance(each, list)]
        # A reference that was found has become one of the parts.
        return [each for each in found if keyword != "$ref" or isinstance(each, str)]

    @cached_property
    def values(self) -> set[str] | None:
        """As JSON, if it lists those that it allows."""
        lists = [*self.all("enum"), *([value] for value in self.all("const"))]
        sets = [{json.dumps(v, sort_keys=True) for v in each if self.takes_type(_shape_of(v))} for each in lists]
        return set.intersection(*sets) if sets else None

    @property
    def items(self) -> list[Json]:
        return [each for each in self.all("items") if not isinstance(each, list)]

    @cached_property
    def required(self) -> set[str]:
        return {name for names in self.all("required") for name in names}

    @cached_property
    def properties(self) -> dict[str, list[Json]]:
        found: dict[str, list[Json]] = {}
        for listed in self.all("properties"):
            for name, schema in listed.items():
                found.setdefault(name, []).append(schema)
        return found | {name: [] for name in sorted(self.required) if name not in found}

    @property
    def others(self) -> list[Json]:
        return self.all("additionalProperties")

    @property
    def is_closed(self) -> bool:
        return any(each is False for each in self.others)

    def rules_for_other(self, name: str) -> list[Json]:
        """What a property that it does not list must fit."""
        patterns = [pair for listed in self.all("patternProperties") for pair in listed.items()]
        try:
            matching = [schema for pattern, schema in patterns if regex.search(pattern, name, timeout=0.1)]
        except (regex.error, TimeoutError) as error:
            raise ValueError(f"a pattern of patternProperties cannot be used: {error}") from None
        return [
            *(matching or self.others or self.all("unevaluatedProperties")),
            *([False] * bool(self.all("propertyNames"))),
        ]

    def show(self, keyword: str) -> str:
        if keyword == "enum":
            return "any" if self.values is None else f"({', '.join(sorted(self.values))})"
        shown = ("a schema" if isinstance(v, dict | list) else json.dumps(v) for v in self.all(keyword))
        return " and ".join(shown) or "none"


def _shape_of(value: Json) -> Shape:
    return Shape(_TYPE_OF.get(type(value), "object"), ())


def link(root: Json, references: dict[str, Json]) -> set[str]:
    """Puts in place of each `$ref`'s address the schema itself. Gives the addresses that lead nowhere."""
    documents, found = Documents(references), []
    pending, seen = [(root, root)], set()
    while pending:
        schema, document = pending.pop()
        if isinstance(schema, list):
            pending += ((each, document) for each in schema)
        elif isinstance(schema, dict) and id(schema) not in seen:
            seen.add(id(schema))
            for key, value in schema.items():
                if key == "$ref" and isinstance(value, str):
                    pending.append(target := documents.follow(value, document))
                    found.append((schema, target[0]))
                elif key not in _DATA:
                    pending.append((list(value.values()) if key in _BY_NAME else value, document))
    for schema, target in found:
        if target is not None:
            schema["$ref"] = target
    return documents.missing


def shapes_of(schemas: list[Json], comparison: Comparison) -> list[Shape]:
    """`oneOf` is read as `anyOf`."""
    shapes = []
    for parts in _choices(schemas, (), comparison):
        allowed = [[each] if isinstance(each, str) else each for each in Shape("", parts).all("type")]
        if unknown := [name for names in allowed for name in names if name not in (*_TYPES, "integer")]:
            raise ValueError(f"{unknown[0]!r} is no type")
        for name in _TYPES:
            if all(name in names for names in allowed):
                shapes.append(Shape(name, parts))
            elif name == "number" and all("number" in names or "integer" in names for names in allowed):
                shapes.append(Shape("integer", parts))
    return [shape for shape in shapes if shape.values != set()]


def _choices(pending: list[Json], taken: tuple[Json, ...], comparison: Comparison) -> list[tuple[Json, ...]]:
    comparison.step()
    if not pending:
        return [taken]
    schema, *rest = pending
    if schema is False:
        return []
    if isinstance(schema, tuple):
        return [choice for branch in schema for choice in _choices([branch, *rest], taken, comparison)]
    if schema is True or any(schema is each for each in taken):
        return _choices(rest, taken, comparison)
    inner = [*schema.get("allOf", ()), *(tuple(schema[key]) for key in ("anyOf", "oneOf") if key in schema)]
    if not isinstance(schema.get("$ref", ""), str):
        inner.append(schema["$ref"])
    return _choices([*inner, *rest], (*taken, schema), comparison)


def refusals(reader: Shape, writer: Shape) -> set[str]:
    """The reader's keywords that a value of the writer's may not meet."""
    found = set()
    if reader.values is not None and (writer.values is None or not writer.values <= reader.values):
        found.add("enum")
    for keyword in (*_ANY, *_KEYWORDS.get(reader.family, ())):
        if not all(
            any(_implies(keyword, given, need) for given in writer.all(keyword)) for need in reader.all(keyword)
        ):
            found.add(keyword)
    return found


def _implies(keyword: str, given: Json, needed: Json) -> bool:
    if type(given) not in (int, float) or type(needed) not in (int, float):
        return _same(given, needed, set())
    if keyword == "multipleOf":
        return bool(needed) and Fraction(str(given)) % Fraction(str(needed)) == 0
    return bool((operator.ge if "min" in keyword.lower() else operator.le)(given, needed))


def _same(one: Json, other: Json, seen: set[tuple[int, int]]) -> bool:
    """As `==`, but linked schemas may hold themselves."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(_same(a, b, seen) for a, b in zip(one, other, strict=True))
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return bool(one == other)
    if (id(one), id(other)) in seen:
        return True
    seen.add((id(one), id(other)))
    return one.keys() == other.keys() and all(_same(one[key], other[key], seen) for key in one)
