"""Java and SQL jobs whose outputs name their true sources, on a real Flink with the agent and without it."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from demo.local.process import wait_for
from kafka_lineage.traces import questions
from kafka_lineage.traces import walks as stored_walks
from tests.support.flink import Trace, agent_again, outputs, read_lines, walks
from tests.support.traces import stored

pytestmark = pytest.mark.flink

EXACT = [
    "filter",
    "flat_map",
    "side output",
    "union",
    "reduce",
    "value state",
    "previous input",
    "list state",
    "map state and timers",
    "timers alone",
    "window reduce",
    "window process",
    "tumbling reduce",
    "sliding aggregate",
    "session process",
    "session reduce",
    "count window",
    "window_all",
    "evicting window",
    "regrouped timer",
    "ordered async",
    "unordered async",
]
WITH_EXTRA_ANCESTORS = ["join", "window join", "interval join"]


@pytest.fixture(scope="module")
def work(java_jobs, tmp_path_factory, request):
    def turns(*numbers):
        return [f"turn-{number}" for number in numbers if request.config.getoption("--long")]

    folder = tmp_path_factory.mktemp("agent")
    java_jobs.run("Run", folder, "traced", "sampled", "sql-traced", *turns(0, 1))
    java_jobs.run("Run", folder, "untraced", "sql-untraced", *turns(2), agent=None)
    refused = ("unwritable", "unaligned", "mistyped")
    troubled = ("failover", "checkpoints", "strange", "strange-sampled", "misnamed")
    # An agent that is given twice must trace as one does.
    log = java_jobs.run("Run", folder, *turns(3), "rocksdb", *refused, *troubled, variables=agent_again())
    (folder / "log").write_text(log)
    return folder


@pytest.fixture(scope="module", params=["traced", "rocksdb"])
def traced(work, request):
    return Trace(read_lines(work / f"{request.param}-trace"))


@pytest.fixture(scope="module")
def sql(work):
    return Trace(read_lines(work / "sql-traced-trace"))


def after_retractions(path):
    """How a join's changes interleave is up to the network, so compare the tables that they leave."""
    rows = Counter()
    for pattern, sources in outputs(path):
        rows[pattern.removesuffix(", retracted"), *sources] += -1 if pattern.endswith(", retracted") else 1
    return {row: count for row, count in rows.items() if count}


@pytest.mark.parametrize("run", ["traced", "sampled", "rocksdb"])
def test_outputs_equal_the_untraced_runs(work, run):
    assert outputs(work / f"{run}.jsonl") == outputs(work / "untraced.jsonl")
    assert {pattern for pattern, _ in outputs(work / f"{run}.jsonl")} == {*EXACT, *WITH_EXTRA_ANCESTORS}


def test_every_output_is_in_the_trace(work, traced):
    assert len(walks(traced)) == len(outputs(work / "untraced.jsonl"))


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


def test_the_graph_drops_state_and_windows_are_as_in_pyflink(traced):
    assert traced.edges() >= {("Source: inputs", "parse", None), ("split", "Map", "large")}
    drops = traced.find("drop", "not a third")
    assert sorted((d["reason"], d["value"]["from"][0]) for d in drops) == [("filtered", n) for n in range(0, 60, 3)]
    versions = sorted((event for event in traced.find("state", "total") if event["key"] == "k1"), key=lambda e: e["id"])
    changes = [(version.get("before", {}).get("from"), version["value"]["from"]) for version in versions]
    assert changes[:3] == [(None, [1]), ([1], [1, 6]), ([1, 6], [1, 6, 11])]
    assert sum("nanos" in event for event in traced.events.values() if traced.name(event) == "total") == 60
    first = [e for e in traced.find("record", "tumbling") if e["key"] == "k1" and e["window"]["start"] == 0]
    assert [(e["window"]["end"], e["event_time"], e["value"]["from"]) for e in first] == [(2000, 1999, [1, 6, 11, 16])]


def test_sampled_keys_are_whole_the_others_absent_and_masked_fields_nowhere(work):
    chosen = {n for n in range(60) if n % 5 in (1, 3)}
    trace = Trace(read_lines(work / "sampled-trace"))
    found = walks(trace)
    expected = [(pattern, true) for pattern, true in outputs(work / "untraced.jsonl") if chosen & set(true)]
    assert sorted((json.loads(sink["value"])["pattern"], sorted(true)) for sink, true, *_ in found) == expected
    for _, true, sources, gaps in found:
        assert chosen >= sources >= true & chosen
        assert gaps == (set() if true <= chosen else {"unsampled"})
    assert "pin-" in json.dumps(read_lines(work / "traced-trace"))
    assert "pin-" not in json.dumps(trace.lines)


