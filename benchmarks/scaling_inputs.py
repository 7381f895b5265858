"""Input for every reader at any size, with what its graph must then show."""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.audit_load import CLUSTER, event
from lineage_api.traces.database import snapshot
from lineage_api.traces.lines import parse_line
from lineage_api.traces.store import TraceStore
from lineage_core.facts import FactSet, Json
from lineage_core.formats.audit import Folder
from lineage_core.formats.export import export_chunks
from lineage_core.formats.files.loader import Loaded
from lineage_core.formats.flink.files import TRACE_FILES, with_saved_metrics
from lineage_core.formats.flink.operators import operator_graph
from lineage_core.formats.flink.replies import PLAN_MEASURE, Plan
from lineage_core.times import HOUR, format_time

START = 1_767_600_000_000
NOW = START + HOUR

Flows = set[tuple[str, str]]


@dataclass(frozen=True)
class Sample:
    files: Mapping[str, str | bytes]
    flows: Flows
    """Every edge, by the names of its ends."""
    fields: Mapping[str, int] = field(default_factory=dict)
    links: int = 0
    """Between columns."""
    owned: int = 0
    requests: int | None = None
    then: Callable[[Loaded], bool] = lambda _: True
    """Reads what the graph does not hold, and says whether that is right. It is timed too."""


Maker = Callable[[int], Sample]


class Case(NamedTuple):
    reader: str
    grows: str
    size: int
    make: Maker


CASES: list[Case] = []


def case(reader: str, grows: str, size: int) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        CASES.append(Case(reader, grows, size, make))
        return make

    return register


def lines(documents: Iterable[Json]) -> str:
    return "".join(json.dumps(document) + "\n" for document in documents)


def through(*names: str) -> Flows:
    return set(pairwise(names))


def each(count: int, *shapes: str) -> Flows:
    """That many paths, with a number in place of `#`, and the next one in place of `+`."""
    return {
        f for n in range(count) for f in through(*(s.replace("#", f"{n}").replace("+", f"{n + 1}") for s in shapes))
    }


def fetch(app: int, topic: int, at: int = START) -> str:
    return event(f"User:a{app}x", "rdkafka", "FetchConsumer", f"t{topic}", at).decode()


def traffic(topics: int) -> str:
    """Makes the topics known: `a0x` reads them all."""
    return "".join(fetch(0, topic) + "\n" for topic in range(topics))


def repeats(count: int, written: Callable[[int, int, int], str] = fetch) -> list[str]:
    return [written(n % 10, n % 10, START + n) for n in range(count)]


def repeated(count: int, content: str | bytes) -> Sample:
    return Sample({"audit": content}, each(min(count, 10), "t#", "a#x"), requests=count)


@case("Audit, Confluent", "lines", 8000)
def audit_lines(count: int) -> Sample:
    return repeated(count, "\n".join(repeats(count)))


@case("Audit, gzipped UTF-16", "lines", 4000)
def audit_packed(count: int) -> Sample:
    return repeated(count, gzip.compress("\r\n".join(repeats(count)).encode("utf-16"), 1))


@case("Audit, an array on one line", "events", 600)
def audit_array(count: int) -> Sample:
    return repeated(count, f"[{','.join(repeats(count))}]")


@case("Audit, pretty-printed", "events", 600)
def audit_pretty(count: int) -> Sample:
    return repeated(count, msgspec.json.format(f"[{','.join(repeats(count))}]"))


@case("Audit, kcat's JSON", "lines", 600)
def audit_wrapped(count: int) -> Sample:
    records = ({"topic": "audit", "offset": n, "payload": text} for n, text in enumerate(repeats(count)))
    return repeated(count, lines(records))


@case("Audit, Confluent Cloud", "lines", 800)
def audit_cloud(count: int) -> Sample:
    def request(app: int, topic: int, at: int) -> str:
        data = {
            "methodName": "kafka.Fetch",
            "cloudResources": [{"resource": {"type": "TOPIC", "resourceId": f"t{topic}"}}],
            "authenticationInfo": {"principal": {"confluentServiceAccount": {"resourceId": f"a{app}x"}}},
        }
        return json.dumps({"type": "io.confluent.kafka.server/request", "time": format_time(at), "data": data})

    return repeated(count, "\n".join(repeats(count, request)))


def redpanda(app: int, topics: Iterable[int], at: int) -> str:
    api = {"operation": "fetch", "service": {"name": "kafka rpc protocol"}}
    resources = [{"name": f"t{topic}", "type": "topic"} for topic in topics]
    actor = {"user": {"name": f"a{app}x"}}
    return json.dumps({"class_uid": 6003, "time": at, "api": api, "actor": actor, "resources": resources})


