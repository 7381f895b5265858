"""When each source last spoke."""

from typing import Literal

import msgspec
from typing_extensions import TypedDict

from kafka_lineage.facts import Action, FactSet
from kafka_lineage.facts.polls import COLLECTOR_SILENCE, HEALTH, HEALTHS
from kafka_lineage.sources.admin.statements import ADMIN_DIALECT
from kafka_lineage.times import SECOND, format_time


class SourceStatus(TypedDict):
    """When one audit log, collector or OpenLineage feed was last heard from."""

    name: str
    kind: Literal["audit", "collector", "openlineage"]
    state: Literal["ok", "silent", "failing"]
    last_seen: str
    age_seconds: float
    error: str | None


def _error(facts: FactSet, source: str) -> str | None:
    health = HEALTHS.get(facts, source, "")
    if health is None or health.value.error is msgspec.UNSET:
        return "Its stored health cannot be understood."
    return health.value.error


def source_statuses(
    facts: FactSet, failures: list[tuple[str, str]], now: int, window: int, live: bool
) -> list[SourceStatus]:
    """Saved files are never silent, and nor is OpenLineage, whose jobs may run but once a month."""

    def status(
        name: str, kind: Literal["audit", "collector", "openlineage"], last: int, timeout: float, error: str | None
    ) -> SourceStatus:
        return SourceStatus(
            name=name,
            kind=kind,
            state="failing" if error else "silent" if live and now - last > timeout else "ok",
            last_seen=format_time(last),
            age_seconds=max(0, now - last) / SECOND,
            error=error,
        )

    feeds: dict[str, int] = {}
    for activity in facts.activities(Action.FEED, Action.HEARTBEAT):
        if (activity.key.action, activity.key.resource) != (Action.FEED, ADMIN_DIALECT):
            name = f"audit:{activity.key.cluster}"
            feeds[name] = max(activity.history.last, feeds.get(name, 0))
    found = [status(name, "audit", last, window, None) for name, last in feeds.items()]
    for gauge in facts.gauges(HEALTH):
        found.append(
            status(gauge.key.source, "collector", gauge.time, COLLECTOR_SILENCE, _error(facts, gauge.key.source))
        )
    found += [status(source, "collector", now, 0, error) for source, error in failures]
    if runs := facts.activities(Action.JOB_RUN):
        found.append(status("openlineage", "openlineage", max(run.history.last for run in runs), float("inf"), None))
    return sorted(found, key=lambda source: source["name"])
