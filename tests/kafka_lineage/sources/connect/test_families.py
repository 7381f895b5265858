import random

import pytest

from kafka_lineage.sources.connect.lookup import family_of
from tests.support.definitions import connector, routes, transforms

JDBC_SINK = "io.confluent.connect.jdbc.JdbcSinkConnector"
JDBC_SOURCE = "io.confluent.connect.jdbc.JdbcSourceConnector"
POSTGRES = "io.debezium.connector.postgresql.PostgresConnector"
PG = {"connection.url": "jdbc:postgresql://db/shop"}
ES = {"connection.url": "http://es:9200"}
SNOW = {
    "snowflake.url.name": "https://org-acct.snowflakecomputing.com:443",
    "snowflake.database.name": "raw",
    "snowflake.schema.name": "kafka",
}
BQ = {"project": "p", "defaultDataset": "d"}
MONGO = {"connection.uri": "mongodb://u:p@m/?ssl=true", "database": "shop"}
CDC = {"database.hostname": "db", "database.dbname": "shop", "topic.prefix": "cdc"}

# fmt: off
SINKS = [
    (JDBC_SINK, PG, "orders", "postgres://db:5432 shop.public.orders"),
    ("JdbcSink", PG | {"table.name.format": "stage.k_${topic}"}, "orders", "postgres://db:5432 shop.stage.k_orders"),
    (JDBC_SINK, {"connection.url": "jdbc:datadirect:hive://h:10000;DatabaseName=d"}, "d.t", "hive://h:10000 d.t"),
    (JDBC_SINK, PG, "sales.orders", "postgres://db:5432 shop.sales.orders"),
    (JDBC_SINK, {"connection.url": "jdbc:postgresql://${env:HOST}/shop"}, "orders", "jdbc:unresolved:it orders"),
    ("io.debezium.connector.jdbc.JdbcSinkConnector", PG, "a.b.c", "postgres://db:5432 shop.public.a_b_c"),
    ("io.debezium.connector.jdbc.JdbcSinkConnector", PG | {"table.name.format": "${source.table}"}, "a.b.c",
     "postgres://db:5432 shop.public.c"),
    ("ElasticsearchSinkConnector", ES, "_Orders", "elasticsearch://es:9200 orders"),
    ("ElasticsearchSinkConnector", ES | {"topic.index.map": "a:b"}, "a", "elasticsearch://es:9200 b"),
    ("ElasticsearchSinkConnector", ES | {"data.stream.type": "LOGS", "data.stream.dataset": "web"}, "Hits",
     "elasticsearch://es:9200 logs-web-hits"),
    ("OpensearchSinkConnector", {"connection.url": "https://b:1, https://u:p@a:1"}, "X", "opensearch://a:1,b:1 x"),
    ("S3SinkConnector", {"s3.bucket.name": "lake"}, "orders", "s3://lake topics/orders"),
    ("S3SinkConnector", {"s3.bucket.name": "lake", "topics.dir": ""}, "orders", "s3://lake orders"),
    ("io.confluent.connect.gcs.GcsSinkConnector", {"gcs.bucket.name": "g", "topics.dir": "raw/"}, "a", "gs://g raw/a"),
    ("AzureBlobStorageSinkConnector", {"azblob.account.name": "acme", "azblob.container.name": "box"}, "a",
     "wasbs://box@acme.blob.core.windows.net topics/a"),
    ("HdfsSinkConnector", {"hdfs.url": "hdfs://nn:8020/data"}, "a", "hdfs://nn:8020 /data/topics/a"),
    ("AivenKafkaConnectS3SinkConnector", {"aws.s3.bucket.name": "b", "file.name.template": "x/{{topic}}/{{key}}"}, "a",
     "s3://b x/a"),
    ("SnowflakeSinkConnector", SNOW, "orders", "snowflake://org-acct RAW.KAFKA.ORDERS"),
    ("SnowflakeStreamingSinkConnector", SNOW | {"snowflake.streaming.validate.compatibility.with.classic": "false"},
     "a-b", 'snowflake://org-acct RAW.KAFKA."a-b"'),
    ("SnowflakeSinkConnector", SNOW, "1", "snowflake://org-acct RAW.KAFKA._1_49"),
    ("SnowflakeSinkConnector", SNOW | {"snowflake.topic2table.map": "x:y, a-.*:t"}, "a-1",
     "snowflake://org-acct RAW.KAFKA.T"),
    ("BigQuerySinkConnector", BQ | {"sanitizeTopics": "true"}, "1a.b-c", "bigquery p.d._1a_b_c"),
    ("BigQuerySinkConnector", BQ | {"topic2TableMap": "a:t"}, "a", "bigquery p.d.t"),
    ("BigQuerySinkConnector", {"project": "p", "datasets": ".*=old"}, "a", "bigquery p.old.a"),
    ("BigQuerySinkConnector", BQ | transforms(r=("RegexRouter", {"regex": "(.)-(.)", "replacement": "$1:$2"})), "e-t",
     "bigquery p.e.t"),
    ("IcebergSinkConnector", {"iceberg.tables": "db.t", "iceberg.catalog.uri": "thrift://hms:9083"}, "a",
     "hive://hms:9083 db.t"),
    ("MongoSinkConnector", MONGO, "a", "mongodb://m:27017 shop.a"),
    ("MongoSinkConnector", MONGO | {"collection": "c", "topic.override.a.b.collection": "d"}, "a.b",
     "mongodb://m:27017 shop.d"),
    ("ActiveMqSinkConnector", {"activemq.url": "failover:(tcp://b:1,tcp://a:1)?x=y", "jms.destination.name": "q"}, "a",
     "activemq://a:1,b:1 q"),
    ("FileStreamSink", {"file": "/tmp/out.txt"}, "a", "file /tmp/out.txt"),
]

