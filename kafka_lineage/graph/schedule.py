"""Tells a job that runs now and then from one that has stopped."""

from itertools import pairwise
from statistics import median
from typing import NamedTuple

from kafka_lineage.facts import History
from kafka_lineage.facts.history import Span
from kafka_lineage.times import ALWAYS, DAY, HOUR, MINUTE

_RUNS_NEEDED = 3
_RUNS_CONSIDERED = 12
_TOLERANCE = 0.15
_LATENESS = 0.5


class Schedule(NamedTuple):
    """How often a job runs."""

    period: int
    longest_wait: int
    """Between the starts of runs. A weekday job's is three periods."""

    @property
    def overdue_after(self) -> int:
        """From the start of its last run."""
        return self.longest_wait + int(self.period * _LATENESS)

    def allows(self, silence: int) -> bool:
        return silence <= self.overdue_after

    def __str__(self) -> str:
        if self.period > 2 * DAY:
            return f"every {round(self.period / DAY)} d"
        return (
            f"every {round(self.period / HOUR)} h"
            if self.period > 55 * MINUTE
            else f"every {round(self.period / MINUTE)} min"
        )


def runs_of(history: History, at: int, window: int, after: int = ALWAYS) -> list[Span]:
    """Its stretches of activity up to `at`, with pauses no longer than the window closed up.

    Of those that began before `after`, it leaves out all that neither `schedule_of` nor the next pause needs.
    """
    runs: list[Span] = []
    for run in history.newest_spans(max(window, 1), at):
        runs.append(run)
        if run[0] < after and len(runs) >= _RUNS_CONSIDERED:
            break
    return runs[::-1]


def schedule_of(runs: list[Span]) -> Schedule | None:
    """Three runs make a schedule, if most waits are the same and it rests for longer than it runs."""
    recent = runs[-_RUNS_CONSIDERED:]
    if len(recent) < _RUNS_NEEDED:
        return None
    waits = [after[0] - before[0] for before, after in pairwise(recent)]
    period = round(median(waits))
    regular = [wait for wait in waits if abs(wait - period) <= period * _TOLERANCE]
    if len(regular) < max(2, len(waits) * 0.6) or median(end - start for start, end in recent) > period * 0.75:
        return None
    # One long wait is an outage. One that comes again is a weekend.
    longer = sorted(wait for wait in waits if wait > max(regular))
    weekend = [wait for wait in longer if abs(period - DAY) < DAY * _TOLERANCE and wait <= 3.2 * DAY]
    return Schedule(period, max([*regular, *weekend, *longer[:-1]]))
