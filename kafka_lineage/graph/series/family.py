"""Spares the search for a series where there can be none, which is nearly everywhere."""

from collections import Counter

from kafka_lineage.graph.series.members import SeriesMember
from kafka_lineage.identity.series import NUMBERED_TIME_NEEDED, RUNS_NEEDED, TIME_NEEDED, Run, Series, find_series
from kafka_lineage.times import NEVER


class Family:
    """The short-lived jobs, datasets or listed groups of one namespace whose names start with the same word."""

    def __init__(self) -> None:
        self.runs: dict[SeriesMember, Run] = {}
        self._alike: Counter[object] = Counter()
        self._crowded = 0
        """How many signatures have enough runs for a series."""
        self._first, self._last, self._time_needed = NEVER, 0, NUMBERED_TIME_NEEDED
        """Of all the runs that it has ever held."""

    def set(self, member: SeriesMember, run: Run | None) -> bool:
        """Says whether that changed anything."""
        if old := self.runs.pop(member, None):
            self._count(old, -1)
        if run:
            self.runs[member] = run
            self._count(run, 1)
            self._first, self._last = min(self._first, run.first), max(self._last, run.last)
            if not run.is_numbered:
                self._time_needed = TIME_NEEDED
        return old != run

    def series(self) -> list[Series]:
        return (
            find_series(self.runs.values()) if self._crowded and self._last - self._first >= self._time_needed else []
        )

    def _count(self, run: Run, change: int) -> None:
        before = self._alike.pop(run.signature, 0)
        self._crowded += (before + change >= RUNS_NEEDED) - (before >= RUNS_NEEDED)
        if before + change:
            self._alike[run.signature] = before + change