def test_sql_results_equal_the_untraced_runs(work):
    assert after_retractions(work / "sql-traced.jsonl") == after_retractions(work / "sql-untraced.jsonl")
    assert len({row[0] for row in after_retractions(work / "sql-traced.jsonl")}) == 8


@pytest.mark.parametrize(
    ("pattern", "likely"), [("where", False), ("unnest", False), ("group by", False), ("sql join", True)]
)
def test_an_sql_row_leads_back_to_exactly_its_sources(sql, pattern, likely):
    for _, true, found, gaps in walks(sql, pattern, likely):
        assert (found, gaps) == (true, set())


@pytest.mark.parametrize("pattern", ["sql join", "left join", "group by, retracted"])
def test_no_source_of_an_sql_row_is_missed(sql, pattern):
    for _, true, found, gaps in walks(sql, pattern):
        assert found >= true
        assert not gaps


def test_an_operator_that_is_not_covered_shows_a_gap_and_invents_nothing(sql):
    for _, _, found, gaps in walks(sql, "semi join"):
        assert (found, gaps) == (set(), {"unsupported"})


def test_sql_rows_and_keys_are_decoded(sql):
    results = [event["value"] for event in sql.find("record", "GroupAggregate") if event["key"] == "k1"]
    assert results[:3] == [
        {"change": "+I", "columns": ["k1", "1"], "names": ["k", "EXPR$0"]},
        {"change": "-U", "columns": ["k1", "1"], "names": ["k", "EXPR$0"]},
        {"change": "+U", "columns": ["k1", "1,6"], "names": ["k", "EXPR$0"]},
    ]


@pytest.mark.long
def test_savepoints_pass_between_traced_and_untraced_runs(work):
    restored = outputs(work / "restored.jsonl")
    patterns = {pattern for pattern, _ in restored}
    unbroken = sorted(outputs(work / "untraced.jsonl") + outputs(work / "sql-untraced.jsonl"))
    assert restored == [output for output in unbroken if output[0] in patterns]
    assert len(patterns) == 13


@pytest.mark.long
def test_lineage_crosses_a_savepoint_and_an_untraced_run_leaves_a_gap(work):
    untraced_turn = set(range(30, 45))
    found = walks(Trace(read_lines(work / "restored-trace")))
    assert any(min(true) < 15 <= max(true) < 30 and not gaps for _, true, _, gaps in found)
    for _, true, sources, gaps in found:
        if true & untraced_turn:
            assert gaps == {"untraced"}
        else:
            assert sources >= true


def test_a_failover_shows_the_input_at_fault_and_marks_the_replay(work):
    trace = Trace(read_lines(work / "failover-trace"))
    (failure,) = trace.find("drop")
    assert (trace.name(failure), failure["error"], failure["value"]["from"]) == ("fails", "ArithmeticException", [2])
    (source,), _ = trace.walk_back(failure)
    assert sorted(e.get("attempt", 0) for e in trace.find("source") if e["value"] == source["value"]) == [0, 1]


def test_exactly_the_work_that_failovers_rolled_back_is_superseded(work, tmp_path):
    """Each record gets a random number, so no replay looks like the first try. The job's state has their sum."""
    with stored(tmp_path, read_lines(work / "checkpoints-trace")) as database:

        def events(operator):
            asked = questions.Search(job="checkpoints", operator=operator, limit=10_000)
            return [event for event in questions.search(database, asked)["events"] if event["kind"] != "drop"]

        tags = events("tag")
        assert {event["attempt"] for event in tags if event["superseded"]} == {0, 1}
        assert {event["attempt"] for event in tags if not event["superseded"]} == {0, 1, 2}
        kept = sum(event["value"] for event in tags if not event["superseded"])
        assert kept == int((work / "checkpoints.txt").read_text())
        for operator in ("Source: numbers", "tag", "sum", "no state"):
            assert sum(not event["superseded"] for event in events(operator)) == 600, operator


@pytest.mark.parametrize("operator", ["threes", "last four"])
def test_a_count_window_lists_its_contents(traced, tmp_path, operator):
    results = traced.find("record", operator)
    assert len(results) >= 20
    with stored(tmp_path, traced.lines) as database:
        for result in results:
            answer = stored_walks.window_contents(database, result["id"], 100)
            assert sorted(event["value"]["from"][0] for event in answer["events"]) == result["value"]["from"]
            assert answer["complete"]


def test_an_async_input_with_no_answer_is_a_drop(traced):
    assert sorted(drop["value"]["from"][0] for drop in traced.find("drop", "lookup")) == list(range(0, 60, 3))


