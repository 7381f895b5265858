import json
import random
import sqlite3
from contextlib import closing
from importlib.resources import files

import pytest

from kafka_lineage.errors import BadInput, BadQuestion, NewerFormat
from kafka_lineage.facts import FactSet
from kafka_lineage.traces import jobs, questions, walks
from kafka_lineage.traces.database import FORMAT_VERSION, snapshot
from kafka_lineage.traces.events import load_one
from kafka_lineage.traces.feeds import BYTES_AT_ONCE, DirectoryFeed
from kafka_lineage.traces.lines import parse_line
from kafka_lineage.traces.questions import Search
from kafka_lineage.traces.store import TraceStore
from tests.support.traces import START, checkout_trace, event_id, line, traced


class Store(TraceStore):
    def put(self, *lines, **options):
        self.add([parse_line(json.dumps(each).encode()) for each in lines], **options)
        return self

    def ask(self, question, *arguments):
        with snapshot(self.path) as database:
            return question(database, *arguments)

    def walk(self, number, direction="backward", likely=False, limit=1000):
        return self.ask(walks.walk, event_id(number), direction, likely, limit)

    def find(self, **asked):
        return numbers(self.ask(questions.search, Search(job="checkout", **asked))["events"])

    def graph(self):
        return self.ask(jobs.operators, FactSet(), "checkout", None, None, None)


def numbers(events):
    return [int(each if isinstance(each, str) else each["id"], 16) for each in events]


@pytest.fixture
def empty(tmp_path):
    with closing(Store(tmp_path / "traces.sqlite")) as store:
        yield store


@pytest.fixture
def store(empty):
    return empty.put(*checkout_trace())


def test_backward_reaches_the_sources_and_marks_what_was_only_read(store):
    walk = store.walk(10)
    assert (numbers(walk["ends"]), walk["complete"]) == ([3, 1], True)
    assert numbers(step["event"] for step in walk["steps"] if not step["likely"]) == [7, 4, 1]
    assert walk["edges"] == [("1", "2"), ("2", "3"), ("3", "4")]
    assert numbers(store.walk(10, likely=True)["ends"]) == [3]


def test_forward_reaches_the_sink_or_the_filter_that_dropped_it(store):
    assert numbers(store.walk(1, "forward")["ends"]) == [10]
    assert store.walk(1, "forward", likely=True)["ends"] == []
    last = store.walk(2, "forward")["steps"][-1]["event"]
    assert (last["operator_name"], last["reason"]) == ("positive", "filtered")


def test_a_limit_cuts_what_was_only_read_first_and_says_so(store):
    walk = store.walk(10, limit=5)
    assert (numbers(walk["ends"]), walk["more"], walk["complete"]) == ([3], True, False)


def test_a_parent_that_is_not_held_is_a_gap(empty):
    store = empty.put(*(each for each in checkout_trace() if each.get("id") != event_id(4)))
    walk = store.walk(10)
    assert [step["event"]["gaps"] for step in walk["steps"] if step["event"]["gaps"]] == [["missing"]]
    assert not walk["complete"]
    assert not store.walk(1, "forward")["complete"]
    assert not store.ask(walks.window_contents, event_id(9), 100)["complete"]


def test_a_ring_of_parents_ends(empty):
    assert len(empty.put(traced("record", 1, "1", 2), traced("record", 2, "1", 1)).walk(1)["steps"]) == 2


def test_a_window_holds_what_other_operators_gave_it(store):
    contents = store.ask(walks.window_contents, event_id(9), 100)
    assert (numbers(contents["events"]), contents["complete"]) == ([4, 6], True)
    with pytest.raises(BadQuestion, match="not of a window"):
        store.ask(walks.window_contents, event_id(1), 100)


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ({"value": "zoé"}, [5, 2]),
        ({"value": '"amount": 45'}, [6, 3]),
        ({"value": '"amount":45'}, [6, 3]),
        ({"value": "%"}, []),
        ({"value": "' OR 1=1 --"}, []),
        ({"key": "ann"}, [9]),
        ({"key": "ann", "kinds": ["state"]}, [8, 7]),
        ({"operator": "positive"}, [6, 5, 4]),
        ({"operator": "4"}, [10]),
        ({"operator": "Source: orders"}, [3, 2, 1]),
        ({"operator": "out: Writer"}, [10]),
        ({"operator": "Sink: out"}, [10]),
        ({"operator": "Sink: orders"}, []),
        ({"start": START + 2, "end": START + 3}, [3, 2]),
        ({"limit": 2}, [10, 9]),
    ],
)
def test_search(store, asked, found):
    assert store.find(**asked) == found


