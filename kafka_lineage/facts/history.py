"""When something happened: exact first and last times, and bitmaps between them that coarsen with age."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Self

import msgspec

from kafka_lineage.times import DAY, HOUR, MINUTE, NEVER

MINUTES_KEPT = 7 * 24 * 60
HOURS_KEPT = 35 * 24
DAYS_KEPT = 400
_TIERS = ((MINUTE, MINUTES_KEPT), (HOUR, HOURS_KEPT), (DAY, DAYS_KEPT))
_MASKS = {kept: (1 << kept) - 1 for _, kept in _TIERS}

Span = tuple[int, int]
"""First and last millisecond, both included."""


class History(msgspec.Struct, frozen=True, gc=False):
    """The minutes, hours and days in which something happened.

    Bit 0 of each bitmap is the minute, hour or day of `last`, and higher bits go back in time.

    Ageing is measured from `last` and not from a clock, so that merging gives one result in any order.
    """

    first: int
    last: int
    minutes: int = 1
    hours: int = 1
    days: int = 1

    @classmethod
    def of(cls, times: Collection[int]) -> Self:
        first, last = min(times), max(times)
        if first // MINUTE == last // MINUTE:
            return cls(first, last)
        bitmaps = [
            sum(1 << age for age in {last // unit - time // unit for time in times} if age < kept)
            for unit, kept in _TIERS
        ]
        return cls(first, last, *bitmaps)

    def merge(self, other: "History") -> "History":
        old, new = (self, other) if self.last <= other.last else (other, self)
        if old.last // MINUTE == new.last // MINUTE:
            bitmaps = old.minutes | new.minutes, old.hours | new.hours, old.days | new.days
            return History(min(old.first, new.first), new.last, *bitmaps)
        return History(
            min(old.first, new.first),
            new.last,
            new.minutes | _aged(old.minutes, new.last // MINUTE - old.last // MINUTE, MINUTES_KEPT),
            new.hours | _aged(old.hours, new.last // HOUR - old.last // HOUR, HOURS_KEPT),
            new.days | _aged(old.days, new.last // DAY - old.last // DAY, DAYS_KEPT),
        )

    def last_by(self, moment: int) -> int | None:
        """The latest time that this can have happened, up to `moment`. Inside a marked bucket, that is `moment`."""
        if moment >= self.last:
            return self.last
        if moment < self.first:
            return None
        for (unit, kept), bits in zip(_TIERS, (self.minutes, self.hours, self.days), strict=True):
            newest = self.last // unit
            age = newest - moment // unit
            if age >= kept:
                continue
            if earlier := bits >> age:
                age += (earlier & -earlier).bit_length() - 1
                return min(moment, (newest - age + 1) * unit - 1)
            moment = (newest - kept + 1) * unit - 1
            if moment < self.first:
                break
        return self.first

    def surely_after(self, moment: int, by: int) -> bool:
        """Whether it happened after `moment` and up to `by`, beyond the doubt that a bucket's width leaves."""
        if moment < self.first <= by:
            return True
        last = self.last_by(by)
        if last is None or last == self.last:
            return last is not None and last > moment
        unit = next((unit for unit, kept in _TIERS if self.last // unit - last // unit < kept), DAY)
        return last - last % unit > moment

    def after(self, moment: int) -> "History | None":
        """What surely happened after `moment`."""
        if moment < self.first:
            return self
        if moment >= self.last:
            return None
        first = next(max(start, moment + 1) for start, end in self.spans() if self.surely_after(moment, end))
        tiers = zip(_TIERS, (self.minutes, self.hours, self.days), strict=True)
        kept = (bits & ((2 << min(self.last // unit - first // unit, most)) - 1) for (unit, most), bits in tiers)
        return History(first, self.last, *kept)

    def is_unbroken_since(self, moment: int) -> bool:
        """Whether it has at most one span that ends at `moment` or later. A quick no may be wrong."""
        moment = max(moment, self.first)
        for (unit, kept), bits in zip(_TIERS, (self.minutes, self.hours, self.days), strict=True):
            count = max(1, self.last // unit - moment // unit + 1)
            mask = _MASKS[kept] if count >= kept else (1 << count) - 1
            if bits & mask != mask:
                return False
            if count <= kept:
                return True
        return False

    def compact(self) -> "History":
        """The same. Flows that never paused for a week all share one bitmap of minutes, which is most of their size."""
        full = _MASKS[MINUTES_KEPT]
        if self.minutes != full:
            return self
        hours, days = (
            _MASKS[n] if b == _MASKS[n] else b for b, n in ((self.hours, HOURS_KEPT), (self.days, DAYS_KEPT))
        )
        return History(self.first, self.last, full, hours, days)

    def spans(self) -> list[Span]:
        """The stretches of activity, oldest first, each as precise as its age allows."""
        return list(self.newest_spans())[::-1]

    def newest_spans(self, pause: int = 1, until: int = NEVER) -> Iterator[Span]:
        """Those up to `until`, newest first, with pauses of no more than `pause` closed up."""
        later: Span | None = None
        for start, end in self._marked(pause, until):
            if later and later[0] - end > pause:
                yield later
            elif later:
                end = later[1]
            later = start, end
        if later:
            yield later

    def _marked(self, pause: int, until: int) -> Iterator[Span]:
        ceiling, oldest = min(self.last, until), NEVER
        for (unit, kept), bits in zip(_TIERS, (self.minutes, self.hours, self.days), strict=True):
            newest = self.last // unit
            if ceiling < self.first:
                break
            # A flickering flow has thousands of short pauses, which are quicker closed as bits than as spans.
            skipped = newest - ceiling // unit
            for start, end in _runs(_closed(bits >> skipped, (pause - 1) // unit), newest - skipped, unit):
                start, end = max(start, self.first), min(end, ceiling)
                if start <= end:
                    yield (oldest := start), end
            ceiling = min(ceiling, (newest - kept + 1) * unit - 1)
        if self.first < oldest and self.first <= until:
            yield self.first, self.first


def merged(histories: Iterable[History]) -> History | None:
    result = None
    for history in histories:
        result = history if result is None else result.merge(history)
    return result


def _aged(bits: int, by: int, kept: int) -> int:
    if by == 0:
        return bits
    return (bits << by) & _MASKS[kept] if by < kept else 0


def _closed(bits: int, longest: int) -> int:
    """With each gap of at most so many bits filled."""
    shifts, width = [], 0
    while width < min(longest, bits.bit_length()):
        shifts.append(min(width + 1, longest - width))
        width += shifts[-1]
    for shift in shifts:
        bits |= bits << shift
    for shift in shifts:
        bits &= bits >> shift
    return bits


def _runs(bits: int, newest: int, unit: int) -> Iterator[Span]:
    for run in re.finditer("1+", f"{bits:b}"[::-1]):
        yield (newest - run.end() + 1) * unit, (newest - run.start() + 1) * unit - 1
