import itertools
import json

import pytest
from jsonschema import Draft4Validator

from kafka_lineage.errors import NewerFormat
from kafka_lineage.spline.plans import executions, unsent_executions
from kafka_lineage.spline.runs import MergedRun, merged_runs
from testbed.openlineage import NOON, dataset, event, made_from, parsed, run_id, sample_events, schema, topic
from tests.support.spline import check_as_the_server_does, flow_of

STREAMING = {"processingType": "STREAMING"}


def convert(*events, version="1.1", **options):
    found = [each for run in merged_runs(parsed(events)) for each in executions(run, version, **options)]
    for plan, told in found:
        check_as_the_server_does(plan)
        assert told["planId"] == plan["id"]
    return found


def told_as_they_come(*events):
    """What each event adds, with the run stored and read back between them."""
    stored, told = None, []
    for part in map(MergedRun.of, parsed(events)):
        run = MergedRun.decode(stored) if stored else part
        run.merge(part)
        told.append(unsent_executions(run, "1.1"))
        stored = run.encode()
    return told


def test_the_same_plan_has_the_same_id_in_every_run():
    def run(number, *inputs):
        output = dataset("c") | {"outputFacets": {"outputStatistics": {"rowCount": number}}}
        parent = {"parent": {"run": {"runId": run_id(number + 9)}, "job": {"namespace": "n", "name": "dag"}}}
        return event(inputs=inputs, outputs=[output], run=number, second=number, run_facets=parent)

    first, again, other = (plan["id"] for plan, _ in convert(run(1, "a", "b"), run(2, "b", "a"), run(3, "a")))
    assert first == again != other


@pytest.mark.parametrize(
    ("namespace", "name", "uri"),
    [
        ("postgres://db.example:5433", "shop.public.foo", "jdbc:postgresql://db.example:5433/shop:public.foo"),
        ("postgres://db", "public.foo", "jdbc:postgresql://db:5432/:public.foo"),
        (
            "postgres:/host.docker.internal:5433",
            "p.public.foo",
            "jdbc:postgresql://host.docker.internal:5433/p:public.foo",
        ),
        ("mysql://db:3306", "shop.orders", "jdbc:mysql://db:3306/shop:orders"),
        ("sqlserver://db", "shop.dbo.t", "jdbc:sqlserver://db:1433;databaseName=shop:dbo.t"),
        ("file", "/tmp/x", "file:/tmp/x"),
        ("kafka://b1:9092", "orders", "kafka:orders"),
        ("hdfs://name:8020", "/w/t", "hdfs://name:8020/w/t"),
        ("s3://bucket", "a/b", "s3://bucket/a/b"),
        ("bigquery", "p.d.t", "bigquery:p.d.t"),
    ],
)
def test_uris_join_the_lineage_of_the_spark_agent(namespace, name, uri):
    [(plan, _)] = convert(event(inputs=[dataset(name, namespace)], outputs=[dataset(name, namespace)]))
    assert flow_of(plan) == ([uri], uri)


def test_an_event_with_no_type_adds_its_datasets():
    assert convert(event(None, ["a"], ["b"])) == []
    [(plan, _)] = convert(event(None, [topic("a")], [topic("b")]), event("COMPLETE", second=1))
    assert flow_of(plan) == (["kafka:a"], "kafka:b")


def test_a_dataset_whose_facets_change_gives_one_plan_with_the_last_of_them():
    start = event("START", outputs=[dataset("b", schema=schema("x", "y"))], ownership={"owners": [{"name": "a"}]})
    end = event("COMPLETE", outputs=[dataset("b", schema=schema("z"))], second=1, ownership={"_deleted": True})
    [(plan, _)] = convert(end, start)
    assert [attribute["name"] for attribute in plan["attributes"]] == ["z"]
    assert "owners" not in plan["extraInfo"]


@pytest.mark.parametrize("end", ["FAIL", "ABORT"])
def test_a_failure_is_carried_over_with_its_duration(end):
    failed = event(end, second=2.5, run_facets={"errorMessage": {"message": "disk full"}})
    run = [event("START", ["a"], ["b"]), failed]
    [(_, told)] = convert(*run)
    assert (told["error"]["message"], told["durationNs"]) == ("disk full", 2_500_000_000)
    assert convert(*run, failures=False) == []


def test_a_streaming_job_is_told_at_once_then_on_a_change_and_each_hour():
    told = told_as_they_come(
        event("START", [topic("a")], [topic("b")], jobType=STREAMING),
        event("RUNNING", second=60),
        event("RUNNING", [topic("c")], second=120),
        event("RUNNING", second=3600),
        event("ABORT", second=3660),
    )
    assert list(map(len, told)) == [1, 0, 1, 1, 1]


def test_a_batch_job_is_told_only_when_it_ends():
    running = event("RUNNING", ["a"], ["b"], jobType={"processingType": "BATCH"})
    assert list(map(len, told_as_they_come(running, event("COMPLETE", second=1)))) == [0, 1]


