"""`kafka_lineage.load` gives what the command gives, from every kind of source."""

import asyncio
import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import kafka_lineage
from kafka_lineage.errors import LineageError
from kafka_lineage.loading.sources import demo_config, demo_sources
from kafka_lineage.report_list import REPORTS

ROOT = Path(__file__).parents[3]

QUESTIONS = {
    "graph --focus invoices --direction up --depth 2 --include internal,columns": lambda lineage: lineage.graph(
        focus="invoices", direction="up", depth=2, include=["internal", "columns"]
    ),
    "graph --type topic --type dataset --at 3d": lambda lineage: lineage.graph(type=["topic", "dataset"], at="3d"),
    "impact invoices --fail-if-used --ignore-owner @shop/data": lambda lineage: lineage.impact(
        "invoices", fail_if_used=True, ignore_owner="@shop/data"
    ),
    "diff --from 7d --to 1d --limit 3": lambda lineage: lineage.diff("7d", to="1d", limit=3),
    "report sensitive --column *email*": lambda lineage: lineage.report("sensitive", column="*email*"),
    **{f"report {name}": lambda lineage, name=name: lineage.report(name) for name in REPORTS},
}


@pytest.fixture(scope="module")
def demo():
    return kafka_lineage.load(*demo_sources(), config=demo_config())


@pytest.fixture(scope="module")
def url(start_server):
    return start_server("--demo")[0]


@pytest.mark.parametrize("command", QUESTIONS)
def test_python_answers_as_the_command_does(cli, demo, url, command):
    printed = cli(*command.split(), "--demo", "--format", "json").json
    assert QUESTIONS[command](demo) == printed
    assert QUESTIONS[command](kafka_lineage.load(url)) == printed


def test_window_applies_to_one_question(cli, demo):
    usual = demo.graph()
    assert usual != demo.graph(window="30d") == cli("graph", "--demo", "--window", "30d", "--format", "json").json
    assert demo.graph() == usual


def test_changing_an_answer_changes_no_later_one(demo):
    answer = demo.graph()
    before = repr(answer)
    for item in (*answer["nodes"], *answer["coverage"]):
        for value in item.values():
            if isinstance(value, list):
                value.append("changed")
    assert repr(demo.graph()) == before


def test_networkx_holds_the_whole_answer(demo):
    answer, graph = demo.graph(include="denied,permitted"), demo.to_networkx(include="denied,permitted")
    assert dict(graph.nodes(data=True)) == {node["id"]: node for node in answer["nodes"]}
    assert {(source, target): edge for source, target, edge in graph.edges(data=True)} == {
        (edge["source"], edge["target"]): edge for edge in answer["edges"]
    }
    assert graph.number_of_edges() == len(answer["edges"]) > 40
    assert graph.graph["coverage"] == answer["coverage"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lineage: lineage.graph(depth=-1), "depth is a whole number, at least 0, not -1"),
        (lambda lineage: lineage.graph(limit="5"), "limit is a whole number, at least 1, not '5'"),
        (lambda lineage: lineage.graph(direction="left"), "direction is up, down or both"),
        (lambda lineage: lineage.graph(focus=[1]), "focus is text, or a list of texts"),
        (lambda lineage: lineage.impact(None), "node is text"),
        (lambda lineage: lineage.impact("invoices", upstream="no"), "upstream is True or False"),
        (lambda lineage: lineage.impact("invoices", ignore="mailer"), "belong to the gate"),
        (lambda lineage: lineage.impact("invoicez"), "did you mean"),
        (lambda lineage: lineage.diff("teatime"), "not a time"),
        (lambda lineage: lineage.report("../export"), "name is stale, denied"),
    ],
)
def test_a_bad_question_is_refused_alike_by_files_and_a_server(demo, url, call, message):
    for lineage in (demo, kafka_lineage.load(url)):
        with pytest.raises(LineageError, match=message):
            call(lineage)


def test_a_bad_source_is_refused_at_once(tmp_path, url):
    with pytest.raises(LineageError, match="cannot read"):
        kafka_lineage.load(tmp_path / "absent.jsonl")
    with pytest.raises(LineageError, match="not a list"):
        kafka_lineage.load(["a", "b"])
    with pytest.raises(LineageError, match="no effect on a server"):
        kafka_lineage.load(url, config=demo_config())


def test_a_bad_line_is_a_warning_and_nothing_is_printed(audit_log, capsys):
    audit_log.write_text(audit_log.read_text() + "{oops\n")
    assert "skipped-input" in [warning["code"] for warning in kafka_lineage.load(audit_log).graph()["warnings"]]
    assert capsys.readouterr() == ("", "")


@pytest.mark.broker
def test_a_cluster_is_polled_from_a_notebooks_event_loop(start_broker):
    broker = start_broker()
    broker.create_topics("orders")

    async def cell():
        return kafka_lineage.load(f"KAFKA://{broker.bootstrap}").graph(type="topic")

    assert [node["name"] for node in asyncio.run(cell())["nodes"]] == ["orders"]


def test_help_shows_the_keywords(demo):
    assert list(inspect.signature(demo.diff).parameters) == [
        *("start", "at", "since", "include", "window", "to", "focus", "limit")
    ]


def test_importing_is_light_and_loading_needs_no_command():
    script = """
import sys, kafka_lineage
assert [name for name in sys.modules if name.startswith("kafka_lineage.")] == []
kafka_lineage.load("examples/shop").graph()
assert not {"kafka_lineage.cli", "lineage_api", "typer"} & {*sys.modules}
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_examples_in_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile("docs/python.md", module_relative=False)
    assert (failed, attempted) == (0, (ROOT / "docs/python.md").read_text().count(">>> "))
