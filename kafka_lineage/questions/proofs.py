"""The proofs that nobody could have used a cluster unseen: `watched`, `audited` and `caught-up`.

The fourth, `quiet`, is about one node, and is in `gate.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from kafka_lineage.answers import Caveat, CheckName
from kafka_lineage.facts import History
from kafka_lineage.graph.brokers import LAST_WORD, RESTART
from kafka_lineage.graph.coverage import ClusterCoverage
from kafka_lineage.graph.intervals import subtract, union
from kafka_lineage.graph.offsets import Movement, OffsetWitness
from kafka_lineage.questions.caveats import caveat, of_cluster, some
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.times import DAY, HOUR, NEVER, describe_duration, format_time

HARMLESS = ("unnamed-deletion", "acls-unread", "too-many-names", "clock-ahead")
"""Warnings that hide no client; `quiet` counts what the last two are about. Every other warning blocks."""
_BEHIND = ("not-ready", "store-failed", "store-behind", "forwarder-behind", "aggregator-behind", "backlog-unknown")
_UNSEEN = ("not-watched", "readers-unseen", "writers-unseen")
_ROUTE_SILENCE = 25 * HOUR
"""A whole cluster with no Fetch, or no Produce, for longer than this has probably had that audit route off."""
_LONG_WEEKEND = 5 * DAY
"""The same in mid-period, where holidays are sure to fall. Easter's four days and their nights fit."""


@dataclass(slots=True)
class Proof:
    """One of the gate's checks: what it rests on, and what stands against it."""

    name: CheckName
    grounds: list[str]
    """Sentences for when it holds, which also say what it cannot show."""
    blockers: list[Caveat] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    """Sentences that tell of use, which `--accept` cannot waive."""


def cluster_proofs(context: QueryContext, cluster: str | None, warnings: list[Caveat]) -> list[Proof]:
    """For this cluster; or, with None, for all."""
    snapshot = context.snapshot
    coverages = [coverage for name, coverage in snapshot.coverages.items() if cluster in (None, name)]
    since = snapshot.since or 0
    own = [entry for coverage in coverages for entry in of_cluster(snapshot, coverage, since)]
    others = [coverage for name, coverage in snapshot.coverages.items() if cluster not in (None, name)]
    elsewhere = [entry for coverage in others for entry in of_cluster(snapshot, coverage, since) if entry not in own]
    # A silent feed is judged again below, against the wall clock.
    found = [each for each in warnings if each not in elsewhere and each["code"] not in (*HARMLESS, "feed-silent")]
    if not coverages:
        found.append(caveat("not-watched", f"No audit log or admin collector watches {cluster or 'any cluster'}."))
    found += [entry for coverage in coverages for entry in _lapses(context, coverage)]
    behind = [entry for entry in found if entry["code"] in _BEHIND]
    return [
        _watched(context, coverages, [entry for entry in found if entry not in behind]),
        _audited(context, coverages, [entry for entry in found if entry["code"] in _UNSEEN]),
        _caught_up(context, behind),
    ]


def blockers_of(proofs: list[Proof]) -> list[Caveat]:
    pairs = dict.fromkeys((entry["code"], entry["message"]) for proof in proofs for entry in proof.blockers)
    return [caveat(*pair) for pair in pairs]


def _name(context: QueryContext, coverage: ClusterCoverage) -> str:
    return context.graph.clusters.names(coverage.cluster)[-1]


def _watched(context: QueryContext, coverages: list[ClusterCoverage], blockers: list[Caveat]) -> Proof:
    proof, since = Proof("watched", [], blockers), context.snapshot.since or 0
    for coverage in coverages:
        name = _name(context, coverage)
        if not coverage.names_brokers:
            proof.grounds.append(
                f"The audit log of {name} has no gap. It names no brokers, so `audited` stands in for them."
            )
            continue
        brokers, _ = coverage.brokers(since)
        ran = [each for each in brokers if each.watched or each.unwatched or each.unknown]
        if nameless := [each.address or "" for each in ran if each.node is None]:
            message = (
                f"An earlier release listed brokers of {name} without their node ids: {some(nameless)}. So a "
                "controller's heartbeat may pass for theirs. If they still run, one poll of the cluster settles it."
            )
            proof.blockers.append(caveat("brokers-unlisted", message))
        elif not any(each.address for each in brokers):
            message = (
                f"Nothing lists the brokers of {name}, so one without the audit plugin would not be noticed. "
                "Add kafka://HOST:PORT as a source."
            )
            proof.blockers.append(caveat("brokers-unlisted", message))
        proof.grounds.append(
            f"Every broker of {name} was recording whenever it ran: {some([each.node or '' for each in ran])}. "
            "A crash can lose a broker's last few seconds of events, and its last "
            f"{describe_duration(LAST_WORD)} are taken on trust."
        )
        if blind := [
            (max(s, since), min(e, coverage.at)) for s, e in coverage.unpolled if e > since and s < coverage.at
        ]:
            proof.grounds.append(
                f"Nothing polled it for {describe_duration(sum(end - start for start, end in blind))}. In that time, "
                f"a pause of up to {describe_duration(RESTART)} counts as a restart, and a broker that came and went "
                "without the plugin would leave no trace."
            )
        if rough := [each.node or "" for each in ran if not each.exact]:
            proof.grounds.append(
                f"An older plugin ran on {some(rough)}. Its heartbeats cannot show a lapse of under 4 minutes, nor "
                "one of under 2 hours that is over a week old."
            )
    return proof