SOURCES = [
    (POSTGRES, CDC | {"table.include.list": r"public\.(orders|users),sales.ledger$"}, (),
     {("postgres://db:5432 shop.public.orders", "cdc.public.orders"),
      ("postgres://db:5432 shop.public.users", "cdc.public.users"),
      ("postgres://db:5432 shop.sales.ledger", "cdc.sales.ledger")}),
    (POSTGRES, CDC | {"table.include.list": r"public\.o\w{1,9}"}, ("cdc.public.orders", "cdc", "cdc.transaction"),
     {("postgres://db:5432 shop.public.orders", "cdc.public.orders")}),
    (POSTGRES, CDC | {"table.include.list": "public.orders"}, ("cdc.public.Orders",),
     {("postgres://db:5432 shop.public.Orders", "cdc.public.Orders")}),
    (POSTGRES, CDC | {"schema.exclude.list": "old"}, ("cdc.old.a", "cdc.new.b"),
     {("postgres://db:5432 shop.new.b", "cdc.new.b")}),
    (POSTGRES, CDC | {"table.include.list": r"public.a\$b", "topic.delimiter": "-"}, (),
     {("postgres://db:5432 shop.public.a$b", "cdc-public-a_b")}),
    (POSTGRES, CDC | {"table.include.list": r"public\..*"}
     | transforms(r=("RegexRouter", {"regex": r"cdc\.public\.(.*)", "replacement": "db-$1"})), ("db-order_items",),
     {("postgres://db:5432 shop.public.order_items", "db-order_items")}),
    (POSTGRES, CDC | {"table.include.list": "public.orders_[1-2]"} | transforms(
        r=("io.debezium.transforms.ByLogicalTableRouter", {"topic.regex": r"(.*)_\d", "topic.replacement": "$1"})), (),
     {("postgres://db:5432 shop.public.orders_1", "cdc.public.orders"),
      ("postgres://db:5432 shop.public.orders_2", "cdc.public.orders")}),
    (POSTGRES, CDC | transforms(
        r=("io.debezium.transforms.ByLogicalTableRouter", {"topic.regex": r"(.*)_\d", "topic.replacement": "$1"})),
     ("cdc.public.orders",), set()),
    ("MySqlConnector", {"database.hostname": "my", "database.server.name": "old", "table.whitelist": "pay.t"}, (),
     {("mysql://my:3306 pay.t", "old.pay.t")}),
    ("SqlServerConnector", CDC | {"database.names": "a,b", "table.include.list": "dbo.t"}, (),
     {("mssql://db:1433 a.dbo.t", "cdc.a.dbo.t"), ("mssql://db:1433 b.dbo.t", "cdc.b.dbo.t")}),
    ("SqlServerConnector", CDC | {"table.include.list": "dbo.t"}, (), {("mssql://db:1433 shop.dbo.t", "cdc.dbo.t")}),
    ("OracleConnector", CDC | {"database.pdb.name": "PDB", "table.include.list": "hr.staff"}, (),
     {("oracle://db:1521 PDB.HR.STAFF", "cdc.HR.STAFF")}),
    ("MongoDbConnector", {"mongodb.hosts": "rs0/m:1,n", "mongodb.name": "m", "collection.include.list": "a[.]b"}, (),
     {("mongodb://m:1,n:27017 a.b", "m.a.b")}),
    (JDBC_SOURCE, PG | {"topic.prefix": "pg-", "table.whitelist": "orders, sales.ledger"}, (),
     {("postgres://db:5432 shop.public.orders", "pg-orders"), ("postgres://db:5432 shop.sales.ledger", "pg-ledger")}),
    (JDBC_SOURCE, PG | {"topic.prefix": "pg-", "table.blacklist": "b", "schema.pattern": "s"}, ("pg-a", "pg-b"),
     {("postgres://db:5432 shop.s.a", "pg-a")}),
    (JDBC_SOURCE, PG | {"topic.prefix": "out", "query": "WITH r AS (SELECT * FROM Orders) SELECT * FROM r JOIN s.u"
                        " ON u.x = 'from secrets'"}, (),
     {("postgres://db:5432 shop.public.orders", "out"), ("postgres://db:5432 shop.s.u", "out")}),
    ("MongoSourceConnector", MONGO | {"collection": "c", "topic.prefix": "p", "topic.suffix": "s"}, (),
     {("mongodb://m:27017 shop.c", "p.shop.c.s")}),
    ("MongoSourceConnector", MONGO | {"collection": "c", "topic.namespace.map": '{"/sh.*": "x{sep_coll}"}'}, (),
     {("mongodb://m:27017 shop.c", "x.c")}),
    ("MongoSourceConnector", MONGO, ("shop.a",), {("mongodb://m:27017 shop.a", "shop.a")}),
    ("ActiveMQSourceConnector", {"activemq.url": "tcp://q:1", "jms.destination.name": "n", "kafka.topic": "t"}, (),
     {("activemq://q:1 n", "t")}),
    ("FileStreamSource", {"file": "/in.txt", "topic": "t"}, (), {("file /in.txt", "t")}),
]
# fmt: on