def test_an_operator_named_like_one_of_flinks_is_a_gap_with_a_warning(work):
    trace = Trace(read_lines(work / "strange-trace"))
    assert [(found, gaps) for _, _, found, gaps in walks(trace, "own operator")] == [(set(), {"unsupported"})] * 60
    assert "the agent does not know StreamMap" in dict(trace.warnings())["at the end"]


def test_what_an_untraced_operator_gives_out_later_is_sampled_by_its_key(work):
    found = walks(Trace(read_lines(work / "strange-sampled-trace")), "own operator")
    assert sorted(min(true) for _, true, *_ in found) == list(range(1, 60, 5))


def test_an_error_in_the_agent_ends_the_tracing_of_one_operator_and_nothing_else(work):
    totals = [sources for pattern, sources in outputs(work / "untraced.jsonl") if pattern == "value state"]
    assert [sources for pattern, sources in outputs(work / "strange.jsonl") if pattern == "agent fails"] == totals
    trace = Trace(read_lines(work / "strange-trace"))
    assert len(walks(trace, "agent fails")) == 60
    for _, true, found, gaps in walks(trace, "agent fails"):
        assert (found, gaps) == ((true, set()) if max(true) < 31 else (set(), {"unsupported"}))
    assert all(found == true for _, true, found, _ in walks(trace, "reduce"))
    assert "the agent failed with java.lang.ArrayIndexOutOfBounds" in dict(trace.warnings())["spoils"]


def test_a_sample_by_that_finds_nothing_is_reported(work):
    [(operator, warning)] = Trace(read_lines(work / "misnamed-trace")).warnings()
    assert (operator.startswith("Source"), 'sample-by finds no "card"' in warning) == (True, True)


@pytest.mark.flink_extra
def test_a_sources_columns_have_names_though_the_client_had_no_agent(java_jobs, tmp_path):
    java_jobs.run("Run", tmp_path, "build", agent=None)
    java_jobs.run("Run", tmp_path, "submit")
    sources = Trace(read_lines(tmp_path / "built-trace")).find("source")
    assert [source["value"] for source in sources] == [
        {"change": "+I", "columns": [n, "k1"], "names": ["n", "k"]} for n in range(1, 60, 5)
    ]


def test_the_check_names_what_would_not_be_traced_and_runs_nothing(java_jobs, tmp_path):
    said = java_jobs.run("Run", tmp_path, "strange", agent="check", status=1).splitlines()
    assert [line for line in said if line.startswith("not")] == [
        "not traced  at the end: the agent does not know StreamMap"
    ]
    assert "traced      spoils" in said
    assert "\n\ntraced      Source" in "\n".join(["", *said])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("run", "logged"),
    [
        ("unwritable", "are being lost, and the job goes on"),
        ("unaligned", "runs untraced: unaligned checkpoints"),
        ("mistyped", "runs untraced: flink-trace.masks is not a setting"),
    ],
)
def test_a_job_that_cannot_be_traced_runs_and_says_so(work, run, logged):
    assert outputs(work / f"{run}.jsonl") == [o for o in outputs(work / "untraced.jsonl") if o[0] == "reduce"]
    assert not (work / f"{run}-trace").exists()
    assert logged in (work / "log").read_text()


@pytest.mark.broker
def test_a_trace_goes_to_a_topic_behind_a_sign_in_with_long_values_cut(java_jobs, tmp_path, start_broker):
    broker = start_broker(users={"flink": "secret"})
    broker.create_topics("traces")
    jaas = broker.java_config("flink")["sasl.jaas.config"]
    variables = {"TRACE_TO": f"kafka://{broker.bootstrap}/traces", "TRACE_JAAS": jaas}
    consumer = Consumer({**broker.client_config("flink"), "group.id": "agent-test"})
    consumer.assign([TopicPartition("traces", 0, OFFSET_BEGINNING)])
    lines = []

    def all_have_come():
        lines.extend(
            json.loads(line) for message in consumer.consume(100, 0.2) for line in message.value().splitlines()
        )
        return len(Trace(lines).find("sink")) == 60

    with ThreadPoolExecutor() as threads, closing(consumer):
        job = threads.submit(java_jobs.run, "Run", tmp_path, "kafka", "linger", variables=variables)
        try:
            wait_for(lambda: all_have_come() or job.done(), "the trace", timeout=300)
        finally:
            (tmp_path / "done").touch()
        job.result()
    sink = Trace(lines).find("sink", "outputs")[0]
    assert (sink["value"], sink["cut"]) == ('"{\\"pattern\\": \\"red', True)