def _lapses(context: QueryContext, coverage: ClusterCoverage) -> Iterator[Caveat]:
    """Whatever keeps its coverage from spanning `since` up to the wall clock."""
    now, since = context.scope.now, context.snapshot.since or 0
    name = _name(context, coverage)
    history = coverage.history
    if history is None:
        yield caveat("not-watched", f"No audit log or admin collector watches {name}.")
        return
    if now - coverage.clock > coverage.window or coverage.clock < since:
        yield caveat("feed-silent", f"What is known of {name} ends {describe_duration(now - coverage.clock)} ago.")
    if history.first > since:
        yield caveat(
            "short-history",
            f"{name} has been watched only since {format_time(history.first)}, and the question goes back to "
            f"{format_time(since)}. Shorten --since if no job runs that seldom.",
        )
    if gaps := [(start, end) for start, end in coverage.gaps() if end > since]:
        start, end = max(gaps, key=lambda gap: gap[1] - gap[0])
        longest = f"the longest from {format_time(start)} for {describe_duration(end - start)}"
        yield caveat("feed-gap", f"The feed of {name} has gaps: {len(gaps)}, {longest}.")
    for what, code in (("reads", "readers-unseen"), ("writes", "writers-unseen")):
        shown = coverage.shown(what)
        start = max(since, history.first)
        if shown and (shown.first - start > _ROUTE_SILENCE or coverage.clock - shown.last > _ROUTE_SILENCE):
            period = f"from {format_time(shown.first)} to {format_time(shown.last)}"
            yield caveat(code, f"The audit log of {name} shows {what} only {period}; its route may have been off.")
        elif shown and (pause := _long_pause(coverage, shown, since)):
            period = f"from {format_time(pause[0])} to {format_time(pause[1])}"
            yield caveat(code, f"The audit log of {name} shows no {what} {period}; its route may have been off.")


def _long_pause(coverage: ClusterCoverage, shown: History, since: int) -> tuple[int, int] | None:
    """A time in the period when the feed went on without these requests."""
    gaps = coverage.gaps()
    for (_, ended), (resumed, _) in pairwise(shown.spans()):
        start, end = max(ended, since), min(resumed, coverage.at)
        if end - start > _LONG_WEEKEND + sum(max(0, min(end, to) - max(start, began)) for began, to in gaps):
            return start, end
    return None


def compare_offsets(context: QueryContext, coverage: ClusterCoverage) -> list[Movement]:
    """Each user's topic that grew and group that moved, while the audit log ran and showed such requests at all."""
    since, history = context.snapshot.since or 0, coverage.history
    if not (history and coverage.first_poll):
        return []
    witness = OffsetWitness(context.graph, coverage, (since, coverage.at + 1))
    moved = witness.growth() if coverage.shown("writes") else []
    moved += witness.reading() if coverage.shown("reads") else []
    # Other blockers tell of the gaps, and the newest events are still on their way.
    excused = union([(0, history.first), *coverage.gaps(), (coverage.clock - LAST_WORD, NEVER)])
    return [each._replace(unexplained=subtract(each.unexplained, excused)) for each in moved]


def _audited(context: QueryContext, coverages: list[ClusterCoverage], unseen: list[Caveat]) -> Proof:
    proof, since = Proof("audited", [], unseen), context.snapshot.since or 0
    for coverage in coverages:
        name = _name(context, coverage)
        if coverage.last_poll <= max(since, coverage.first_poll):
            proof.grounds.append(
                f"The offsets of {name} were not followed, so its audit log could not be checked: "
                "a topic or principal that it leaves out would not be noticed."
            )
            continue
        moved = compare_offsets(context, coverage)
        grown = [each for each in moved if each.group is None]
        start = f" since {format_time(coverage.first_poll)}" if coverage.first_poll > since else ""
        proof.grounds.append(
            f"The audit log of {name} explains every offset that moved{start} (topics: {len(grown):,}; groups: "
            f"{len({each.group for each in moved} - {None}):,}). A reader that commits nothing moves no offset."
        )
        remedy = "Check that its routes leave out no topic or principal."
        if missed := [each for each in grown if each.unexplained]:
            message = f"Topics of {name} grew with no write in the audit log, {_last(missed)}"
            proof.blockers.append(caveat("writes-unaudited", f"{message}: {some([m.topic for m in missed])}. {remedy}"))
        if missed := [each for each in moved if each.group is not None and each.unexplained]:
            message = f"Groups of {name} moved with no read in the audit log, {_last(missed)}"
            names = some([f"{each.group} on {each.topic}" for each in missed])
            proof.blockers.append(caveat("reads-unaudited", f"{message}: {names}. {remedy}"))
    return proof


def _last(missed: list[Movement]) -> str:
    return f"last at {format_time(max(each.unexplained[-1][1] for each in missed) - 1)}"


def _caught_up(context: QueryContext, behind: list[Caveat]) -> Proof:
    progress, told = context.scope.progress, {entry["code"] for entry in behind}
    if progress is None:
        return Proof("caught-up", ["Every source was read to its end."], behind)
    grounds = f"Every service has read all that was written up to {describe_duration(progress.age)} ago."
    return Proof("caught-up", [grounds], behind + [each for each in progress.blockers if each["code"] not in told])