def test_search_looks_into_json_that_was_sent_as_text(store):
    assert store.put(traced("source", 11, "1", value='{"user": "bo", "amount": 7}')).find(value='"amount":7') == [11]


def test_counts_slow_operators_and_hot_keys_hold_in_any_order_and_with_repeats(empty):
    for each in random.Random(3).sample(checkout_trace() * 2, 2 * len(checkout_trace())):
        empty.put(each)
    graph = empty.graph()
    assert [edge["records"] for edge in graph["edges"]] == [3, 2, 1]
    assert [operator["dropped"] for operator in graph["operators"]] == [0, 1, 0, 0]
    slow = empty.ask(questions.slow_operators, "checkout", None)["operators"]
    assert [(row["name"], row["mean_nanos"], row["slowest"]) for row in slow] == [
        ("total", 3000, event_id(8)),
        ("positive", 200, event_id(6)),
    ]
    [hot] = empty.ask(questions.hot_keys, "checkout", None, "total", 10)["keys"]
    assert (hot["key"], hot["calls"], hot["share"]) == ("ann", 2, 1.0)


def test_a_side_output_has_its_own_count(store):
    store.put(line("edge", source="2", target="9", side_output="bad"), traced("record", 11, "2", 2, side_output="bad"))
    assert {edge["label"]: edge["records"] for edge in store.graph()["edges"] if edge["source"] == "2"} == {
        None: 2,
        "bad": 1,
    }


def test_a_replay_after_a_failover_is_marked_on_both_sides(store):
    store.put(traced("sink", 11, "4", value={"total": 65}, attempt=1), traced("sink", 12, "4", value=7, attempt=1))
    events = [store.ask(load_one, event_id(number)) for number in (10, 11, 12)]
    assert [(each["superseded"], each["replay"]) for each in events] == [(True, False), (False, True), (False, False)]
    assert any("failed over" in note for note in store.graph()["notes"])


def test_a_failover_rolls_back_what_followed_its_checkpoint_in_the_subtasks_that_restarted(store):
    def start(op, attempt, subtask=0, **restored):
        return line("operator", op=op, name=op, subtask=subtask, attempt=attempt, time=START + 60 * attempt, **restored)

    store.put(start("1", 0, restored=0), start("1", 1, restored=4), start("1", 2, restored=4), start("1", 0, subtask=1))
    store.put(start("4", 0), start("4", 1), start("4", 2))
    rolled_back = {
        21: ("1", {"checkpoint": 3}, False),
        22: ("1", {"checkpoint": 4}, True),
        23: ("1", {"checkpoint": 5}, True),
        24: ("1", {"checkpoint": 5, "subtask": 1}, False),
        25: ("1", {"checkpoint": 4, "attempt": 2}, False),
        # This operator has no state, so Flink told it of no restore.
        26: ("4", {"checkpoint": 3}, False),
        27: ("4", {"checkpoint": 4}, True),
        28: ("4", {"attempt": 1}, True),
    }
    store.put(*(traced("record", number, op, value=op, **parts) for number, (op, parts, _) in rolled_back.items()))
    events = {number: store.ask(load_one, event_id(number)) for number in rolled_back}
    assert {number: event["superseded"] for number, event in events.items()} == {
        number: expected for number, (*_, expected) in rolled_back.items()
    }
    assert [number for number, event in events.items() if event["replay"]] == [25, 28]


def test_a_message_is_found_by_its_offset_in_one_job_or_all(store):
    place = {"topic": "orders", "partition": 0, "offset": 0}
    store.put(traced("source", 11, "1", **place), traced("source", 12, "1", **place | {"offset": 1}))
    store.put(line("job", run="r2", name="upstream", time=START), traced("sink", 13, "9", run="r2", **place))
    assert (store.find(**place), store.find(topic="orders"), store.find(topic="orders", partition=1)) == (
        [11],
        [12, 11],
        [],
    )
    everywhere = store.ask(questions.search, Search(job=None, **place))["events"]
    assert [(event["job"], event["offset"]) for event in everywhere] == [("upstream", 0), ("checkout", 0)]
    for asked in (Search(job=None), Search(job="checkout", offset=0)):
        with pytest.raises(BadQuestion, match="topic"):
            store.ask(questions.search, asked)


