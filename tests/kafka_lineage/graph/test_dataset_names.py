"""From two sources' names for a dataset to the path between them."""

import itertools
import json

import pytest

from kafka_lineage.definitions import Ref
from kafka_lineage.files.loader import load_files
from kafka_lineage.identity.datasets import namesakes
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import format_time
from testbed.openlineage import NOON, Asked, ask, dataset, event, topic

PG, LAKE, SNOW = "postgres://db:5432", "s3://lake", "snowflake://acme-eu"
REDSHIFT = "redshift://dw.{}.eu-west-1.redshift.amazonaws.com:5439"
JDBC_SINK = "io.confluent.connect.jdbc.JdbcSinkConnector"
JDBC_SOURCE = "io.confluent.connect.jdbc.JdbcSourceConnector"
S3_SINK = {"connector.class": "io.confluent.connect.s3.S3SinkConnector", "s3.bucket.name": "lake"}
MYSQL = {
    "connector.class": "io.debezium.connector.mysql.MySqlConnector",
    "database.hostname": "db",
    "topic.prefix": "p",
}
SNOWFLAKE = {
    "connector.class": "com.snowflake.kafka.connector.SnowflakeSinkConnector",
    "topics": "sales",
    "snowflake.url.name": "https://ACME-eu.snowflakecomputing.com:443",
    "snowflake.database.name": "raw",
    "snowflake.schema.name": "shop",
}

