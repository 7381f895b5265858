"""Writes trace lines, in any order and any number of times, and deletes them when they are old."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path

import msgspec

from kafka_lineage.sources.flink.statements import TracedJob, TracedTopic
from kafka_lineage.traces.database import open_for_writing
from kafka_lineage.traces.lines import NULL, EdgeLine, EventLine, JobLine, Line, LostLine, OperatorLine, decode_event

_DELETED_AT_ONCE = 5000
_encode = msgspec.json.encode


class TraceStore:
    """The SQLite index of traced Flink events. Every method blocks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._database = open_for_writing(path)
        self._database.create_function("likeness", 2, _stored_likeness, deterministic=True)
        self._turn = threading.Lock()
        with self._database:
            self._database.execute("UPDATE runs SET pinned = 0")

    def close(self) -> None:
        with self._turn:
            self._database.close()

    def positions(self) -> dict[str, int]:
        with self._turn:
            return dict(self._database.execute("SELECT origin, position FROM positions"))

    def forget_positions(self, origins: Iterable[str]) -> None:
        with self._turn, self._database:
            self._database.executemany("DELETE FROM positions WHERE origin = ?", [(origin,) for origin in origins])

    def jobs(self) -> dict[str, tuple[int, TracedJob]]:
        """By name: when it was first traced, and its newest id in Flink with the topics of its current runs."""
        with self._turn:
            runs = self._database.execute(
                "SELECT job, started, flink_job_id FROM runs WHERE job NOT NULL ORDER BY started, run"
            ).fetchall()
            rows = self._database.execute(
                "SELECT DISTINCT job, topic, type = 'sink', servers, group_id, client_id, flink_job_id"
                " FROM topics JOIN operators USING (run, op) JOIN runs ON topics.run = number"
                " WHERE heard >= (SELECT max(started) FROM runs newest WHERE newest.job = runs.job)"
                " ORDER BY 1, 2, 3, 4, 5, 6, 7"
            ).fetchall()
        topics = defaultdict(list)
        for name, topic, writes, *client in rows:
            topics[name].append(TracedTopic(topic, bool(writes), *client))
        found: dict[str, tuple[int, TracedJob]] = {}
        for name, started, flink_job_id in runs:
            found[name] = (found.get(name, (started,))[0], TracedJob(flink_job_id, tuple(topics[name])))
        return found

    def add(self, lines: Iterable[Line], positions: Mapping[str, int] | None = None, *, pinned: bool = False) -> None:
        """All or nothing. A `pinned` run is spared by retention until the store is next opened."""
        runs: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            runs[line.run].append(line)
        with self._turn, self._database as database:
            for run, listed in runs.items():
                (number,) = database.execute(
                    "INSERT INTO runs (run, pinned) VALUES (?1, ?2)"
                    " ON CONFLICT DO UPDATE SET pinned = pinned OR ?2 RETURNING number",
                    (run, pinned),
                ).fetchone()
                events = {}
                for line in listed:
                    if isinstance(line, EventLine):
                        events[int(line.id, 16)] = line
                    else:
                        self._describe(number, line)
                self._add_events(number, events)
            database.executemany("REPLACE INTO positions VALUES (?, ?)", (positions or {}).items())

    def expire(self, before: int, most: int) -> None:
        """Deletes events older than `before`, then the oldest beyond `most`, then runs that are old and empty."""
        while self._delete_some(before, most):
            pass
        with self._turn, self._database as database:
            database.execute("DELETE FROM runs WHERE NOT pinned AND events = 0 AND heard < ?", (before,))

    def _describe(self, run: int, line: Line) -> None:
        execute = self._database.execute
        match line:
            case JobLine():
                execute(
                    "UPDATE runs SET job = ?2, runtime = ?3, sample = ?4, flink_job_id = coalesce(?5, flink_job_id),"
                    " started = min(?6, coalesce(started, ?6)), heard = max(heard, ?6) WHERE number = ?1",
                    (run, line.name, line.runtime, line.sample, line.flink_job_id, line.time),
                )
            case OperatorLine():
                execute("REPLACE INTO operators VALUES (?, ?, ?, ?)", (run, line.op, line.name, line.type))
                if line.warning:
                    execute("REPLACE INTO warnings VALUES (?, ?, ?)", (run, line.op, line.warning))
                if line.topic:
                    client = (line.servers, line.group_id, line.client_id)
                    execute("REPLACE INTO topics VALUES (?, ?, ?, ?, ?, ?)", (run, line.op, line.topic, *client))
                if line.subtask is not None:
                    start = (line.subtask, line.attempt, line.time, line.restored)
                    execute("REPLACE INTO starts VALUES (?, ?, ?, ?, ?, ?)", (run, line.op, *start))
            case EdgeLine():
                execute(
                    "REPLACE INTO edges VALUES (?, ?, ?, ?)", (run, line.source, line.target, line.side_output or "")
                )
            case LostLine():
                execute("REPLACE INTO losses VALUES (?, ?, ?, ?)", (run, line.time, line.count, line.reason))

    def _add_events(self, run: int, events: dict[int, EventLine]) -> None:
        database = self._database
        ids = _encode(list(events)).decode()
        for (known,) in database.execute("SELECT id FROM events WHERE id IN (SELECT value FROM json_each(?))", (ids,)):
            del events[known]
        if not events:
            return
        (failed_over,) = database.execute("SELECT failed_over FROM runs WHERE number = ?", (run,)).fetchone()
        if not failed_over and any(event.attempt for event in events.values()):
            database.execute("UPDATE events SET likeness = likeness(line, value) WHERE run = ?", (run,))
            failed_over = True
        rows = []
        for number, event in events.items():
            value = str(event.value, "utf-8")
            likeness = _likeness(event, value) if failed_over else None
            place = (number, run, event.op, event.kind, event.time, event.key, event.state, event.attempt)
            line = _encode(msgspec.structs.replace(event, value=NULL))
            origin = (event.subtask, event.checkpoint, event.topic, event.partition, event.offset)
            rows.append((*place, likeness, _searchable(value), line, *origin))
        database.executemany(f"INSERT INTO events VALUES ({', '.join('?' * len(rows[0]))})", rows)
        database.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", _links(events))
        database.execute(
            "UPDATE runs SET events = events + ?, heard = max(heard, ?), failed_over = ? WHERE number = ?",
            (len(events), max(event.time for event in events.values()), failed_over, run),
        )
        self._add_up(run, events)

    def _add_up(self, run: int, events: Mapping[int, EventLine]) -> None:
        counts = Counter((event.op, event.kind, event.side_output or "") for event in events.values())
        calls: dict[str, list[tuple[int, int]]] = defaultdict(list)
        keys: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
        for number, event in events.items():
            if event.nanos is not None:
                calls[event.op].append((event.nanos, number))
                if event.key is not None:
                    sums = keys[event.op, event.key]
                    sums[:] = sums[0] + 1, sums[1] + event.nanos, max(sums[2], event.time)
        self._database.executemany(
            "INSERT INTO counts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET events = events + excluded.events",
            [(run, *key, count) for key, count in counts.items()],
        )
        self._database.executemany(
            "INSERT INTO calls VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET calls = calls + ?3,"
            " nanos = nanos + ?4, longest = max(longest, ?5),"
            " slowest = iif((?5, ?6) > (longest, slowest), ?6, slowest)",
            [
                (run, op, len(timed), float(sum(nanos for nanos, _ in timed)), *max(timed))
                for op, timed in calls.items()
            ],
        )
        self._database.executemany(
            "INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
            " ON CONFLICT DO UPDATE SET calls = calls + ?4, nanos = nanos + ?5, last = max(last, ?6)",
            [(run, *key, count, float(nanos), last) for key, (count, nanos, last) in keys.items()],
        )

    def _delete_some(self, before: int, most: int) -> bool:
        with self._turn, self._database as database:
            runs = database.execute(
                "SELECT (SELECT min(time) FROM events WHERE run = number), number, events FROM runs"
                " WHERE events AND NOT pinned ORDER BY 1"
            ).fetchall()
            excess = sum(events for *_, events in runs) - most
            if not runs or (runs[0][0] >= before and excess <= 0):
                return False
            oldest, run, _ = runs[0]
            until, count = (before, _DELETED_AT_ONCE) if oldest < before else (2**62, min(excess, _DELETED_AT_ONCE))
            rows: Sequence[tuple[int, int, bytes]] = database.execute(
                "SELECT id, time, line FROM events WHERE run = ? AND time < ? ORDER BY time LIMIT ?",
                (run, until, count),
            ).fetchall()
            events = {number: decode_event(line) for number, _, line in rows}
            database.executemany("DELETE FROM events WHERE id = ?", [(number,) for number in events])
            database.executemany("DELETE FROM links WHERE parent = ? AND child = ?", _links(events))
            # A key is customers' data too, so it goes with its last event.
            database.executemany(
                "DELETE FROM keys WHERE run = ? AND op = ? AND key = ? AND last <= ?",
                [(run, event.op, event.key, event.time) for event in events.values() if event.key is not None],
            )
            database.execute("UPDATE runs SET events = events - ? WHERE number = ?", (len(rows), run))
        return True


def _links(events: Mapping[int, EventLine]) -> list[tuple[int, int]]:
    return [(int(parent, 16), number) for number, event in events.items() for parent in event.parents]


def _searchable(value: str) -> str:
    """A search is for `é`, which a writer may have escaped."""
    try:
        return _encode(msgspec.json.decode(value)).decode() if "\\u" in value else value
    except (ValueError, RecursionError):
        return value


def _likeness(event: EventLine, value: str) -> int:
    # A sink's replay gets a new offset. A source's has the same, which tells it from a message that is merely alike.
    place = [event.topic, event.partition, event.offset] if event.kind != "sink" and event.offset is not None else []
    alike = _encode([event.run, event.kind, event.op, event.key, event.event_time, _searchable(value), *place])
    return int.from_bytes(blake2b(alike, digest_size=8).digest(), signed=True)


def _stored_likeness(line: bytes, value: str) -> int:
    return _likeness(decode_event(line), value)
