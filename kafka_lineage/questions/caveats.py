"""What an answer cannot know."""

from collections.abc import Iterator

from kafka_lineage.answers import Caveat
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import STEMS_PER_PRINCIPAL
from kafka_lineage.facts.polls import HEALTH
from kafka_lineage.graph.coverage import Watch
from kafka_lineage.graph.snapshot import View
from kafka_lineage.times import DAY, MINUTE, describe_duration, format_time

_REMEMBERED = 35 * DAY
"""How long a loss is warned of, where the question has no `since`."""
_COLLECTOR_SILENCE = 5 * MINUTE


def caveat(code: str, message: str) -> Caveat:
    return {"code": code, "message": message}


def caveats_of(view: View, live: bool) -> list[Caveat]:
    since = view.at - _REMEMBERED if view.since is None else view.since
    found = [caveat(notice.code, notice.message) for notice in view.estate.notices]
    for watch in view.watches.values():
        found += of_cluster(view, watch, since)
    found += _of_input(view, since)
    found += _of_collectors(view, live)
    return [caveat(*pair) for pair in sorted({(entry["code"], entry["message"]) for entry in found})]


def of_cluster(view: View, watch: Watch, since: int) -> Iterator[Caveat]:
    name = view.estate.clusters.names(watch.cluster)[-1]
    if watch.history and (silence := view.at - watch.clock) > watch.window:
        yield caveat(
            "feed-silent",
            f"Nothing has come from {name} for {describe_duration(silence)}, so it is shown as it was at "
            f"{format_time(watch.clock)}. `kafka-lineage doctor` checks the feed.",
        )
    if watch.sight("writes") != "all":
        yield caveat(
            "writers-unseen", f"Producers are not observed on {name}: no audit log shows its Produce requests."
        )
    if (readers := watch.sight("reads")) != "all":
        what = "Consumers with no group" if readers == "groups" else "Consumers"
        yield caveat("readers-unseen", f"{what} are not observed on {name}: no audit log shows its Fetch requests.")
    if watch.logs_first_request_only:
        yield caveat(
            "first-request-only",
            f"Confluent Cloud logs only the first request of a connection. On {name}, silence idles nobody, and a "
            "client that connected before the log began is unseen.",
        )
    for loss in watch.losses:
        if (last := loss.history.last_by(view.at) or 0) >= since:
            yield caveat(
                "audit-dropped",
                f"The audit plugin on broker {loss.key.resource} of {name} has dropped {loss.count:,} events, last at "
                f"{format_time(last)}. A client that was active only then is missing.",
            )
    for beat in watch.heartbeats:
        if since <= (last := beat.history.last_by(view.at) or 0) < watch.clock - watch.window:
            yield caveat(
                "broker-silent",
                f"The audit plugin on broker {beat.key.resource} of {name} was last heard at {format_time(last)}. "
                "If that broker still runs, its clients are unseen.",
            )
    brokers = view.estate.facts.statement(f"kafka:{watch.cluster}", "", "cluster")
    listed = len(((brokers and brokers.value_at(view.at)) or {}).get("brokers", ()))
    if 0 < len(watch.heartbeats) < listed:
        heard = len(watch.heartbeats)
        yield caveat("brokers-unwatched", f"The audit plugin runs on {heard} of the {listed} brokers of {name}.")


def _of_input(view: View, since: int) -> Iterator[Caveat]:
    estate = view.estate
    for fact in estate.facts.activities(Action.SKIPPED):
        if (last := fact.history.last_by(view.at)) and last >= since:
            where, when = fact.key.resource, format_time(last)
            if fact.key.group == "lost":
                yield caveat("audit-lost", f"Retention deleted records of {where} before they were read ({when}).")
            else:
                remedy = "`kafka-lineage dead-letters` lists them"
                yield caveat("skipped-input", f"Records of {where} were not understood, last at {when}; {remedy}.")
    for fact in estate.unnamed_deletions:
        if (last := fact.history.last_by(view.at)) and last >= since and not _is_listed(view, fact.key.cluster):
            yield caveat(
                "unnamed-deletion",
                f"{fact.key.principal} deleted topics at {format_time(last)} under a cluster-wide grant, which logs no "
                "names. They are shown as idle.",
            )
    for principal in estate.overflowing:
        yield caveat(
            "too-many-names",
            f"{principal} has used over {STEMS_PER_PRINCIPAL:,} client ids or groups. The rest are shown as one crowd.",
        )


def _is_listed(view: View, cluster: str) -> bool:
    watch = view.watches.get(view.estate.clusters.of_audit(cluster))
    return bool(watch and watch.last_poll)


def _of_collectors(view: View, live: bool) -> Iterator[Caveat]:
    for reading in view.estate.facts.readings(HEALTH):
        if not reading.value:
            continue
        source = reading.key.source
        if error := reading.value.get("error"):
            yield caveat("collector-down", f"{error} What {source} last said still stands.")
        elif live and _COLLECTOR_SILENCE < view.at - reading.time < _REMEMBERED:
            yield caveat("collector-down", f"{source} has not been polled since {format_time(reading.time)}.")
        for warning in reading.value.get("warnings", ()):
            yield caveat(warning["code"], warning["message"])
