"""PyFlink jobs whose outputs name their true sources, traced on a real Flink."""

import json
import sys
from pathlib import Path

import pytest

from demo.flink.install import flink_python, pyflink_variables
from kafka_lineage.traces.walks import window_contents
from tests.support.flink import Trace, outputs, read_lines, run_to_end, walks
from tests.support.traces import stored

pytestmark = pytest.mark.flink

JOBS = Path(__file__).with_name("jobs")
EXACT = [
    "filter",
    "flat_map",
    "side output",
    "union",
    "co_map",
    "reduce",
    "sum",
    "value state",
    "previous input",
    "list state",
    "map state and timers",
    "timers alone",
    "regrouped timer",
    "tumbling reduce",
    "sliding aggregate",
    "session process",
    "count window",
    "trigger",
    "state across windows",
    "window_all",
]
WITH_EXTRA_ANCESTORS = ["join", "previous, derived"]


@pytest.fixture(scope="module")
def work(flink_series, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("pyflink")
    variables = pyflink_variables(series=flink_series)
    variables["PYTHONPATH"] += f":{JOBS}"
    scenarios = ["untraced", "traced", "sampled", "failover", "live", "refusals"]
    scenarios += ["savepoints", "dead"] if request.config.getoption("--long") else []
    run_to_end([flink_python(flink_series), JOBS / "run.py", folder, *scenarios], variables)
    return folder


@pytest.fixture(scope="module")
def traced(work):
    return Trace(read_lines(work / "traced-trace"))


@pytest.mark.parametrize("run", ["traced", "sampled"])
def test_outputs_equal_the_untraced_runs(work, run):
    assert outputs(work / run) == outputs(work / "untraced")
    assert {pattern for pattern, _ in outputs(work / run)} == {*EXACT, *WITH_EXTRA_ANCESTORS}


def test_every_output_is_in_the_trace(work, traced):
    values = [json.loads(sink["value"]) for sink in traced.find("sink")]
    assert sorted((value["pattern"], value["from"]) for value in values) == outputs(work / "untraced")


@pytest.mark.parametrize("pattern", EXACT)
def test_an_output_leads_back_to_exactly_its_sources(traced, pattern):
    for _, true, found, gaps in walks(traced, pattern):
        assert (found, gaps) == (true, set())


@pytest.mark.parametrize("pattern", WITH_EXTRA_ANCESTORS)
def test_no_source_is_missed_where_extra_ones_arise(traced, pattern):
    for _, true, found, gaps in walks(traced, pattern):
        assert found >= true
        assert not gaps


def test_the_likely_parents_of_a_join_are_its_pair(traced):
    for _, true, found, _ in walks(traced, "join", likely=True):
        assert found == true


def test_the_graph_has_the_users_names(traced):
    job = next(line for line in traced.lines if line["kind"] == "job")
    assert (job["name"], job["runtime"]) == ("traced", "pyflink")
    assert traced.edges() >= {("inputs", "parse", None), ("parse", "total", None), ("PROCESS", "Map", "large")}
    assert {traced.name(sink) for sink in traced.find("sink")} == {"files"}


def test_a_filter_says_what_it_dropped(traced):
    drops = traced.find("drop", "not a third")
    assert sorted(drop["value"]["from"][0] for drop in drops) == list(range(0, 60, 3))
    assert {drop["reason"] for drop in drops} == {"filtered"}


def test_state_is_shown_before_and_after_even_if_changed_in_place(traced):
    versions = sorted((event for event in traced.find("state", "total") if event["key"] == "k1"), key=lambda e: e["id"])
    changes = [(version.get("before", {}).get("from"), version["value"]["from"]) for version in versions]
    assert changes[:3] == [(None, [1]), ([1], [1, 6]), ([1, 6], [1, 6, 11])]


def test_each_call_is_timed_once(traced):
    timed = [event for event in traced.events.values() if traced.name(event) == "total" and "nanos" in event]
    assert len(timed) == 60
    assert all(event["nanos"] > 0 for event in timed)


def test_a_windows_result_has_its_bounds(traced):
    first = [e for e in traced.find("record", "tumbling") if e["key"] == "k1" and e["window"]["start"] == 0]
    assert [(e["window"]["end"], e["event_time"], e["value"]["from"]) for e in first] == [(2000, 1999, [1, 6, 11, 16])]


def test_a_global_window_lists_its_contents(traced, tmp_path):
    results = traced.find("record", "threes")
    assert len(results) == 20
    with stored(tmp_path, traced.lines) as database:
        for result in results:
            contents = window_contents(database, result["id"], 100)["events"]
            assert sorted(event["value"]["from"][0] for event in contents) == result["value"]["from"]


def test_a_sample_by_that_finds_nothing_is_reported(work):
    [(_, warning)] = Trace(read_lines(work / "failover-trace")).warnings()
    assert 'sample_by finds no "card"' in warning


def test_sampled_keys_are_whole_and_the_others_absent(work):
    chosen = {n for n in range(60) if n % 5 in (1, 3)}
    found = walks(Trace(read_lines(work / "sampled-trace")))
    expected = [(pattern, true) for pattern, true in outputs(work / "untraced") if chosen & set(true)]
    assert sorted((json.loads(sink["value"])["pattern"], sorted(true)) for sink, true, *_ in found) == expected
    for _, true, sources, gaps in found:
        assert chosen >= sources >= true & chosen
        assert gaps == (set() if true <= chosen else {"unsampled"})


def test_a_masked_field_is_written_nowhere(work, traced):
    assert "pin-" in json.dumps(traced.lines)
    assert "pin-" not in json.dumps(read_lines(work / "sampled-trace"))


@pytest.mark.long
def test_savepoints_pass_between_traced_and_untraced_runs(work):
    restored, unbroken = outputs(work / "restored.jsonl"), outputs(work / "untraced")
    same = ("value state", "list state", "map state and timers")
    whole = [(pattern, list(range(key, 60, 5))) for pattern in ("window process", "window reduce") for key in range(5)]
    assert restored == [output for output in unbroken if output[0] in same] + whole


@pytest.mark.long
def test_lineage_crosses_a_savepoint_and_an_untraced_run_leaves_a_gap(work):
    untraced_turn = set(range(30, 45))
    found = walks(Trace(read_lines(work / "restored-trace")))
    assert any(min(true) < 15 <= max(true) < 30 for _, true, *_ in found)
    for _, true, sources, gaps in found:
        if true & untraced_turn:
            assert gaps == {"untraced"}
        elif max(true) < 30:
            assert (sources, gaps) == (true, set())
        else:
            assert sources >= true


def test_a_failover_shows_the_input_at_fault_and_marks_the_replay(work):
    trace = Trace(read_lines(work / "failover-trace"))
    (failure,) = trace.find("drop", "fails")
    assert (failure["reason"], failure["error"], failure["value"]["from"]) == ("error", "ZeroDivisionError", [2])
    (source,), _ = trace.walk_back(failure)
    assert sorted(e.get("attempt", 0) for e in trace.find("source") if e["value"] == source["value"]) == [0, 1]
    replayed = [(sources, gaps) for sink, _, sources, gaps in walks(trace) if sink.get("attempt") == 1]
    assert replayed == [({n}, set()) for n in range(5)]


def test_late_data_and_processing_time(work):
    trace = Trace(read_lines(work / "live-trace"))
    assert [(drop["reason"], drop["value"]["from"]) for drop in trace.find("drop", "drops late")] == [("late", [99])]
    for pattern in ("late", "processing timer"):
        assert [sources for _, _, sources, _ in walks(trace, pattern)] == [{99}]


def test_state_with_a_time_to_live(work):
    found = walks(Trace(read_lines(work / "live-trace")), "time to live")
    assert [sources for _, _, sources, _ in found] == [*({n, n + 5} for n in range(25)), {25, 99}]


@pytest.mark.long
def test_a_dead_destination_does_not_stop_the_job(work):
    assert json.loads((work / "dead.json").read_text()) == list(range(0, 1000, 2))


def test_what_cannot_be_traced_is_refused_while_the_job_is_built(work):
    messages = json.loads((work / "refusals.json").read_text())
    assert [name for name, message in messages.items() if message is None] == ["after untraced()"]
    assert messages["broadcast state"].startswith("Broadcast state cannot be traced. Call .untraced()")
    assert "WindowOperator.emit_window_contents(self, window, contents), which PyFlink" in messages["another PyFlink"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_local_job_listens_on_loopback_alone(work):
    addresses = json.loads((work / "listeners.json").read_text())
    assert len(addresses) > 6
    assert set(addresses) <= {"0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000"}
