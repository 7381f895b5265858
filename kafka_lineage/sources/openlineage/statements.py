"""The types of what is stored of OpenLineage events. `facts` says which event gives which."""

from typing import Any, Generic, TypeVar

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect, Measure

T = TypeVar("T")

TOO_LARGE = {"too_large": True}
"""Stored in place of a value that would not fit a Kafka message."""

RENAMED = "RENAMED_FROM"
"""Stored in place of a symlink's type, for the name that a dataset had before."""

Name = tuple[str, str]
"""A namespace and a name."""
Pairs = tuple[tuple[str, str], ...]
ColumnSources = tuple[tuple[str, str, str, str, bool], ...]
"""Each an input's namespace, name and column, the output column (empty for all), and whether the link is direct."""


class Stamped(msgspec.Struct, Generic[T], frozen=True):
    """A value, and the order of its event within the millisecond."""

    value: T
    order: str = ""


class RunStep(msgspec.Struct, frozen=True):
    """One event of a run, such as its start or its failure."""

    run: str
    stage: str
    error: str | None = None


class JobType(msgspec.Struct, frozen=True, rename="camel"):
    """What sent a job's events, and whether the job is batch or streaming."""

    integration: str = ""
    processing_type: str = ""


class Engine(msgspec.Struct, frozen=True):
    """The engine that ran a job."""

    name: str = ""
    version: str = ""


class DebeziumSettings(msgspec.Struct, frozen=True, rename={"prefix": "topic.prefix", "database": "database.dbname"}):
    """The few settings that are kept of a Debezium connector that sends events."""

    name: str = ""
    prefix: str = ""
    database: str = ""


class FlinkIds(msgspec.Struct, frozen=True, rename="camel"):
    """Flink's own id for a job that sends events."""

    job_id: str = ""


class _Facets(msgspec.Struct):
    description: str | None = None
    owners: tuple[str, ...] = ()
    tags: Pairs = ()
    """Each a tag and its column, which is empty for the whole."""


class JobFacets(_Facets):
    """The facets that are kept of a job."""

    sql: str = ""
    type: JobType = JobType()
    engine: Engine = Engine()
    parent: tuple[str, ...] = ()
    routes: tuple[tuple[str, str, str, str], ...] = ()
    """Each an input's namespace and name, then an output's."""
    debezium: DebeziumSettings | None = None
    flink: FlinkIds | None = None


class DatasetFacets(_Facets):
    """The facets that are kept of a dataset, apart from its schema."""

    links: tuple[tuple[str, str, str], ...] = ()
    """Its other names, each a namespace, a name and a type."""
    statistics: dict[str, int | bool] | None = None


class Facet(msgspec.Struct, frozen=True):
    """The newest value of one facet of the job or dataset `owner`."""

    name: str
    owner: str
    value: Any
    """Typed as the field `name` of `JobFacets` or `DatasetFacets`. None if it was deleted or is too large."""
    too_large: bool
    output: Name | None = None
    """Set for a job's column lineage, whose value is the `ColumnSources` of this output."""
    is_deleted: bool = False


class Content(msgspec.Struct, frozen=True):
    """A dataset's schema or a job's declared datasets, with the digest that statements know it by."""

    signature: str
    order: str = ""
    too_large: bool = False
    fields: Pairs = ()
    """Each a name and a type."""
    datasets: tuple[Pairs, Pairs] | None = None
    """The inputs and the outputs."""


def job_facets(stored: dict[str, Json]) -> JobFacets:
    return msgspec.convert({name: value for name, value in stored.items() if _is_kept(value)}, JobFacets)


def column_sources(stored: Json) -> ColumnSources:
    sources: ColumnSources = msgspec.convert(stored, ColumnSources) if _is_kept(stored) else ()
    return sources


def _is_kept(value: Json) -> bool:
    return value is not None and value != TOO_LARGE


def _facet(subject: str, value: Json, facets: type[_Facets]) -> Facet:
    name, _, owner = subject.partition(" ")
    typed = getattr(msgspec.convert({name: value}, facets), name, value) if _is_kept(value) else None
    return Facet(name, owner, typed, value == TOO_LARGE)


def _job_facet(subject: str, stored: Json) -> Facet:
    value = msgspec.convert(stored, Stamped).value
    if not subject.startswith("columns "):
        return _facet(subject, value, JobFacets)
    job, namespace, name = msgspec.json.decode(subject.removeprefix("columns "), type=tuple[str, str, str])
    return Facet("columns", job, column_sources(value), value == TOO_LARGE, (namespace, name))


def _dataset_facet(subject: str, stored: Json) -> Facet:
    value = msgspec.convert(stored, Stamped).value
    return msgspec.structs.replace(_facet(subject, value or None, DatasetFacets), is_deleted=value is None)


def _content(subject: str, stored: Json) -> Content:
    value = msgspec.convert(stored, Stamped).value
    kept = {"fields" if subject.startswith("schema-") else "datasets": value} if _is_kept(value) else {}
    return msgspec.convert({**stored, **kept, "too_large": value == TOO_LARGE}, Content)


RUNS = Aspect("ol-runs", Stamped[RunStep])
DECLARATIONS = Aspect("ol-declared", Stamped[str])
LIFECYCLES = Aspect("ol-lifecycle", Stamped[bool])
PROGRESS = Measure("ol-progress", Stamped[RunStep])
JOB_FACETS = Measure("ol-job", _job_facet)
DATASET_FACETS = Measure("ol-dataset", _dataset_facet)
OTHER_NAMES = Measure("ol-name", Stamped[tuple[str, str, str]])
CONTENTS = Measure("ol-content", _content)
VALUE_TYPES = (RUNS, DECLARATIONS, LIFECYCLES, PROGRESS, JOB_FACETS, DATASET_FACETS, OTHER_NAMES, CONTENTS)
