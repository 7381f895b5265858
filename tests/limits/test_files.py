"""A file past each limit that the manual states, read under a memory cap. What else it holds is not lost."""

import gzip
import json

import pytest

from kafka_lineage.clock import now
from kafka_lineage.times import DAY
from testbed.audit_load import event
from testbed.scaling_inputs.connect import sink
from testbed.scaling_inputs.ksqldb import stream
from testbed.scaling_inputs.openlineage import run_event, table
from testbed.scaling_inputs.sample import START, fetch, lines, numbered
from testbed.scaling_inputs.schemas import record, subject
from tests.support import capped

MB = 2**20
GOOD = fetch(0, 0) + "\n"
TRACE = {"v": 1, "run": "r", "time": START}


def packed(start, megabytes, end=""):
    return gzip.compress(start.encode()) + gzip.compress(b"x" * MB) * megabytes + gzip.compress(end.encode())


def doubling_records(depth):
    """Each level uses the next twice, so its fields are 2 to the power of `depth`."""
    return record(
        f"R{depth}", [("a", doubling_records(depth - 1)), ("b", f"R{depth - 1}")] if depth else [("x", "int")]
    )


def query(expression):
    return f"{stream('S')}CREATE STREAM X AS SELECT id, {expression} FROM S;"


SKIPPED = {
    "an object": (lambda: packed('{"a":"', 100, '"}\n' + GOOD), "limit of 32 MB"),
    "a line of text": (lambda: packed(GOOD, 200, "\n"), "limit of 32 MB"),
    "nesting": (lambda: '{"a":' + "[" * 10**7 + "]" * 10**7 + "}", "limit of 100 levels"),
    "containers": (lambda: '{"a":[' + "[]," * 8 * 10**6 + "[]]}", "limit of 500,000"),
    "a name": (lambda: event("User:a", "c", "Produce", "x" * 10**6, START).decode(), "longer than 2048"),
    "a time": (lambda: fetch(1, 1, now() + DAY), "in the future"),
    "an OpenLineage event": (lambda: lines([run_event("j", [], [], sql={"query": "x" * 20 * MB})]), "than 7 MB"),
    "an OpenLineage name": (lambda: lines([run_event("j" * 10**6, [], [])]), "2000"),
    "OpenLineage datasets": (lambda: lines([run_event("j", [table("a")] * 10_001, [])]), "10000"),
    "a SQL statement": (lambda: query(numbered("id AS c#", 40_000)), "longer than 200,000"),
    "SQL nesting": (lambda: query("abs(" * 30_000 + "id" + ")" * 30_000), "more than 150 deep"),
    "a schema's text": (lambda: lines([subject(0, "AVRO", "x" * 20 * MB)]), "longer than 500,000"),
    "a schema's fields": (lambda: lines([subject(0, "AVRO", json.dumps(doubling_records(60)))]), "first 5,000 fields"),
    "a pattern's length": (lambda: lines([sink("c", {"topics.regex": "a|" * 10**6})]), "too large"),
    "a pattern's repeats": (lambda: lines([sink("c", {"topics.regex": "((a{9999}){9999}){9999}"})]), "too large"),
    "a pattern's time": (
        lambda: (
            lines([sink("c", {"topics.regex": "(a|aa)+(?<!a)b?"})])
            + event("User:a", "c", "Produce", "a" * 200).decode()
        ),
        "takes too long",
    ),
}
REFUSED = {
    "a line that never ends": (lambda: packed("", 4000), "limit of 32 MB"),
    "nothing but bad lines": (lambda: gzip.compress(b"junk\n" * MB) * 500, "expected"),
    "a SQL file": (lambda: gzip.compress(stream("S").encode() * 2**15) * 500, "expected"),
}


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_the_cap_holds():
    assert "MemoryError" in capped.run(program=f"bytearray({capped.CAP})").stderr


@pytest.mark.long
@pytest.mark.parametrize("limit", SKIPPED)
def test_what_is_past_a_limit_is_left_out_and_named(limit, tmp_path):
    content, cause = SKIPPED[limit]
    large = content()
    if isinstance(large, str) and large.startswith("{"):
        large += "\n" + GOOD
    files = saved(tmp_path / "good", GOOD), saved(tmp_path / "large", large)
    result = capped.run("graph", *files, "--format", "json")
    assert result.returncode == 0, result.stderr[-2000:]
    assert cause in result.stderr + result.stdout
    assert {"t0", "a0x"} <= {node["name"] for node in json.loads(result.stdout)["nodes"]}


@pytest.mark.parametrize("limit", REFUSED)
def test_a_file_that_is_all_past_a_limit_is_refused(limit, tmp_path):
    content, cause = REFUSED[limit]
    result = capped.run("graph", saved(tmp_path / "large", content()))
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_trace_line_past_its_limit_is_skipped(tmp_path):
    job = TRACE | {"kind": "job", "name": "checkout"}
    path = saved(tmp_path / "trace", packed(lines([job]) + '{"v":1,"kind":"record","value":"', 20, '"}\n'))
    result = capped.run("trace", "search", "checkout", path)
    assert "longer than 1 MB" in result.stderr


@pytest.mark.parametrize(("flag", "cause"), [("--config", "than 4 MB"), ("--command-config", "over 4 MiB")])
def test_settings_past_their_limit_are_refused(flag, cause, tmp_path):
    with (tmp_path / "large").open("wb") as sparse:
        sparse.truncate(4 * capped.CAP)
    result = capped.run("graph", "kafka://127.0.0.1:1", flag, tmp_path / "large")
    assert result.returncode == 2
    assert cause in result.stderr
