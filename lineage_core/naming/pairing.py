"""Ties a crowd's groups to its topics, by the address and correlation id that the halves of a commit share.

Correlation ids collide, as librdkafka clients that start together stay in step. So a topic's half is paired only when
a single group can be the other one.
"""

from collections import Counter
from dataclasses import dataclass, field

from lineage_core.facts import Action, Activity
from lineage_core.facts.activity import MARKS_KEPT_AT_EACH_END, Mark
from lineage_core.naming.actors import Actor
from lineage_core.times import SECOND

_RIVAL_WITHIN = SECOND
_HALVES_WITHIN = 100


@dataclass(slots=True)
class Pairs:
    certain: dict[str, dict[str, list[Activity]]] = field(default_factory=dict)
    """By topic and group, the commits that show it."""
    possible: dict[str, set[str]] = field(default_factory=dict)
    """By topic, the other groups that cannot be ruled out."""


def pair(actor: Actor, groups: set[str]) -> Pairs:
    halves = actor.granted(Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP)
    by_request: dict[str, list[tuple[int, str]]] = {}
    for half in halves:
        for time, request in half.marks:
            by_request.setdefault(request, []).append((time, half.key.resource))
    sampled = [half for half in halves if _is_sampled(half)]
    pairs = Pairs()
    for position in actor.granted(Action.POSITION):
        topic = position.key.resource
        if position.key.group:
            sure, maybe = {position.key.group}, set[str]()
        else:
            sure, maybe = _match(position, by_request, sampled)
            if _is_sampled(position) or not position.marks:
                maybe = groups
        for group in sure & groups:
            pairs.certain.setdefault(topic, {}).setdefault(group, []).append(position)
        pairs.possible.setdefault(topic, set()).update(maybe & groups)
    unpaired = groups - {group for paired in pairs.certain.values() for group in paired}
    for fetch in actor.granted(Action.READ):
        topic = fetch.key.resource
        if fetch.key.group:
            pairs.certain.setdefault(topic, {}).setdefault(fetch.key.group, [])
        # A topic that nobody has committed may be any group's, as librdkafka commits only what it has read.
        suspects = pairs.possible.get(topic, set()) | (unpaired if topic in pairs.certain else groups)
        pairs.possible[topic] = suspects - pairs.certain.get(topic, {}).keys()
    return pairs


def _match(
    position: Activity, by_request: dict[str, list[tuple[int, str]]], sampled: list[Activity]
) -> tuple[set[str], set[str]]:
    alone: Counter[str] = Counter()
    contested: set[str] = set()
    for mark in position.marks:
        time, request = mark
        near = [
            (abs(when - time), group)
            for when, group in by_request.get(request, ())
            if abs(when - time) <= _RIVAL_WITHIN
        ]
        rivals = {group for _, group in near} | {half.key.resource for half in sampled if _may_have_lost(half, mark)}
        if len(rivals) == 1 and near and min(near)[0] <= _HALVES_WITHIN:
            alone.update(rivals)
        else:
            contested |= rivals
    # One lone match of a group that also collides may only mean that the true half has not arrived yet.
    sure = {group for group, matches in alone.items() if matches > 1 or group not in contested}
    return sure, contested


def _is_sampled(fact: Activity) -> bool:
    return len(fact.marks) == 2 * MARKS_KEPT_AT_EACH_END


def _may_have_lost(half: Activity, mark: Mark) -> bool:
    oldest_end, newest_start = half.marks[MARKS_KEPT_AT_EACH_END - 1][0], half.marks[MARKS_KEPT_AT_EACH_END][0]
    return oldest_end - _RIVAL_WITHIN <= mark[0] <= newest_start + _RIVAL_WITHIN
