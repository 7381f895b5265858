"""An event as facts. Their number depends on the jobs and datasets that there are, not on how often they run.

The source is `openlineage:<namespace>` and the subject a job's or dataset's name, both as sent, less any login.

    Activities   JOB_RUN, JOB_READ and JOB_WRITE, from run events
                 SCHEMA: when a dataset was given the schema in one slot
    Statements   `ol-runs`: the starts and ends of a job's last runs
                 `ol-declared`: the digest of a job event's datasets
                 `ol-lifecycle`: that a dataset was announced, or dropped
    Gauges       `ol-progress`: a job's newest event that is neither a start nor an end
                 `ol-job`, `ol-dataset`: the newest value of one facet, whose name comes before the subject
                 `ol-name`: one name that a dataset has also been given, or had before it was renamed
                 `ol-content`: the schema or the declaration in one slot

A statement keeps every repeat, so what is large, or comes with every run, is kept once, in a gauge.
"""

from collections.abc import Iterator
from hashlib import blake2b

import msgspec

from kafka_lineage.facts import (
    Action,
    Activity,
    ActivityKey,
    Fact,
    FactKey,
    Gauge,
    GaugeKey,
    History,
    Json,
    Statement,
)
from kafka_lineage.sources.openlineage import facets
from kafka_lineage.sources.openlineage.events import ENDS, STAGES, Dataset, Event, Job
from kafka_lineage.sources.openlineage.secrets import bare_address
from kafka_lineage.sources.openlineage.statements import RENAMED, TOO_LARGE, Name

SOURCE_PREFIX = "openlineage:"
JOB_ACTIONS = (Action.JOB_RUN, Action.JOB_READ, Action.JOB_WRITE)
_OURS = (*JOB_ACTIONS, Action.SCHEMA)
VALUE_LIMIT = 700_000
"""Bytes of one facet as we keep it, so that every fact fits a Kafka message."""


def facts_of(event: Event) -> list[Fact]:
    """Gives the same stored state whatever the order of events, and however often one is repeated."""
    stamp = _Stamp(event)
    if event.job is None:
        return [*_dataset_facts(event.dataset, stamp, None), _lifecycle(event.dataset, stamp)] if event.dataset else []
    job = Job(bare_address(event.job.namespace), event.job.name)
    source = SOURCE_PREFIX + job.namespace
    facts: list[Fact] = [stamp.facet(source, job.name, "ol-job", *facet) for facet in facets.of_job(event).items()]
    for dataset in event.inputs or ():
        facts += _dataset_facts(dataset, stamp, None)
    for dataset in event.outputs or ():
        facts += _dataset_facts(dataset, stamp, job)
        if event.stage == "COMPLETE" and facets.is_dropped(dataset):
            facts.append(_lifecycle(dataset, stamp))
    return [*facts, *(_run_facts(event, job, stamp) if event.run else _declaration(event, job, stamp))]


def is_from_openlineage(key: FactKey) -> bool:
    return key.action in _OURS if isinstance(key, ActivityKey) else key.source.startswith(SOURCE_PREFIX)


def slot_of(kind: str, digest: str) -> str:
    """One of 256, so that a schema that changes with every run takes bounded room."""
    return f"{kind}-{digest[:2]}"


class _Stamp:
    """Dates what one event says. `order` sorts first in a value, and so settles ties within a millisecond."""

    def __init__(self, event: Event) -> None:
        self.time, rest = divmod(event.micros, 1000)
        self.when = History(self.time, self.time)
        self.order = f"{rest:03}{STAGES[event.stage]}"

    def facet(self, source: str, subject: str, measure: str, name: str, value: Json) -> Gauge:
        key = GaugeKey(source, f"{name} {subject}", measure)
        return Gauge(key, self.time, {"order": self.order, "value": _bounded(value)})

    def other_name(self, source: str, subject: str, value: list[str]) -> Gauge:
        """Each has a key of its own, as a later event may give only some of a dataset's names."""
        return self.facet(source, subject, "ol-name", _digest(value), value)

    def statement(self, source: str, subject: str, aspect: str, value: Json) -> Statement:
        return Statement.of(source, subject, aspect, self.time, {"order": self.order, "value": value})

    def content(self, source: str, subject: str, kind: str, value: Json) -> Gauge:
        digest = _digest(value)
        key = GaugeKey(source, f"{slot_of(kind, digest)} {subject}", "ol-content")
        return Gauge(key, self.time, {"order": self.order, "signature": digest, "value": _bounded(value)})


