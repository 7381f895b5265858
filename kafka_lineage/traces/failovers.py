"""Which events a failover rolled back, and which repeat them."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple


class Repetition(NamedTuple):
    """What failovers did to one event."""

    replay: bool = False
    superseded: bool = False


class Failovers:
    """Judges the events of one answer, and remembers the restarts that it looked up for them.

    An event is rolled back if its subtask started again from a checkpoint that was taken before it. A trace with no
    checkpoint ids, as PyFlink's, can only show that a later attempt did something alike.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._starts: dict[tuple[int, str, int], dict[int, int]] = {}

    def of(self, event: sqlite3.Row) -> Repetition:
        """Takes a row of the table `events`."""
        earlier = (each for each in self._alike(event, "<") if self._is_rolled_back(each) is not False)
        rolled_back = self._is_rolled_back(event)
        return Repetition(
            replay=any(earlier),
            superseded=any(self._alike(event, ">")) if rolled_back is None else rolled_back,
        )

    def _alike(self, event: sqlite3.Row, order: str) -> Iterable[sqlite3.Row]:
        if event["likeness"] is None:
            return ()
        # A run can hold millions that are alike. The newest are the ones that a failover rolls back.
        return self._database.execute(
            f"SELECT run, op, subtask, attempt, checkpoint FROM events WHERE likeness = ? AND attempt {order} ?"
            " ORDER BY attempt DESC, id DESC LIMIT 100",
            (event["likeness"], event["attempt"]),
        )

    def _is_rolled_back(self, event: sqlite3.Row) -> bool | None:
        """None if the trace does not say where the subtask's attempts began."""
        subtask = (event["run"], event["op"], event["subtask"])
        if subtask not in self._starts:
            rows = self._database.execute(
                "SELECT attempt, restored, time FROM starts WHERE run = ? AND op = ? AND subtask = ?", subtask
            ).fetchall()
            self._starts[subtask] = {
                attempt: self._restored_around(event["run"], time) if restored is None else restored
                for attempt, restored, time in rows
            }
        if not (starts := self._starts[subtask]):
            return None
        passed = max(event["checkpoint"], starts.get(event["attempt"], 0))
        return any(restored <= passed for attempt, restored in starts.items() if attempt > event["attempt"])

    def _restored_around(self, run: int, time: int) -> int:
        """Flink does not tell a task with no state which checkpoint it began from. Those that began with it know."""
        nearest = self._database.execute(
            "SELECT restored FROM starts WHERE run = ? AND restored NOT NULL ORDER BY abs(time - ?) LIMIT 1",
            (run, time),
        ).fetchone()
        return int(nearest[0]) if nearest else 0
