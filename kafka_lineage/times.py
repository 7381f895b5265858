"""Times are whole milliseconds since 1970, in UTC."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from kafka_lineage.errors import BadQuestion

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

ALWAYS = 0
"""The time of a saved reply or config that has none: it holds at all times."""
NEVER = 2**62
FUTURE_LIMIT = HOUR
"""How far a source's clock may run ahead of ours before its events are refused."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)\s?([smhdw])"


def to_millis(moment: datetime) -> int:
    """A time with no zone is taken as UTC."""
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND


def to_datetime(time: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=time)


def format_time(time: int) -> str:
    minute, seconds, millis = _format_minute(time // MINUTE), time % MINUTE // SECOND, time % SECOND
    return f"{minute}:{seconds:02}.{millis:03}Z" if millis else f"{minute}:{seconds:02}Z"


@lru_cache(maxsize=4096)
def _format_minute(minute: int) -> str:
    return to_datetime(minute * MINUTE).isoformat()[:16]


def format_known(time: int | None) -> str | None:
    return format_time(time) if time else None


def parse_duration(text: str) -> int:
    """`90m`, `7d` or `1h30m`."""
    if not re.fullmatch(f"(?:{_PART}){{1,5}}", text.strip()):
        raise BadQuestion(f"{text!r} is not a duration; write one like 90m or 7d (units: s, m, h, d, w)")
    return round(sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_PART, text)))


def parse_moment(text: str, reference: int) -> int:
    """An ISO 8601 time, `now`, or a duration, which counts back from `reference`."""
    text = text.strip()
    if text == "now":
        return reference
    if text[-1:] in _UNITS:
        return max(0, reference - parse_duration(text))
    # A query string turns the plus of a zone into a space.
    iso = re.sub(r"(T[\d:.]+) (\d\d:?\d\d)$", r"\1+\2", text.upper())
    try:
        return min(max(0, to_millis(datetime.fromisoformat(iso))), to_millis(datetime.max))  # noqa: DTZ901
    except ValueError:
        raise BadQuestion(
            f"{text!r} is not a time; write one like 2026-01-05T08:00:00Z, or 90m or 7d for that long ago"
        ) from None


def describe_duration(duration: int) -> str:
    for unit, name in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if duration >= 2 * unit:
            return f"{duration // unit} {name}"
    return f"{duration // SECOND} s"
