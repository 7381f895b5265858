"""The table follows "Schema Resolution" in the Avro specification. fastavro, which decodes, is held to it too."""

import io
import json
import random

import fastavro
import pytest
from fastavro.read import SchemaResolutionError
from fastavro.utils import generate_many

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.schema_registry.changes import compare
from kafka_lineage.sources.schema_registry.changes.model import Schema


def field(name, type, **more):
    return {"name": name, "type": type, **more}


def record(*fields, name="R", **more):
    return {"type": "record", "name": name, "fields": list(fields), **more}


def of(type):
    return record(field("a", type))


def enum(symbols, name="E", **more):
    return {"type": "enum", "name": name, "symbols": list(symbols), **more}


def fixed(size, name="F"):
    return {"type": "fixed", "name": name, "size": size}


def array(items):
    return {"type": "array", "items": items}


def map_(values):
    return {"type": "map", "values": values}


def logical(type, name, **more):
    return {"type": type, "logicalType": name, **more}


A, B, OPTIONAL_B = field("a", "int"), field("b", "string"), field("b", ["null", "string"], default=None)
PRIMITIVES = ("null", "boolean", "int", "long", "float", "double", "bytes", "string")
PROMOTIONS = {
    "int": "long float double",
    "long": "float double",
    "float": "double",
    "string": "bytes",
    "bytes": "string",
}


def promotes(writer, reader):
    return reader in PROMOTIONS.get(writer, "").split()


# The present schema, the new one, whether a present reader breaks, and whether a new reader of old records does.
CASES = {
    f"{old} to {new}": (of(old), of(new), not promotes(new, old), not promotes(old, new))
    for old in PRIMITIVES
    for new in PRIMITIVES
    if old < new
} | {
    "nothing": (record(A, B), record(A, B, doc="Orders"), False, False),
    "reordered": (record(A, B), record(B, A), False, False),
    "optional added": (record(A), record(A, OPTIONAL_B), False, False),
    "required added": (record(A), record(A, B), False, True),
    "nullable without a default added": (record(A), record(A, field("b", ["null", "int"])), False, True),
    "enum with a default added": (record(A), record(A, field("b", enum("XY", default="X"))), False, True),
    "default added": (record(A), record(A | {"default": 1}), False, False),
    "renamed": (record(A), record(field("z", "int")), True, True),
    "renamed with an alias": (record(A), record(field("z", "int", aliases=["a"])), True, False),
    "optional renamed": (record(OPTIONAL_B), record(OPTIONAL_B | {"name": "z", "aliases": ["b"]}), False, False),
    "renamed and narrowed": (record(field("z", "long", aliases=["a"])), record(A), False, True),
    "record renamed": (record(A), record(A, name="S"), True, True),
    "record renamed with an alias": (record(A), record(A, name="S", aliases=["R"]), True, False),
    "alias in a namespace": (record(A, name="x.R"), record(A, name="x.S", aliases=["R"]), True, False),
    "namespace changed": (record(A, namespace="x"), record(A, namespace="y"), False, False),
    "made nullable": (of("int"), of(["null", "int"]), True, False),
    "union reordered": (of(["null", "int"]), of(["int", "null"]), False, False),
    "union widened": (of(["null", "int"]), of(["null", "int", "string"]), True, False),
    "branch promoted": (of(["null", "int"]), of(["null", "long"]), True, False),
    "union that one type reads": (of("double"), of(["int", "float"]), False, True),
    "symbol added": (of(enum("XY")), of(enum("XYZ")), True, False),
    "symbol added with a default": (of(enum("XY", default="X")), of(enum("XYZ", default="X")), False, False),
    "symbols reordered": (of(enum("XY")), of(enum("YX")), False, False),
    "enum renamed": (of(enum("XY")), of(enum("XY", name="G")), True, True),
    "enum to string": (of(enum("XY")), of("string"), True, True),
    "fixed resized": (of(fixed(4)), of(fixed(8)), True, True),
    "fixed renamed": (of(fixed(4)), of(fixed(4, "G")), True, True),
    "fixed to bytes": (of(fixed(4)), of("bytes"), True, True),
    "items promoted": (of(array("int")), of(array("long")), True, False),
    "values promoted": (of(map_("float")), of(map_("double")), True, False),
    "array to map": (of(array("int")), of(map_("int")), True, True),
    "nested removed": (of(array(record(A, B, name="N"))), of(array(record(A, name="N"))), True, False),
    "nested in a union": (of(["null", record(A, B, name="N")]), of(["null", record(A, name="N")]), True, False),
    "one of two records": (
        of([record(field("m", "int"), name="M"), record(A, B, name="N")]),
        of([record(field("m", "int"), name="M"), record(A, name="N")]),
        True,
        False,
    ),
    "recursive": (record(field("next", ["null", "R"]), A), record(field("next", ["null", "R"])), True, False),
    "no record at all": ("int", "long", True, False),
}
BOTH_WAYS = CASES | {
    f"{name}, undone": (new, old, replay, breaks) for name, (old, new, breaks, replay) in CASES.items()
}


