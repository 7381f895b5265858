"""What an answer cannot know."""

from collections.abc import Iterator

from kafka_lineage.answers import Caveat
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import NAMES_PER_PRINCIPAL
from kafka_lineage.facts.polls import COLLECTOR_SILENCE, HEALTHS
from kafka_lineage.graph.coverage import ClusterCoverage
from kafka_lineage.graph.intervals import Interval, intersect, subtract, union
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.times import DAY, MINUTE, NEVER, describe_duration, format_time

_NAMES_SHOWN = 10
_REMEMBERED = 35 * DAY
"""How long a loss is warned of, where the question has no `since`."""


def caveat(code: str, message: str) -> Caveat:
    return {"code": code, "message": message}


def some(names: list[str]) -> str:
    shown = names[:_NAMES_SHOWN]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")


def caveats_of(snapshot: Snapshot, live: bool) -> list[Caveat]:
    since = snapshot.at - _REMEMBERED if snapshot.since is None else snapshot.since
    found = [caveat(notice.code, notice.message) for notice in snapshot.graph.notices]
    for coverage in snapshot.coverages.values():
        found += of_cluster(snapshot, coverage, since)
    found += _of_input(snapshot, since)
    found += _of_collectors(snapshot, live)
    return [caveat(*pair) for pair in sorted({(entry["code"], entry["message"]) for entry in found})]


def of_cluster(snapshot: Snapshot, coverage: ClusterCoverage, since: int) -> Iterator[Caveat]:
    name = snapshot.graph.clusters.names(coverage.cluster)[-1]
    if coverage.history and (silence := snapshot.at - coverage.clock) > coverage.window:
        yield caveat(
            "feed-silent",
            f"Nothing has come from {name} for {describe_duration(silence)}, so it is shown as it was at "
            f"{format_time(coverage.clock)}. `kafka-lineage doctor` checks the feed.",
        )
    if coverage.visibility("writes") != "all":
        yield caveat(
            "writers-unseen", f"Producers are not observed on {name}: no audit log shows its Produce requests."
        )
    if (readers := coverage.visibility("reads")) != "all":
        what = "Consumers with no group" if readers == "groups" else "Consumers"
        yield caveat("readers-unseen", f"{what} are not observed on {name}: no audit log shows its Fetch requests.")
    if coverage.logs_first_request_only:
        yield caveat(
            "first-request-only",
            f"Confluent Cloud logs only the first request of a connection. On {name}, silent clients stay active, "
            "and a client that connected before the log began is unseen.",
        )
    for loss in coverage.losses:
        if (last := loss.history.last_by(snapshot.horizon) or 0) >= since:
            yield caveat(
                "audit-dropped",
                f"The audit plugin on broker {loss.key.resource} of {name} has dropped {loss.count:,} events, last at "
                f"{format_time(last)}. A client that was active only then is missing.",
            )
    if coverage.names_brokers:
        yield from _of_brokers(coverage, name, since)
    feeds = snapshot.graph.facts.activities(Action.FEED)
    newest = max((f.history.last for f in feeds if f.key.cluster == coverage.cluster), default=0)
    if snapshot.at + MINUTE < newest <= snapshot.horizon:
        yield caveat(
            "clock-ahead",
            f"A clock of {name} runs ahead of ours. `impact` counts its newest events; the graph shows them late.",
        )


def _of_brokers(coverage: ClusterCoverage, name: str, since: int) -> Iterator[Caveat]:
    # The time before the feed began, its gaps and its end have warnings of their own.
    begun = [(coverage.history.first if coverage.history else 0, NEVER)]
    ended = [(coverage.clock, NEVER)] if coverage.clock < max(since, coverage.at - coverage.window) else []
    feed_silent = union([*coverage.gaps(), *ended])
    for broker in coverage.brokers(since)[0]:
        if broker.node is None:
            continue
        who, heard = f"broker {broker.node} of {name}", broker.last_heard
        unwatched = intersect(broker.unwatched, begun) if heard else broker.unwatched
        unknown = subtract(intersect(broker.unknown, begun), feed_silent)
        if heard and not broker.switched_off and any(end > coverage.at for _, end in unwatched + unknown):
            unwatched, unknown = (intersect(times, [(0, heard)]) for times in (unwatched, unknown))
            yield caveat(
                "broker-silent",
                f"The audit plugin on {who} was last heard at {format_time(heard)}. "
                "If that broker still runs, its clients are unseen.",
            )
        if unwatched or (unknown and not heard):
            how = "switched off" if broker.switched_off else "not recording" if heard else "never heard"
            when = _times(unwatched or unknown, coverage.at)
            yield caveat("brokers-unwatched", f"The audit plugin was {how} on {who} {when}. Its clients were unseen.")
        elif unknown:
            yield caveat(
                "broker-silent",
                f"The audit plugin on {who} was not heard {_times(unknown, coverage.at)}, and no poll shows that the "
                "broker was down.",
            )


def _times(intervals: list[Interval], at: int) -> str:
    start, end = intervals[-1]
    until = "on" if end > at else f"to {format_time(end)}"
    earlier = len(intervals) - 1
    return f"from {format_time(start)} {until}" + (f", and {earlier} more time{'s' * (earlier > 1)}" if earlier else "")


def _of_input(snapshot: Snapshot, since: int) -> Iterator[Caveat]:
    graph = snapshot.graph
    for fact in graph.facts.activities(Action.SKIPPED):
        if (last := fact.history.last_by(snapshot.horizon)) and last >= since:
            where, when = fact.key.resource, format_time(last)
            if fact.key.group == "lost":
                yield caveat("audit-lost", f"Retention deleted records of {where} before they were read ({when}).")
            else:
                remedy = "`kafka-lineage dead-letters` lists them"
                yield caveat("skipped-input", f"Records of {where} were not understood, last at {when}; {remedy}.")
    for fact in (deletion for deletion in graph.facts.activities(Action.DELETE) if not deletion.key.resource):
        if (last := fact.history.last_by(snapshot.at)) and last >= since and not _is_listed(snapshot, fact.key.cluster):
            yield caveat(
                "unnamed-deletion",
                f"{fact.key.principal} deleted topics at {format_time(last)} under a cluster-wide grant, which logs no "
                "names. They are shown as idle.",
            )
    for principal in graph.overflowing:
        yield caveat(
            "too-many-names",
            f"{principal} has used over {NAMES_PER_PRINCIPAL:,} client ids or groups. The rest are shown as one node.",
        )


def _is_listed(snapshot: Snapshot, cluster: str) -> bool:
    coverage = snapshot.coverages.get(snapshot.graph.clusters.of_audit(cluster))
    return bool(coverage and coverage.last_poll)


def _of_collectors(snapshot: Snapshot, live: bool) -> Iterator[Caveat]:
    for gauge in HEALTHS.all(snapshot.graph.facts):
        source = gauge.key.source
        if error := gauge.value.error:
            yield caveat("collector-down", f"{error} The last good poll of {source} is still shown.")
        elif live and COLLECTOR_SILENCE < snapshot.at - gauge.time < _REMEMBERED:
            yield caveat("collector-down", f"{source} has not been polled since {format_time(gauge.time)}.")
        for warning in gauge.value.warnings:
            yield caveat(warning.code, warning.message)