def test_a_tracers_warning_outlasts_the_operators_other_lines(store):
    store.put(line("operator", op="2", name="positive", warning="It is not traced."), *checkout_trace())
    assert store.graph()["notes"] == ["positive: It is not traced."]


def test_a_database_of_version_1_is_upgraded_with_its_events(tmp_path):
    old = traced("sink", 1, "4")
    with closing(sqlite3.connect(tmp_path / "old")) as database, database:
        database.executescript(files("kafka_lineage.traces").joinpath("schema.sql").read_text())
        database.execute("PRAGMA user_version = 1")
        database.execute("INSERT INTO runs (run, job, started, events) VALUES ('r1', 'checkout', 1, 1)")
        database.execute(
            "INSERT INTO events VALUES (1, 1, '4', 'sink', ?, NULL, NULL, 0, NULL, '65', ?)",
            (START, json.dumps(old).encode()),
        )
    with closing(Store(tmp_path / "old")) as store:
        store.put(traced("sink", 2, "4", value=65, attempt=1, topic="out"))
        event = store.ask(load_one, event_id(1))
        assert (event["value"], event["superseded"], store.find(topic="out")) == (65, True, [2])


def test_retention_by_age_and_by_number_leaves_nothing_behind(store):
    store.expire(START + 3, 100)
    assert store.find(kinds=["source"]) == [3]
    store.expire(0, 2)
    assert store.find() == [10, 9]
    store.expire(START + 1000, 100)
    with snapshot(store.path) as database:
        tables = ["runs", "events", "links", "keys", "counts", "calls", "operators", "edges"]
        assert not [table for table in tables if database.execute(f"SELECT 1 FROM {table}").fetchone()]


def test_a_file_that_was_named_is_spared_by_retention(empty):
    empty.put(*checkout_trace(), pinned=True).expire(START + 1000, 1)
    assert len(empty.find()) == 8


def test_odd_times_and_deep_values_are_still_served(empty):
    deep = json.loads("[" * 300 + "]" * 300)
    event = empty.put(traced("timer", 1, "1", fires=2**63 - 1, event_time=-(2**63), value=deep)).ask(
        load_one, event_id(1)
    )
    assert (event["fires"], event["event_time"], event["value"][:3]) == (None, None, "[[[")


@pytest.mark.parametrize(
    "change", [{"id": "f" * 16}, {"parents": ["x"]}, {"kind": "other"}, {"time": -1}, {"op": None}]
)
def test_a_bad_line_is_refused_without_its_value(change):
    with pytest.raises(BadInput) as refused:
        parse_line(json.dumps(traced("record", 1, "1", value="CANARY") | change).encode())
    assert "CANARY" not in str(refused.value)


def test_later_formats_are_refused(tmp_path):
    with pytest.raises(NewerFormat):
        parse_line(b'{"v":2,"kind":"other"}')
    with closing(sqlite3.connect(tmp_path / "later")) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(NewerFormat):
        TraceStore(tmp_path / "later")


def test_a_folder_is_followed_as_it_grows_and_across_a_restart(empty, tmp_path, caplog):
    text = "".join(json.dumps(each) + "\n" for each in checkout_trace())
    file = tmp_path / "r1" / "writer-0.jsonl"
    file.parent.mkdir()
    file.write_text("x" * (BYTES_AT_ONCE + 5) + "\n" + text[:-20])
    feed = DirectoryFeed(empty, tmp_path)
    while feed.read():
        pass
    assert (empty.find(limit=1), "Skipped" in caplog.text) == ([9], True)
    feed = DirectoryFeed(empty, tmp_path)
    assert not feed.read()
    with file.open("a") as growing:
        growing.write(text[-20:])
    assert (feed.read(), empty.find(limit=1)) == (True, [10])
    file.unlink()
    assert (feed.read(), empty.positions()) == (False, {})