@case("Audit, Redpanda", "lines", 800)
def audit_redpanda(count: int) -> Sample:
    return repeated(count, "\n".join(repeats(count, lambda app, topic, at: redpanda(app, [topic], at))))


@case("Audit, Redpanda", "topics in one event", 300)
def audit_wide_event(count: int) -> Sample:
    return Sample({"audit": redpanda(0, range(count), START)}, each(count, "t#", "a0x"), requests=count)


@case("Authorizer log", "lines", 800)
def authorizer_log(count: int) -> Sample:
    def decision(app: int, topic: int, at: int) -> str:
        return (
            f"[{format_time(at)}] DEBUG Principal = User:a{app}x is Allowed operation = READ from host = 10.0.0.1"
            f" on resource = Topic:LITERAL:t{topic} for request = Fetch with resourceRefCount = 1"
        )

    return repeated(count, "\n".join(repeats(count, decision)))


@case("Audit", "applications", 100)
def audit_applications(count: int) -> Sample:
    return Sample({"audit": "\n".join(fetch(n, n) for n in range(count))}, each(count, "t#", "a#x"), requests=count)


@case("Audit", "files", 80)
def audit_files(count: int) -> Sample:
    files = {f"audit.{n}": text for n, text in enumerate(repeats(count))}
    return Sample(files, each(min(count, 10), "t#", "a#x"), requests=count)


@case("Audit", "kilobytes in one event", 1500)
def audit_long_event(count: int) -> Sample:
    return repeated(1, json.dumps(json.loads(fetch(0, 0)) | {"notes": ["x" * 96] * (10 * count)}, indent=1))


def connector(name: str, kind: str, settings: Mapping[str, str]) -> Json:
    return {"name": name, "config": {"connector.class": kind, **settings}}


def sink(name: str, settings: Mapping[str, str]) -> Json:
    return connector(name, "ElasticsearchSinkConnector", {"connection.url": "http://es:9200", **settings})


def numbered(shape: str, count: int, between: str = ",") -> str:
    return between.join(shape.replace("#", str(n)) for n in range(count))


@case("Connect", "connectors", 60)
def connectors(count: int) -> Sample:
    listing = {f"c{n}": {"info": sink(f"c{n}", {"topics": f"T{n}"})} for n in range(count)}
    return Sample({"connect": json.dumps(listing)}, each(count, "T#", "c#", "t#"))


@case("Connect", "patterns and topics", 50)
def connector_patterns(count: int) -> Sample:
    sinks = lines(connector(f"c{n}", "ArchiveSinkConnector", {"topics.regex": rf"t{n}(\..*)?"}) for n in range(count))
    return Sample({"connect": sinks, "audit": traffic(count)}, each(count, "t#", "c#") | each(count, "t#", "a0x"))


@case("Connect, properties", "topics of one sink", 200)
def connector_topics(count: int) -> Sample:
    topics = numbered("T#", count, ",\\\n  ")
    text = f"name=c\nconnector.class=ElasticsearchSinkConnector\nconnection.url=http://es:9200\ntopics={topics}\n"
    return Sample({"connect": text}, each(count, "T#", "c", "t#"))


@case("Connect", "entries of a table map", 150)
def connector_map(count: int) -> Sample:
    settings = {"topics": numbered("t#", count), "snowflake.topic2table.map": numbered("t#:X#", count)}
    place = {"snowflake.url.name": "a", "snowflake.database.name": "D", "snowflake.schema.name": "S"}
    text = lines([connector("c", "SnowflakeSinkConnector", settings | place)])
    return Sample({"connect": text}, each(count, "t#", "c", "D.S.X#"))


@case("Connect", "tables of one Debezium", 80)
def connector_tables(count: int) -> Sample:
    settings = {"database.hostname": "db", "database.dbname": "d", "topic.prefix": "p"}
    source = connector("c", "PostgresConnector", settings | {"table.include.list": numbered("s.t#", count)})
    active = {"c": {"topics": numbered("p.s.t#", count).split(",")}}
    return Sample({"connect": lines([source, active])}, each(count, "d.s.t#", "c", "p.s.t#"))


@case("Connect", "transforms of one sink", 100)
def connector_transforms(count: int) -> Sample:
    settings = {"topics": "T0", "transforms": numbered("r#", count)}
    for n in range(count):
        step = {"type": "org.apache.kafka.connect.transforms.RegexRouter", "regex": f"T{n}", "replacement": f"T{n + 1}"}
        settings |= {f"transforms.r{n}.{key}": value for key, value in step.items()}
    return Sample({"connect": lines([sink("c", settings)])}, through("T0", "c", f"t{count}"))


