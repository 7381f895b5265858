"""When each broker was recording, down or unwatched: the admin API's listings set against the plugin's heartbeats."""

from collections import defaultdict
from dataclasses import dataclass, field

from kafka_lineage.facts import Action, Activity, FactSet
from kafka_lineage.facts.statement import VERSIONS_KEPT
from kafka_lineage.graph.intervals import Interval, intersect, intervals_of, subtract, union
from kafka_lineage.sources.admin.statements import BROKERS, CLUSTERS, SOURCE_PREFIX
from kafka_lineage.sources.audit.heartbeats import AHEAD, BROKER, CLOCK_STEP, CONTROLLER, parse_label
from kafka_lineage.times import DAY, MINUTE, NEVER, SECOND

LAST_WORD = 2 * MINUTE
"""How long a broker may stay listed after its last heartbeat. A crash takes a session timeout and a poll to show."""
RESTART = 5 * MINUTE
"""While nothing polls, a pause this short between two stretches of recording is taken for a restart."""
_FIRST_WORD = CLOCK_STEP + 5 * SECOND
"""The plugin starts before its broker is listed, so only a clock can make it seem later."""
_STALL = 10 * MINUTE
"""Events wait in the plugin while the audit topic is down. After a longer silence, part of the log may be missing."""


@dataclass(slots=True)
class BrokerCoverage:
    """One broker over a period. The four lists of times together make up the period."""

    node: str | None
    """Its node id. None where only release 0.1.0 listed it, which kept addresses alone."""
    address: str | None
    watched: list[Interval]
    down: list[Interval]
    unwatched: list[Interval]
    """It ran with the plugin absent or switched off."""
    unknown: list[Interval]
    """The plugin was not heard, and nothing polled the cluster to see whether the broker ran."""
    last_heard: int | None
    switched_off: bool
    exact: bool
    """False if it rests on heartbeats that tell no start, whose short lapses cannot be seen."""


@dataclass(slots=True)
class _Evidence:
    address: str | None = None
    listed: list[Interval] = field(default_factory=list)
    forgotten: list[Interval] = field(default_factory=list)
    """The time before the oldest listing that is still kept."""
    beats: list[Activity] = field(default_factory=list)
    is_broker: bool = False


def broker_coverages(
    facts: FactSet, cluster: str, beats: list[Activity], unpolled: list[Interval], period: Interval
) -> tuple[list[BrokerCoverage], list[str]]:
    """The brokers, and the ids of the other nodes that sent heartbeats, which are controllers."""
    nodes, unidentified = _listings(facts, SOURCE_PREFIX + cluster)
    has_ids = bool(nodes)
    for beat in beats:
        evidence, kind = nodes[beat.key.resource], parse_label(beat.key.group)[0]
        evidence.beats.append(beat)
        # Where a heartbeat tells no role, only a listing can show that it is a controller's.
        evidence.is_broker |= kind == BROKER or (not kind and not has_ids)
    ids = sorted(nodes, key=lambda node: (len(node), node))
    brokers = [_judge(node, nodes[node], unpolled, period) for node in ids if nodes[node].is_broker]
    brokers += [_judge(None, evidence, unpolled, period) for evidence in unidentified]
    return brokers, [node for node in ids if not nodes[node].is_broker]


def _listings(facts: FactSet, source: str) -> tuple[dict[str, _Evidence], list[_Evidence]]:
    nodes: dict[str, _Evidence] = defaultdict(_Evidence)
    by_address: dict[str, _Evidence] = {}
    first_ids = NEVER
    for statement in BROKERS.sorted(facts):
        if statement.key.source != source:
            continue
        evidence, oldest = nodes[statement.key.subject], statement.versions[0].time
        evidence.is_broker, first_ids = True, min(first_ids, oldest)
        if len(statement.versions) >= VERSIONS_KEPT:
            evidence.forgotten.append((0, oldest))
        for since, until, broker in statement.periods():
            evidence.address = broker.address
            evidence.listed.append((since, until))
            by_address.setdefault(broker.address, evidence)
    # What release 0.1.0 listed is matched to node ids by address.
    unidentified: dict[str, _Evidence] = {}
    if addresses := CLUSTERS.get(facts, source, ""):
        forgotten = [(0, min(first_ids, addresses.versions[0].time))] * (len(addresses.versions) >= VERSIONS_KEPT)
        for since, until, listing in addresses.periods():
            for address in listing.brokers if since < first_ids else ():
                evidence = by_address.get(address) or unidentified.setdefault(address, _Evidence(address))
                evidence.listed.append((since, min(until, first_ids)))
                evidence.forgotten += forgotten
    return nodes, [unidentified[address] for address in sorted(unidentified)]


