"""Files of Flink SQL as definitions of jobs, and descriptions of their topics and datasets."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kafka_lineage.definitions import Claim, ColumnLink, Definition, Description, Field, Finding, Flow, GraphContext
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.flink_sql.catalog import CatalogTable, Insert, sessions
from kafka_lineage.sources.flink_sql.connectors import Places, is_kafka
from kafka_lineage.sources.flink_sql.query import InputColumn, Rows
from kafka_lineage.sources.flink_sql.statements import SCRIPTS

_CLIENT_OPTIONS = ("properties.group.id", "properties.client.id.prefix", "sink.transactional-id-prefix")


def name_topics(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    tables = _declared(facts)
    places = Places(tables, facts, graph)
    for table in tables:
        for ref in places.named_topics(table):
            yield Description(ref=ref, exists=True, fields=_fields(table), details={"Flink table": table.name[-1]})


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    scripts = SCRIPTS.sorted(facts)
    if not scripts:
        return
    places = Places(_declared(facts), facts, graph)
    running = {job.name: job for job in graph.definitions("flink-job")}
    jobs: list[tuple[str, list[Insert], Definition]] = []
    for script, session in zip(scripts, sessions(scripts), strict=True):
        inserts: dict[int, list[Insert]] = {}
        for step in session.run(script.value or ()):
            inserts.setdefault(step.job, []).append(session.follow(step))
        stem = re.sub(r"(\.(sql|txt|gz))+$", "", script.key.subject, flags=re.I).strip("-") or "Flink SQL"
        for own in inserts.values():
            targets = ", ".join(dict.fromkeys(insert.step.name[-1] for insert in own))
            name = own[0].step.job_name or (stem if len(inserts) == 1 else f"{stem}: {targets}")
            jobs.append((script.key.source, own, _define(name, script.key.subject, own, places)))
    namesakes = Counter(name for name, _ in {(job.name, source) for source, _, job in jobs})
    for source, own, job in jobs:
        default_name = "insert-into_" + ",".join(".".join(insert.targets[0].name) for insert in own)
        if live := running.get(own[0].step.job_name or default_name):
            yield replace(job, name=live.name, system=live.system, status=live.status)
        else:
            yield replace(job, system=source if namesakes[job.name] > 1 else "")
        for table in (table for insert in own for table in (*insert.sources, *insert.targets)):
            for flow in () if is_kafka(table) else places.flows(table, []):
                if flow.certain and (fields := _fields(table)):
                    yield Description(ref=flow.ref, fields=fields)


def _declared(facts: FactSet) -> list[CatalogTable]:
    scripts = SCRIPTS.sorted(facts)
    tables = []
    for script, session in zip(scripts, sessions(scripts), strict=True):
        list(session.run(script.value or ()))
        tables += session.declared
    return tables


def _fields(table: CatalogTable) -> tuple[Field, ...]:
    return tuple(Field(column.name, column.type) for column in table.columns if column.kind in ("physical", "field"))


def _define(name: str, file: str, inserts: list[Insert], places: Places) -> Definition:
    notes: list[str] = []
    reads: list[Flow] = []
    writes: list[Flow] = []
    routes, links, untraced = [], [], set()
    for insert in inserts:
        inputs = [places.flows(table, notes) for table in insert.sources]
        outputs = [flow for table in insert.targets for flow in places.flows(table, notes)]
        reads += (flow for flows in inputs for flow in flows)
        writes += outputs
        routes += [(flow.ref, output.ref) for flows in inputs for flow in flows for output in outputs]
        filled = _filled(insert, insert.rows) if insert.rows else None
        if filled is None:
            problem = insert.problem or "the query and the table differ in their number of columns"
            notes.append(f"The columns of {insert.step.name[-1]} are not known: {problem}.")
            untraced |= {output.ref for output in outputs}
        links += [
            ColumnLink(flow.ref, origin.column, output.ref, column, "direct" if origin.is_direct else "indirect")
            for column, origin in filled or ()
            for flow in inputs[origin.table]
            for output in outputs
        ]
    tables = [table for insert in inserts for table in (*insert.sources, *insert.targets)]
    clients = {table.options[key] for table in tables for key in _CLIENT_OPTIONS if table.options.get(key)}
    groups = {group for insert in inserts for t in insert.sources if (group := t.options.get("properties.group.id"))}
    claims = [Claim("group", group) for group in sorted(groups)]
    claims += [Claim("client", client + end) for client in sorted(clients) for end in ("", "-enumerator-admin-client")]
    return Definition(
        type="flink-job",
        name=name,
        system="",
        cluster=next((places.cluster(table) for table in tables if is_kafka(table)), ""),
        reads=tuple(dict.fromkeys(reads)),
        writes=tuple(dict.fromkeys(writes)),
        routes=tuple(dict.fromkeys(routes)),
        columns=tuple(dict.fromkeys(links)),
        columns_known=frozenset(flow.ref for flow in writes if flow.certain) - untraced,
        claims=tuple(claims),
        sql="\n".join(f"INSERT INTO {'.'.join(insert.step.name)}\n{insert.step.query};" for insert in inserts),
        details={"file": file},
        notes=tuple(dict.fromkeys(notes)),
    )


def _filled(insert: Insert, rows: Rows) -> list[tuple[str, InputColumn]] | None:
    """Flink fills columns by position. One that both fills another and filters its rows is linked once, directly."""
    step, table = insert.step, insert.targets[0]
    stored = [c.name for c in table.columns if c.kind in ("physical", "metadata") and c.name not in step.partitions]
    names = [column.name for column in step.columns] or stored or [name for name, _ in rows.columns]
    if not insert.sources:
        return []
    if len(names) != len(rows.columns):
        return None
    found: dict[tuple[str, int, str], InputColumn] = {}
    for name, (_, origins) in zip(names, rows.columns, strict=True):
        for origin in sorted(origins | rows.conditions):
            found[name, origin.table, origin.column] = origin
    return [(name, origin) for (name, _, _), origin in found.items()]
