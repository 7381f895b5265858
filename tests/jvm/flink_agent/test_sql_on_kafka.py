"""SQL jobs from Kafka to Kafka. Each message that came out is followed, by its offset, to the messages that went in."""

import json
import re

import pytest
from fastapi.testclient import TestClient

from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service
from tests.support.flink import agent_again
from tests.support.flink_on_kafka import NOT_JSON, SINKS, SqlOnKafka, truth
from tests.support.flink_sql import ORDERS, SHAPES

pytestmark = [pytest.mark.flink, pytest.mark.broker]

SAMPLED_KEYS = {"k1", "k3"}


@pytest.fixture(scope="module")
def jobs(start_module_broker, java_jobs, flink_series, tmp_path_factory):
    return SqlOnKafka(start_module_broker(), java_jobs, flink_series, tmp_path_factory.mktemp("sql"))


@pytest.fixture(scope="module")
def runs(jobs, request):
    names = ["traced", "sampled", *(["otherwise"] if request.config.getoption("--flink-extras") else [])]
    return dict(zip(names, jobs.run(*names), strict=True))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["traced", pytest.param("otherwise", marks=pytest.mark.flink_extra)])
def test_a_message_leads_back_to_its_true_inputs(runs, name, shape):
    runs[name].check(shape)


def test_every_operator_is_traced(runs):
    assert [run.trace.warnings() for run in runs.values()] == [set()] * len(runs)


@pytest.mark.parametrize("shape", [name for name in SHAPES if not re.search("top-n of|another key|by value", name)])
def test_sampling_by_a_columns_name_keeps_those_keys_whole_and_the_others_out(runs, shape):
    run = runs["sampled"]
    traced = [result for result in run.results[shape] if result.position in run.sinks]
    assert traced == [result for result in run.results[shape] if result.row["k"] in SAMPLED_KEYS]
    assert traced
    for result in traced:
        found, gaps = run.inputs(result)
        assert (found >= truth(shape, result), gaps) == (True, set()), result


@pytest.mark.parametrize("shape", ["hop by value", "session by value"])
def test_a_window_with_any_sampled_row_is_traced_and_shows_what_it_lacks(runs, shape):
    run, chosen = runs["sampled"], {order["n"] for order in ORDERS if order["k"] in SAMPLED_KEYS}
    mixed = [result for result in run.results[shape] if truth(shape, result) & chosen]
    assert [result for result in run.results[shape] if result.position in run.sinks] == mixed
    assert any(truth(shape, result) - chosen for result in mixed)
    for result in mixed:
        true = truth(shape, result)
        assert run.inputs(result) == (true & chosen, {"unsampled"} if true - chosen else set())


def test_rows_carry_their_names_and_a_mask_hides_one_column_alone(runs):
    names = ["n", "k", "v", "t", "pin"]
    [whole, masked] = (
        next(event["value"] for event in runs[name].trace.find("source") if event["value"]["columns"][0] == 1)
        for name in ("traced", "sampled")
    )
    assert whole == {"change": "+I", "columns": [1, "k1", 4, 1001, "pin-1"], "names": names}
    assert masked == {"change": "+I", "columns": [1, "k1", 4, 1001, "***"], "names": names}
    assert "pin-" not in json.dumps(runs["sampled"].trace.lines)
    assert {event["key"] for event in runs["sampled"].trace.find("record", "IntervalJoin")} == SAMPLED_KEYS


@pytest.fixture(scope="module")
def server(runs):
    files = sorted(runs["traced"].folder.rglob("*.jsonl"))
    service = Service(MemoryStore(), Settings.load(), set_aside={"flink-trace": files}, live=False)
    with TestClient(create_app(service), base_url="http://localhost") as client:
        yield lambda path, **asked: client.get(f"/api/v1/{path}", params=asked).json()


def test_a_message_that_could_not_be_read_is_found_by_its_offset(server):
    events = server("flink/records", job="", topic="in.payments", partition=1, offset=7)["events"]
    assert {(event["kind"], event["reason"], event["value"]) for event in events} == {
        ("drop", "no_output", NOT_JSON.decode())
    }


@pytest.mark.parametrize("shape", ["tumble", "hop", "cumulate", "session", "group window"])
def test_a_window_lists_its_rows(runs, server, shape):
    result = runs["traced"].results[shape][-1]
    [sink] = server(
        "flink/records", job="traced", **dict(zip(("topic", "partition", "offset"), result.position, strict=True))
    )["events"]
    steps = server(f"flink/records/{sink['id']}/backward")["steps"]
    fired = next(step["event"] for step in steps if step["event"]["window"])
    answer = server(f"flink/records/{fired['id']}/window")
    assert (len(answer["events"]), answer["complete"]) == (len(truth(shape, result)), True)


def test_the_job_is_one_node_between_its_topics(server):
    server("flink/jobs")
    graph = server("graph", all="true")
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    assert {(names[edge["source"]], names[edge["target"]]) for edge in graph["edges"]} == {
        *((f"in.{table}", "traced") for table in ("orders", "payments", "rates")),
        *(("traced", f"traced.{sink}") for sink in SINKS),
    }


@pytest.mark.flink_extra
def test_results_equal_those_without_the_agent(jobs, runs):
    [untraced] = jobs.run("untraced", agent=None)
    # Which of two equal totals ranks first depends on how the partitions interleave.
    for shape in (name for name in SHAPES if "top-n of" not in name):
        assert runs["traced"].table(shape) == runs["sampled"].table(shape) == untraced.table(shape), shape


@pytest.mark.flink_extra
def test_the_check_agrees_with_the_run_in_a_client_that_has_the_agent_already(jobs, runs, java_jobs):
    said = java_jobs.run("Script", jobs.script("sampled"), agent="check", variables=agent_again()).splitlines()
    checked = [line.removeprefix("traced      ") for line in said if line.startswith("traced ")]
    assert len(checked) == len(runs["sampled"].trace.names)
