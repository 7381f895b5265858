"""What stored OpenLineage facts mean for the graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from kafka_lineage.definitions import Alias, Description, Field, Finding, GraphContext, Ref
from kafka_lineage.facts import Action, FactSet, History, Statement
from kafka_lineage.sources.openlineage import jobs, stored
from kafka_lineage.sources.openlineage.facts import SOURCE_PREFIX
from kafka_lineage.sources.openlineage.names import ref_of
from kafka_lineage.sources.openlineage.routes import namer
from kafka_lineage.sources.openlineage.statements import LIFECYCLES, DatasetFacets, Name, Pairs, Stamped
from kafka_lineage.times import ALWAYS, NEVER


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
    findings += _aliases(facets)
    findings += (_described(ref(pair), kept) for pair, kept in facets.items())
    for pair, since, until, schema in stored.schemas(facts):
        if schema.too_large:
            notes = ("Its schema was too large to keep.",)
            findings.append(Description(ref=ref(pair), since=since, until=until, notes=notes))
        elif schema.fields:
            fields = _fields(schema.fields, facets.get(pair) or DatasetFacets())
            findings.append(
                Description(ref=ref(pair), since=since, until=until, fields=fields, schema_version=schema.signature[:8])
            )
    uses: dict[Ref, list[History]] = defaultdict(list)
    for activity in facts.activities(Action.JOB_READ, Action.JOB_WRITE):
        uses[ref((activity.key.group, activity.key.resource))].append(activity.history)
    for statement in LIFECYCLES.sorted(facts):
        dataset = ref((statement.key.source.removeprefix(SOURCE_PREFIX), statement.key.subject))
        findings += _lifetimes(statement, dataset, uses[dataset], graph)
    return iter(findings)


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


def _lifetimes(
    statement: Statement[Stamped[bool]], ref: Ref, uses: list[History], graph: GraphContext
) -> Iterator[Description]:
    """Kafka itself says whether a topic exists. A dataset that is used after its last drop is there again."""
    if ref.type == "topic" and ref.name in graph.topics(graph.cluster(ref.namespace)):
        return
    dropped = statement.versions[-1].time
    for index, (since, until, exists) in enumerate(stored.periods(statement)):
        if exists:
            yield Description(ref=ref, since=since, until=until, exists=True)
            continue
        if index == 0:
            yield Description(ref=ref, since=ALWAYS, until=since, exists=True)
        later = [max(start, dropped + 1) for use in uses for start, end in use.spans() if end > dropped]
        if until == NEVER and later:
            yield Description(ref=ref, since=min(later), exists=True)
