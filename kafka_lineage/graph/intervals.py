"""Sets of times, as sorted lists of intervals that do not touch."""

from collections.abc import Iterable

from kafka_lineage.facts import History
from kafka_lineage.times import NEVER

Interval = tuple[int, int]
"""From the first millisecond up to, but not including, the second."""


def intervals_of(history: History | None) -> list[Interval]:
    return [(first, last + 1) for first, last in history.spans()] if history else []


def union(intervals: Iterable[Interval], bridging: int = 0) -> list[Interval]:
    """Takes them in any order. Those that are no more than `bridging` apart become one."""
    found: list[Interval] = []
    for start, end in sorted(intervals):
        if start >= end:
            continue
        if found and start <= found[-1][1] + bridging:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def intersect(one: list[Interval], other: list[Interval]) -> list[Interval]:
    found = []
    i = j = 0
    while i < len(one) and j < len(other):
        start, end = max(one[i][0], other[j][0]), min(one[i][1], other[j][1])
        if start < end:
            found.append((start, end))
        if one[i][1] < other[j][1]:
            i += 1
        else:
            j += 1
    return found


def subtract(one: list[Interval], other: list[Interval]) -> list[Interval]:
    starts, ends = [-NEVER, *(end for _, end in other)], [*(start for start, _ in other), NEVER]
    return intersect(one, list(zip(starts, ends, strict=True)))
