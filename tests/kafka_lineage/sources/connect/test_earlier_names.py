"""A corrected name keeps the id and the name that version 0.1 gave."""

import pytest

from kafka_lineage.graph.ids import make_id
from tests.support.saved import Saved

SNOWFLAKE_4 = {
    "connector.class": "SnowflakeStreamingSinkConnector",
    "topics": "plain",
    "snowflake.url.name": "a-b.snowflakecomputing.com",
    "snowflake.database.name": "d",
    "snowflake.schema.name": "s",
    "snowflake.streaming.validate.compatibility.with.classic": "false",
}


def source(url, table="t", **more):
    return {"connector.class": "JdbcSource", "connection.url": f"jdbc:{url}", "table.whitelist": table} | more


def sink(url, topic="t"):
    return {"connector.class": "JdbcSink", "connection.url": f"jdbc:{url}", "topics": topic}


def debezium(more):
    settings = {"database.hostname": "s", "database.names": "x", "topic.prefix": "p", "table.include.list": "dbo.t"}
    return {"connector.class": "SqlServerConnector"} | settings | more


@pytest.mark.parametrize(
    ("config", "namespace", "earlier", "name"),
    [
        (source("sqlserver://s;databaseName=x", "x..t"), "mssql://s:1433", "x.x.t", "x.dbo.t"),
        (source("mysql://m/admin", **{"catalog.pattern": "shop"}), "mysql://m:3306", "admin.t", "shop.t"),
        (source("datadirect:postgresql://p:5432;DatabaseName=x"), "datadirect://p:5432", "x.t", "x.public.t"),
        (sink("postgresql://p/dw", "a.b.c.d"), "postgres://p:5432", "a.b.c.d", "dw.a.b"),
        (sink("postgresql://p/x?options=--search_path=s"), "postgres://p:5432", "x.public.t", "x.s.t"),
        (sink("sqlserver://s;instanceName=eu;databaseName=x"), "mssql://s:1433", "x.dbo.t", "x.dbo.t"),
        (sink("trino://t:8080/hive/web"), "trino://t:8080", "hive/web.t", "hive.web.t"),
        (SNOWFLAKE_4, "snowflake://a-b", "D.S.PLAIN", 'D.S."plain"'),
        (debezium({"database.port": "${env:PORT}"}), "mssql://s:1433", "x.dbo.t", "x.dbo.t"),
        (debezium({"database.instance": "eu"}), "mssql://s:1433", "x.dbo.t", "x.dbo.t"),
    ],
)
def test_a_table(tmp_path, config, namespace, earlier, name):
    found = Saved(tmp_path, {"it": config})
    earlier_id = make_id("dataset", namespace, earlier)
    assert earlier_id not in {node["id"] for node in found.graph()["nodes"]}
    for asked in (earlier_id, f"dataset:{earlier}", f"dataset:{earlier}@{namespace}"):
        assert found.details(asked)["name"] == name


def test_a_table_that_has_the_name_today_keeps_it(tmp_path):
    files = {"moved": source("mysql://m/admin", **{"catalog.pattern": "shop"}), "load": sink("mysql://m/admin", "t")}
    found = Saved(tmp_path, files)
    for asked in (make_id("dataset", "mysql://m:3306", "admin.t"), "admin.t"):
        assert found.details(asked)["name"] == "admin.t"


def test_a_replicator_that_is_now_on_its_destination(tmp_path):
    config = {
        "connector.class": "io.confluent.connect.replicator.ReplicatorSourceConnector",
        "src.kafka.bootstrap.servers": "east:9092",
        "dest.kafka.bootstrap.servers": "west:9092",
        "topic.whitelist": "a",
    }
    found = Saved(tmp_path, {"copy": config}).details(make_id("default", "CONNECTOR", "copy", ""))
    assert (found["name"], found["namespace"]) == ("copy", "kafka://west:9092")
