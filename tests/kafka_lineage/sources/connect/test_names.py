"""Names that are easy to get wrong in silence: from empty settings, config providers, dots and unknown classes."""

import pytest

from kafka_lineage.config import Cluster, Config
from kafka_lineage.errors import BadInput
from tests.kafka_lineage.sources.connect.test_families import BQ, CDC, ES, MIRROR, MONGO, PG, POSTGRES, SNOW
from tests.support.definitions import connector, routes, transforms
from tests.support.saved import Saved

PROVIDED = "${file:/etc/connect/maps.properties:value}"
REPLICATOR = {"src.kafka.bootstrap.servers": "e:9092", "topic.whitelist": "a"}
ORACLE = {"oracle.server": "o", "oracle.sid": "CDB", "oracle.pdb.name": "PDB", "redo.log.topic.name": "redo"}


def test_confluent_clouds_classes_make_one_path(tmp_path):
    files = {
        "cdc": CDC | {"connector.class": "PostgresCdcSourceV2", "table.include.list": "sales.orders"},
        "lake": {"connector.class": "S3_SINK", "topics": "cdc.sales.orders", "s3.bucket.name": "b"},
        "load": {
            "connector.class": "PostgresSink",
            "topics": "cdc.sales.orders",
            "connection.host": "w",
            "db.name": "dw",
        },
    }
    found = Saved(tmp_path, files)
    assert found.affected("dataset:shop.sales.orders") == {
        *files,
        *("cdc.sales.orders", "topics/cdc.sales.orders", "dw.sales.orders"),
    }
    assert "check that its writes succeed" in found.notes("load")


@pytest.mark.parametrize(
    ("url", "settings", "table"),
    [
        ("sqlserver://s;databaseName=x", {"table.whitelist": "shop..t"}, "mssql://s:1433 shop.dbo.t"),
        ("sqlserver://s", {"catalog.pattern": "shop", "schema.pattern": "s"}, "mssql://s:1433 shop.s.t"),
        ("mysql://m/admin", {"catalog.pattern": r"my\_shop"}, "mysql://m:3306 my_shop.t"),
        ("mysql://m/admin", {"catalog.pattern": "shop%"}, "jdbc:unresolved:it t"),
        ("postgresql://p/shop", {"schema.pattern": PROVIDED}, "jdbc:unresolved:it t"),
    ],
)
def test_where_a_jdbc_source_finds_its_table(url, settings, table):
    made = connector("JdbcSource", {"connection.url": f"jdbc:{url}", "table.whitelist": "t"} | settings)
    assert routes(made) == {(table, "t")}


@pytest.mark.parametrize(
    ("topic", "settings", "table", "has_note"),
    [
        ("a.b.c", {"table.name.format": "stage.${topic}"}, "shop.stage.a", True),
        ("a.b.c.d.e", {}, "shop.a.b", True),
        ("shop.b.c", {}, "shop.b.c", False),
        ("Orders", {"quote.sql.identifiers": "never"}, "shop.public.orders", False),
    ],
)
def test_how_a_jdbc_sink_splits_a_name(topic, settings, table, has_note):
    made = connector("JdbcSink", PG | {"topics": topic} | settings)
    assert (routes(made), bool(made.notes)) == ({(topic, f"postgres://db:5432 {table}")}, has_note)


@pytest.mark.parametrize(
    ("settings", "copies"),
    [
        ({"source.cluster.alias": "", "target.cluster.alias": "", "replication.policy.separator": ""}, {"a": "a"}),
        ({"replication.policy.separator": ""}, {"a": "easta"}),
        ({"source.cluster.alias": ""}, {"a": ".a"}),
        ({"topics": "a.replica", "topics.exclude": ""}, {"a.replica": "east.a.replica"}),
        ({"topics": ""}, {}),
    ],
)
def test_an_empty_setting_of_a_mirror_takes_no_default(settings, copies):
    made = connector("MirrorSource", MIRROR | {"topics": "a"} | settings, config=Config(clusters=(Cluster(),)))
    assert routes(made) == {(f"kafka://e:9092 {topic}", f"kafka://w:9092 {copy}") for topic, copy in copies.items()}