@pytest.mark.parametrize(("connector_class", "settings", "topic", "dataset"), SINKS)
def test_where_a_sink_puts_a_topic(connector_class, settings, topic, dataset):
    assert routes(connector(connector_class, {"topics": topic, **settings})) == {(topic, dataset)}


@pytest.mark.parametrize(("connector_class", "settings", "written", "expected"), SOURCES)
def test_which_table_feeds_which_topic(connector_class, settings, written, expected):
    assert routes(connector(connector_class, settings, written=written)) == expected


def test_datagen_writes_a_topic_from_nothing():
    made = connector("DatagenConnector", {"kafka.topic": "trades"})
    assert (made.reads, [flow.ref.name for flow in made.writes], made.notes) == ((), ["trades"], ())


def test_a_topic_named_like_an_unlisted_tables_is_only_a_doubt_until_seen():
    made = connector(POSTGRES, CDC, known=("cdc.public.orders", "other"))
    assert [(flow.ref.name, flow.certain) for flow in made.writes] == [("cdc.public.orders", False)]
    assert "do not list every table" in made.notes[0]


def test_an_unknown_source_is_not_taken_at_its_settings_word():
    made = connector("com.acme.Feed", {"kafka.topic": "a"})
    assert [(flow.ref.name, flow.certain) for flow in made.writes] == [("a", False)]


def test_tables_that_each_record_names_are_not_guessed():
    settings = {"topics": "a", "iceberg.tables.dynamic-enabled": "true", "iceberg.tables.route-field": "t"}
    made = connector("IcebergSinkConnector", settings | {"iceberg.catalog.uri": "http://rest:8181"})
    assert routes(made) == set()
    assert "tables are not known" in made.notes[0]


MIRROR = {
    "source.cluster.alias": "east",
    "target.cluster.alias": "west",
    "source.cluster.bootstrap.servers": "e:9092",
    "target.cluster.bootstrap.servers": "w:9092",
}


@pytest.mark.parametrize(
    ("settings", "copies"),
    [
        ({"topics": "a, b|c", "topics.exclude": "c"}, {"a": "east.a", "b": "east.b"}),
        ({"topics": "a", "replication.policy.separator": "_"}, {"a": "east_a"}),
        ({"topics": "a", "replication.policy.class": "o.a.k.IdentityReplicationPolicy"}, {"a": "a"}),
        ({"topics": "west.a,north.west.a,north.a,__own"}, {"north.a": "east.north.a"}),
        ({"topics": "a", "replication.policy.class": "com.acme.Policy"}, {}),
    ],
)
def test_what_mirrormaker_copies(settings, copies):
    expected = {(f"kafka://e:9092 {topic}", f"kafka://w:9092 {copy}") for topic, copy in copies.items()}
    assert routes(connector("MirrorSourceConnector", MIRROR | settings)) == expected


ODD = [
    "",
    ",",
    "*",
    "(",
    "\\",
    ".",
    ":",
    "a:",
    "${file:/x:y}",
    "{{ x }}",
    "[]",
    '{"a": 1}',
    '{"/(": "x"}',
    '"',
    "é",
    "//",
]


@pytest.mark.parametrize(
    ("connector_class", "settings"), [case[:2] for case in (*SINKS, *SOURCES)] + [("MirrorSource", MIRROR)]
)
def test_no_odd_value_stops_the_graph(connector_class, settings):
    chance = random.Random(connector_class)
    family = family_of(connector_class)
    keys = [*settings, *f"{family.keys} {family.naming} {family.urls}".split(), "topics", "topics.regex", "transforms"]
    for _ in range(25):
        odd = {key: chance.choice(ODD) for key in chance.sample(keys, 3)}
        assert connector(connector_class, {"topics": "a"} | settings | odd, written=("cdc.a.b", "a")).name == "it"