SAME = [
    ((SNOW, "RAW.SHOP.SALES"), ("snowflake://ACME-EU.snowflakecomputing.com", 'raw."SHOP".sales')),
    (("snowflake://xy123.eu-west-1", "A.B.C"), ("snowflake://XY123.eu-west-1.aws", "a.b.c")),
    (("snowflake://xy123", "A.B.C"), ("snowflake://xy123.us-west-1.aws", "A.B.C")),
    (("snowflake://acme-eu_1", "A.B.C"), ("snowflake://acme-eu-1.privatelink", "A.B.C")),
    ((REDSHIFT.format("abc1"), "dev.public.Sales"), ("redshift://dw.eu-west-1", "dev.public.sales")),
    (("sqlserver://DB", "Shop..[Sales]"), ("mssql://db:1433", "shop.dbo.sales")),
    (("oracle://db", "pdb.HR.STAFF"), ("oracle://db:1521", "PDB.HR.STAFF")),
    (("postgresql://127.0.0.1", 'shop."public".sales'), ("postgres://localhost:5432", "shop.public.sales")),
    (("cassandra://c", "shop.sales"), ("cassandra://c:9042", "shop.sales")),
    (("teradata://t", "Shop.Sales"), ("teradata://t:1025", "SHOP.SALES")),
    (("oceanbase://o", "shop.sales"), ("oceanbase://o:2881", "shop.sales")),
    (("milvus://m", "default.sales"), ("milvus://m:19530", "default.sales")),
    (("fabric-warehouse://w", "a.dbo.t"), ("fabric-warehouse://w:1433", "a.dbo.t")),
    (("unitycatalog://u", "Main.Shop.Sales"), ("unitycatalog://u:443", "main.shop.sales")),
    (("hive://m:9083", "Shop.Sales"), ("hive://m:9083", "shop.sales")),
    (("trino://t:8080", "Hive.Shop.Sales"), ("trino://t:8080", "hive.shop.sales")),
    (("spanner://p:i", "db.s.Sales"), ("spanner://p:i", "db.s.sales")),
    (
        ("awsathena://athena.eu-west-1.amazonaws.com:443", "AwsDataCatalog.a.b"),
        ("awsathena://athena.eu-west-1.amazonaws.com", "awsdatacatalog.a.b"),
    ),
    (("arn:aws:glue:eu-west-1:1", "table/Shop/Sales"), ("arn:aws:glue:eu-west-1:1", "table/shop/sales")),
    (("bigquery", "p:shop.sales$20260105"), ("bigquery", "p.shop.sales")),
    (("s3a://lake/raw", "sales/"), (LAKE, "raw/sales/year=2026/month=01/day=05")),
    ((LAKE, "sales/dt=2026-01-04"), (LAKE, "sales/dt=2026-01-05")),
    ((LAKE, "sales"), (LAKE, "sales/partition=3")),
    ((LAKE, "sales/dt=20260104/country=de"), (LAKE, "sales/dt=20260105/country=de")),
    (("wasbs://box@acme.blob.core.windows.net", "a"), ("abfs://box@acme.dfs.core.windows.net", "/a")),
    (("hdfs://nn:8020", "data//a"), ("hdfs://nn:8020", "/data/a/")),
    (("file://localhost", "/data/a"), ("file", "/data/a/")),
    ((f"{PG}/shop", "public.sales"), (PG, "shop.public.sales")),
    (("jdbc:mysql://db/shop", "sales"), ("mysql://db:3306/shop", "shop.sales")),
    (("mongodb://db/shop", "sales.eu"), ("mongodb://db", "shop.sales.eu")),
    (("mssql://db\\eu", "shop.dbo.sales"), ("sqlserver://db/EU", "shop.dbo.sales")),
    (("mssql://db\\eu:1444", "shop.dbo.sales"), ("mssql://db:1444", "shop.dbo.sales")),
]
MAYBE = [
    (("mssql://db/eu", "shop.dbo.sales"), ("mssql://db:1444", "shop.dbo.sales")),
    (("clickhouse://db:8123", "shop.sales"), ("clickhouse://db:9000", "shop.sales")),
    (("elasticsearch://es:9200", "sales"), ("opensearch://es:9200", "sales")),
    ((PG, "shop.public.sales"), (PG, "shop.public.Sales")),
    ((PG, "shop.public.sales"), (PG, "shop.sales")),
    ((PG, "shop.public.sales"), (PG, "public.SALES")),
    ((PG, "shop.public.sales"), ("postgres://db.prod.internal", "sales")),
    ((PG, "sales"), ("postgres://db.prod.internal", "shop.public.sales")),
    ((PG, "shop.public.sales"), ("postgres://db,standby", "shop.public.sales")),
    ((PG, "shop.public.sales"), ("postgres", "shop.public.sales")),
    ((PG, "shop.public.sales"), ("jdbc:unresolved:load", "sales")),
    ((PG, "shop.public.sales_eu"), (PG, "shop.public.sales_*")),
    (("sqlserver://synapse", "dbo.sales"), ("mssql://synapse", "dw.dbo.sales")),
    (("oracle://db", "PDB.HR.STAFF"), ("oracle://db", "pdb.staff")),
    (("hive://m:9083", "shop.sales"), ("hive://m:10000", "spark_catalog.shop.sales")),
    ((SNOW, "RAW.SHOP.SALES"), ("snowflake://xy123.eu-west-1.aws", "RAW.SHOP.SALES")),
    ((SNOW, 'RAW.SHOP."sales"'), (SNOW, "RAW.SHOP.sales")),
    (("bigquery", "p.shop.sales"), ("bigquery", "shop.sales")),
    ((LAKE, "raw/sales"), (LAKE, "raw/sales/country=de/part-0.parquet")),
    ((LAKE, "raw/sales"), (LAKE, "/")),
    (("s3://lake/wh", "shop.sales"), (LAKE, "wh/shop.db/sales")),
    (("iceberg://rest:8181", "shop.sales"), ("http://rest:8181/catalog", "shop.sales")),
    ((LAKE, "raw/sales"), (LAKE, "raw/*/year=2026/*.json")),
    ((LAKE, "raw/sales"), (LAKE, "raw/{refunds,sales}")),
    (("hdfs://nn:8020", "/data/a"), ("hdfs://nn", "/data/a/b")),
    (("elasticsearch://a:9200,b:9200", "sales"), ("elasticsearch://b:9200", "sales")),
]
DIFFERENT = [
    (("mssql://db/eu", "shop.dbo.sales"), ("mssql://db/us", "shop.dbo.sales")),
    ((f"{PG}/shop", "public.sales"), (f"{PG}/crm", "public.sales")),
    (("clickhouse://db:8123", "shop.sales"), ("clickhouse://db:8124", "shop.sales")),
    ((PG, "shop.public.sales"), (PG, "shop.audit.sales")),
    ((PG, "shop.public.sales"), (PG, "test.public.sales")),
    ((PG, "shop.public.sales"), (PG, "audit.sales")),
    ((PG, "shop.public.sales"), ("postgres://db:5433", "shop.public.sales")),
    ((PG, "shop.public.sales"), ("mssql://db:5432", "shop.public.sales")),
    (("postgres://db.prod", "a.b.c"), ("postgres://db.test", "a.b.c")),
    (("postgres://10.0.0.1", "a.b.c"), ("postgres://10.0.0.11", "a.b.c")),
    ((SNOW, "A.B.C"), ("snowflake://acme-us", "A.B.C")),
    (("snowflake://xy123.eu-west-1", "A.B.C"), ("snowflake://xy123.us-east-1", "A.B.C")),
    ((REDSHIFT.format("abc1"), "a.b.c"), (REDSHIFT.format("def2"), "a.b.c")),
    (("arn:aws:glue:eu-west-1:1", "table/a/b"), ("arn:aws:glue:eu-west-1:2", "table/a/b")),
    (("azurecosmos://h/dbs/a", "colls/t"), ("azurecosmos://h/dbs/b", "colls/t")),
    (("bigquery", "p.shop.sales"), ("bigquery", "p.shop.Sales")),
    (("mongodb://m", "shop.sales"), ("mongodb://m", "shop.old.sales")),
    (("pubsub", "topic:p:sales"), ("pubsub", "subscription:p:sales")),
    ((LAKE, "raw/sales"), (LAKE, "raw/sales-eu")),
    ((LAKE, "raw/sales"), (LAKE, "raw/Sales")),
    ((LAKE, "raw/sales"), ("s3://other", "raw/sales")),
    ((LAKE, "raw/sales"), (LAKE, "raw/ref*")),
    (("https://api", "v1/sales.json"), ("https://api", "v1/refunds.json")),
    ((LAKE, "raw/topic=sales"), (LAKE, "raw/topic=refunds")),
]


