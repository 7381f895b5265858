"""Times are whole milliseconds since 1970, in UTC."""

import re
from contextlib import suppress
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
_UNITS = {"ms": 1, "s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_NUMBER = r"\d{1,9}(?:\.\d+)?"
_PART = rf"({_NUMBER})\s*(ms|[smhdw])"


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


def parse_duration(text: str) -> timedelta:
    """`250ms`, `90m`, `1h30m`, a number of seconds, or ISO 8601 (`P2D`). Every flag and setting is read here."""
    plain = text.strip()
    with suppress(ValueError, OverflowError):
        if plain.startswith("P"):
            from pydantic import TypeAdapter  # Slow to import, and seldom needed.

            return TypeAdapter(timedelta).validate_python(plain)
        if re.fullmatch(_NUMBER, plain):
            return timedelta(seconds=float(plain))
        if re.fullmatch(f"(?:{_PART}){{1,5}}", plain):
            return _MILLISECOND * sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_PART, plain))
    raise BadQuestion(f"{text!r} is not a duration; write one like 90m or 7d (units: s, m, h, d, w)")


def parse_moment(text: str, reference: int) -> int:
    """An ISO 8601 time, `now`, or a duration, which counts back from `reference`.

    The duration needs its unit. `2026` may be a year, and `30` taken for seconds could make a topic look unused.
    """
    text = text.strip()
    if text == "now":
        return reference
    if text[-1:] in _UNITS or text.startswith("P"):
        return max(0, reference - round(parse_duration(text) / _MILLISECOND))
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
