"""How far a service is behind its input, as its group's committed offsets tell."""

import time
from collections.abc import Collection

from kafka_lineage.kafka.inspector import Inspector


class Backlog:
    """How far a consumer group is behind the ends of its topics."""

    def __init__(self, inspector: Inspector, group: str, topics: Collection[str]) -> None:
        self._inspector = inspector
        self._group = group
        self._topics = topics
        self._goal: dict[tuple[str, int], int] = {}
        self._goal_set = 0.0
        self.records = 0

    @property
    def age(self) -> float:
        """Seconds since the group was last known to be past all that had been written; 0 if it was never measured."""
        return time.monotonic() - self._goal_set if self._goal else 0.0

    def measure(self) -> None:
        """Blocks, and raises as an `Inspector` does."""
        partitions = self._inspector.partitions(self._topics)
        ends, done = self._inspector.ends(partitions), self._inspector.starts(partitions)
        committed = self._inspector.committed(self._group)
        done = {tp: max(start, committed.get(tp[0], {}).get(tp[1], 0)) for tp, start in done.items()}
        self.records = sum(max(0, ends[tp] - done[tp]) for tp in partitions)
        if all(done[tp] >= min(ends[tp], self._goal.get(tp, 0)) for tp in partitions):
            self._goal = {}
        if not self._goal:
            self._goal, self._goal_set = ends, time.monotonic()
