"""Reads back what `facts_of` stored."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from kafka_lineage.facts import Action, Activity, FactSet, Gauge, History, Json, Statement
from kafka_lineage.sources.openlineage.events import ENDS, STAGES
from kafka_lineage.sources.openlineage.facts import JOB_ACTIONS, SOURCE_PREFIX, TOO_LARGE, slot_of
from kafka_lineage.times import NEVER

Name = tuple[str, str]
"""A namespace and a name."""


@dataclass(slots=True)
class RunSummary:
    id: str
    first: int
    started: int | None = None
    ended: int | None = None
    state: str = "RUNNING"
    error: str | None = None


@dataclass(slots=True)
class StoredJob:
    namespace: str
    name: str
    first: int = NEVER
    seen: Activity | None = None
    reads: dict[Name, Activity] = field(default_factory=dict)
    writes: dict[Name, Activity] = field(default_factory=dict)
    facets: dict[str, Json] = field(default_factory=dict)
    columns: dict[Name, Json] = field(default_factory=dict)
    declarations: list[tuple[int, int, Json]] = field(default_factory=list)
    steps: list[tuple[int, Json]] = field(default_factory=list)

    def runs(self) -> list[RunSummary]:
        """Oldest first. An end outranks whatever else its run said, before or after."""
        runs: dict[str, RunSummary] = {}
        for time, step in sorted(self.steps, key=lambda pair: pair[0]):
            run, stage = runs.setdefault(step["run"], RunSummary(step["run"], time)), step["stage"]
            if stage == "START" and run.started is None:
                run.started = time
            if stage in ENDS and STAGES[stage] >= STAGES[run.state]:
                run.state, run.ended = stage, time
            run.error = step.get("error", run.error)
        return list(runs.values())


def stored_jobs(facts: FactSet) -> list[StoredJob]:
    jobs: dict[Name, StoredJob] = {}

    def job(source: str, name: str, time: int) -> StoredJob:
        key = (source.removeprefix(SOURCE_PREFIX), name)
        found = jobs.get(key) or jobs.setdefault(key, StoredJob(*key))
        found.first = min(found.first, time)
        return found

    for activity in facts.activities(*JOB_ACTIONS):
        key = activity.key
        owner = job(SOURCE_PREFIX + key.cluster, key.normalised_id, activity.history.first)
        if key.action == Action.JOB_RUN:
            owner.seen = activity
        else:
            (owner.reads if key.action == Action.JOB_READ else owner.writes)[key.group, key.resource] = activity
    for statement in facts.statements("ol-runs"):
        owner = job(statement.key.source, statement.key.subject, statement.versions[0].time)
        owner.steps += [(version.time, version.value["value"]) for version in statement.versions]
    for statement in facts.statements("ol-declared"):
        owner = job(statement.key.source, statement.key.subject, statement.versions[0].time)
        owner.declarations = list(_declarations(facts, statement))
    for gauge in facts.gauges("ol-progress"):
        job(gauge.key.source, gauge.key.subject, gauge.time).steps.append((gauge.time, gauge.value["value"]))
    for gauge in facts.gauges("ol-job"):
        facet, _, subject = gauge.key.subject.partition(" ")
        if facet == "columns":
            subject, namespace, name = msgspec.json.decode(subject)
            job(gauge.key.source, subject, gauge.time).columns[namespace, name] = gauge.value["value"]
        elif (value := gauge.value["value"]) is not None:
            job(gauge.key.source, subject, gauge.time).facets[facet] = value
    return [jobs[key] for key in sorted(jobs)]


def dataset_facets(facts: FactSet) -> dict[Name, dict[str, Json]]:
    found: dict[Name, dict[str, Json]] = defaultdict(dict)
    for gauge in facts.gauges("ol-dataset"):
        facet, _, name = gauge.key.subject.partition(" ")
        if (value := gauge.value["value"]) and value != TOO_LARGE:
            found[gauge.key.source.removeprefix(SOURCE_PREFIX), name][facet] = value
    return dict(sorted(found.items()))


def periods(statement: Statement) -> Iterator[tuple[int, int, Json]]:
    """As `Statement.periods`, less the order within a millisecond."""
    changes: list[tuple[int, Json]] = []
    for time, value in {version.time: version.value["value"] for version in statement.versions}.items():
        if not changes or changes[-1][1] != value:
            changes.append((time, value))
    ends = [*(time for time, _ in changes[1:]), NEVER]
    return ((since, until, value) for (since, value), until in zip(changes, ends, strict=True))


def schemas(facts: FactSet) -> Iterator[tuple[Name, int, int, str, Json]]:
    """Each dataset's schemas, with since when and until when, and their digests.

    One holds until a new one first comes, and the one given last holds now. So two jobs that spell one table's types
    differently do not make a change with every run.
    """
    given: dict[Name, list[tuple[History, Gauge]]] = defaultdict(list)
    for activity in facts.activities(Action.SCHEMA):
        key = activity.key
        if content := facts.gauge(SOURCE_PREFIX + key.cluster, f"{key.resource} {key.normalised_id}", "ol-content"):
            given[key.cluster, key.normalised_id].append((activity.history, content))
    for name, listed in sorted(given.items()):
        listed.sort(key=lambda pair: (pair[1].time, pair[1].value["order"], pair[1].key))
        changes = sorted(((when.first, content) for when, content in listed), key=lambda change: change[0])
        when, newest = listed[-1]
        if changes[-1][1] is not newest:
            back = next((start for start, _ in when.spans() if start > listed[-2][1].time), when.last)
            changes.append((back, newest))
        for (since, content), until in zip(changes, [*(time for time, _ in changes[1:]), NEVER], strict=True):
            if since < until:
                yield name, since, until, content.value["signature"], content.value["value"]


def _declarations(facts: FactSet, statement: Statement) -> Iterator[tuple[int, int, Json]]:
    """None for one whose slot a later one took."""
    source, name, _ = statement.key
    for since, until, digest in periods(statement):
        kept = facts.gauge(source, f"{slot_of('declared', digest)} {name}", "ol-content")
        yield since, until, kept.value["value"] if kept and kept.value["signature"] == digest else None
