"""Which job, and which dataset, a stored fact speaks of. So a run costs the same however many jobs there are."""

import msgspec

from kafka_lineage.definitions import Part
from kafka_lineage.facts import Action, ActivityKey, FactKey
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.sources.openlineage.facts import JOB_ACTIONS, SOURCE_PREFIX
from kafka_lineage.sources.openlineage.names import ref_of
from kafka_lineage.sources.openlineage.statements import (
    DATASET_FACETS,
    DECLARATIONS,
    JOB_FACETS,
    LIFECYCLES,
    OTHER_NAMES,
    PROGRESS,
    RUNS,
)


def job_of(key: FactKey) -> Part | None:
    if isinstance(key, ActivityKey):
        return (key.cluster, key.normalised_id) if key.action in JOB_ACTIONS else None
    source, name, kind = key
    if kind == JOB_FACETS.name:
        facet, _, name = name.partition(" ")
        if facet == "columns":
            try:
                name = msgspec.json.decode(name, type=tuple[str, str, str])[0]
            except msgspec.DecodeError:
                return None
    elif kind not in (RUNS.name, DECLARATIONS.name, PROGRESS.name):
        return None
    return source.removeprefix(SOURCE_PREFIX), name


def dataset_of(key: FactKey) -> Part | None:
    if isinstance(key, ActivityKey):
        if key.action is Action.SCHEMA:
            return _dataset(key.cluster, key.normalised_id)
        return _dataset(key.group, key.resource) if key.action in (Action.JOB_READ, Action.JOB_WRITE) else None
    source, name, kind = key
    if kind in (DATASET_FACETS.name, OTHER_NAMES.name):
        name = name.partition(" ")[2]
    elif kind != LIFECYCLES.name:
        return None
    return _dataset(source.removeprefix(SOURCE_PREFIX), name)


def _dataset(namespace: str, name: str) -> Part:
    """The same for all its spellings, and whether or not Debezium has left its database out."""
    _, space, name = key_of(ref_of(namespace, name))
    return space, ".".join(name.split(".")[-2:]) if space.startswith(("postgres://", "redshift://")) else name
