"""Runs the guide in docs/flink.md, and each other question, on the recorded example."""

import json
import re
import shlex

import pytest

from demo.local.process import ROOT
from kafka_lineage.cli.main import main
from tests.support.traces import checkout_trace, line, traced

STEPS = re.findall(r"```console\n\$ kafka-lineage (.*)\n([^`]+)```", (ROOT / "docs" / "flink.md").read_text())


@pytest.fixture
def run(capfd):
    def command(typed, status=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(typed))
        out, err = capfd.readouterr()
        assert ended.value.code == status, err
        return err if status else out

    return command


def test_the_guide_leads_from_the_wrong_alert_to_the_planted_record(run):
    shown = ""
    for command, expected in STEPS:
        assert all(event_id in shown for event_id in re.findall(r"\b[0-9a-f]{16}\b", command))
        shown = run(command)
        for row in expected.splitlines():
            assert re.search(".*".join(map(re.escape, row.split(" … "))), shown), f"{row}\nis not in\n{shown}"
    assert re.findall(r" source .*(pay-\d+)", shown) == ["pay-0041"]


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("jobs", r"fraud-detection +RUNNING"),
        ("operators fraud-detection", r"Source: card-payments +_trace_source +\d+"),
        ("operators fraud-detection --view trace", r"format +fraud-alerts +2\b"),
        ("state fraud-detection card-7 --state 'usual spend'", r"usual spend set 40.04, was 24.74"),
        ("slow fraud-detection", r"compare with usual +\d+"),
        ("hot fraud-detection --limit 1", r"card-3 +spend per minute"),
    ],
)
def test_each_question_has_a_table(run, question, shown):
    assert re.search(shown, run(f"trace {question} {ROOT}/examples/flink"))


def test_a_declined_payment_is_followed_to_the_filter_that_dropped_it(run):
    found = json.loads(run("trace search fraud-detection --kind source --value declined --demo --format json"))
    assert re.search(r"approved only +drop .* filtered", run(f"trace forward {found['events'][0]['id']} --demo"))


def test_an_unknown_job_is_an_error(run):
    assert "no trace of the job 'other'" in run("trace search other --demo", status=2)


@pytest.fixture
def kafka_trace(tmp_path):
    ends = [("1", "orders", "source"), ("4", "totals", "sink")]
    lines = [line("operator", op=op, name=name, type=kind, topic=name, servers="b1:9092") for op, name, kind in ends]
    lines += [*checkout_trace(), traced("source", 11, "1", topic="orders", partition=2, offset=0, value="bad")]
    path = tmp_path / "trace.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in lines))
    return path


def test_a_trace_file_puts_its_job_between_its_topics(run, kafka_trace):
    graph = json.loads(run(f"graph {kafka_trace} --format json"))
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    edges = {(names[edge["source"]], names[edge["target"]]) for edge in graph["edges"]}
    assert edges == {("orders", "checkout"), ("checkout", "totals")}


@pytest.mark.parametrize("job", ["checkout", "-"])
def test_a_message_is_found_by_its_offset(run, kafka_trace, job):
    [_, found] = run(f"trace search {job} {kafka_trace} --topic orders --partition 2 --offset 0").splitlines()
    assert re.search("source +bad +topic orders partition 2 offset 0", found)


@pytest.mark.parametrize(("version", "cause"), [("2", "upgrade"), ('"1"', "not a trace line")])
def test_a_trace_that_cannot_be_read_is_a_warning_on_the_graph(run, kafka_trace, version, cause):
    kafka_trace.write_text(kafka_trace.read_text().replace('"v": 1', f'"v": {version}'))
    [warning] = json.loads(run(f"graph {kafka_trace} --format json"))["warnings"]
    assert cause in warning["message"]
