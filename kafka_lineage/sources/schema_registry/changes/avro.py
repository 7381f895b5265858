"""Changes of an Avro schema. Apache Avro's own checker says whether one type resolves to another."""

import json
import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import avro.schema
from avro.compatibility import ReaderWriterCompatibilityChecker, SchemaCompatibilityType
from avro.errors import AvroException

from kafka_lineage.sources.schema_registry.avro import self_contained
from kafka_lineage.sources.schema_registry.changes.model import Comparison, FieldChange, Schema, child

Type = Any
"""One of `avro.schema`'s classes, which differ in their attributes."""


def parse(schema: Schema) -> Type:
    whole = self_contained(schema.text, schema.references)
    try:
        with warnings.catch_warnings(action="ignore"):  # Of logical types that it does not know.
            # Registries take names that the specification does not, such as Debezium's with a hyphen.
            return avro.schema.make_avsc_object(whole, validate_names=False, validate_enum_symbols=False)
    except AvroException as error:
        raise ValueError(error) from None


def compare(old: Type, new: Type, comparison: Comparison) -> None:
    comparison.changes += _of_type(old, new, "", (), comparison)


def _of_type(
    old: Type, new: Type, path: str, inside: tuple[Type, ...], comparison: Comparison
) -> Iterator[FieldChange]:
    comparison.step()
    pairs = list(_paired(old, new))
    if (before := _describe(old)) != (after := _describe(new)):
        misread = any(_differ_in_meaning(*pair) for pair in pairs)
        breaks, replay = misread or not _reads(old, new), misread or not _reads(new, old)
        yield FieldChange(path, "changed", f"{before} becomes {after}", breaks, replay)
    for one, other in pairs:
        if one.type == "record" and (id(one), id(other)) not in inside:
            yield from _of_record(one, other, path, (*inside, (id(one), id(other))), comparison)


def _of_record(
    old: Type, new: Type, path: str, inside: tuple[Type, ...], comparison: Comparison
) -> Iterator[FieldChange]:
    olds, news = old.fields_dict, new.fields_dict
    unmatched = dict(news)
    for field in old.fields:
        name, read = child(path, field.name), _written_as(field, news)
        successor = read or next((each for each in new.fields if _written_as(each, olds) is field), None)
        if successor is None:
            detail = f"readers get its default, {_default(field)}" if field.has_default else "it has no default"
            yield FieldChange(name, "removed", detail, breaks=not field.has_default)
            continue
        unmatched.pop(successor.name, None)
        if successor.name != field.name:
            # Only the aliases of the reader's schema count.
            breaks = not (read or field.has_default)
            replay = not (_written_as(successor, olds) or successor.has_default)
            yield FieldChange(name, "renamed", f"to {successor.name}", breaks, replay)
        elif _default(field) != _default(successor):
            yield FieldChange(name, "changed", f"its default, {_default(field)}, becomes {_default(successor)}")
        yield from _of_type(field.type, successor.type, name, inside, comparison)
    for field in unmatched.values():
        source = _written_as(field, olds)
        replay = not (_reads(field.type, source.type) if source else field.has_default)
        default = f"the default {_default(field)}" if field.has_default else "no default"
        yield FieldChange(child(path, field.name), "added", f"{_describe(field.type)}, with {default}", False, replay)


def _written_as(field: Type, written: dict[str, Type]) -> Type:
    """The writer's field that a reader takes for this one, if any."""
    return next((written[name] for name in (field.name, *field.props.get("aliases", ())) if name in written), None)


def _default(field: Type) -> str:
    return json.dumps(field.default, ensure_ascii=False) if field.has_default else "none"


def _reads(reader: Type, writer: Type) -> bool:
    result = ReaderWriterCompatibilityChecker().get_compatibility(reader, writer)  # type: ignore[no-untyped-call]
    return result.compatibility is SchemaCompatibilityType.compatible


def _paired(old: Type, new: Type) -> Iterator[tuple[Type, Type]]:
    """The types that stand for each other, from inside unions, arrays and maps."""
    olds, news = ([each for each in _branches(side) if each.type != "null"] for side in (old, new))
    alone = len(olds) == len(news) == 1
    for one, other in product(olds, news):
        if one.type != other.type:
            if alone and {one.type, other.type} == {"int", "long"}:
                yield one, other
        elif one.type in ("array", "map"):
            yield from _paired(_element(one), _element(other))
        elif alone or _are_named_alike(one, other):
            yield one, other


def _are_named_alike(one: Type, other: Type) -> bool:
    if one.type not in ("record", "enum", "fixed") or one.name == other.name:
        return True
    return one.fullname in other.props.get("aliases", ()) or other.fullname in one.props.get("aliases", ())


def _branches(type: Type) -> list[Type]:
    return list(type.schemas) if type.type == "union" else [type]


def _element(type: Type) -> Type:
    return type.items if type.type == "array" else type.values


def _logical(type: Type) -> str:
    name = type.props.get("logicalType") or ""
    return f"decimal({type.props.get('precision')}, {type.props.get('scale') or 0})" if name == "decimal" else str(name)


def _differ_in_meaning(one: Type, other: Type) -> bool:
    """The checker ignores logical types, but microseconds that are read as milliseconds are misread."""
    return bool(_logical(one) and _logical(other)) and _logical(one) != _logical(other)


def _describe(type: Type) -> str:
    """All that resolution looks at, but for the fields of a record."""
    match type.type:
        case "union":
            return " | ".join(sorted(map(_describe, type.schemas), key=lambda text: (text != "null", text)))
        case "array" | "map":
            return f"{type.type}<{_describe(_element(type))}>"
        case "record":
            return f"record {type.fullname}"
        case "enum":
            return f"enum {type.fullname} ({', '.join(sorted(type.symbols))})"
    plain = f"fixed {type.fullname} ({type.size})" if type.type == "fixed" else str(type.type)
    return f"{plain} as {_logical(type)}" if _logical(type) else plain
