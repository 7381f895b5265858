from datetime import timedelta

import pytest

from kafka_lineage.errors import BadQuestion
from kafka_lineage.settings import Settings
from kafka_lineage.times import DAY, parse_moment


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("250ms", 0.25), ("1.5  s", 1.5), ("1h30m", 5400), ("2w", 1_209_600), ("P2D", 172_800), ("PT30S", 30)],
)
def test_flags_and_settings_take_the_same_durations(text, seconds):
    assert Settings.load(window=text).window == timedelta(seconds=seconds)
    assert parse_moment(text, 100 * DAY) == 100 * DAY - seconds * 1000


def test_a_number_alone_is_seconds_but_is_not_a_time():
    assert Settings.load(window="30").window == timedelta(seconds=30)
    with pytest.raises(BadQuestion, match="not a time"):
        parse_moment("30", DAY)
