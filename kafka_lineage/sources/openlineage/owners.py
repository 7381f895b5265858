"""Which job or dataset a stored OpenLineage fact is about. `facts` says how their keys are made."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import msgspec

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Action, ActivityKey, FactKey, FactSet, StatementKey
from kafka_lineage.sources.openlineage.facts import JOB_ACTIONS, SOURCE_PREFIX
from kafka_lineage.sources.openlineage.names import ref_of
from kafka_lineage.sources.openlineage.statements import DECLARATIONS, RUNS

_BARE = ("ol-runs", "ol-declared", "ol-progress", "ol-lifecycle")
_OF_JOBS = ("ol-runs", "ol-declared", "ol-progress", "ol-job")


class Owner(NamedTuple):
    """A job or a dataset, named as its events name it."""

    kind: Literal["job", "dataset"]
    namespace: str
    name: str

    def ref(self) -> Ref:
        return ref_of(self.namespace, self.name)


def owner_of(key: FactKey) -> Owner | None:
    """None for a fact from another source."""
    if isinstance(key, ActivityKey):
        if key.action in JOB_ACTIONS:
            return Owner("job", key.cluster, key.normalised_id)
        return Owner("dataset", key.cluster, key.normalised_id) if key.action is Action.SCHEMA else None
    source, subject, kind = key
    if not source.startswith(SOURCE_PREFIX):
        return None
    part, _, name = ("", "", subject) if kind in _BARE else subject.partition(" ")
    if kind == "ol-job" and (columns := columns_subject(subject)):
        name = columns[0]
    is_job = kind in _OF_JOBS or (kind == "ol-content" and part.startswith("declared-"))
    return Owner("job" if is_job else "dataset", source.removeprefix(SOURCE_PREFIX), name)


def columns_subject(subject: str) -> tuple[str, str, str] | None:
    """The job, and its output's namespace and name, if this is the subject of a job's column lineage."""
    if not subject.startswith("columns "):
        return None
    try:
        return msgspec.json.decode(subject.removeprefix("columns "), type=tuple[str, str, str])
    except msgspec.DecodeError:
        return None  # The graph warns of it as damaged.


def keys_about(owners: Collection[Owner], facts: FactSet) -> Iterator[FactKey]:
    """Those stored, and those of each job's runs and declarations in any case."""
    yield from (fact.key for fact in (facts if owners else ()) if owner_of(fact.key) in owners)
    for kind, namespace, name in owners:
        for aspect in (RUNS, DECLARATIONS) if kind == "job" else ():
            yield StatementKey(SOURCE_PREFIX + namespace, name, aspect.name)