@case("Connect", "fields that are renamed", 200)
def connector_renames(count: int) -> Sample:
    step = {
        "transforms": "r",
        "transforms.r.type": "ReplaceField$Value",
        "transforms.r.renames": numbered("a#:b#", count),
    }
    return Sample({"connect": lines([sink("c", {"topics": "T", **step})])}, through("T", "c", "t"))


@case("Connect", "topics of one mirror", 100)
def mirror_topics(count: int) -> Sample:
    text = "clusters=a,b\na.bootstrap.servers=a:9092\nb.bootstrap.servers=b:9092\na->b.enabled=true\n"
    flows = each(count, "t#", "MirrorSourceConnector", "a.t#")
    return Sample({"mm2": f"{text}a->b.topics={numbered('t#', count)}"}, flows)


def stream(name: str, columns: str = "id INT KEY") -> str:
    return f"CREATE STREAM {name} ({columns}) WITH (kafka_topic='{name}', format='json');\n"


def chain(count: int) -> list[str]:
    return [stream("S0"), *(f"CREATE STREAM S{n + 1} AS SELECT * FROM S{n};\n" for n in range(count))]


@case("ksqlDB SQL", "statements", 50)
def sql_statements(count: int) -> Sample:
    return Sample({"a.sql": "".join(chain(count))}, each(count, "S#", "CSAS_S+_#", "S+"))


@case("ksqlDB SQL", "files", 40)
def sql_files(count: int) -> Sample:
    files = {f"V{n}.sql": text for n, text in enumerate(chain(count))}
    return Sample(files, each(count, "S#", "CSAS_S+_0", "S+"))


@case("ksqlDB SQL", "replaced queries", 80)
def sql_replacements(count: int) -> Sample:
    again = numbered("CREATE OR REPLACE STREAM X# AS SELECT * FROM S0;", count, "\n")
    flows = {flow for n in range(count) for flow in through("S0", f"CSAS_X{n}_{count + n}", f"X{n}")}
    return Sample({"a.sql": stream("S0") + again + again}, flows)


@case("ksqlDB SQL", "columns of one query", 200)
def sql_columns(count: int) -> Sample:
    query = f"CREATE STREAM X AS SELECT id, {numbered('c# + 1', count)} FROM S;"
    text = stream("S", f"id INT KEY, {numbered('c# INT', count)}") + query
    return Sample({"a.sql": text}, through("S", "CSAS_X_0", "X"), {"X": count + 1}, count + 1)


@case("ksqlDB SQL", "members of one struct", 300)
def sql_members(count: int) -> Sample:
    text = stream("S", f"id INT KEY, s STRUCT<{numbered('c# INT', count)}>")
    query = "CREATE STREAM X AS SELECT id, s->* FROM S;"
    return Sample({"a.sql": text + query}, through("S", "CSAS_X_0", "X"), {"X": count + 1}, count + 1)


def described(name: str) -> Json:
    return {"name": name, "topic": name, "fields": [{"name": "ID", "type": "KEY", "schema": {"type": "INTEGER"}}]}


@case("ksqlDB replies", "queries", 60)
def ksql_replies(count: int) -> Sample:
    queries = [{"id": f"Q{n}X", "statementText": sql} for n, sql in enumerate(chain(count)[1:])]
    sources = [described(f"S{n}") for n in range(count + 1)]
    replies = [
        {"@type": "query_descriptions", "queryDescriptions": queries},
        {"@type": "source_descriptions", "sourceDescriptions": sources},
    ]
    return Sample({"ksql": json.dumps(replies)}, each(count, "S#", "Q#X", "S+"))


@case("Streams topology", "sources", 300)
def topology(count: int) -> Sample:
    text = numbered("Sub-topology: #\n Source: KSTREAM-SOURCE-# (topics: [t#])\n  --> Project\n", count, "")
    query = {"id": "Q", "sinks": ["X"], "sinkKafkaTopics": ["X"], "topology": text}
    return Sample(
        {"ksql": lines([{"@type": "queryDescription", "queryDescription": query}])}, each(count, "t#", "Q", "X")
    )


def subject(topic: int, kind: str, schema: str) -> Json:
    return {"subject": f"t{topic}-value", "version": 1, "schemaType": kind, "schema": schema}


def record(name: str, fields: Iterable[tuple[str, Json]]) -> Json:
    return {"type": "record", "name": name, "fields": [{"name": name, "type": kind} for name, kind in fields]}


