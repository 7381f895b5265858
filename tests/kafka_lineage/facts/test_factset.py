import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import (
    Action,
    Activity,
    ActivityDelta,
    ActivityKey,
    FactSet,
    Gauge,
    GaugeKey,
    History,
    Statement,
    has_expired,
)
from kafka_lineage.facts.codec import decode_fact, decode_key, encode_fact, encode_key
from kafka_lineage.facts.packed import Packed
from kafka_lineage.facts.polls import Poll, differences
from kafka_lineage.times import DAY
from tests.support.log import START

KEY = ActivityKey("c1", "User:a", "rdkafka", Action.READ, "orders")
STORED = Path(__file__).parents[2] / "fixtures" / "facts-v1.jsonl"


def delta(offsets, origin="p0", **more):
    return ActivityDelta(KEY, History.of([START]), offsets={origin: offsets}, **more)


def test_a_replay_with_other_batch_bounds_counts_nothing_twice():
    facts = FactSet([delta([1, 4, 6]), delta([4, 6, 9]), delta([1]), delta([2], "p1")])
    assert facts.get(KEY).count == 5


def test_an_event_that_stands_for_many_counts_for_them_once():
    folded = delta([1, 2], weights={"p0": {2: 40}})
    assert FactSet([folded, folded]).get(KEY).count == 41


def test_only_a_new_key_or_statement_is_news():
    facts = FactSet([delta([1])])
    journal = facts.follow()
    assert facts.add(delta([1])) is None
    facts.add(delta([2]))
    assert (journal.news, list(journal.repeats)) == ({}, [KEY])
    facts.add(statement := Statement.of("s", "t", "topic", START, {}))
    assert list(journal.news) == [statement.key]


def test_a_kept_activity_stays_packed_and_equal_to_a_plain_one():
    facts, plain = FactSet(), Activity.of(delta([1]))
    plain.counts = {"p0": (1, 1), "p1": (2**70, 5)}
    for update in (plain, delta([2]), delta([2])):
        facts.add(update)
        kept = facts.get(KEY)
        assert isinstance(kept.instances, Packed)
        assert isinstance(kept.counts, Packed)
    plain.absorb(delta([2]))
    assert (kept, kept.count, kept.counts["p1"]) == (plain, 7, (2**70, 5))
    assert encode_fact(kept) == encode_fact(plain)


versions = st.lists(st.tuples(st.integers(0, 5), st.sampled_from([None, {"a": 1}, {"a": 2}])), min_size=1, max_size=8)


@given(versions, st.randoms())
def test_statements_and_gauges_merge_in_any_order(listed, random):
    updates = [Statement.of("s", "t", "config", time, value) for time, value in listed]
    updates += [Gauge(GaugeKey("s", "t", "rate"), time, value) for time, value in listed]
    shuffled = random.sample(updates * 2, len(updates) * 2)
    assert sorted(map(encode_fact, FactSet(updates))) == sorted(map(encode_fact, FactSet(shuffled)))


def test_a_poll_says_gone_only_of_an_aspect_that_it_listed_in_full():
    known = FactSet(Statement.of(source, name, "config", 1, {"v": 1}) for source, name in ("sa", "sb", "xc"))
    listing = {("a", "config"): {"v": 1}, ("d", "config"): {"v": 1}}
    assert [fact.key.subject for fact in differences(known, "s", Poll(listing), 2)] == ["d"]
    complete = differences(known, "s", Poll(listing, {"config"}), 2)
    assert [(fact.key.subject, fact.value) for fact in complete] == [("d", {"v": 1}), ("b", None)]


def test_what_still_holds_never_expires():
    later = START + 401 * DAY
    assert has_expired(FactSet([delta([1])]).get(KEY), later)
    assert has_expired(Statement.of("s", "t", "topic", START, None), later)
    assert not has_expired(Statement.of("s", "t", "topic", START, {}), later)


def test_facts_stored_in_the_first_format_open_whole():
    lines = STORED.read_bytes().splitlines()
    activity, statement, gauge = facts = [decode_fact(line) for line in lines]
    assert (activity.key, activity.count, len(activity.history.spans())) == (KEY, 3, 2)
    assert activity.instances == {("rdkafka", "192.0.2.1"): START + DAY}
    assert [version.value for version in statement.versions] == [{"partitions": 3}, None]
    assert gauge.value == 2.5
    assert [encode_fact(fact) for fact in facts] == lines
    assert [decode_key(encode_key(fact.key)) for fact in facts] == [fact.key for fact in facts]


@pytest.mark.parametrize("change", [{"v": 2}, {"v": 2, "fact": "of a new kind"}])
def test_a_newer_format_is_refused_and_not_skipped(change):
    with pytest.raises(NewerFormat, match="upgrade"):
        decode_fact(json.dumps(json.loads(STORED.read_text().splitlines()[0]) | change).encode())


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"v":1,"fact":"statement","key":["a","b","c"],"versions":[]}', b"[" * 10**5]
)
def test_anything_else_is_bad_input(data):
    with pytest.raises(BadInput):
        decode_fact(data)
