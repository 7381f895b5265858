"""ksqlDB's statements as definitions of queries, and descriptions of their topics."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

import msgspec

from kafka_lineage.definitions import Description, Field, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet, Statement
from kafka_lineage.facts.typed import Aspect
from kafka_lineage.sources.ksqldb.catalog import Catalog, flatten
from kafka_lineage.sources.ksqldb.clients import PREFIX, find_clients
from kafka_lineage.sources.ksqldb.expressions import Relation
from kafka_lineage.sources.ksqldb.queries import Query, define, topic_of
from kafka_lineage.sources.ksqldb.scripts import run_scripts
from kafka_lineage.sources.ksqldb.statements import (
    QUERIES,
    RELATIONS,
    SAVED,
    SCRIPTS,
    SERVERS,
    SOURCE_PREFIX,
    STATES,
    ColumnInfo,
    QueryInfo,
    QueryState,
    RelationInfo,
    ServerInfo,
)
from kafka_lineage.sources.ksqldb.syntax import SqlColumn, Type
from kafka_lineage.times import ALWAYS, NEVER

T = TypeVar("T")
Info = TypeVar("Info", RelationInfo, QueryInfo)
_Finder = Callable[[str], Relation | None]


class _Held(NamedTuple):
    query: Query
    since: int = ALWAYS
    until: int = NEVER
    state: Statement[QueryState] | None = None


class _Server(NamedTuple):
    cluster: str
    service: str


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    servers, relations = _by_origin(SERVERS, facts), _by_origin(RELATIONS, facts)
    queries, states, files = _by_origin(QUERIES, facts), _by_origin(STATES, facts), _by_origin(SCRIPTS, facts)
    if not (origins := {*servers, *relations, *queries, *states, *files}):
        return
    held: list[_Held] = []
    for origin in sorted(origins - {SAVED}):
        server = _server(servers[origin], graph)
        held += _live_queries(queries[origin], facts, server, graph)
        for statement in relations[origin]:
            for since, until, value in statement.periods():
                yield from _describe(_source(statement.key.subject, value), server.cluster, since, until)

    server = _server(servers[SAVED], graph)
    described = {name: _source(name, value) for name, value in _merged(relations[SAVED], lambda info: info.topic)}
    scripts = run_scripts(files[SAVED], _registered(graph, server.cluster), described.get)
    for source in described.values():
        yield from _describe(source, server.cluster)
    for key, source in scripts.sources.items():
        yield from _describe(source, server.cluster, problem=scripts.problems[key])
    known = {
        **scripts.catalog.sources,
        **{name: s for name, s in described.items() if s.columns or name not in scripts.catalog.sources},
    }
    held += _unless_repeated(list(_saved_queries(queries[SAVED], states[SAVED], known, server, graph)), held)
    held += _unless_repeated([_Held(replace(query, cluster=server.cluster)) for query in scripts.queries], held)

    find_clients([each.query for each in held], facts, graph)
    namesakes = Counter(each.query.id for each in held if each.since == ALWAYS)
    for each in held:
        if each.since == ALWAYS and namesakes[each.query.id] == 1:
            each.query.system = ""
        yield from _with_states(each, graph)


def _by_origin(aspect: Aspect[T], facts: FactSet) -> dict[str, list[Statement[T]]]:
    """By server, and all that came from files under `SAVED`."""
    found: dict[str, list[Statement[T]]] = defaultdict(list)
    for statement in aspect.sorted(facts):
        found[SAVED if statement.key.source.startswith(SAVED) else statement.key.source].append(statement)
    return found


def _server(statements: list[Statement[ServerInfo]], graph: GraphContext) -> _Server:
    """The cluster that ksqlDB reports counts only if it is one in view; an audit log may name none."""
    info = (statements[0].value if len(statements) == 1 else None) or ServerInfo()
    reported = info.cluster_id if info.cluster_id and graph.topics(info.cluster_id) else ""
    return _Server(info.cluster or reported, info.service)


def _registered(graph: GraphContext, cluster: str) -> Callable[[str], tuple[Field, ...]]:
    return functools.cache(lambda topic: graph.fields(Ref("topic", cluster, topic)))


def _source(name: str, value: RelationInfo) -> Relation:
    def column(info: ColumnInfo) -> SqlColumn:
        return SqlColumn(info.name, Type(info.type, tuple(map(column, info.members))), info.is_key)

    columns = tuple(map(column, value.columns))
    return Relation(name, value.topic, value.kind, columns, not columns, value.windowed, value.timestamp, True)


def _describe(
    source: Relation, cluster: str, since: int = ALWAYS, until: int = NEVER, problem: str = ""
) -> Iterator[Description]:
    if topic := topic_of(source):
        yield Description(
            ref=Ref("topic", cluster, topic),
            since=since,
            until=until,
            exists=until == NEVER,  # dropping a stream leaves its topic
            fields=flatten(source.columns),
            details={f"ksqlDB {source.kind.lower()}": source.name},
            notes=(f"The columns of {source.name} could not be read: {problem}.",) if problem else (),
        )


def _query(query_id: str, value: QueryInfo, find: _Finder, server: _Server, graph: GraphContext) -> Query:
    """The SQL gives the columns. Where it is silent or unreadable, the server's own lists give the rest."""
    catalog = Catalog(_registered(graph, server.cluster), find)
    effect = catalog.run(value.sql)
    if not effect.sources and len(value.sources) == len(value.read_topics) == 1:
        effect = replace(effect, sources=(Relation(value.sources[0], value.read_topics[0]),))
    elif len(effect.sources) == len(value.read_topics) == 1 and not effect.sources[0].topic:
        catalog.sources = {effect.sources[0].name: replace(effect.sources[0], topic=value.read_topics[0])}
        effect = catalog.run(value.sql)
    sink = effect.sink or next((Relation(name) for name in value.sinks), None)
    if sink:
        listed = find(sink.name)
        sink = replace(sink, topic=next(iter(value.sink_topics), listed.topic if listed else sink.topic))
    named = {source.name for source in effect.sources}
    sources = (*effect.sources, *(catalog.find(name) for name in value.sources if name not in named))
    application_id = value.application_id or (server.service and f"{PREFIX}{server.service}query_{query_id}")
    return Query(
        id=query_id,
        sql=value.sql,
        effect=replace(effect, sink=sink, sources=sources),
        cluster=server.cluster,
        application_ids=[application_id] if application_id else [],
        read_topics=list(value.read_topics),
    )


