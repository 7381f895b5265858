"""Which of a job's inputs feed which outputs, and which columns which."""

from collections import defaultdict
from collections.abc import Callable, Collection

from kafka_lineage.definitions import ColumnLink, Ref
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.sources.openlineage.names import one_by_one, ref_of
from kafka_lineage.sources.openlineage.stored import StoredJob

Routes = tuple[tuple[Ref, Ref], ...]
Namer = Callable[[str, str], Ref]


def is_debezium(job: StoredJob) -> bool:
    return job.facets.debezium is not None or job.facets.type.integration.upper() == "DEBEZIUM"


def namer(job: StoredJob) -> Namer:
    """Debezium leaves the database out of a PostgreSQL table's name, and has it among its settings."""
    database = job.facets.debezium.database if job.facets.debezium else ""
    return (lambda namespace, name: with_database(ref_of(namespace, name), database)) if database else ref_of


def lacks_database(ref: Ref) -> bool:
    return ref.namespace.startswith("postgres://") and ref.name.count(".") == 1


def with_database(ref: Ref, database: str) -> Ref:
    return ref._replace(name=f"{database}.{ref.name}") if lacks_database(ref) else ref


def column_links(job: StoredJob, name: Namer) -> tuple[ColumnLink, ...]:
    return tuple(
        ColumnLink(name(*each), column, name(*output), target or "*", "direct" if direct else "indirect")
        for output, links in sorted(job.columns.items())
        for namespace, source, column, target, direct in links
        for each in one_by_one((namespace, source))
    )


def stated_routes(
    job: StoredJob, name: Namer, links: Collection[ColumnLink], reads: Collection[Ref], writes: Collection[Ref]
) -> Routes | None:
    """An output that says nothing of its inputs has them all, and an input that none mentions may feed any."""
    if is_debezium(job):
        return _debezium_routes(job, reads, writes)
    feeders: dict[Ref, set[Ref]] = defaultdict(set)
    for link in links:
        feeders[link.target].add(link.source)
    for route in job.facets.routes:
        feeders[name(*route[2:])].update(name(*each) for each in one_by_one(route[:2]))
    if len(writes) < 2 or not feeders:
        return None
    # Column lineage may spell an input otherwise than the list of inputs does.
    spellings = defaultdict(list)
    for source in reads:
        spellings[key_of(source)].append(source)
    feeders = {target: {s for source in named for s in spellings[key_of(source)]} for target, named in feeders.items()}
    unmentioned = set(reads).difference(*feeders.values())
    places = {source: place for place, source in enumerate(reads)}

    def inputs(target: Ref) -> Collection[Ref]:
        if target not in feeders:
            return reads
        return sorted(unmentioned | feeders[target], key=places.__getitem__)

    return tuple((source, target) for target in writes for source in inputs(target))


def fully_mapped(links: Collection[ColumnLink], reads: Collection[Ref]) -> frozenset[Ref]:
    """An input that no column is said to come from was still read for something, such as a join."""
    mentioned = {key_of(link.source) for link in links}
    return frozenset(link.target for link in links) if mentioned.issuperset(map(key_of, reads)) else frozenset()


def _debezium_routes(job: StoredJob, tables: Collection[Ref], topics: Collection[Ref]) -> Routes:
    """Its events name tables and topics apart. Only the default name of a table's topic ties the two."""
    prefix = (job.facets.debezium.prefix if job.facets.debezium else "") or job.name.rpartition(".")[0]
    by_name = defaultdict(list)
    for topic in topics:
        by_name[topic.name].append(topic)
    return tuple(
        (table, topic)
        for table in tables
        for short in dict.fromkeys((table.name, ".".join(table.name.split(".")[-2:])))
        for topic in by_name.get(f"{prefix}.{short}", ())
    )
