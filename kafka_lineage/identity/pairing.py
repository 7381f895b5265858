"""Ties the groups of unattributed clients to their topics.

An offset commit logs two audit events, one for the group and one for the topic, with one address and correlation id.
Correlation ids collide, as librdkafka clients that start together stay in step. So a topic's half is paired only when
a single group can be the other one.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.activity import SAMPLES_KEPT_AT_EACH_END
from kafka_lineage.identity.observed import ObservedClient
from kafka_lineage.times import SECOND

_RIVAL_WITHIN = SECOND
_HALVES_WITHIN = 100
_RIVALS_NAMED = 20
"""With more for one commit, any group may be its sender."""


@dataclass(slots=True)
class Pairs:
    """Which groups read which topics, as far as their commits show."""

    certain: dict[str, dict[str, list[Activity]]] = field(default_factory=dict)
    """By topic and group, the commits that show it."""
    possible: dict[str, set[str]] = field(default_factory=dict)
    """By topic, the other groups that cannot be ruled out."""
    unsettled: set[str] = field(default_factory=set)
    """The topics that any group may read."""
    unpaired: set[str] = field(default_factory=set)
    """The groups that may read any topic."""


class _Halves:
    """The groups' halves of commits, by request and time."""

    def __init__(self, halves: list[Activity]) -> None:
        self._by_request: dict[str, list[tuple[int, str]]] = {}
        for half in halves:
            for time, request in half.commit_samples:
                self._by_request.setdefault(request, []).append((time, half.key.resource))
        for commit_samples in self._by_request.values():
            commit_samples.sort()
        self._lost = [(*_not_kept(half), half.key.resource) for half in halves if _is_sampled(half)]
        self._starts = sorted(start for start, _, _ in self._lost)
        self._ends = sorted(end for _, end, _ in self._lost)

    def near(self, time: int, request: str) -> list[tuple[int, str]]:
        """Each with how far off it is."""
        commit_samples = self._by_request.get(request, [])
        start, end = (
            bisect_left(commit_samples, (edge, "")) for edge in (time - _RIVAL_WITHIN, time + _RIVAL_WITHIN + 1)
        )
        return [(abs(when - time), group) for when, group in commit_samples[start:end]]

    def lost(self, time: int) -> set[str] | None:
        """The groups whose halves of that time were not kept. None if they are too many to name."""
        count = bisect_right(self._starts, time) - bisect_left(self._ends, time)
        if count > _RIVALS_NAMED:
            return None
        return {group for start, end, group in self._lost if start <= time <= end} if count else set()


def pair(observed: ObservedClient, fetches: list[Activity], groups: set[str]) -> Pairs:
    halves = _Halves(observed.granted(Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP))
    pairs = Pairs()
    for position in observed.granted(Action.POSITION):
        topic = position.key.resource
        sure, maybe = ({position.key.group}, set[str]()) if position.key.group else _match(position, halves)
        for group in sure & groups:
            pairs.certain.setdefault(topic, {}).setdefault(group, []).append(position)
        if maybe is None:
            pairs.unsettled.add(topic)
        elif maybe:
            pairs.possible.setdefault(topic, set()).update(maybe & groups)
    pairs.unpaired = groups - {group for paired in pairs.certain.values() for group in paired}
    keys = [fetch.key for fetch in fetches]
    for key in keys:
        if key.group:
            pairs.certain.setdefault(key.resource, {}).setdefault(key.group, [])
    # A topic that nobody has committed may be any group's, as librdkafka commits only what it has read.
    pairs.unsettled |= {key.resource for key in keys} - pairs.certain.keys()
    for topic, suspects in pairs.possible.items():
        suspects.difference_update(pairs.certain.get(topic, ()))
    return pairs


def _match(position: Activity, halves: _Halves) -> tuple[set[str], set[str] | None]:
    """The groups that sent it, and those that may have: None for any."""
    alone: dict[str, int] = {}
    contested: set[str] = set()
    too_many = False
    for time, request in position.commit_samples:
        if (lost := halves.lost(time)) is None:
            too_many = True
            continue
        near = halves.near(time, request)
        rivals = {group for _, group in near} | lost
        if len(rivals) == 1 and near and min(near)[0] <= _HALVES_WITHIN:
            alone[near[0][1]] = alone.get(near[0][1], 0) + 1
        else:
            contested |= rivals
    # One lone match of a group that also collides may only mean that the true half has not arrived yet.
    sure = {group for group, matches in alone.items() if matches > 1 or not (too_many or group in contested)}
    return sure, None if too_many or _is_sampled(position) or not position.commit_samples else contested


def _is_sampled(fact: Activity) -> bool:
    return len(fact.commit_samples) == 2 * SAMPLES_KEPT_AT_EACH_END


def _not_kept(half: Activity) -> tuple[int, int]:
    oldest_end, newest_start = (
        half.commit_samples[SAMPLES_KEPT_AT_EACH_END - 1][0],
        half.commit_samples[SAMPLES_KEPT_AT_EACH_END][0],
    )
    return oldest_end - _RIVAL_WITHIN, newest_start + _RIVAL_WITHIN
