import gzip
import io
import os
import subprocess
import sys

import pytest

from kafka_lineage import clock
from kafka_lineage.cli.output import print_table
from kafka_lineage.times import DAY, MINUTE
from testbed.traffic import flows, json_lines, read, shop, write
from tests.support.rest import RestServer

SHOP = {("checkout", "orders"), ("orders", "billing"), ("billing", "invoices")}


def test_the_graph_of_a_file_as_a_table(cli, audit_log):
    assert cli("graph", audit_log).out.splitlines()[:5] == [
        "TOPIC OR DATASET  FLOW        WHO       TYPE         STATE   LAST SEEN  EVIDENCE",
        "invoices          written by  billing   application  active  just now   seen",
        "orders            written by  checkout  application  active  just now   seen",
        "orders            read by     billing   application  active  just now   seen",
        "",
    ]


def test_gzip_on_standard_input_with_a_bad_line(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(json_lines(shop()).encode() + b"{"))))
    result = cli("graph", "-", "--format", "json")
    assert (result.status, flows(result.json)) == (0, SHOP)
    assert "skipped standard input:6: the JSON is cut off" in result.err
    assert "skipped-input" in [warning["code"] for warning in result.json["warnings"]]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["impact", "ordres", "LOG"], "did you mean topic:orders"),
        (["impact", "ordres", "LOG", "--fail-if-used"], "no node is called"),
        (["impact", "orders", "LOG", "--ignore", "x"], "add --fail-if-used"),
        (["graph", "absent.jsonl"], "cannot read absent.jsonl"),
        (["graph", ""], "a SOURCE is empty"),
        (["graph", "LOG", "--at", "teatime"], "not a time"),
        (["graph", "LOG", "--window", "long"], "--window is not valid"),
        (["graph", "LOG", "--config", "absent.toml"], "cannot read absent.toml"),
        (["graph", "LOG", "--format", "xml"], "xml"),
        (["graph", "kafka://u:CANARY@host:9092"], "--command-config"),
        (["import", "LOG"], "say where to import to"),
        (["serve", "LOG", "--bootstrap-server", "localhost:9092"], "takes no SOURCE"),
        (["grph"], "Did you mean 'graph'"),
    ],
)
def test_no_answer_is_status_2_with_the_cause(cli, audit_log, arguments, said):
    result = cli(*(audit_log if each == "LOG" else each for each in arguments))
    assert (result.status, result.out) == (2, "")
    assert said in result.err
    assert "Traceback" not in result.err
    assert "CANARY" not in result.err


def test_a_server_that_is_down_or_not_ours_is_no_answer(cli):
    with RestServer(lambda *_: {"hello": "world"}) as other:
        result = cli("impact", "orders", other.url, "--fail-if-used")
    assert (result.status, "is it a kafka-lineage server" in result.err) == (2, True)
    result = cli("impact", "orders", other.url.replace("//", "//u:CANARY@"), "--fail-if-used")
    assert (result.status, "no answer from" in result.err, "CANARY" in result.err) == (2, True, False)


def test_the_gate_passes_only_on_full_coverage_up_to_now(cli, tmp_path):
    now = clock.now()
    steady = [
        event("other", topic, now - minutes * MINUTE)
        for minutes in range(0, 130, 2)
        for event, topic in ((read, "a"), (write, "b"))
    ]
    path = tmp_path / "audit.jsonl"
    path.write_text(json_lines([write("old", "retired", now - DAY), *steady]))

    def gate(node, *options):
        return cli("impact", node, path, "--fail-if-used", *options).status

    assert gate("a", "--since", "2h") == 1
    assert gate("a", "--since", "2h", "--ignore", "oth*") == 0
    assert gate("retired", "--since", "2h") == 0
    assert gate("retired", "--since", "2d") == 1
    assert gate("retired", "--since", "5h") == 2
    path.write_text(path.read_text() + "what\n")
    assert gate("retired", "--since", "2h") == 2
    assert gate("retired", "--since", "2h", "--accept", "skipped-input") == 0


def test_collector_flags_add_to_a_question_and_a_failure_is_a_warning(cli, audit_log):
    config = {"connector.class": "FileStreamSink", "topics": "invoices", "file": "/data/invoices"}
    status = {"connector": {"state": "RUNNING"}, "tasks": [], "type": "sink"}
    listing = {"archive": {"info": {"config": config, "type": "sink"}, "status": status}}
    with RestServer(lambda path, _: listing if "expand" in path else (404, {})) as connect:
        graph = cli("graph", audit_log, "--connect", connect.url, "--format", "json").json
    assert flows(graph) >= SHOP | {("invoices", "archive")}
    graph = cli("graph", audit_log, "--connect", connect.url, "--format", "json").json
    assert flows(graph) == SHOP
    assert "collector-down" in [warning["code"] for warning in graph["warnings"]]
    assert cli("graph", "--connect", connect.url).status == 2


def test_names_cannot_steer_the_terminal(cli, tmp_path):
    path = tmp_path / "audit.jsonl"
    path.write_text(json_lines([write("a", "t", client="\x1b[2Jevil\nname\u202e")]))
    for command in (["graph"], ["impact", "t", "--upstream"], ["diff", "--from", "1d"], ["report", "unread"]):
        result = cli(*command, path)
        assert result.status == 0
        assert all(line.isprintable() for line in (result.out + result.err).split("\n"))


def test_help_loads_no_service_and_completion_works():
    def run(*arguments, **env):
        command = [sys.executable, "-X", "importtime", "-m", "kafka_lineage", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | env, check=True)

    for arguments in (["--version"], ["impact", "--help"]):
        assert not {"fastapi", "networkx", "httpx", "faust"} & set(run(*arguments).stderr.split())
    words = {"_KAFKA_LINEAGE_COMPLETE": "complete_bash", "COMP_WORDS": "kafka-lineage impact --fa", "COMP_CWORD": "2"}
    assert run(**words).stdout.split() == ["--fail-if-used"]


def test_on_a_narrow_terminal_sentences_wrap_and_names_stay_whole(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "62")
    monkeypatch.setenv("NO_COLOR", "1")
    print_table(["name", "lag", "none", "note"], [["team-a.orders.enriched.version-2", 12, None, "word " * 7 + "end"]])
    assert capsys.readouterr().out.splitlines() == [
        "NAME                              LAG  NOTE",
        "team-a.orders.enriched.version-2   12  word word word word word",
        "                                       word word end",
    ]


def test_the_proofs_as_text_and_markdown_and_in_coverage_and_retire(cli, audit_log):
    gate = ("impact", "orders", audit_log, "--fail-if-used")
    assert "  quiet      fails     It is used by billing, checkout." in cli(*gate).out
    assert "| caught-up | holds |" in cli(*gate, "--format", "markdown").out
    assert "[short-history]" in cli("coverage", audit_log).out
    retired = cli("retire", "orders", audit_log)
    assert (retired.status, "--deny-principal 'User:*'" in retired.out) == (0, True)
