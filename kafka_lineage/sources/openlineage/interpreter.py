"""What stored OpenLineage facts mean for the graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from kafka_lineage.definitions import Alias, Description, Field, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.openlineage import jobs, stored
from kafka_lineage.sources.openlineage.lifetimes import lifetimes
from kafka_lineage.sources.openlineage.names import one_by_one, ref_of
from kafka_lineage.sources.openlineage.routes import namer
from kafka_lineage.sources.openlineage.statements import RENAMED, DatasetFacets, Name, Pairs


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    findings: list[Finding] = []
    renamed: dict[Name, Ref] = {}
    for job in stored.stored_jobs(facts):
        findings += jobs.definitions(job, graph)
        if (name := namer(job)) is not ref_of:
            renamed |= {pair: name(*pair) for pair in job.reads}

    def ref(pair: Name) -> Ref:
        return renamed.get(pair) or ref_of(*pair)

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
    links = {
        (ref_of(*pair), ref_of(namespace, name)): kind
        for pair, kept in facets.items()
        for namespace, name, kind in kept.links
    }
    for (ref, other), kind in links.items():
        # Hive names a table and links its folder, and Spark does the reverse. The table's name is the better one.
        outranked = (other, ref) in links and (kind == "TABLE", other) > (links[other, ref] == "TABLE", ref)
        if ref != other and ref.type == other.type == "dataset" and not outranked:
            yield Alias(ref, other)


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