def _live_queries(
    statements: list[Statement[QueryInfo]], facts: FactSet, server: _Server, graph: GraphContext
) -> Iterator[_Held]:
    def finder(origin: str, moment: int) -> _Finder:
        def find(name: str) -> Relation | None:
            stored = RELATIONS.get(facts, origin, name)
            value = (stored.value_at(moment) or stored.value) if stored else None
            return _source(name, value) if value else None

        return find

    for statement in statements:
        origin, query_id, _ = statement.key
        for since, until, value in statement.periods():
            query = _query(query_id, value, finder(origin, since), server, graph)
            query.system = origin.removeprefix(SOURCE_PREFIX)
            yield _Held(query, since, until, STATES.get(facts, origin, query_id))


def _merged(statements: list[Statement[Info]], key: Callable[[Info], str]) -> list[tuple[str, Info]]:
    """Each kind of reply tells a part. Those that differ in `key` are about different things."""
    merged: dict[tuple[str, str], Info] = {}
    for statement in statements:
        if value := statement.value:
            identity = statement.key.subject, key(value)
            parts = {name: part for name, part in msgspec.structs.asdict(value).items() if part}
            merged[identity] = msgspec.structs.replace(merged.get(identity, value), **parts)
    return [(subject, value) for (subject, _), value in merged.items()]


def _saved_queries(
    statements: list[Statement[QueryInfo]],
    states: list[Statement[QueryState]],
    known: dict[str, Relation],
    server: _Server,
    graph: GraphContext,
) -> Iterator[_Held]:
    merged = _merged(statements, lambda info: info.sql)
    # A list of queries alone still tells the topics of the streams that they make.
    made = {v.sinks[0]: Relation(v.sinks[0], v.sink_topics[0]) for _, v in merged if v.sinks and v.sink_topics}
    state_of = {
        state.key.subject: state for state in sorted(states, key=lambda state: bool(state.value and state.value.error))
    }
    for number, (query_id, value) in enumerate(merged):
        query = _query(query_id, value, (made | known).get, server, graph)
        query.system = f"saved reply {number + 1}"
        yield _Held(query, state=state_of.get(query_id))


def _unless_repeated(candidates: list[_Held], better: list[_Held]) -> list[_Held]:
    """A file adds nothing about a query that a server or its reply describes."""

    def essence(query: Query) -> object:
        return (
            query.id.rstrip("0123456789"),
            query.sink_topic,
            frozenset(source.name for source in query.effect.sources),
        )

    known = {essence(each.query) for each in better if each.until == NEVER}
    return [each for each in candidates if essence(each.query) not in known]


def _with_states(held: _Held, graph: GraphContext) -> Iterator[Finding]:
    definition = define(held.query, graph)
    effect = held.query.effect
    if held.since == ALWAYS and "file" not in held.query.details and effect.created and effect.sink:
        yield from _describe(effect.sink, held.query.cluster)
    changes = [version.time for version in held.state.changes()] if held.state else []
    for since, until in pairwise([held.since, *(t for t in changes if held.since < t < held.until), held.until]):
        state = (held.state.value_at(since) if held.state else None) or QueryState()
        error = {"error": state.error} if state.error else {}
        yield replace(definition, since=since, until=until, status=state.state, details={**definition.details, **error})