def _digest(value: Json) -> str:
    return blake2b(msgspec.json.encode(value), digest_size=6).hexdigest()


def _sides(event: Event) -> tuple[list[Name], list[Name]]:
    """Its inputs and outputs. To rename a table is to read it under its old name."""
    inputs, outputs = event.inputs or (), event.outputs or ()
    renamed = filter(None, map(facets.previous_name, outputs))
    return [*map(facets.identity, inputs), *renamed], [*map(facets.identity, outputs)]


def _bounded(value: Json) -> Json:
    return TOO_LARGE if len(msgspec.json.encode(value)) > VALUE_LIMIT else value


def _run_facts(event: Event, job: Job, stamp: _Stamp) -> Iterator[Fact]:
    source, when = SOURCE_PREFIX + job.namespace, stamp.when
    yield Activity(ActivityKey(job.namespace, "", job.name, Action.JOB_RUN), when)
    for action, names in zip((Action.JOB_READ, Action.JOB_WRITE), _sides(event), strict=True):
        for namespace, name in names:
            yield Activity(ActivityKey(job.namespace, "", job.name, action, name, namespace), when)
    step = {"run": event.key, "stage": event.stage}
    if error := facets.error_of(event):
        step["error"] = error
    if event.stage == "START" or event.stage in ENDS:
        yield stamp.statement(source, job.name, "ol-runs", step)
    else:
        yield Gauge(GaugeKey(source, job.name, "ol-progress"), stamp.time, {"order": stamp.order, "value": step})


def _declaration(event: Event, job: Job, stamp: _Stamp) -> Iterator[Fact]:
    """A job event that lists no dataset only describes its job, and so takes no earlier list back."""
    source = SOURCE_PREFIX + job.namespace
    yield stamp.facet(source, job.name, "ol-job", "declared", True)
    if event.inputs or event.outputs:
        sides = [sorted(set(side)) for side in _sides(event)]
        content = stamp.content(source, job.name, "declared", [[list(pair) for pair in side] for side in sides])
        yield from (content, stamp.statement(source, job.name, "ol-declared", content.value["signature"]))


def _lifecycle(dataset: Dataset, stamp: _Stamp) -> Statement:
    namespace, name = facets.identity(dataset)
    return stamp.statement(SOURCE_PREFIX + namespace, name, "ol-lifecycle", not facets.is_dropped(dataset))


def _dataset_facts(dataset: Dataset, stamp: _Stamp, writer: Job | None) -> Iterator[Fact]:
    namespace, name = facets.identity(dataset)
    source, kept = SOURCE_PREFIX + namespace, facets.of_dataset(dataset)
    if "schema" in kept:
        content = stamp.content(source, name, "schema", kept.pop("schema"))
        slot = slot_of("schema", content.value["signature"])
        yield from (content, Activity(ActivityKey(namespace, "", name, Action.SCHEMA, slot), stamp.when))
    for link in kept.get("links") or ():
        yield stamp.other_name(source, name, link)
    if previous := facets.previous_name(dataset):
        if writer:
            kept.setdefault("columns", [[*previous, "*", "*", True]])
        else:
            yield stamp.other_name(source, name, [*previous, RENAMED])
    if "columns" in kept and writer:
        # Two jobs may fill one table in different ways, so column lineage belongs to the job.
        output = msgspec.json.encode([writer.name, namespace, name]).decode()
        yield stamp.facet(SOURCE_PREFIX + writer.namespace, output, "ol-job", "columns", kept["columns"])
    if statistics := facets.statistics_of(dataset):
        kept["statistics"] = statistics
    for facet in kept.keys() - {"columns", "lifecycle"}:
        yield stamp.facet(source, name, "ol-dataset", facet, kept[facet])