def test_order_and_repeats_change_nothing():
    run = [event("START", ["a"]), event("RUNNING", [], ["b"], second=1), event("COMPLETE", second=2)]
    run.append(event("OTHER", second=3))
    [expected] = convert(*run)
    assert (expected.event["timestamp"], "error" in expected.event) == (NOON + 2000, False)
    for order in itertools.permutations(run):
        assert convert(*order) == [expected]
        told = told_as_they_come(*order, *order)
        assert not any(told[len(run) :])
        assert next(filter(None, reversed(told)))[0].plan == expected.plan


@pytest.mark.parametrize(
    ("output", "facets", "append"),
    [
        (topic("t"), {}, True),
        (dataset("t"), {}, False),
        (dataset("t"), {"sql": {"query": "insert into t select 1"}}, True),
        (dataset("t"), {"jobType": STREAMING}, True),
        (dataset("t", lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"}), {"jobType": STREAMING}, False),
    ],
)
def test_a_write_appends_unless_it_replaces(output, facets, append):
    [(plan, _)] = convert(event(outputs=[output], **facets))
    assert plan["operations"]["write"]["append"] is append


def test_columns_the_namespace_and_the_run_id_are_carried_over():
    a, b = dataset("a", schema=schema("price", "other")), dataset("b", schema=schema("rate"))
    output = dataset("c", schema=schema("total", "note"), columnLineage=made_from(total=[(a, "price"), (b, "rate")]))
    [(plan, told)] = convert(event(inputs=[a, b], outputs=[output]))
    by_id = {attribute["id"]: attribute for attribute in plan["attributes"]}
    written = [by_id[each] for each in plan["operations"]["other"][0]["output"]]
    sources = {each["name"]: [by_id[ref["__attrId"]]["name"] for ref in each["childRefs"]] for each in written}
    assert sources == {"total": ["price", "rate"], "note": []}
    assert (plan["extraInfo"]["jobNamespace"], told["extra"]["runId"]) == ("batch", run_id(1))


def test_reads_with_schemas_under_a_write_with_none_are_not_ambiguous():
    [(plan, _)] = convert(event(inputs=[dataset(name, schema=schema("x")) for name in "ab"], outputs=["c"]))
    assert "attributes" not in plan


@pytest.mark.parametrize(
    ("producer", "name", "version"),
    [
        ("https://github.com/OpenLineage/OpenLineage/tree/0.6.1/integration/spark", "spark", "0.6.1"),
        (
            "https://github.com/OpenLineage/OpenLineage/tree/1.35.0-SNAPSHOT/integration/flink",
            "flink",
            "1.35.0-SNAPSHOT",
        ),
        ("https://github.com/apache/airflow/tree/providers-openlineage/2.3.0", "airflow", "2.3.0"),
        ("https://github.com/debezium/debezium/v3.2.0.CR1", "debezium", "3.2.0.CR1"),
    ],
)
def test_the_system_is_named_by_its_producer(producer, name, version):
    [(plan, _)] = convert(event(outputs=["b"]) | {"producer": producer})
    assert plan["systemInfo"] == {"name": name, "version": version}


def test_debezium_gives_each_topic_its_own_table_and_no_password():
    facets = {"debezium_config": {"configs": ["topic.prefix=s", "database.dbname=shop", "database.password=CANARY"]}}
    sent = event("RUNNING", ["public.a", "public.b"], [topic("s.public.a"), topic("s.public.b")], run_facets=facets)
    assert [flow_of(plan) for plan, _ in convert(sent)] == [
        ([f"jdbc:postgresql://db:5432/shop:public.{name}"], f"kafka:s.public.{name}") for name in "ab"
    ]
    assert b"CANARY" not in merged_runs(parsed([sent]))[0].encode()


def test_labels_come_only_with_the_version_that_has_them():
    sent = event(outputs=["b"], tags={"tags": [{"key": "tier", "value": "gold"}]})
    assert not any("labels" in part for part in convert(sent)[0])
    labels = {"namespace": ["batch"], "tags": ["tier=gold"]}
    assert [part["labels"] for part in convert(sent, version="1.2")[0]] == [labels, labels]


def test_a_stored_run_of_a_later_release_is_refused():
    with pytest.raises(NewerFormat):
        MergedRun.decode(b'{"v":2}')


def loosened(node, name=""):
    """Spline's schemas say `object` in the places where its server takes any value."""
    if not isinstance(node, dict):
        return node
    if name in ("dataType", "value", "error"):
        return {}
    if name in ("extra", "extraInfo", "params"):
        return {"type": "object"}
    return {key: loosened(value, key) for key, value in node.items()}


@pytest.mark.parametrize("version", ["1.1", "1.2"])
def test_public_samples_give_valid_plans_in_any_order(samples, version):
    validators = [
        Draft4Validator(loosened(json.loads((samples / "spline" / f"execution-{kind}-{version}.json").read_text())))
        for kind in ("plan", "event")
    ]
    count = 0
    for lines in sample_events(samples).values():
        found = convert(*lines, version=version)
        assert sorted(map(json.dumps, found)) == sorted(map(json.dumps, convert(*lines[::-1], version=version)))
        count += len(found)
        for execution in found:
            for validator, part in zip(validators, execution, strict=True):
                validator.validate(part)
    assert count > 30
