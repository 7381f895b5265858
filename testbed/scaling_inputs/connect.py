"""Connectors."""

import json
from collections.abc import Mapping

from kafka_lineage.facts import Json
from testbed.scaling_inputs.sample import Sample, case, each, lines, numbered, through, traffic


def connector(name: str, kind: str, settings: Mapping[str, str]) -> Json:
    return {"name": name, "config": {"connector.class": kind, **settings}}


def sink(name: str, settings: Mapping[str, str]) -> Json:
    return connector(name, "ElasticsearchSinkConnector", {"connection.url": "http://es:9200", **settings})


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