def test_other_empty_settings_take_no_default():
    mongo = connector("MongoSource", MONGO | {"collection": "c", "topic.separator": ""})
    assert routes(mongo) == {("mongodb://m:27017 shop.c", "shopc")}
    jdbc = connector("JdbcSink", PG | {"topics": "a", "table.name.format": ""})
    assert (routes(jdbc), jdbc.notes) == (set(), ("table.name.format is empty, so what it would name is not known.",))


@pytest.mark.parametrize(
    ("connector_class", "settings", "key"),
    [
        ("SnowflakeSinkConnector", SNOW, "snowflake.topic2table.map"),
        ("BigQuerySinkConnector", BQ, "topic2TableMap"),
        ("BigQuerySinkConnector", BQ, "sanitizeTopics"),
        ("ElasticsearchSink", ES, "topic.index.map"),
        ("ElasticsearchSink", ES, "data.stream.type"),
        ("JdbcSink", PG, "topics.to.tables.mapping"),
        ("JdbcSink", PG, "table.name.format"),
        ("S3_SINK", {"s3.bucket.name": "b"}, "topics.dir"),
        ("AivenKafkaConnectS3SinkConnector", {"aws.s3.bucket.name": "b"}, "file.name.template"),
        ("ClickHouseSink", {"hostname": "c"}, "topic2TableMap"),
        ("MongoSink", MONGO, "collection"),
        ("MongoSource", MONGO | {"collection": "c"}, "topic.namespace.map"),
        ("MongoSource", MONGO | {"collection": "c"}, "topic.prefix"),
        ("JdbcSource", PG | {"table.whitelist": "t"}, "topic.prefix"),
        (POSTGRES, CDC | {"table.include.list": "public.t"}, "topic.delimiter"),
        ("MirrorSource", MIRROR, "source.cluster.alias"),
        ("MirrorSource", MIRROR, "replication.policy.separator"),
        ("MirrorSource", MIRROR, "topics"),
        ("ReplicatorSource", REPLICATOR, "topic.rename.format"),
        ("MqttSource", {"mqtt.topics": "m"}, "kafka.topic"),
        ("JdbcSink", PG, "transforms"),
    ],
)
@pytest.mark.parametrize("value", [PROVIDED, "${env:VALUE}"])
def test_a_name_that_a_config_provider_shapes_is_not_guessed(connector_class, settings, key, value):
    assert routes(connector(connector_class, {"topics": "a"} | settings))
    made = connector(connector_class, {"topics": "a"} | settings | {key: value})
    assert routes(made) == set()
    assert "config provider" in " ".join(made.notes)


@pytest.mark.parametrize(
    ("settings", "written", "copies"),
    [
        ({}, (), {"a": "a"}),
        ({"dest.kafka.bootstrap.servers": PROVIDED}, (), {"a": "a"}),
        (
            {"topic.rename.format": "${topic}.copy", "topic.regex": "b|c", "topic.blacklist": "c"},
            (),
            {"a": "a.copy", "b": "b.copy"},
        ),
        ({"topic.rename.format": "e.${topic}", "topic.regex": "x.*"}, ("e.x1", "e.y"), {"a": "e.a", "x1": "e.x1"}),
        (transforms(r=("RegexRouter", {"regex": "a", "replacement": "z"})), (), {"a": "z"}),
    ],
)
def test_what_replicator_copies(settings, written, copies):
    made = connector("ReplicatorSourceConnector", REPLICATOR | settings, written=written)
    assert routes(made) == {(f"kafka://e:9092 {topic}", copy) for topic, copy in copies.items()}


def test_a_copy_of_the_same_name_is_another_topic(tmp_path):
    found = Saved(tmp_path, {"copy": REPLICATOR | {"connector.class": "ReplicatorSourceConnector"}})
    assert [node["name"] for node in found.graph()["nodes"] if node["type"] == "topic"] == ["a", "a"]


@pytest.mark.parametrize(
    ("settings", "written", "expected"),
    [
        (
            {"table.inclusion.regex": "PDB[.]HR[.]STAFF"},
            (),
            {("PDB.HR.STAFF", "PDB.HR.STAFF"), ("PDB.HR.STAFF", "redo")},
        ),
        (
            {"table.inclusion.regex": "PDB[.]HR[.]STAFF", "table.topic.name.template": ""},
            (),
            {("PDB.HR.STAFF", "redo")},
        ),
        (
            {"table.inclusion.regex": "PDB[.].*[.]STAFF"},
            ("PDB.C__HR.STAFF",),
            {("PDB.*.STAFF", "redo"), ("PDB.C##HR.STAFF", "PDB.C__HR.STAFF")},
        ),
    ],
)
def test_what_oracle_cdc_captures(settings, written, expected):
    made = connector("OracleCdcSource", ORACLE | settings, written=written)
    assert routes(made) == {(f"oracle://o:1521 {table}", topic) for table, topic in expected}


