import itertools
import json

import jsonschema
import pytest

from kafka_lineage.sources.schema_registry.changes import compare
from kafka_lineage.sources.schema_registry.changes.model import Schema

TEXT, WHOLE, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


def object_(required="", closed=False, **properties):
    more = {"additionalProperties": False} if closed else {}
    return {"type": "object", "properties": properties, "required": list(required), **more}


def linked(leaf):
    return {"$ref": "#/$defs/n", "$defs": {"n": object_(a=leaf, next={"$ref": "#/$defs/n"})}}


# The present schema, the new one, whether a present reader breaks, and whether a replay does.
CASES = {
    "optional added": (object_(a=TEXT), object_(a=TEXT, b=TEXT), False, False),
    "required added": (object_(a=TEXT), object_("b", a=TEXT, b=TEXT), False, True),
    "added where closed": (object_("", True, a=TEXT), object_("", True, a=TEXT, b=TEXT), True, False),
    "made optional": (object_("a", a=TEXT), object_(a=TEXT), True, False),
    "opened": (object_("", True, a=TEXT), object_(a=TEXT), True, False),
    "added to a map": (
        {"additionalProperties": WHOLE},
        {"additionalProperties": WHOLE, "properties": {"a": TEXT}},
        True,
        False,
    ),
    "retyped": (object_(a=TEXT), object_(a=WHOLE), True, True),
    "widened": (WHOLE, NUMBER, True, False),
    "made nullable": (TEXT, {"oneOf": [NULL, TEXT]}, True, False),
    "spelled otherwise": ({"type": ["string", "null"]}, {"anyOf": [NULL, TEXT | {"title": "A"}]}, False, False),
    "enum grown": ({"enum": ["a"]}, {"enum": ["a", "b"]}, True, False),
    "const": ({"const": "a"}, TEXT, True, False),
    "longer": (TEXT | {"maxLength": 1}, TEXT | {"maxLength": 9}, True, False),
    "lower": (WHOLE | {"minimum": 1}, WHOLE | {"minimum": 0}, True, False),
    "finer": (WHOLE | {"multipleOf": 4}, WHOLE | {"multipleOf": 2}, True, False),
    "pattern": (TEXT | {"pattern": "^a"}, TEXT | {"pattern": "^b"}, True, True),
    "items": ({"type": "array", "items": WHOLE}, {"type": "array", "items": NUMBER}, True, False),
    "split into allOf": (
        object_("a", a=TEXT, b=WHOLE),
        {"allOf": [object_("a", a=TEXT), object_(b=WHOLE)]},
        False,
        False,
    ),
    "recursive": (linked(WHOLE), linked(NUMBER), True, False),
    "another form": (object_("a", a=TEXT), {"anyOf": [object_("a", a=TEXT), object_("b", b=WHOLE)]}, True, False),
    "not": ({"not": {"const": "a"}}, {"not": {"const": "b"}}, True, True),
}
LEAVES = [None, "a", "b", "abc", 0, 1, 2, 1.5]
VALUES = [*LEAVES, {}, *([leaf] for leaf in LEAVES), *({key: leaf} for key, leaf in itertools.product("ab", LEAVES))]


def compared(old, new):
    return compare(*(Schema("s", "JSON", json.dumps(each)) for each in (old, new)))


@pytest.mark.parametrize(("old", "new", "breaks", "replay"), CASES.values(), ids=CASES)
def test_verdicts_both_ways_and_a_validator_finds_each_break(old, new, breaks, replay):
    for reader, writer, expected in ((old, new, (breaks, replay)), (new, old, (replay, breaks))):
        found = compared(reader, writer).changes
        assert (any(c.breaks for c in found), any(c.breaks_replay for c in found)) == expected
        reads, writes = (jsonschema.Draft202012Validator(each).is_valid for each in (reader, writer))
        assert not expected[0] or any(writes(value) and not reads(value) for value in VALUES)


def test_fields_are_named_as_columns_are():
    old, new = (object_(lines={"type": "array", "items": each}) for each in (object_("s", s=TEXT), object_()))
    assert [(c.field, c.kind, c.breaks) for c in compared(old, new).changes] == [("lines.s", "removed", True)]


def test_a_reference_that_was_not_given_is_named():
    schema = object_(a={"$ref": "money.json"})
    assert (compared(schema, schema).changes, compared(schema, schema).unread) == ([], {"money.json"})
