"""What stored OpenLineage facts mean for the graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from lineage_core.definitions import Alias, Description, Field, Finding, Ref, Surroundings
from lineage_core.facts import Action, FactSet, Json, Statement
from lineage_core.formats.openlineage import jobs, stored
from lineage_core.formats.openlineage.facts import SOURCE_PREFIX, TOO_LARGE
from lineage_core.formats.openlineage.names import ref_of
from lineage_core.formats.openlineage.routes import namer
from lineage_core.times import ALWAYS, NEVER


def interpret(facts: FactSet, around: Surroundings) -> Iterator[Finding]:
    findings: list[Finding] = []
    renamed: dict[stored.Name, Ref] = {}
    for job in stored.stored_jobs(facts):
        findings += jobs.definitions(job, around)
        if (name := namer(job)) is not ref_of:
            renamed |= {pair: name(*pair) for pair in job.reads}

    def ref(pair: stored.Name) -> Ref:
        return renamed.get(pair) or ref_of(*pair)

    facets = stored.dataset_facets(facts)
    findings += _aliases(facets)
    findings += (_described(ref(pair), kept) for pair, kept in facets.items())
    for pair, statement in _by_dataset(facts, "ol-schema"):
        findings += _schemas(facts, statement, ref(pair), facets.get(pair, {}))
    last_read: dict[Ref, int] = defaultdict(int)
    for activity in facts.activities(Action.JOB_READ):
        read = ref((activity.key.group, activity.key.resource))
        last_read[read] = max(last_read[read], activity.history.last)
    for pair, statement in _by_dataset(facts, "ol-lifecycle"):
        findings += _lifetimes(statement, ref(pair), last_read[ref(pair)], around)
    return iter(findings)


def _by_dataset(facts: FactSet, aspect: str) -> Iterator[tuple[stored.Name, Statement]]:
    for statement in sorted(facts.statements(aspect), key=lambda statement: statement.key):
        yield (statement.key.source.removeprefix(SOURCE_PREFIX), statement.key.subject), statement


def _aliases(facets: Mapping[stored.Name, Mapping[str, Json]]) -> Iterator[Alias]:
    """A topic's symlink is a Flink SQL table, whose name means something in one session only."""
    links = {
        (ref_of(*pair), ref_of(namespace, name)): kind
        for pair, kept in facets.items()
        for namespace, name, kind in kept.get("links", ())
    }
    for (ref, other), kind in links.items():
        # Hive names a table and links its folder, and Spark does the reverse. The table's name is the better one.
        outranked = (other, ref) in links and (kind == "TABLE", other) > (links[other, ref] == "TABLE", ref)
        if ref != other and ref.type == other.type == "dataset" and not outranked:
            yield Alias(ref, other)


def _described(ref: Ref, facets: Mapping[str, Json]) -> Description:
    details = {
        "other_names": [f"{namespace} {name}" for namespace, name, _ in facets.get("links", ())],
        "last_write": facets.get("statistics"),
    }
    return Description(
        ref=ref,
        details={key: value for key, value in details.items() if value},
        owner=next(iter(facets.get("owners", ())), None),
        tags=tuple(tag for tag, column in facets.get("tags", ()) if not column),
        description=facets.get("description"),
    )


def _schemas(facts: FactSet, statement: Statement, ref: Ref, facets: Mapping[str, Json]) -> Iterator[Description]:
    tags: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for tag, column in facets.get("tags", ()):
        tags[column] += (tag,)
    for since, until, digest, listed in stored.contents(facts, statement):
        if listed == TOO_LARGE:
            yield Description(ref=ref, since=since, until=until, notes=("Its schema was too large to keep.",))
        elif listed != []:
            fields = tuple(Field(name, kind, tags[name]) for name, kind in listed or ())
            yield Description(ref=ref, since=since, until=until, fields=fields, schema_version=digest[:8])


def _lifetimes(statement: Statement, ref: Ref, last_read: int, around: Surroundings) -> Iterator[Description]:
    """Kafka itself says whether a topic exists. A dataset that is read after it was dropped is there again."""
    if ref.type == "topic" and ref.name in around.topics(around.cluster(ref.namespace)):
        return
    for index, (since, until, exists) in enumerate(stored.periods(statement)):
        if exists:
            yield Description(ref=ref, since=since, until=until, exists=True)
            continue
        if index == 0:
            yield Description(ref=ref, since=ALWAYS, until=since, exists=True)
        if until == NEVER and last_read > since:
            yield Description(ref=ref, since=last_read, exists=True)