def one_schema(kind: str, schema: str, fields: int) -> Sample:
    return Sample({"schema": lines([subject(0, kind, schema)]), "audit": traffic(1)}, {("t0", "a0x")}, {"t0": fields})


@case("Schema Registry", "subjects", 100)
def subjects(count: int) -> Sample:
    schemas = lines(subject(n, "AVRO", json.dumps(record(f"R{n}", [("id", "int")]))) for n in range(count))
    fields = {f"t{n}": 1 for n in range(count)}
    return Sample({"schemas": schemas, "audit": traffic(count)}, each(count, "t#", "a0x"), fields)


@case("Avro", "records in one schema", 240)
def avro(count: int) -> Sample:
    schema = record("R", ((f"f{n}", record(f"R{n}", [("id", "int")])) for n in range(count)))
    return one_schema("AVRO", json.dumps(schema), 2 * count)


@case("Avro under ksqlDB's `*`", "fields", 300)
def inferred_columns(count: int) -> Sample:
    schema = subject(0, "AVRO", json.dumps(record("R", ((f"f{n}", "int") for n in range(count)))))
    sql = "CREATE STREAM S (id INT KEY) WITH (kafka_topic='t0', format='avro'); CREATE STREAM X AS SELECT * FROM S;"
    return Sample(
        {"schema": lines([schema]), "a.sql": sql}, through("t0", "CSAS_X_0", "X"), {"X": count + 1}, count + 1
    )


@case("JSON Schema", "definitions in one schema", 240)
def json_schema(count: int) -> Sample:
    definitions = {f"d{n}": {"properties": {"id": {"type": "integer"}}} for n in range(count)}
    schema = {"properties": {f"f{n}": {"$ref": f"#/$defs/d{n}"} for n in range(count)}, "$defs": definitions}
    return one_schema("JSON", json.dumps(schema), 2 * count)


@case("Protobuf", "messages in one schema", 240)
def protobuf(count: int) -> Sample:
    schema = (
        f"message R {{ {numbered('M# f# = 1#;', count, ' ')} }} {numbered('message M# { int32 id = 1; }', count, ' ')}"
    )
    return one_schema("PROTOBUF", schema, 2 * count)


def table(name: str, **facets: Json) -> Json:
    return {"namespace": "postgres://db:5432", "name": name, "facets": facets}


def run_event(job: str, inputs: list[Json], outputs: list[Json], run: int = 0, **facets: Json) -> Json:
    return {
        "eventType": "COMPLETE",
        "eventTime": format_time(START + run),
        "run": {"runId": f"run-{run}"},
        "job": {"namespace": "etl", "name": job, "facets": facets},
        "inputs": inputs,
        "outputs": outputs,
    }


@case("OpenLineage", "jobs", 80)
def jobs(count: int) -> Sample:
    events = (run_event(f"j{n}", [table(f"d{n}")], [table(f"d{n + 1}")]) for n in range(count))
    return Sample({"events": lines(events)}, each(count, "d#", "j#", "d+"))


@case("OpenLineage", "runs of one job", 250)
def runs(count: int) -> Sample:
    events = (run_event("j", [table("a")], [table("b")], run) for run in range(count))
    return Sample({"events": lines(events)}, through("a", "j", "b"))


def copied(source: str, columns: Iterable[str]) -> Json:
    return {"fields": {name: {"inputFields": [{**table(source), "field": name}]} for name in columns}}


@case("OpenLineage", "datasets of one job", 150)
def datasets(count: int) -> Sample:
    outputs = [table(f"b{n}", columnLineage=copied(f"a{n}", ["id"])) for n in range(count)]
    events = [run_event("j", [table(f"a{n}") for n in range(count)], outputs)]
    return Sample({"events": lines(events)}, each(count, "a#", "j", "b#"), links=count)


@case("OpenLineage", "columns of one dataset", 450)
def columns(count: int) -> Sample:
    names = numbered("c#", count).split(",")
    output = table("b", schema={"fields": [{"name": name} for name in names]}, columnLineage=copied("a", names))
    events = [run_event("j", [table("a")], [output])]
    return Sample({"events": lines(events)}, through("a", "j", "b"), {"b": count}, count)


def flink_job(number: int, inputs: list[list[int]]) -> Json:
    """`inputs` has each vertex's."""
    counts = {"read-records": 1, "read-records-complete": True, "write-records": 1, "write-records-complete": True}
    vertices = [{"id": f"v{n}", "name": f"op{n}", "parallelism": 1, "metrics": counts} for n in range(len(inputs))]
    nodes = [
        {"id": f"v{n}", "description": f"op{n}<br/>", "inputs": [{"id": f"v{source}"} for source in sources]}
        for n, sources in enumerate(inputs)
    ]
    identity = {"jid": f"{number:08x}", "name": f"j{number}x", "state": "RUNNING"}
    return identity | {"vertices": vertices, "plan": {"nodes": nodes}}


