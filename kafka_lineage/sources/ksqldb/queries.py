"""A query, however it was learned of, as a definition."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field

from kafka_lineage.definitions import Claim, ColumnLink, Definition, Flow, GraphContext, Ref
from kafka_lineage.facts import Json
from kafka_lineage.sources.ksqldb.catalog import Effect
from kafka_lineage.sources.ksqldb.expressions import Origin, Relation, Value
from kafka_lineage.sources.ksqldb.query import Analysis, Output
from kafka_lineage.sources.ksqldb.text import VARIABLE, names_like


@dataclass(slots=True, kw_only=True)
class Query:
    """A persistent query, from a server, a saved reply or a SQL file."""

    id: str
    sql: str
    effect: Effect
    cluster: str = ""
    system: str = ""
    application_ids: list[str] = field(default_factory=list)
    read_topics: list[str] = field(default_factory=list)
    """As its topology lists them."""
    details: dict[str, Json] = field(default_factory=dict)

    @property
    def sink_topic(self) -> str | None:
        return topic_of(self.effect.sink) if self.effect.sink else None

    @property
    def source_topics(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*map(topic_of, self.effect.sources), *self.read_topics])))


def topic_of(source: Relation) -> str | None:
    """None also where a variable has no value."""
    return source.topic if source.topic and "${" not in source.topic else None


def _remedy(source: Relation) -> str:
    if variable := VARIABLE.search(source.topic or source.name):
        return f"the variable {variable[0]} is not defined, so DEFINE it at the top of the file"
    return "give its CREATE statement, or SHOW STREAMS and SHOW TABLES"


def define(query: Query, graph: GraphContext) -> Definition:
    effect = query.effect

    def topic(name: str) -> Ref:
        return Ref("topic", query.cluster, name)

    reads = [Flow(topic(name)) for name in query.source_topics]
    writes = [Flow(topic(query.sink_topic))] if query.sink_topic else []
    notes = [f"Its SQL could not be read ({effect.problem}), so its columns are not known."] if effect.problem else []
    unplaced = [source for source in effect.sources if not topic_of(source)]
    for source, flows in [*((s, reads) for s in unplaced if not query.read_topics), (effect.sink, writes)]:
        if source and not topic_of(source):
            notes.append(f"The topic of {source.name} is not known; {_remedy(source)}.")
            alike = sorted(names_like(source.topic or source.name, graph.topics(query.cluster)))
            flows += [Flow(topic(name), by_pattern=True, certain=False) for name in alike]
    columns: tuple[ColumnLink, ...] = ()
    is_traced = bool(effect.analysis and effect.analysis.is_traced and not unplaced)
    if effect.analysis and writes and writes[0].certain:
        columns = tuple(_links(effect.analysis, query.cluster, writes[0].ref))
        if effect.analysis.is_open:
            notes.append(
                "Not every column behind its * is known; add Schema Registry or the ksqlDB server as a source."
            )
    return Definition(
        type="ksql-query",
        name=query.id,
        system=query.system,
        cluster=query.cluster,
        reads=tuple(reads),
        writes=tuple(writes),
        columns=columns,
        columns_known=frozenset(flow.ref for flow in writes if is_traced and flow.certain),
        claims=tuple(Claim("group", name) for name in query.application_ids),
        sql=f"{query.sql};" if query.sql else None,
        details={
            "sources": [source.name for source in effect.sources],
            "sink": effect.sink.name if effect.sink else None,
            **query.details,
        },
        notes=tuple(notes),
    )


def _links(analysis: Analysis, cluster: str, sink: Ref) -> Iterator[ColumnLink]:
    """A column that both fills another and filters its rows is linked once, directly."""
    found = [(origin, *_ends(output, origin)) for output in analysis.outputs for origin in output.value.origins]
    found += [(o, (*o.path, "*") if o.is_copy else o.path, (*o.into, "*")) for o in analysis.passed_through]
    targets = [(output.name,) for output in analysis.outputs] + [("*",)] * analysis.is_open
    found += [(origin, origin.path, target) for origin in dict.fromkeys(analysis.conditions) for target in targets]
    links: dict[tuple[Ref, str, str], ColumnLink] = {}
    for origin, source_path, target_path in sorted(found, key=lambda entry: entry[0].kind):
        if name := topic_of(analysis.sources[origin.alias]):
            source, column, target = Ref("topic", cluster, name), ".".join(source_path), ".".join(target_path)
            links.setdefault((source, column, target), ColumnLink(source, column, sink, target, origin.kind))
    yield from links.values()


def _ends(output: Output, origin: Origin) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A struct that is copied is linked field by field, so that one of its fields leads to no other."""
    filled = functools.reduce(Value.member, origin.into, output.value)
    inside = ("*",) if origin.is_copy and filled.type.members else ()
    return (*origin.path, *inside), (output.name, *origin.into, *inside)