def changes(old, new, **references):
    return compare(*(Schema("s", "AVRO", json.dumps(each), references) for each in (old, new))).changes


def fails_to_decode(reader, writer):
    random.seed(1)
    for datum in generate_many(writer, 30):
        encoded = io.BytesIO()
        fastavro.schemaless_writer(encoded, writer, datum)
        try:
            fastavro.schemaless_reader(io.BytesIO(encoded.getvalue()), writer, reader)
        except SchemaResolutionError:
            return True
        except UnicodeDecodeError:
            pass  # Bytes did resolve to a string, but these random ones are no text.
    return False


@pytest.mark.parametrize(("old", "new", "breaks", "replay"), BOTH_WAYS.values(), ids=BOTH_WAYS)
def test_verdicts_follow_the_specification(old, new, breaks, replay):
    found = changes(old, new)
    assert (any(c.breaks for c in found), any(c.breaks_replay for c in found)) == (breaks, replay)


@pytest.mark.parametrize(("old", "new", "breaks", "replay"), CASES.values(), ids=CASES)
def test_another_implementation_agrees_with_the_table(old, new, breaks, replay):
    assert (fails_to_decode(old, new), fails_to_decode(new, old)) == (breaks, replay)


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        (logical("bytes", "decimal", precision=9, scale=2), logical("bytes", "decimal", precision=9, scale=4), True),
        (logical("bytes", "decimal", precision=9), logical("bytes", "decimal", precision=9, scale=0), False),
        (logical("long", "timestamp-millis"), logical("long", "timestamp-micros"), True),
        ("long", logical("long", "timestamp-millis"), False),
    ],
)
def test_a_value_that_would_be_misread_breaks(old, new, breaks):
    assert any(change.breaks for change in changes(of(old), of(new))) == breaks


def test_a_record_that_is_used_twice_changes_in_both_places():
    old, new = (
        record(field("before", ["null", row]), field("after", ["null", "Row"]), namespace="shop-db.public")
        for row in (record(A, B, name="Row"), record(A, name="Row"))
    )
    assert [(c.field, c.kind) for c in changes(old, new)] == [("before.b", "removed"), ("after.b", "removed")]


def test_references_are_followed_and_a_missing_one_is_named():
    address = json.dumps(record(A, B, name="Address", namespace="common"))
    (change,) = changes(of("common.Address"), of(record(A, name="common.Address")), address=address)
    assert (change.field, change.breaks) == ("a.b", True)
    with pytest.raises(BadInput, match=r"the type common\.Address is not defined"):
        changes(of("int"), of("common.Address"))


def test_a_schema_that_doubles_at_each_level_is_refused():
    schema = record(A, name="L0")
    for level in range(1, 40):
        schema = record(field("x", schema), field("y", f"L{level - 1}"), name=f"L{level}")
    with pytest.raises(BadInput, match="fields to compare"):
        changes(schema, schema)
