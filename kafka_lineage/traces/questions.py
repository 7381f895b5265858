"""Questions about the records of a traced job."""

import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from kafka_lineage.errors import BadQuestion
from kafka_lineage.times import NEVER
from kafka_lineage.traces.answers import EventKind, HotKey, HotKeys, SlowOperator, SlowOperators, TraceEvents
from kafka_lineage.traces.events import AMONG, NotTraced, as_list, load

RECORD_KINDS: tuple[EventKind, ...] = ("source", "record", "sink", "drop")
# A search for `"a": 1` also finds `"a":1`, and either of them inside JSON that was sent as text.
_COMPACT = """replace(replace(replace(value, '\\"', '"'), '": ', '":'), ', "', ',"')"""
_NAMED = "LEFT JOIN operators USING (run, op)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """The conditions that traced events must meet to be listed."""

    job: str | None
    """None for every job, which needs a `topic`."""
    run: str | None = None
    topic: str | None = None
    partition: int | None = None
    offset: int | None = None
    value: str | None = None
    key: str | None = None
    operator: str | None = None
    state: str | None = None
    kinds: Sequence[EventKind] = RECORD_KINDS
    start: int = 0
    end: int = NEVER
    limit: int = 100


def runs_of(database: sqlite3.Connection, job: str, run: str | None) -> list[sqlite3.Row]:
    """The run named, or all of the job's, newest first."""
    query = "SELECT * FROM runs WHERE job = ?1 AND run = coalesce(?2, run) ORDER BY started DESC, run"
    if runs := database.execute(query, (job, run)).fetchall():
        return runs
    raise NotTraced(f"the server holds no trace of {f'the run {run} of ' if run else ''}the job {job!r}")


def search(database: sqlite3.Connection, asked: Search) -> TraceEvents:
    """Newest first, through all of the job's runs unless one is named."""
    found: list[tuple[int, int]] = []
    if not asked.topic and (asked.partition is not None or asked.offset is not None):
        raise BadQuestion("a partition or an offset needs its topic")
    if asked.job is not None:
        runs = runs_of(database, asked.job, asked.run)
    elif asked.topic:
        runs = database.execute("SELECT * FROM runs WHERE run = coalesce(?, run)", (asked.run,)).fetchall()
    else:
        raise BadQuestion("name a job, or a topic to search every job by")
    for run in runs:
        found += _matches(database, run["number"], asked)
    numbers = [number for _, number in sorted(found, reverse=True)]
    return TraceEvents(events=list(load(database, numbers[: asked.limit]).values()), more=len(numbers) > asked.limit)


def key_state(database: sqlite3.Connection, asked: Search) -> TraceEvents:
    """The newest versions, oldest first."""
    found = search(database, asked)
    found["events"].reverse()
    return found


def slow_operators(database: sqlite3.Connection, job: str, run: str | None) -> SlowOperators:
    newest = runs_of(database, job, run)[0]
    rows = database.execute(
        f"SELECT *, EXISTS (SELECT 1 FROM events WHERE id = slowest) AS is_held FROM calls {_NAMED}"
        " WHERE run = ? ORDER BY nanos DESC, op",
        (newest["number"],),
    )
    operators = [
        SlowOperator(
            operator=row["op"],
            name=row["name"] or row["op"],
            calls=row["calls"],
            total_nanos=round(row["nanos"]),
            mean_nanos=round(row["nanos"] / row["calls"]),
            max_nanos=row["longest"],
            slowest=f"{row['slowest']:016x}" if row["is_held"] else None,
        )
        for row in rows
    ]
    return SlowOperators(run=newest["run"], operators=operators)


def hot_keys(database: sqlite3.Connection, job: str, run: str | None, operator: str | None, limit: int) -> HotKeys:
    newest = runs_of(database, job, run)[0]
    only = _operators(database, newest["number"], operator) if operator else None
    rows = database.execute(
        f"SELECT op, name, key, keys.calls, keys.nanos, calls.calls AS all_calls FROM keys JOIN calls USING (run, op)"
        f" {_NAMED} WHERE run = ? AND (? IS NULL OR op {AMONG}) ORDER BY keys.calls DESC, op, key LIMIT ?",
        (newest["number"], only, only, limit),
    )
    keys = [
        HotKey(
            operator=row["op"],
            name=row["name"] or row["op"],
            key=row["key"],
            calls=row["calls"],
            share=round(row["calls"] / row["all_calls"], 4),
            total_nanos=round(row["nanos"]),
        )
        for row in rows
    ]
    return HotKeys(run=newest["run"], keys=keys)


def flink_names(name: str, kind: str) -> tuple[str, ...]:
    """What Flink's own graph may call a traced operator. PyFlink's traces have the names that the user gave."""
    added = {"source": (f"Source: {name}",), "sink": (f"Sink: {name}", f"{name}: Writer")}
    return name, *added.get(kind, ())


def _operators(database: sqlite3.Connection, run: int, asked: str) -> str:
    rows = database.execute("SELECT op, name, type FROM operators WHERE run = ?", (run,)).fetchall()
    named = [op for op, name, _ in rows if name == asked]
    return as_list([asked, *(named or (op for op, name, kind in rows if asked in flink_names(name, kind)))])


def _matches(database: sqlite3.Connection, run: int, asked: Search) -> list[tuple[int, int]]:
    searched = _COMPACT if '"' in (asked.value or "") else "value"
    conditions = {
        "run = ?": run,
        "time >= ?": asked.start,
        "time <= ?": asked.end,
        f"kind {AMONG}": as_list(asked.kinds),
        "topic = ?": asked.topic,
        "partition = ?": asked.partition,
        "offset = ?": asked.offset,
        "key = ?": asked.key,
        "state = ?": asked.state,
        f"op {AMONG}": asked.operator and _operators(database, run, asked.operator),
        f"{searched} LIKE ? ESCAPE '!'": asked.value and f"%{_literal(asked.value)}%",
    }
    given = {text: value for text, value in conditions.items() if value is not None and (value != "" or "key" in text)}
    index = "events_by_time" if asked.key is None else "events_by_key"
    if asked.topic and asked.offset is not None:
        index = "events_by_offset"
    query = (
        f"SELECT time, id FROM events INDEXED BY {index} WHERE {' AND '.join(given)} ORDER BY 1 DESC, 2 DESC LIMIT ?"
    )
    return [(time, number) for time, number in database.execute(query, (*given.values(), asked.limit + 1))]


def _literal(text: str) -> str:
    return re.sub(r"[!%_]", r"!\g<0>", text.replace('\\"', '"').replace('": ', '":').replace(', "', ',"'))
