from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from kafka_lineage.facts import History
from kafka_lineage.times import DAY, HOUR, MINUTE
from tests.support.log import START

offsets = st.one_of(st.integers(0, 3 * HOUR), st.integers(0, 40 * DAY), st.integers(0, 399 * DAY))
times = st.lists(offsets.map(lambda offset: START + offset), min_size=1, max_size=12)


def precision(time, last):
    if last // MINUTE - time // MINUTE < 7 * 24 * 60:
        return MINUTE
    return HOUR if last // HOUR - time // HOUR < 35 * 24 else DAY


@given(times, st.randoms())
def test_merging_in_any_order_and_twice_gives_one_history(moments, random):
    parts = [History.of([time]) for time in moments * 2]
    random.shuffle(parts)
    assert reduce(History.merge, parts) == History.of(moments)


@given(times, offsets)
def test_the_last_time_by_a_moment_is_never_early_and_late_by_less_than_a_bucket(moments, offset):
    at = START + offset
    found = History.of(moments).last_by(at)
    earlier = [time for time in moments if time <= at]
    if not earlier:
        assert found is None
        return
    assert max(earlier) <= found <= at
    last = max(moments)
    units = [max(precision(time, last), precision(found, last)) for time in moments]
    assert any(time // unit == found // unit for time, unit in zip(moments, units, strict=True))


@given(times, offsets, offsets)
def test_what_is_surely_after_a_moment_did_happen_after_it(moments, one, other):
    after, by = START + min(one, other), START + max(one, other)
    if History.of(moments).surely_after(after, by):
        assert any(time > after for time in moments)


@given(times)
def test_spans_hold_every_event_in_order(moments):
    spans = History.of(moments).spans()
    assert all(any(start <= time <= end for start, end in spans) for time in moments)
    assert spans == sorted(spans)
    assert (spans[0][0], spans[-1][1]) == (min(moments), max(moments))


@given(
    times,
    st.lists(st.integers(0, 200), max_size=40),
    st.sampled_from([1, MINUTE, MINUTE + 1, 10 * MINUTE, 3 * HOUR, 2 * DAY]),
    st.one_of(offsets, st.just(500 * DAY)),
)
def test_closing_pauses_as_bits_gives_what_closing_them_as_spans_would(moments, flickers, pause, offset):
    history, until = History.of([*moments, *(max(moments) - n * MINUTE for n in flickers)]), START + offset
    for end in (until, history.last - offset % (3 * HOUR)):
        closed = []
        for first, last in (span for span in history.spans() if span[0] <= end):
            first = closed.pop()[0] if closed and first - closed[-1][1] <= pause else first
            closed.append((first, min(last, end)))
        assert list(history.newest_spans(pause, end)) == closed[::-1]


def test_precision_coarsens_from_minutes_to_hours_to_days():
    events = [START + 90 * MINUTE + age * DAY for age in (0, 10, 80, 98, 100)]
    widths = [end - start + 1 for start, end in History.of(events).spans()]
    assert widths[1:4] == [DAY, HOUR, MINUTE]


@given(offsets, st.integers(0, 3 * HOUR), times, st.integers(-HOUR, 3 * HOUR))
def test_a_history_is_unbroken_only_if_no_span_ends_before_another(began, length, others, back):
    history = History.of([*range(START + began, START + began + length + 1, MINUTE), *others[1:]])
    moment = history.last - back
    if history.is_unbroken_since(moment):
        assert sum(end >= moment for _, end in history.spans()) <= 1
    else:
        assert others[1:]


def test_histories_without_a_pause_share_their_bitmap():
    one, other = (History.of(range(START, START + days * DAY, MINUTE)) for days in (8, 9))
    assert (one.compact(), other.compact()) == (one, other)
    assert one.compact().minutes is other.compact().minutes