def _judge(node: str | None, evidence: _Evidence, unpolled: list[Interval], period: Interval) -> BrokerCoverage:
    recording, off, inexact = _stretches(evidence.beats)
    end, listed = period[1], union(evidence.listed)
    # A broker that is absent on both sides of a time without polls, and silent in it, has left no trace of running.
    # The polls just after it may have met a restart, as in a rollout of the plugin.
    traces = union([*listed, *recording, *off])
    gaps = [gap for gap in unpolled if intersect(traces, [(gap[0] - 1, gap[1] + RESTART)])]
    blind = union([*gaps, *evidence.forgotten])
    unwatched, unknown, pending = list(off), [], []
    for start, stop in subtract([(0, end)], recording):
        follows, precedes = start > 0, stop < end
        if (
            follows
            and not precedes
            and stop - start <= LAST_WORD
            and intersect(listed, [(start, stop)]) == [(start, stop)]
        ):
            pending.append((start, stop))  # Its next heartbeat is on its way.
            continue
        first_word = LAST_WORD if intersect(inexact, [(stop, stop + 1)]) else _FIRST_WORD
        for since, until in intersect(listed, [(start, stop)]):
            up = subtract([(since, until)], blind)
            stopping = [(start, start + LAST_WORD)] if follows and since == start else []
            starting = [(stop - first_word, stop)] if precedes and until == stop else []
            if subtract(up, union(stopping + starting)):
                unwatched += up
        if not (follows and stop - start <= (RESTART if precedes else LAST_WORD)):
            unknown += intersect(blind, [(start, stop)])
    unwatched = intersect(union(unwatched), [period])
    unknown = subtract(intersect(union(unknown), [period]), unwatched)
    watched = subtract(intersect(union([*recording, *pending]), [period]), unwatched)
    heard = intersect(recording, [(0, end)])
    return BrokerCoverage(
        node=node,
        address=evidence.address,
        watched=watched,
        down=subtract([period], union([*watched, *unwatched, *unknown])),
        unwatched=unwatched,
        unknown=unknown,
        last_heard=heard[-1][1] - 1 if heard else None,
        switched_off=bool(intersect(off, [period])),
        exact=not intersect(inexact, [period]),
    )


def _stretches(beats: list[Activity]) -> tuple[list[Interval], list[Interval], list[Interval]]:
    """By our clock: when it recorded, when it was switched off, and what of the first is known only roughly."""
    labelled = [(*parse_label(beat.key.group), beat) for beat in beats]
    leads = [(lead, beat.history) for kind, lead, beat in labelled if kind == AHEAD]

    def ours(time: int) -> int:
        # A lead cannot be measured through a backlog, so the measures of the day around stand in.
        return time - max((lead for lead, when in leads if when.first - DAY <= time <= when.last + DAY), default=0)

    exact: list[Interval] = []
    off: list[Interval] = []
    inexact: list[Interval] = []
    for kind, since, beat in labelled:
        history = beat.history
        if kind in (AHEAD, CONTROLLER):
            continue
        if beat.key.action is Action.SWITCHED_OFF:
            off.append((ours(min(since or NEVER, history.first)), ours(history.last) + 1))
            continue
        heard = union([*intervals_of(history), (since, since + 1)], _STALL) if kind else intervals_of(history)
        # A start that was long before the first heartbeat which we have vouches for nothing.
        (exact if kind else inexact).extend((ours(start), ours(end)) for start, end in heard if end > history.first)
    return union([*exact, *inexact]), union(off), union(inexact)
