import msgspec
import pytest

from kafka_lineage.files.loader import load_files
from kafka_lineage.sources.flink.chains import Operator, operators_of
from kafka_lineage.sources.flink.files import with_saved_metrics
from kafka_lineage.sources.flink.statements import Input, Metric, Plan, Vertex
from kafka_lineage.traces.operators import operator_graph

KEYING = "_stream_key_by_map_operator"
ENRICH = "enrich, v1.2: a very long operator name that goes on and on well beyond the eighty character limit"


def counts(plan):
    operators, edges = operator_graph(plan)
    names = {operator["id"]: operator["name"] for operator in operators}
    assert all(edge["note"] for edge in edges if edge["records"] is None)
    return [(names[edge["source"]], names[edge["target"]], edge["records"]) for edge in edges]


def saved(folder):
    facts = load_files([folder], 0).facts
    [gauge] = facts.gauges("flink-plan")
    return with_saved_metrics(msgspec.convert(gauge.value, Plan), facts)


def vertex(name, *inputs, read=0, written=0, parallelism=1, **metrics):
    return Vertex(
        id=name,
        parallelism=parallelism,
        operators=[Operator(name, name, None)],
        inputs=[Input(*entry.split(":")) for entry in inputs],
        read=read,
        written=written,
        busy=None,
        back_pressure=None,
        metrics=metrics,
    )


@pytest.mark.parametrize(
    ("name", "description", "expected"),
    [
        ("a", "a<br/>", [("a", None)]),
        ("a -> b -> c", "a -&gt; b<br/>+- c<br/>", [("a -> b", None), ("c", 0)]),
        (
            "a -> (b, c, d -> e)",
            "a<br/>:- b, c<br/>+- d<br/>   +- e<br/>",
            [("a", None), ("b, c", 0), ("d", 0), ("e", 2)],
        ),
        ("sum, Map -> s", "Window(x, y)<br/>+- s<br/>", [("sum, Map", None), ("s", 0)]),
        ("a -> (C[2], C[3])", "a<br/>:- [2]:C(x, y)<br/>+- [3]:C(z)<br/>", [("a", None), ("C[2]", 0), ("C[3]", 0)]),
        ("a -> b", "a -&gt; b", [("a -> b", None)]),
        ("other", "a<br/>+- b<br/>", [("other", None)]),
    ],
)
def test_a_chain_is_read_from_its_name_and_its_tree(name, description, expected):
    assert [(operator.name, operator.parent) for operator in operators_of(name, description)] == expected


def test_no_secret_of_a_sql_hint_is_kept():
    [scan] = operators_of("Source: t[1]", "[1]:TableSourceScan(hints=[[[OPTIONS options:{password=CANARY}]]])")
    assert "CANARY" not in scan.description


def test_two_chains_that_both_feed_two_joins_have_unknown_edges():
    sources = [vertex("a", written=20), vertex("b", written=10)]
    joins = [vertex(name, "a:HASH", "b:HASH", read=15) for name in "xy"]
    assert {records for *_, records in counts(Plan(vertices=[*sources, *joins]))} == {None}


@pytest.mark.parametrize(("read", "expected"), [(1010, 1000), (1005, 1000), (700, None)])
def test_a_count_found_by_subtraction_must_add_up(read, expected):
    vertices = [vertex("a", written=1500), vertex("b", written=10), vertex("x", "a:HASH", read=500)]
    assert ("a", "join", expected) in counts(Plan(vertices=[*vertices, vertex("join", "a:HASH", "b:HASH", read=read)]))


def test_a_broadcast_record_counts_once_for_each_subtask():
    join = vertex("join", "rules:BROADCAST", "data:HASH", read=130, parallelism=3)
    found = counts(Plan(vertices=[vertex("rules", written=10), vertex("data", written=100), join]))
    assert found == [("rules", "join", 30), ("data", "join", 100)]


def test_a_running_job_is_counted_by_its_newest_metrics_and_its_branches_are_told_apart():
    def metric(count):
        return Metric(count, count, count)

    fork = vertex("s", **{"few.numRecordsOut": metric(400), "many.numRecordsOut": metric(9000)})
    fork.operators += [Operator("few", "", 0), Operator("many", "", 0)]
    readers = [vertex(name, "s:HASH", read=1, numRecordsIn=metric(count)) for name, count in (("x", 8990), ("y", 399))]
    assert counts(Plan(vertices=[fork, *readers]))[2:] == [("many", "x", 8990), ("few", "y", 399)]


def test_a_sum_over_some_subtasks_only_is_no_count():
    chain = vertex("a", parallelism=2, **{"b.numRecordsIn": Metric(7, 7, 7)})
    chain.operators.append(Operator("b", "b", 0))
    assert counts(Plan(vertices=[chain])) == [("a", "b", None)]


@pytest.mark.parametrize(
    ("job", "size", "unknown", "some"),
    [
        (
            "java",
            16,
            [("Filter", "Filter")],
            [
                ("validate", "Filter", 950),
                ("validate", "bad sink: Writer", 50),
                ("Filter", ENRICH, 752),
                (ENRICH, "sum per user", 752),
                ("Map", "TumblingEventTimeWindows", 752),
                ("Map", "TumblingEventTimeWindows", 500),
            ],
        ),
        (
            "pyflink",
            18,
            [],
            [
                ("validate", "big only, enrich", 950),
                ("validate", "Map, Map", 50),
                ("big only, enrich", KEYING, 849),
                (KEYING, "join, Map", 849),
                (KEYING, "join, Map", 500),
            ],
        ),
        ("pyflink-unfused", 24, [("Map", "Map")], [("validate", "big only", 950), ("validate", "Map", 50)]),
        (
            "sql",
            17,
            [],
            [
                ("Calc[4]", "Join[11]", 950),
                ("Calc[9]", "Join[11]", 500),
                ("LocalWindowAggregate[18]", "GlobalWindowAggregate[20]", 144),
                ("Calc[21]", "per_window[22]: Writer", 0),
            ],
        ),
        (
            "sql-batch",
            3,
            [("Source: g[1]", "Calc[2]"), ("Calc[2]", "HashAggregate[4]"), ("HashAggregate[4]", "s[5]: Writer")],
            [],
        ),
    ],
)
def test_recorded_replies_give_right_counts_or_none(samples, job, size, unknown, some):
    found = counts(saved(samples / "flink" / job))
    assert (len(found), [edge[:2] for edge in found if edge[2] is None]) == (size, unknown)
    assert set(some) <= set(found)


def test_skew_shows_the_hot_key(samples):
    operators, _ = operator_graph(saved(samples / "flink" / "java"))
    assert [each["skew"] for each in operators if each["name"] == "sum per user"] == [round(609 / 376, 2)]
