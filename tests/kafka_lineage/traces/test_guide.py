"""Runs the guide in docs/flink.md, and each other question, on the recorded example."""

import json
import re
import shlex

import pytest

from demo.local.process import ROOT
from kafka_lineage.cli.main import main

STEPS = re.findall(r"```console\n\$ kafka-lineage (.*)\n([^`]+)```", (ROOT / "docs" / "flink.md").read_text())


@pytest.fixture
def run(capfd):
    def command(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        out, err = capfd.readouterr()
        assert ended.value.code == status, err
        return err if status else out

    return command


def test_the_guide_leads_from_the_wrong_alert_to_the_planted_record(run):
    shown = ""
    for command, expected in STEPS:
        assert all(event_id in shown for event_id in re.findall(r"\b[0-9a-f]{16}\b", command))
        shown = run(command)
        for line in expected.splitlines():
            assert re.search(".*".join(map(re.escape, line.split(" … "))), shown), f"{line}\nis not in\n{shown}"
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
