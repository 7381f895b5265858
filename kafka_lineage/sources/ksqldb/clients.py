"""Finds the clients of a query whose application id nobody told us."""

import re
from collections.abc import Sequence

from kafka_lineage.definitions import Claim, GraphContext
from kafka_lineage.facts import Action, ActivityKey, FactSet
from kafka_lineage.sources.ksqldb.queries import Query

PREFIX = "_confluent-ksql-"
_APPLICATION = re.compile(rf"({PREFIX}.*?query_([A-Za-z0-9_]+))(?:-.*)?")


def find_clients(queries: Sequence[Query], facts: FactSet, graph: GraphContext) -> None:
    """One from a file has no real number, so it takes the id of the query that was last seen doing the same."""
    lacking = [query for query in queries if not query.application_ids]
    if not lacking:
        return
    taken = {name for query in queries for name in query.application_ids}
    by_start: dict[str, list[tuple[str, str]]] = {}
    for application_id, query_id in _seen(facts):
        if application_id not in taken:
            by_start.setdefault(query_id.rstrip("0123456789"), []).append((application_id, query_id))
    for query in lacking:
        is_guessed = "file" in query.details and query.effect.id.endswith("_")
        found = [
            (application_id, query_id)
            for application_id, query_id in by_start.get(query.id.rstrip("0123456789"), ())
            if (is_guessed or query_id == query.id) and _does_the_same(query, application_id, graph, is_guessed)
        ]
        query.application_ids = [application_id for application_id, _ in found]
        query.id = found[-1][1] if found else query.id


def names_a_query(key: ActivityKey) -> bool:
    return key.normalised_id.startswith(PREFIX) or key.resource.startswith(PREFIX)


def _seen(facts: FactSet) -> list[tuple[str, str]]:
    """Application ids with their query's id, the last seen last."""
    last: dict[str, int] = {}
    for fact in facts.activities(Action.READ, Action.WRITE, Action.MEMBER, Action.COMMIT):
        for name in (fact.key.normalised_id, fact.key.resource):
            if name.startswith(PREFIX):
                last[name] = max(fact.history.last, last.get(name, 0))
    for statement in facts.statements("group"):
        last.setdefault(statement.key.subject, statement.versions[-1].time)
    matches = (_APPLICATION.fullmatch(name) for name in sorted(last, key=lambda name: (-last[name], name)))
    return list(dict.fromkeys((found[1], found[2]) for found in matches if found))[::-1]


def _does_the_same(query: Query, application_id: str, graph: GraphContext, is_guessed: bool) -> bool:
    reads, writes = (
        {topic for topic in topics if not topic.startswith(PREFIX) and not topic.endswith("ksql_processing_log")}
        for topics in graph.observed(query.cluster, Claim("group", application_id))
    )
    # An insert's id names no sink, so only its traffic tells which it is.
    if is_guessed and query.id.startswith("INSERTQUERY_") and reads != set(query.source_topics):
        return False
    return not query.sink_topic or writes <= {query.sink_topic}