def named(name):
    return dataset(name[1], name[0])


@pytest.mark.parametrize(
    ("names", "certain"), [(n, c) for listed, c in ((SAME, True), (MAYBE, False), (DIFFERENT, None)) for n in listed]
)
def test_whether_a_writer_reaches_a_reader(names, certain):
    for written, read in itertools.permutations(names):
        asked = ask(event(job="load", outputs=[named(written)]), event(job="report", inputs=[named(read)]))
        assert asked.affected("job:load").get("report") is certain
        assert asked.affected("job:report", upstream=True).get("load") is certain


@pytest.mark.parametrize(
    ("one", "vague", "other"),
    [
        ((LAKE, "raw/sales"), (LAKE, "raw"), (LAKE, "raw/refunds")),
        ((PG, "shop.eu.sales"), (PG, "sales"), (PG, "shop.us.sales")),
    ],
)
def test_two_names_that_may_each_be_a_third_are_not_joined_through_it(one, vague, other):
    readers = [event(job=job, inputs=[named(name)]) for job, name in (("all", vague), ("other", other))]
    affected = ask(event(job="load", outputs=[named(one)]), *readers).affected("job:load")
    assert affected["all"] is False
    assert "other" not in affected


def test_a_namesake_is_no_dependant_before_it_was_first_named():
    asked = ask(event(outputs=[dataset("raw", LAKE)]), event(job="report", inputs=[dataset("raw/a", LAKE)], second=600))
    scope = QueryScope(now=NOON, at=format_time(NOON + 1000))
    assert [hit["node"]["name"] for hit in asked.lineage.impact(scope, "job:etl")["affected"]] == ["raw"]


