"""How far a service is behind its input, as its group's committed offsets tell."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable

from kafka_lineage.answers import Caveat
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.progress import Progress
from kafka_lineage.times import SECOND, describe_duration

_GOALS_KEPT = 100


class Backlog:
    """How far a consumer group is behind the ends of its topics."""

    def __init__(
        self, inspector: Inspector, group: str, topics: Collection[str], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._clock = clock
        self._inspector = inspector
        self._group = group
        self._topics = topics
        self._goals: deque[tuple[float, dict[tuple[str, int], int]]] = deque(maxlen=_GOALS_KEPT)
        self._behind_since: float | None = None
        self.records = 0
        self.reached: float | None = None
        """The group has worked through all that was written by this monotonic time. None until that is shown."""

    @property
    def age(self) -> float:
        """Seconds since the oldest measure that the group has not got past; 0 if it was never measured."""
        return 0.0 if self._behind_since is None else self._clock() - self._behind_since

    def measure(self) -> None:
        """Blocks, and raises as an `Inspector` does."""
        asked = self._clock()
        partitions = self._inspector.partitions(self._topics)
        ends, done = self._inspector.ends(partitions), self._inspector.starts(partitions)
        committed = self._inspector.committed(self._group, {topic for topic, _ in partitions})
        done = {tp: max(start, committed.get(tp[0], {}).get(tp[1], 0)) for tp, start in done.items()}
        self.records = sum(max(0, ends[tp] - done[tp]) for tp in partitions)
        self._goals.append((asked, ends))
        # An end below its goal means that the topic was recreated.
        while self._goals and all(done[tp] >= min(ends[tp], self._goals[0][1].get(tp, 0)) for tp in partitions):
            self.reached, self._behind_since = self._goals.popleft()[0], None
        if self._behind_since is None:
            self._behind_since = self._goals[0][0] if self._goals else asked


def progress_of(stages: Iterable[tuple[str, float | None]], now: float, allowed: float) -> Progress:
    """Takes each stage's name and the time that it has `reached`. One that has shown nothing is not caught up."""
    ages: dict[str, float] = {}
    blockers = []
    for stage, reached in stages:
        who = "API" if stage == "store" else stage
        if reached is None:
            message = (
                f"The {who} has not been seen to catch up since the API started. If this lasts, it is far behind, "
                "or the API may not describe its topics and group."
            )
        else:
            ages[stage] = max(now - reached, ages.get(stage, 0))
            if now - reached <= allowed:
                continue
            age = describe_duration(int((now - reached) * SECOND))
            message = f"The {who} was last seen to be caught up {age} ago; newer flows may be missing."
        blockers.append(Caveat(code=f"{stage}-behind", message=message))
    return Progress(int(sum(ages.values()) * SECOND), tuple(blockers))
