"""What stored OpenLineage facts mean for the graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from kafka_lineage.definitions import Alias, Description, Field, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.openlineage import jobs, stored
from kafka_lineage.sources.openlineage.lifetimes import lifetimes
from kafka_lineage.sources.openlineage.names import one_by_one, ref_of
from kafka_lineage.sources.openlineage.routes import lacks_database, with_database
from kafka_lineage.sources.openlineage.statements import RENAMED, DatasetFacets, Name, Pairs


def define_jobs(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    for job in stored.stored_jobs(facts):
        yield from jobs.definitions(job, graph)


def describe_datasets(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    @cache
    def ref(pair: Name) -> Ref:
        """A Debezium job that reads a table may know the database that its name leaves out."""
        named = ref_of(*pair)
        for settings in stored.debezium_readers(facts, pair) if lacks_database(named) else ():
            named = with_database(ref_of(*pair), settings.database)
        return named

    findings: list[Finding] = []
    facets = stored.dataset_facets(facts)
    findings += _earlier_names(facts, facets)
    findings += _aliases(facets)
    findings += (_described(ref(each), kept) for pair, kept in facets.items() for each in one_by_one(pair))
    for pair, since, until, schema in stored.schemas(facts):
        for each in map(ref, one_by_one(pair)):
            if schema.too_large:
                notes = ("Its schema was too large to keep.",)
                findings.append(Description(ref=each, since=since, until=until, notes=notes))
            elif schema.fields:
                fields, version = _fields(schema.fields, facets.get(pair) or DatasetFacets()), schema.signature[:8]
                findings.append(Description(ref=each, since=since, until=until, fields=fields, schema_version=version))
    findings += lifetimes(facts, graph, ref)
    return iter(findings)


def _earlier_names(facts: FactSet, facets: dict[Name, DatasetFacets]) -> list[Alias]:
    """Adds to each dataset's links those that its newest event left out. One that it replaced is only a doubt."""
    newest = {pair: kept.links for pair, kept in facets.items() if kept.links}
    doubts = []
    for pair, link in stored.other_names(facts):
        ref, other, current = ref_of(*pair), ref_of(*link[:2]), newest.get(pair, ())
        if link in current:
            continue
        if link[2] == RENAMED:
            doubts.append(Alias(ref, other, f"{other.name} was renamed to {ref.name}."))
        elif not any((ref_of(*now[:2]).namespace, now[2]) == (other.namespace, link[2]) for now in current):
            facets.setdefault(pair, DatasetFacets()).links += (link,)
        elif ref.type == other.type == "dataset":
            reason = f"An earlier event gave {other.name} as another name of {ref.name}."
            doubts += (Alias(ref, other, reason), Alias(other, ref, reason))
    return doubts


def _aliases(facets: Mapping[Name, DatasetFacets]) -> Iterator[Alias]:
    """A topic's symlink is a Flink SQL table, whose name means something in one session only."""
    for pair, kept in facets.items():
        ref = ref_of(*pair)
        for other, kind in {ref_of(namespace, name): kind for namespace, name, kind in kept.links}.items():
            if ref != other and ref.type == other.type == "dataset":
                yield Alias(ref, other, to_table=kind == "TABLE")


def _described(ref: Ref, facets: DatasetFacets) -> Description:
    details = {
        "other_names": [f"{namespace} {name}" for namespace, name, _ in facets.links],
        "last_write": facets.statistics,
    }
    return Description(
        ref=ref,
        details={key: value for key, value in details.items() if value},
        owner=next(iter(facets.owners), None),
        tags=tuple(tag for tag, column in facets.tags if not column),
        description=facets.description,
    )


def _fields(listed: Pairs, facets: DatasetFacets) -> tuple[Field, ...]:
    tags: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for tag, column in facets.tags:
        tags[column] += (tag,)
    return tuple(Field(name, kind, tags[name]) for name, kind in listed)