def test_many_tables_of_one_name_are_not_compared_in_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr(namesakes, "_differ_in_case", lambda *pair: compared.append(pair))
    keys = [Ref("dataset", f"postgres://db{n % 40}:5432", f"tenant{n}.public.sales") for n in range(2000)]
    assert len(list(namesakes.namesakes([*keys, Ref("dataset", "postgres://db7:5432", "public.sales")]))) == 50
    assert len(compared) == 50


@pytest.fixture
def estate(tmp_path):
    def load(*events, **connectors):
        documents = [*({"name": name, "config": config} for name, config in connectors.items()), *events]
        for number, document in enumerate(documents):
            (tmp_path / f"{number}.json").write_text(json.dumps(document))
        return Asked(load_files([tmp_path], NOON).facts)

    return load


def test_dbt_reads_the_table_that_the_snowflake_sink_fills(estate):
    model = event(job="model", inputs=[dataset("RAW.shop.sales", SNOW)], outputs=[dataset("MART.core.sales", SNOW)])
    asked = estate(model, load=SNOWFLAKE)
    assert asked.affected("topic:sales") == dict.fromkeys(["load", "RAW.SHOP.SALES", "model", "MART.core.sales"], True)
    assert asked.details("dataset:raw.shop.sales")["name"] == "RAW.SHOP.SALES"


def test_a_job_reads_what_a_sink_puts_in_redshift(estate):
    url = REDSHIFT.format("abc1").replace("redshift:", "jdbc:redshift:") + "/dev"
    report = event(job="report", inputs=[dataset("dev.public.sales", "redshift://dw.eu-west-1:5439")])
    asked = estate(report, load={"connector.class": JDBC_SINK, "connection.url": url, "topics": "sales"})
    assert asked.affected("topic:sales")["report"] is True


@pytest.mark.parametrize(
    ("user", "certain"), [("billing", None), ("c##crm", True), ("proxy[C##CRM]", True), ("", False)]
)
def test_an_oracle_sink_writes_in_its_users_schema(estate, user, certain):
    oracle = {"connection.url": "jdbc:oracle:thin:@db:1521/PDB"}
    source = {
        "connector.class": JDBC_SOURCE,
        "schema.pattern": "C##CRM",
        "table.whitelist": "LEADS",
        "topic.prefix": "crm-",
    }
    sink = {"connector.class": JDBC_SINK, "connection.user": user, "topics": "LEADS"}
    assert estate(poll=oracle | source, load=oracle | sink).affected("topic:LEADS").get("crm-LEADS") is certain


def test_debezium_may_write_a_listed_table_in_another_case(estate):
    asked = estate(
        event(job="stream", inputs=[topic("p.shop.Refunds", "kafka://default")]),
        cdc=MYSQL | {"table.include.list": "shop.sales,shop.refunds"},
        lake=S3_SINK | {"topics": "p.shop.SALES"},
    )
    affected = asked.affected("dataset:shop.sales")
    assert affected["lake"] is False
    assert "p.shop.Refunds" not in affected


def test_a_topic_named_by_each_records_time_is_linked_to_its_readers(estate):
    router = {"transforms": "t", "transforms.t.type": "org.apache.kafka.connect.transforms.TimestampRouter"}
    asked = estate(
        cdc=MYSQL | router | {"table.include.list": "shop.sales"},
        lake=S3_SINK | {"topics": "p.shop.sales-20260105"},
        other=S3_SINK | {"topics": "p.shop.refunds-20260105"},
    )
    affected = asked.affected("dataset:shop.sales")
    assert affected["lake"] is False
    assert "other" not in affected


def test_patterns_and_prefixes_meet_the_topics_that_jobs_name(estate):
    asked = estate(
        event(job="stream", inputs=[topic("p.shop.sales")], outputs=[topic("out.sales")]),
        event(job="report", inputs=[dataset("topics/out.sales/year=2026", LAKE)]),
        cdc=MYSQL | {"producer.override.bootstrap.servers": "b1:9092"},
        lake=S3_SINK | {"topics.regex": r"out\..*", "consumer.override.bootstrap.servers": "b1:9092"},
    )
    assert asked.affected("job:stream")["report"] is True
    assert asked.affected("connector:cdc")["report"] is False
