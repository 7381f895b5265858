import json
import random

import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.facts.codec import decode_fact, encode_fact
from kafka_lineage.sources.openlineage import EVENT_LIMIT, parse_event
from kafka_lineage.sources.openlineage.facts import JOB_ACTIONS
from kafka_lineage.times import HOUR
from testbed.openlineage import NOON, dataset, event, facts_from, made_from, run_id, schema


def stored(events):
    return sorted(map(encode_fact, facts_from(events)))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"eventTime": "yesterday"}, "eventTime"),
        ({"eventTime": 5}, "eventTime"),
        ({"eventTime": "1969-01-01T00:00:00Z"}, "eventTime"),
        ({"eventTime": "2026-01-05T14:00:00Z"}, "eventTime"),
        ({"eventType": "DONE"}, "eventType"),
        ({"producer": None}, "producer"),
        ({"job": None}, "job"),
        ({"job": {"namespace": "x"}}, "name"),
        ({"job": {"namespace": "x", "name": ""}}, "job.name"),
        ({"run": {}}, "runId"),
        ({"run": {"runId": "seven"}}, "run.runId"),
        ({"inputs": [{"name": "a"}]}, "namespace"),
        ({"outputs": "a"}, "outputs"),
    ],
)
def test_a_bad_event_is_refused_by_the_name_of_its_field(change, named):
    with pytest.raises(BadInput, match=named):
        parse_event(json.dumps(event() | change).encode(), NOON, strict=True)


@pytest.mark.parametrize(
    "data",
    [b"", b"[]", b"\xff\xfe{", b'{"a":' * 100_000, b" " * (EVENT_LIMIT + 1)],
    ids=["empty", "list", "binary", "deep", "large"],
)
def test_what_is_no_event_is_refused(data):
    with pytest.raises(BadInput):
        parse_event(data)


@pytest.mark.parametrize(
    "time",
    ["2026-01-05T12:00:00Z", "2026-01-05T12:00:00.000000999Z", "2026-01-05T13:00:00+01:00", "2026-01-05T12:00:00"],
)
def test_times_as_producers_write_them(time):
    assert parse_event(json.dumps(event() | {"eventTime": time}).encode(), NOON - HOUR).time == NOON


def test_a_run_has_one_key_however_its_id_is_cased():
    upper = event() | {"run": {"runId": run_id(0xABC).upper()}}
    assert parse_event(json.dumps(upper).encode()).key == run_id(0xABC)


def test_facets_of_any_shape_are_passed_over():
    chance = random.Random(1)
    known = """fields name type inputFields dataset field transformations owners tags key value identifiers query job
        configs entries inputs message description lifecycleStateChange namespace rowCount
        / schema columnLineage symlinks tags ownership documentation lifecycleStateChange sql jobType lineage parent
        processing_engine debezium_config flink_job errorMessage outputStatistics"""
    keys, facets = (part.split() for part in known.split("/"))

    def anything(depth):
        if depth == 0 or chance.random() < 0.15:
            return chance.choice([None, 7, 1.5, True, "", "DATASET", [], {}])
        if chance.random() < 0.4:
            return [anything(depth - 1) for _ in range(2)]
        return {key: anything(depth - 1) for key in chance.sample(keys, 6)}

    for _ in range(40):
        odd = {name: anything(3) for name in facets}
        facts = facts_from([event("FAIL", ["a"], [dataset("b", **odd) | {"outputFacets": odd}], run_facets=odd, **odd)])
        assert len(facts.activities(*JOB_ACTIONS)) == 3
        assert all(decode_fact(encode_fact(fact)) == fact for fact in facts)


def test_state_does_not_grow_with_the_number_of_runs():
    def runs(count):
        for run in range(count):
            output = dataset("b", schema=schema("x", "y"), columnLineage=made_from(x=[(dataset("a"), "x")]))
            for step, stage in enumerate(("START", "RUNNING", "COMPLETE")):
                yield event(stage, ["a"], [output], run=run, second=run + step / 10, sql={"query": f"SELECT {run}"})

    few, many = stored(runs(250)), stored(runs(750))
    assert len(many) == len(few)
    assert sum(map(len, many)) < sum(map(len, few)) * 1.01 < 100_000


def test_a_schema_that_changes_with_every_run_takes_bounded_room():
    events = [event(outputs=[dataset("b", schema=schema(f"c{run}"))], run=run, second=run) for run in range(600)]
    assert len(facts_from(events).gauges("ol-content")) <= 256


def test_every_fact_fits_a_kafka_message():
    wide = dataset("b", schema=schema(*(f"{'c' * 300}{number}" for number in range(4000))))
    assert max(map(len, stored([event(outputs=[wide])]))) < 1_000_000


@pytest.mark.parametrize(
    "text",
    [
        "jdbc:postgresql://db/x?user=u&password=CANARY",
        "postgres://u:CANARY@db:5432",
        "jdbc:oracle:thin:u/CANARY@db:1521/x",
        "sqlserver://db:1433;password=CANARY;databaseName=x",
    ],
)
def test_no_secret_in_an_address_is_kept(text):
    source = dataset(text, text, symlinks={"identifiers": [{"namespace": text, "name": "t"}]})
    output = dataset("b", columnLineage=made_from(x=[(source, "x")]), dataSource={"uri": text})
    run_facets = {
        "errorMessage": {"message": f"cannot connect to {text}", "stackTrace": "CANARY"},
        "debezium_config": {"configs": ["name=shop", "database.password=CANARY", "made.up=CANARY"]},
        "spark_properties": {"properties": {"x": "CANARY"}},
    }
    sent = event("FAIL", [source], [output], run_facets=run_facets, documentation={"description": text})
    assert b"CANARY" not in b"".join(stored([sent]))


@pytest.mark.parametrize(
    "query",
    [
        "CREATE TABLE t WITH ('password' = 'CANARY', 'topic' = 'orders')",
        "CREATE TABLE orders WITH ('properties.sasl.jaas.config' = 'Plain required u=\"u\" p=\"CANARY\";')",
        "CREATE TABLE orders USING jdbc OPTIONS (password 'it''s CANARY')",
        "COPY orders FROM 's3://b' CREDENTIALS 'aws_access_key_id=CANARY;aws_secret_access_key=CANARY'",
        "CREATE USER orders IDENTIFIED BY 'CANARY'",
    ],
)
def test_no_secret_in_sql_is_kept(query):
    kept = b"".join(stored([event(sql={"query": query})]))
    assert b"CANARY" not in kept
    assert b"orders" in kept
