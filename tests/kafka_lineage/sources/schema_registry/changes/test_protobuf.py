import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.schema_registry.changes import compare
from kafka_lineage.sources.schema_registry.changes.model import Schema

# The bodies of the present message and the new one, whether a present reader breaks, and whether a replay does.
CASES = {
    "added": ("int32 a = 1;", "int32 a = 1; string b = 2;", False, False),
    "required added": ("optional int32 a = 1;", "optional int32 a = 1; required string b = 2;", False, True),
    "made required": ("optional int32 a = 1;", "required int32 a = 1;", False, True),
    "renamed": ("int32 a = 1;", "int32 z = 1;", False, False),
    "renumbered": ("int32 a = 1;", "int32 a = 2;", True, True),
    "swapped": ("int32 a = 1; int32 b = 2;", "int32 b = 1; int32 a = 2;", True, True),
    "number reused": ("int32 a = 1;", "string z = 1;", True, True),
    "widened": ("int32 a = 1;", "int64 a = 1;", True, False),
    "zigzag": ("int32 a = 1;", "sint32 a = 1;", True, True),
    "float to double": ("float a = 1;", "double a = 1;", True, True),
    "string to bytes": ("string a = 1;", "bytes a = 1;", True, False),
    "made repeated": ("string a = 1;", "repeated string a = 1;", True, False),
    "made optional": ("string a = 1;", "optional string a = 1 [deprecated = true];", False, False),
    "map values": ("map<string, int32> a = 1;", "map<string, string> a = 1;", True, True),
    "map keys": ("map<int32, int32> a = 1;", "map<string, int32> a = 1;", True, True),
    "into a oneof alone": ("int32 a = 1;", "oneof o { int32 a = 1; int32 b = 2; }", False, False),
    "into a oneof together": ("int32 a = 1; int32 b = 2;", "oneof o { int32 a = 1; int32 b = 2; }", False, True),
    "nested": ("N a = 1; message N { int32 x = 1; }", "N a = 1; message N { string x = 1; }", True, True),
    "type renamed": ("N a = 1; message N { int32 x = 1; }", "O a = 1; message O { int32 x = 1; }", False, False),
    "group": (
        "optional group G = 1 { optional int32 x = 2; }",
        "optional group G = 1 { optional float x = 2; }",
        True,
        True,
    ),
    "recursive": ("M next = 1;", "M next = 1; int32 b = 0x2;", False, False),
    "enum value added": ("E a = 1; enum E { X = 0; }", "E a = 1; enum E { X = 0; Y = -1; }", False, False),
    "enum renumbered": ("E a = 1; enum E { X = 0; Y = 1; }", "E a = 1; enum E { X = 0; Y = 2; }", True, True),
    "well-known": ("google.protobuf.Timestamp a = 1;", "google.protobuf.Duration a = 1;", True, True),
}


def compared(old, new, old_references=None, new_references=None):
    return compare(
        Schema("old", "PROTOBUF", old, old_references or {}), Schema("new", "PROTOBUF", new, new_references or {})
    )


def message(body):
    return f"package shop; message M {{ {body} }}"


@pytest.mark.parametrize(("old", "new", "breaks", "replay"), CASES.values(), ids=CASES)
def test_verdicts_both_ways(old, new, breaks, replay):
    for one, other, expected in ((old, new, (breaks, replay)), (new, old, (replay, breaks))):
        found = compared(message(one), message(other)).changes
        assert (any(c.breaks for c in found), any(c.breaks_replay for c in found)) == expected


def test_reserved_numbers():
    (removed,) = compared(message("int32 a = 1;"), message("")).changes
    assert "reserve its number" in removed.detail
    (reused,) = compared(message('reserved 2, 5 to max; reserved "x";'), message("int32 a = 7;")).changes
    assert (reused.breaks, reused.breaks_replay) == (False, True)


def test_any_message_may_be_the_topics():
    (change,) = compared("message A {} message B { int32 x = 1; }", "message A {} message B { string x = 1; }").changes
    assert (change.field, change.breaks, change.is_column) == ("B.x", True, False)
    assert compared("package a; message M {}", "package b; message M {}").changes[0].breaks


def test_imports_are_compared_or_named_as_unread():
    text = message("common.Money price = 1;")
    old, new = (
        {"money.proto": f"package common; message Money {{ {kind} units = 1; }}"} for kind in ("int64", "string")
    )
    assert [(c.field, c.breaks) for c in compared(text, text, old, new).changes] == [("price.units", True)]
    assert compared(text, text).unread == {"common.Money"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (message("int32 a = 1 int32 b = 2;"), "is no field"),
        (message("int32 a = 1; int32 b = 1;"), "two fields"),
        ("message M { int32 a = 1;", "ends in the middle"),
        ('syntax = "proto3" message M {}', "semicolon"),
        ("enum E { X = 0; }", "no message"),
    ],
)
def test_a_mistake_is_named_and_not_taken_for_a_change(text, cause):
    with pytest.raises(BadInput, match=f"new is not valid Protobuf: .*{cause}"):
        compared(message("int32 a = 1;"), text)
