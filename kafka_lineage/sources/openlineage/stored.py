"""Reads back what `facts_of` stored."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from kafka_lineage.facts import Action, Activity, FactSet, Gauge, History, Statement
from kafka_lineage.sources.openlineage.events import ENDS, STAGES
from kafka_lineage.sources.openlineage.facts import JOB_ACTIONS, SOURCE_PREFIX, slot_of
from kafka_lineage.sources.openlineage.statements import (
    CONTENTS,
    DATASET_FACETS,
    DECLARATIONS,
    JOB_FACETS,
    OTHER_NAMES,
    PROGRESS,
    RENAMED,
    RUNS,
    ColumnSources,
    Content,
    DatasetFacets,
    DebeziumSettings,
    JobFacets,
    Name,
    RunStep,
    Stamped,
)
from kafka_lineage.times import NEVER

T = TypeVar("T")


@dataclass(slots=True)
class RunSummary:
    """When one run of a job started and ended, and how it went."""

    id: str
    first: int
    started: int | None = None
    ended: int | None = None
    state: str = "RUNNING"
    error: str | None = None


@dataclass(slots=True)
class StoredJob:
    """Everything that is stored of one OpenLineage job."""

    namespace: str
    name: str
    first: int = NEVER
    seen: Activity | None = None
    reads: dict[Name, Activity] = field(default_factory=dict)
    writes: dict[Name, Activity] = field(default_factory=dict)
    facets: JobFacets = field(default_factory=JobFacets)
    columns: dict[Name, ColumnSources] = field(default_factory=dict)
    declarations: list[tuple[int, int, Content | None]] = field(default_factory=list)
    steps: list[tuple[int, RunStep]] = field(default_factory=list)
    too_large: bool = False
    """Whether one of its facets was too large to keep."""

    def runs(self) -> list[RunSummary]:
        """Oldest first. An end outranks whatever else its run said, before or after."""
        runs: dict[str, RunSummary] = {}
        for time, step in sorted(self.steps, key=lambda pair: pair[0]):
            run, stage = runs.setdefault(step.run, RunSummary(step.run, time)), step.stage
            if stage == "START" and run.started is None:
                run.started = time
            if stage in ENDS and STAGES[stage] >= STAGES[run.state]:
                run.state, run.ended = stage, time
            run.error = step.error or run.error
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
    for statement in RUNS.all(facts):
        owner = job(statement.key.source, statement.key.subject, statement.versions[0].time)
        owner.steps += [(version.time, version.value.value) for version in statement.versions if version.value]
    for declared in DECLARATIONS.all(facts):
        owner = job(declared.key.source, declared.key.subject, declared.versions[0].time)
        owner.declarations = list(_declarations(facts, declared))
    for step in PROGRESS.all(facts):
        job(step.key.source, step.key.subject, step.time).steps.append((step.time, step.value.value))
    for gauge in JOB_FACETS.all(facts):
        facet = gauge.value
        if facet.value is None and not facet.too_large:
            continue
        owner = job(gauge.key.source, facet.owner, gauge.time)
        owner.too_large |= facet.too_large
        if facet.output:
            owner.columns[facet.output] = facet.value
        elif not facet.too_large and facet.name in JobFacets.__struct_fields__:
            setattr(owner.facets, facet.name, facet.value)
    return [jobs[key] for key in sorted(jobs)]


def debezium_readers(facts: FactSet, dataset: Name) -> Iterator[DebeziumSettings]:
    """Of the jobs that read it, the settings that name a database."""
    for key in sorted(read.key for read in facts.activities(Action.JOB_READ)):
        if (key.group, key.resource) == dataset:
            gauge = JOB_FACETS.get(facts, SOURCE_PREFIX + key.cluster, f"debezium {key.normalised_id}")
            if gauge and (settings := gauge.value.value) and settings.database:
                yield settings


def dataset_facets(facts: FactSet) -> dict[Name, DatasetFacets]:
    found: dict[Name, DatasetFacets] = defaultdict(DatasetFacets)
    for gauge in DATASET_FACETS.all(facts):
        if (facet := gauge.value).value:
            facets = found[gauge.key.source.removeprefix(SOURCE_PREFIX), facet.owner]
            if facet.name in DatasetFacets.__struct_fields__:
                setattr(facets, facet.name, facet.value)
    return dict(sorted(found.items()))


def other_names(facts: FactSet) -> Iterator[tuple[Name, tuple[str, str, str]]]:
    """Each dataset with each name that it was given, unless its symlinks were deleted."""
    for gauge in sorted(OTHER_NAMES.all(facts), key=lambda gauge: gauge.key):
        source, name, link = gauge.key.source, gauge.key.subject.partition(" ")[2], gauge.value.value
        newest = DATASET_FACETS.get(facts, source, f"links {name}")
        if link[2] == RENAMED or not (newest and newest.value.is_deleted):
            yield (source.removeprefix(SOURCE_PREFIX), name), link


def periods(statement: Statement[Stamped[T]]) -> Iterator[tuple[int, int, T]]:
    """As `Statement.periods`, less the order within a millisecond."""
    changes: list[tuple[int, T]] = []
    for time, value in {version.time: version.value.value for version in statement.versions if version.value}.items():
        if not changes or changes[-1][1] != value:
            changes.append((time, value))
    ends = [*(time for time, _ in changes[1:]), NEVER] if changes else []
    return ((since, until, value) for (since, value), until in zip(changes, ends, strict=True))


def schemas(facts: FactSet) -> Iterator[tuple[Name, int, int, Content]]:
    """Each dataset's schemas, with since when and until when.

    One holds until a new one first comes, and the one given last holds now. So two jobs that spell one table's types
    differently do not make a change with every run.
    """
    given: dict[Name, list[tuple[History, Gauge[Content]]]] = defaultdict(list)
    for activity in facts.activities(Action.SCHEMA):
        key = activity.key
        if content := CONTENTS.get(facts, SOURCE_PREFIX + key.cluster, f"{key.resource} {key.normalised_id}"):
            given[key.cluster, key.normalised_id].append((activity.history, content))
    for name, listed in sorted(given.items()):
        listed.sort(key=lambda pair: (pair[1].time, pair[1].value.order, pair[1].key))
        changes = sorted(((when.first, content) for when, content in listed), key=lambda change: change[0])
        when, newest = listed[-1]
        if changes[-1][1] is not newest:
            back = next((start for start, _ in when.spans() if start > listed[-2][1].time), when.last)
            changes.append((back, newest))
        for (since, content), until in zip(changes, [*(time for time, _ in changes[1:]), NEVER], strict=True):
            if since < until:
                yield name, since, until, content.value


def _declarations(facts: FactSet, statement: Statement[Stamped[str]]) -> Iterator[tuple[int, int, Content | None]]:
    """None for one whose slot a later one took."""
    source, name, _ = statement.key
    for since, until, digest in periods(statement):
        kept = CONTENTS.get(facts, source, f"{slot_of('declared', digest)} {name}")
        yield since, until, kept.value if kept and kept.value.signature == digest else None
