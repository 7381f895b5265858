"""The held events of one key, and the delta that they make."""

from bisect import bisect_left
from datetime import datetime
from typing import Any

import msgspec

from kafka_lineage.facts import Action, ActivityDelta, ActivityKey, History
from kafka_lineage.facts.activity import CommitSample, Instance, newest_instances, outer_samples
from kafka_lineage.times import MINUTE, to_millis

OFFSET_BITS = 48
_OFFSET_MASK = (1 << OFFSET_BITS) - 1
_COUNTED = {Action.READ, Action.WRITE, Action.DROPPED}


Slot = list[Any]
"""The events of one instance: a time, a place, a time, and so on. A place is an offset with its origin's number above.

One list costs less to make, and to reach in memory, than an object with two.
"""


class Bucket(msgspec.Struct, gc=False):
    """The audit events of one activity key that have not been sent on yet."""

    key: ActivityKey
    dialect: str
    method: str
    operation: str
    slots: dict[Instance, Slot]
    weights: dict[int, int] | None = None
    commit_samples: set[CommitSample] | None = None

    def weigh(self, place: int, requests: int) -> None:
        self.weights = self.weights or {}
        self.weights[place] = requests

    def add_commit_sample(self, sample: CommitSample) -> None:
        self.commit_samples = self.commit_samples or set()
        self.commit_samples.add(sample)

    def drop_quiet_slots(self) -> bool:
        """Says whether any is left."""
        if not any(slots := self.slots.values()):
            return False
        if not all(slots):
            self.slots = {instance: slot for instance, slot in self.slots.items() if slot}
        return True

    def take(self, origins: list[str]) -> ActivityDelta | None:
        """Empties it."""
        times: list[int] = []
        places: list[int] = []
        instances = {}
        for instance, slot in self.slots.items():
            if len(slot) == 2:
                times.append(last := to_millis(slot[0]))
                places.append(slot[1])
            elif slot:
                # Sorting what is nearly in order takes half the comparisons of `min` and `max`.
                moments = sorted(slot[::2])
                first, last = to_millis(moments[0]), to_millis(moments[-1])
                # The ends tell every minute, unless a whole one lies between them.
                times += (first, last) if last // MINUTE - first // MINUTE < 2 else _minutes(moments, first, last)
                places += slot[1::2]
            else:
                continue
            instances[instance] = last
            slot.clear()
        if not times:
            return None
        key = self.key
        is_counted = key.action in _COUNTED or not key.granted
        delta = ActivityDelta(
            key,
            History(last, last) if len(times) == 1 else History.of(times),
            newest_instances(instances) if key.principal else {},
            _offsets_by_origin(places, origins) if is_counted else {},
            _weights_by_origin(self.weights, origins) if self.weights and is_counted else {},
            outer_samples(self.commit_samples) if self.commit_samples else (),
            self.method,
            self.operation,
        )
        self.weights = self.commit_samples = None
        return delta


def _minutes(times: list[datetime], first: int, last: int) -> list[int]:
    minutes = {int(time.timestamp() // 60) for time in times}
    return [first, last, *(minute * MINUTE for minute in minutes if minute * MINUTE > first)]


def _offsets_by_origin(places: list[int], origins: list[str]) -> dict[str, list[int]]:
    if len(places) == 1:
        return {origins[places[0] >> OFFSET_BITS]: [places[0] & _OFFSET_MASK]}
    # Each once, as a consumer that is sent back to its committed offset adds some events twice.
    places = sorted(dict.fromkeys(places))
    offsets = {}
    start = 0
    while start < len(places):
        number = places[start] >> OFFSET_BITS
        end = bisect_left(places, (number + 1) << OFFSET_BITS, start)
        offsets[origins[number]] = [place & _OFFSET_MASK for place in places[start:end]]
        start = end
    return offsets


def _weights_by_origin(weights: dict[int, int], origins: list[str]) -> dict[str, dict[int, int]]:
    found: dict[str, dict[int, int]] = {}
    for place, weight in weights.items():
        found.setdefault(origins[place >> OFFSET_BITS], {})[place & _OFFSET_MASK] = weight
    return found