def test_volubles_topics_are_in_the_names_of_its_settings():
    made = connector("VolubleSourceConnector", {"genv.cats.name.with": "CANARY", "genkp.owners.with": "x"})
    assert [flow.ref.name for flow in made.writes] == ["cats", "owners"]
    assert "CANARY" not in repr(made)


def test_the_ends_that_an_unknown_class_plainly_names_are_uncertain(tmp_path):
    feed = {"connector.class": "com.acme.FeedSource", "feed.queue": "pings", "feed.kafka.topic": "raw"}
    feed |= {"dlq.topic": "bad", "token.table": "CANARY", "feed.bucket": "u:CANARY@h"}
    load = PG | {"connector.class": "com.acme.LoadSink", "topics": "raw", "table.name.format": "k_${topic}"}
    found = Saved(tmp_path, {"feed": feed, "load": load})
    assert found.flows() == {("raw", "load")}
    assert found.affected("topic:raw", certain=False) == {"shop.public.k_raw"}
    assert found.affected("dataset:pings", certain=False) == {"feed", "raw", "load", "shop.public.k_raw"}
    assert "CANARY" not in repr(list(found.loaded.facts))


@pytest.mark.parametrize(
    ("url", "table"),
    [
        ("sqlserver://s;instanceName=EU;databaseName=x", "mssql://s\\eu:1433 x.dbo.t"),
        ("sqlserver://s:1444;instanceName=EU;databaseName=x", "mssql://s:1444 x.dbo.t"),
        ("jtds:sqlserver://s/x;instance=EU", "mssql://s\\eu:1433 x.dbo.t"),
        ("postgresql://p/x?options=-c%20search_path=stage,public&password=a", "postgres://p:5432 x.stage.t"),
        ("postgresql://p/x?options=-c+search_path%3DStage", "postgres://p:5432 x.stage.t"),
        ("trino://t:8080/hive/web", "trino://t:8080 hive.web.t"),
        ("ch://c:8123/x", "clickhouse://c:8123 x.t"),
        ("informix-sqli://i:9088/x:INFORMIXSERVER=a", "informix://i:9088 x.t"),
    ],
)
def test_each_drivers_way_to_name_a_server_or_schema(url, table):
    assert routes(connector("JdbcSink", {"connection.url": f"jdbc:{url}", "topics": "t"})) == {("t", table)}


def test_debezium_on_a_named_instance_is_not_on_the_default_one():
    settings = {"database.hostname": "s", "database.instance": "EU", "database.names": "x", "topic.prefix": "p"}
    made = connector("SqlServerConnector", settings | {"table.include.list": "dbo.t"})
    assert routes(made) == {("mssql://s\\eu:1433 x.dbo.t", "p.x.dbo.t")}


def test_datastaxs_sink_sends_each_topic_to_the_tables_that_are_mapped_to_it():
    mappings = {f"topic.{end}.mapping": "id=value.id" for end in ("a.b.shop.one", "a.b.shop.two", "a.crm.three")}
    settings = {"topics": "a,a.b,c", "contactPoints": "db"} | mappings
    made = connector("com.datastax.oss.kafka.sink.CassandraSinkConnector", settings)
    tables = [("a.b", "shop.one"), ("a.b", "shop.two"), ("a", "crm.three")]
    assert routes(made) == {(topic, f"cassandra://db:9042 {table}") for topic, table in tables}
    assert "No setting maps c" in " ".join(made.notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sinks:\n  a:\n    connector.class: FileStreamSink\n    topics: a # ours\n", "this is YAML"),
        ("connector.class: FileStreamSink\ntopics: a\n---\nconnector.class: S3_SINK\n", "this is YAML"),
        ('connector.class: FileStreamSink\ntopics: "a,b"\n', "no quotes"),
    ],
)
def test_yaml_is_not_taken_for_properties(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        Saved(tmp_path, {"values.yaml": text})
