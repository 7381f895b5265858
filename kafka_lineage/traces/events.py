"""Stored events, in the form that answers give them."""

import re
import sqlite3
from collections.abc import Collection, Iterable, Sequence

import msgspec

from kafka_lineage.errors import BadQuestion, LineageError
from kafka_lineage.facts import Json
from kafka_lineage.times import format_time
from kafka_lineage.traces.answers import TraceEvent, TraceWindow
from kafka_lineage.traces.failovers import Failovers, Repetition
from kafka_lineage.traces.lines import decode_event

AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes `as_list(...)`, however long."""
_SELECT = (
    "SELECT events.*, runs.job, operators.name FROM events JOIN runs ON runs.number = events.run"
    " LEFT JOIN operators ON operators.run = events.run AND operators.op = events.op"
)
_NESTING_LIMIT = 100


class NotTraced(LineageError):
    """The traces hold no such job, run or event."""


def as_list(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def number_of(event_id: str) -> int:
    if not re.fullmatch(r"[0-7][0-9a-fA-F]{15}", event_id):
        raise BadQuestion(f"{event_id!r} is not the id of an event, which has 16 hexadecimal digits")
    return int(event_id, 16)


def load(database: sqlite3.Connection, numbers: Collection[int]) -> dict[str, TraceEvent]:
    """Those that the store holds, by id, in the order asked for."""
    rows = {row["id"]: row for row in database.execute(f"{_SELECT} WHERE events.id {AMONG}", (as_list(numbers),))}
    failovers = Failovers(database)
    events = [_event(rows[number], failovers.of(rows[number])) for number in numbers if number in rows]
    _mark_missing(database, events)
    return {event["id"]: event for event in events}


def load_one(database: sqlite3.Connection, event_id: str) -> TraceEvent:
    for event in load(database, [number_of(event_id)]).values():
        return event
    raise NotTraced(f"no traced event has the id {event_id}; it may be past retention")


def _mark_missing(database: sqlite3.Connection, events: Sequence[TraceEvent]) -> None:
    parents = as_list({int(parent, 16) for event in events for parent in event["parents"]})
    held = {f"{number:016x}" for (number,) in database.execute(f"SELECT id FROM events WHERE id {AMONG}", (parents,))}
    for event in events:
        if not held.issuperset(event["parents"]):
            event["gaps"].append("missing")


def _event(row: sqlite3.Row, repetition: Repetition) -> TraceEvent:
    line = decode_event(row["line"])
    window = line.window
    return TraceEvent(
        id=line.id,
        kind=line.kind,
        job=row["job"] or line.run,
        run=line.run,
        operator=line.op,
        operator_name=row["name"] or line.op,
        subtask=line.subtask,
        time=format_time(line.time),
        event_time=_time(line.event_time),
        topic=line.topic,
        partition=line.partition,
        offset=line.offset,
        key=line.key,
        value=_value(row["value"]),
        before=_value(str(line.before, "utf-8")),
        cut=line.cut,
        state=line.state,
        action=line.action,
        entry=line.entry,
        window=TraceWindow(start=_time(window.start), end=_time(window.end), number=window.number) if window else None,
        side_output=line.side_output,
        fires=_time(line.fires),
        reason=line.reason,
        error=line.error,
        nanos=line.nanos,
        attempt=line.attempt,
        replay=repetition.replay,
        superseded=repetition.superseded,
        parents=line.parents,
        likely=line.parents if line.likely is None else line.likely,
        gaps=line.gaps,
    )


def _time(time: int | None) -> str | None:
    """Flink's "never" and "always" lie beyond the calendar."""
    try:
        return None if time is None else format_time(time)
    except OverflowError:
        return None


def _value(text: str) -> Json:
    """One that no JSON reader could take is given as its text."""
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text
    level = [value]
    for _ in range(_NESTING_LIMIT):
        holders = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        if not (level := [inner for holder in holders for inner in holder]):
            return value
    return text