def source_metric(topic: int) -> Json:
    return {"id": f"op0.KafkaSourceReader.topic.t{topic}.partition.0.currentOffset"}


@case("Flink replies", "jobs and their clients", 40)
def flink_jobs(count: int) -> Sample:
    files = {f"{n}/job": lines([flink_job(n, [[], [0]]), source_metric(n)]) for n in range(count)}
    reads = (event(f"User:u{n}", f"j{n}x-0", "FetchConsumer", f"t{n}", START) for n in range(count))
    return Sample({**files, "audit": b"\n".join(reads)}, each(count, "t#", "j#x"))


def flink_plan(inputs: list[list[int]]) -> Sample:
    def has_every_edge(loaded: Loaded) -> bool:
        [reading] = loaded.facts.readings(PLAN_MEASURE)
        operators, edges = operator_graph(with_saved_metrics(msgspec.convert(reading.value, Plan), loaded.facts))
        return len(operators) == len(inputs) and len(edges) == sum(map(len, inputs))

    files = {f"m{n}": lines([{"id": f"op{n}.numRecordsIn", "sum": 1, "avg": 1, "max": 1}]) for n in range(len(inputs))}
    return Sample(
        {"job": lines([flink_job(0, inputs), source_metric(0)]), **files}, {("t0", "j0x")}, then=has_every_edge
    )


@case("Flink plan", "vertices in a row", 60)
def flink_row(count: int) -> Sample:
    return flink_plan([[], *([n] for n in range(count))])


@case("Flink plan", "joins with one vertex", 60)
def flink_fan(count: int) -> Sample:
    return flink_plan([[], [], *([0, 1] for _ in range(count))])


def flink_trace(parents: list[list[int]]) -> Sample:
    def is_stored(loaded: Loaded) -> bool:
        [path] = loaded.set_aside[TRACE_FILES]
        with tempfile.TemporaryDirectory() as folder, closing(TraceStore(Path(folder, "traces"))) as store:
            store.add(map(parse_line, path.read_bytes().splitlines()))
            with snapshot(store.path) as database:
                return bool(database.execute("SELECT count(*) FROM events").fetchone()[0] == len(parents))

    common = {"v": 1, "run": "r", "time": START}
    events = (
        common | {"kind": "record", "op": "1", "id": f"{n:016x}", "parents": [f"{parent:016x}" for parent in own]}
        for n, own in enumerate(parents)
    )
    return Sample({"trace": lines([common | {"kind": "job", "name": "j"}, *events])}, set(), then=is_stored)


@case("Flink trace", "events", 2000)
def trace_events(count: int) -> Sample:
    return flink_trace([[], *([n] for n in range(count))])


@case("Flink trace", "parents of one event", 2000)
def trace_parents(count: int) -> Sample:
    return flink_trace([*([] for _ in range(count)), list(range(count))])


@case("Export", "facts", 300)
def export(count: int) -> Sample:
    folder = Folder()
    folder.add("audit", range(count), traffic(count).encode().splitlines(), NOW)
    return Sample(
        {"export": b"".join(export_chunks(FactSet(folder.take_all())))}, each(count, "t#", "a0x"), requests=count
    )


@case("lineage.toml", "rules and clients", 60)
def rules(count: int) -> Sample:
    text = numbered('[[applications]]\nname = "app#"\nprincipal = "User:a#x"\n', count, "")
    audit = "\n".join(fetch(n, n) for n in range(count))
    return Sample({"lineage.toml": text, "audit": audit}, each(count, "t#", "app#"))


@case("lineage.toml", "labels and topics", 100)
def labels(count: int) -> Sample:
    text = numbered('[[labels]]\nmatch = ["topic:t#", "topic:t#.*"]\nowner = "o#"\ninternal = false\n', count, "")
    return Sample({"lineage.toml": text, "audit": traffic(count)}, each(count, "t#", "a0x"), owned=count)


@case("lineage.toml", "topics of one mirror", 100)
def mirrored(count: int) -> Sample:
    topics = numbered('"t#"', count)
    text = f'[[mirrors]]\nsource = "{CLUSTER}"\ntarget = "b"\nprefix = "a."\ntopics = [{topics}]\n'
    flows = each(count, "t#", "a0x") | each(count, "t#", f"{CLUSTER}->b", "a.t#")
    return Sample({"lineage.toml": text, "audit": traffic(count)}, flows)
