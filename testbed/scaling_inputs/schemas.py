"""Schemas."""

import json
from collections.abc import Iterable

from kafka_lineage.facts import Json
from testbed.scaling_inputs.sample import Sample, case, each, lines, numbered, through, traffic


def subject(topic: int, kind: str, schema: str) -> Json:
    return {"subject": f"t{topic}-value", "version": 1, "schemaType": kind, "schema": schema}


def record(name: str, fields: Iterable[tuple[str, Json]]) -> Json:
    return {"type": "record", "name": name, "fields": [{"name": name, "type": kind} for name, kind in fields]}


def one_schema(kind: str, schema: str, fields: int) -> Sample:
    return Sample({"schema": lines([subject(0, kind, schema)]), "audit": traffic(1)}, {("t0", "a0x")}, {"t0": fields})


@case("Schema Registry", "subjects", 100)
def subjects(count: int) -> Sample:
    schemas = lines(subject(n, "AVRO", json.dumps(record(f"R{n}", [("id", "int")]))) for n in range(count))
    fields = {f"t{n}": 1 for n in range(count)}
    return Sample({"schemas": schemas, "audit": traffic(count)}, each(count, "t#", "a0x"), fields)


@case("Avro", "records in one schema", 240)
def avro(count: int) -> Sample:
    schema = record("R", ((f"f{n}", record(f"R{n}", [("id", "int")])) for n in range(count)))
    return one_schema("AVRO", json.dumps(schema), 2 * count)


@case("Avro under ksqlDB's `*`", "fields", 300)
def inferred_columns(count: int) -> Sample:
    schema = subject(0, "AVRO", json.dumps(record("R", ((f"f{n}", "int") for n in range(count)))))
    sql = "CREATE STREAM S (id INT KEY) WITH (kafka_topic='t0', format='avro'); CREATE STREAM X AS SELECT * FROM S;"
    return Sample(
        {"schema": lines([schema]), "a.sql": sql}, through("t0", "CSAS_X_0", "X"), {"X": count + 1}, count + 1
    )


@case("JSON Schema", "definitions in one schema", 240)
def json_schema(count: int) -> Sample:
    definitions = {f"d{n}": {"properties": {"id": {"type": "integer"}}} for n in range(count)}
    schema = {"properties": {f"f{n}": {"$ref": f"#/$defs/d{n}"} for n in range(count)}, "$defs": definitions}
    return one_schema("JSON", json.dumps(schema), 2 * count)


@case("Protobuf", "messages in one schema", 240)
def protobuf(count: int) -> Sample:
    schema = (
        f"message R {{ {numbered('M# f# = 1#;', count, ' ')} }} {numbered('message M# { int32 id = 1; }', count, ' ')}"
    )
    return one_schema("PROTOBUF", schema, 2 * count)
