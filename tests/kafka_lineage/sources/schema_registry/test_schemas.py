import json

import pytest

from kafka_lineage.errors import BadInput
from testbed.traffic import write
from tests.support.saved import Saved


def version(subject, schema, kind=None, number=1, **references):
    listed = [{"name": name, "subject": other, "version": 1} for name, other in references.items()]
    text = schema if isinstance(schema, str) else json.dumps(schema)
    return {"subject": subject, "version": number, "id": 7, "schema": text, "references": listed} | (
        {"schemaType": kind} if kind else {}
    )


def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


@pytest.fixture
def load(tmp_path):
    def load(*versions, topics=("t",)):
        return Saved(tmp_path, {"schemas.json": list(versions)}, [write("app", topic) for topic in topics])

    return load


def types(found):
    return {field["name"]: field["type"] for field in found.details("t")["schema"]}


def test_avro(load):
    order = record(
        "shop.Order",
        at={"type": "long", "logicalType": "timestamp-millis"},
        lines={"type": "array", "items": record("Line", price="common.Money")},
        first=["null", "Line"],
        parent=["null", "Order"],
    )
    order["fields"][0]["confluent:tags"] = ["PII"]
    found = load(version("t-value", order, Money="money"), version("money", record("common.Money", cents="long")))
    assert types(found) == {
        "at": "timestamp-millis",
        "lines": "array<Line>",
        "lines.price": "Money",
        "lines.price.cents": "long",
        "first": "Line",
        "first.price": "Money",
        "first.price.cents": "long",
        "parent": "Order",
    }
    assert found.details("t")["schema"][0]["tags"] == ["PII"]


def test_json_schema(load):
    schema = {
        "allOf": [{"$ref": "#/$defs/a~1b"}],
        "properties": {
            "lines": {"type": "array", "items": {"$ref": "money"}},
            "note": {"oneOf": [{"type": "null"}, {"type": "string"}]},
            "parent": {"$ref": "#"},
            "anything": True,
        },
        "$defs": {"a/b": {"properties": {"id": {"type": ["integer", "null"]}}}},
    }
    money = {"properties": {"cents": {"$ref": "#/definitions/n"}}, "definitions": {"n": {"type": "integer"}}}
    found = load(version("t-value", schema, "JSON", money="m"), version("m", money, "JSON"))
    assert found.fields("t")[:3] == ["lines", "lines.cents", "note"]
    assert {"lines.cents": "integer", "note": "string", "id": "integer"}.items() < types(found).items()
    assert found.notes("t") == ""


PROTO = """
syntax = "proto3";
package shop;
import "money.proto";
option java_package = "a;b";
message Order {
  option (confluent.message_meta) = { doc: "}" };
  reserved 9, 10 to 12;
  string mail = 1 [(confluent.field_meta) = { tags: [ "PII" ] }];  // not a = 2;
  repeated Line lines = 2;
  map<string, common.Money> fees = 3;
  oneof how { Kind kind = 4; google.protobuf.Timestamp message = 5; }
  /* int32 old = 6; */
  message Line { .shop.Order order = 1; }
  enum Kind { NONE = 0; }
}
message Refund { int64 id = 1; }
"""
MONEY = version("money", "package common; message Money { int64 cents = 1; }", "PROTOBUF")


def test_protobuf(load):
    found = load(version("t-value", PROTO, "PROTOBUF", money="money"), MONEY)
    assert found.fields("t") == ["mail", "lines", "lines.order", "fees", "fees.cents", "kind", "message"]
    assert found.details("t")["schema"][0]["tags"] == ["PII"]
    assert found.notes("t") == ""


def test_a_reference_that_was_not_given_is_named(load):
    assert "inside common.Money are not known" in load(version("t-value", PROTO, "PROTOBUF", money="money")).notes("t")


def test_the_highest_version_counts_and_the_key_adds_its_fields(load):
    new, old = (
        version("t-value", record("V", id="int", b="int"), number=10),
        version("t-value", record("V", a="int"), number=9),
    )
    found = load(new, old, version("t-key", record("K", id="int", region="string"), number=3))
    assert types(found) == {"id": "int", "b": "int", "region": "string (key)"}
    assert found.details("t")["schema_version"] == "10"


def test_subject_strategies(load):
    found = load(
        version("my-topic-shop.Paid", record("shop.Paid", paid="int")),
        version("my-topic-shop.Refund", PROTO, "PROTOBUF"),
        version("cdc.s.t.Envelope", record("cdc.s.t.Envelope", op="string")),
        version("shop.Other", record("shop.Other", other="int")),
        topics=("my-topic", "cdc.s.t", "shop"),
    )
    topics = [node["name"] for node in found.graph()["nodes"] if node["type"] == "topic"]
    assert {name: found.fields(name) for name in topics} == {"my-topic": ["paid", "id"], "cdc.s.t": ["op"], "shop": []}


def doubling(levels):
    schema = record("R0", a="int")
    for level in range(1, levels):
        schema = record(f"R{level}", a=schema, b=f"R{level - 1}")
    return schema


@pytest.mark.parametrize(
    ("schema", "kind", "said"),
    [
        ("{", None, "not valid AVRO"),
        ({"type": "record"}, None, "not valid AVRO"),
        ("[" * 5000 + "]" * 5000, "JSON", "not valid JSON"),
        ("message A {", "PROTOBUF", "not valid PROTOBUF"),
        ("<a/>", "XSD", "cannot read"),
        (" " * 600_000, None, "longer than"),
        (doubling(60), None, "Only the first 5,000 fields"),
    ],
    ids=range(7),
)
def test_a_schema_that_cannot_be_read_is_a_note(load, schema, kind, said):
    assert said in load(version("t-value", schema, kind)).notes("t")


def test_a_schema_with_no_subject_is_refused_with_the_route_that_has_one(load):
    with pytest.raises(BadInput, match="versions/latest"):
        load({"schema": '"string"'})
