"""The families that are rows in the table."""

import random
import re
from pathlib import Path

import pytest

from kafka_lineage.config import listed
from kafka_lineage.sources.connect.lookup import family_of, settings_in
from kafka_lineage.sources.connect.settings import may_be_secret
from kafka_lineage.sources.connect.table import table_rows
from testbed import connector_ends
from tests.kafka_lineage.sources.connect.test_families import ODD
from tests.support.definitions import connector, routes

PROVIDED = "${file:/etc/connect/x.properties:value}"
MQ = {"mq.queue.manager": "QM", "jms.destination.name": "Q"}
COSMOS = {"connect.cosmos.connection.endpoint": "https://c.example:443/", "connect.cosmos.databasename": "d"}
FILE_PULSE = {"topic": "t", "fs.listing.directory.path": "/in/", "aws.s3.bucket.name": "b"}
LENSES = "io.lenses.streamreactor.connect."

# fmt: off
CASES = [
    ("S3_SINK", {"topics": "a", "s3.bucket.name": "lake", "topics.dir": "raw"}, {("a", "s3://lake raw/a")}),
    ("S3_SINK", {"topics": "a", "s3.bucket.name": PROVIDED}, {("a", "s3:unresolved:it topics/a")}),
    ("S3_SINK", {"topics": "a"}, set()),
    ("GcsSink", {"topics": "a", "gcs.bucket.name": "g"}, {("a", "gs://g topics/a")}),
    ("AzureDataLakeGen2Sink", {"topics": "a", "azure.datalake.gen2.account.name": "x", "topics.dir": "box/raw"},
     {("a", "abfss://box@x.dfs.core.windows.net raw/a")}),
    ("MySqlSink", {"topics": "a", "connection.host": "h", "db.name": "d", "table.name.format": "k_${topic}"},
     {("a", "mysql://h:3306 d.k_a")}),
    ("PostgresSink", {"topics": "a", "connection.host": PROVIDED, "db.name": "d"}, {("a", "jdbc:unresolved:it a")}),
    ("OracleDatabaseSink", {"topics": "A", "connection.host": "h", "db.name": "D", "connection.user": "pay"},
     {("A", "oracle://h:1521 D.PAY.A")}),
    ("OracleDatabaseSink", {"topics": "A", "connection.host": "h", "connection.port": "PORT", "db.name": "D"},
     {("A", "jdbc:unresolved:it A")}),
    ("MicrosoftSqlServerSource", {"connection.host": "h", "connection.port": "1", "db.name": "d",
                                  "table.whitelist": "t", "topic.prefix": "p-"}, {("mssql://h:1 d.dbo.t", "p-t")}),
    ("MySqlCdcSourceV2", {"database.hostname": "h", "topic.prefix": "p", "table.include.list": "d.t"},
     {("mysql://h:3306 d.t", "p.d.t")}),
    ("MongoDbAtlasSink", {"topics": "a", "connection.host": "m", "database": "d"}, {("a", "mongodb://m:27017 d.a")}),
    ("BigQuerySink", {"topics": "a-b", "project": "p", "datasets": "d"}, {("a-b", "bigquery p.d.a_b")}),
    ("BigQuerySink", {"topics": "a-b", "project": "p", "defaultDataset": "d"}, {("a-b", "bigquery p.d.a-b")}),
    ("BigQueryStorageSink", {"topics": "a", "project": "p", "datasets": "d", "topic2table.map": "a:t"},
     {("a", "bigquery p.d.t")}),
    ("OpenSearchSink", {"topics": "a,b", "instance.url": "https://o:1", "indexes.num": "2", "index1.name": "x",
                        "index1.topic": "a", "index2.name": "y", "index2.topic": "b"},
     {("a", "opensearch://o:1 x"), ("b", "opensearch://o:1 y")}),
    ("MqttSource", {"kafka.topic": "t", "mqtt.topics": "a/#, b", "mqtt.server.uri": "ssl://u:p@m:8883"},
     {("mqtt://m:8883 a/#", "t"), ("mqtt://m:8883 b", "t")}),
    ("IbmMQSource", MQ | {"kafka.topic": "t", "mq.hostname": "h"}, {("ibmmq://h:1414/QM Q", "t")}),
    ("MQSinkConnector", {"topics": "a", "mq.connection.name.list": "h(1414)", "mq.queue.manager": "QM",
                         "mq.queue": "Q"}, {("a", "ibmmq://h:1414/QM Q")}),
    ("IbmMqSink", MQ | {"topics": "a", "mq.hostname": "h", "jms.destination.type": "topic"},
     {("a", "ibmmq://h:1414/QM/topics Q")}),
    ("RabbitMQSource", {"kafka.topic": "t", "rabbitmq.host": "r", "rabbitmq.queue": "q", "rabbitmq.virtual.host": "/"},
     {("rabbitmq://r:5672 q", "t")}),
    ("RabbitMQSink", {"topics": "a", "rabbitmq.host": "r", "rabbitmq.exchange": "q", "rabbitmq.virtual.host": "v"},
     {("a", "rabbitmq://r:5672/v/exchanges q")}),
    ("SftpCsvSourceConnector", {"kafka.topic": "t", "sftp.host": "s", "input.path": "/in/"},
     {("sftp://s:22 /in", "t")}),
    ("SftpSink", {"topics": "a", "sftp.host": "s", "sftp.working.dir": "/up"}, {("a", "sftp://s:22 /up/topics/a")}),
    ("FilePulseSourceConnector", FILE_PULSE, {("file /in", "t")}),
    ("FilePulseSourceConnector", FILE_PULSE | {"fs.listing.class": "x.AmazonS3FileSystemListing"}, {("s3://b /", "t")}),
    ("FilePulseSourceConnector", FILE_PULSE | {"fs.listing.class": PROVIDED}, set()),
    ("S3Source", {"s3.bucket.name": "b", "topic.regex.list": r"x:.*\.json, y:.*"},
     {("s3://b topics", "x"), ("s3://b topics", "y")}),
    ("HttpSink", {"topics": "a", "http.api.url": "https://h/hook/T0KEN"}, {("a", "http:unresolved:it h")}),
    ("HttpSourceV2", {"http.api.base.url": "https://h", "apis.num": "2", "api1.topics": "x", "api2.topics": "y"},
     {("http:unresolved:it h", "x"), ("http:unresolved:it h", "y")}),
    ("SqsSource", {"kafka.topic": "t", "sqs.url": "https://sqs.eu-west-1.amazonaws.com/123456789012/q"},
     {("sqs://sqs.eu-west-1.amazonaws.com/123456789012 q", "t")}),
    ("CosmosDbSink", COSMOS | {"topics": "a,b", "connect.cosmos.containers.topicmap": "a#x"},
     {("a", "azurecosmos://c.example:443/dbs/d colls/x")}),
    ("ClickHouseSinkConnector", {"topics": "a,b", "hostname": "c", "topic2TableMap": "a=x"},
     {("a", "clickhouse://c:8443 default.x"), ("b", "clickhouse://c:8443 default.b")}),
    ("JiraSource", {"jira.url": "https://j", "jira.resources": "issues", "topic.name.pattern": "j-${resourceName}"},
     {("jira://j issues", "j-issues")}),
    ("SalesforceSObjectSink", {"topics": "a", "salesforce.object": "Lead"}, {("a", "salesforce:unresolved:it Lead")}),
    ("PubSubSource", {"kafka.topic": "t", "gcp.pubsub.project.id": "p", "gcp.pubsub.topic.id": "x"},
     {("pubsub topic:p:x", "t")}),
    (LENSES + "aws.s3.sink.S3SinkConnector",
     {"topics": "a,b", "connect.s3.kcql": "insert into lake:x/y select * from a STOREAS `JSON`; INSERT INTO `old` "
      "SELECT * FROM b"}, {("a", "s3://lake x/y"), ("b", "s3://old /")}),
    (LENSES + "mqtt.source.MqttSourceConnector",
     {"connect.mqtt.hosts": "tcp://m:1", "connect.mqtt.kcql": "INSERT INTO t SELECT * FROM /cars/+"},
     {("mqtt://m:1 /cars/+", "t")}),
    ("CamelAwss3sinkSinkConnector", {"topics": "a", "camel.kamelet.aws-s3-sink.bucketNameOrArn": "b"},
     {("a", "s3://b /")}),
]
# fmt: on


@pytest.mark.parametrize(("connector_class", "settings", "expected"), CASES)
def test_both_ends(connector_class, settings, expected):
    assert routes(connector(connector_class, settings)) == expected


def test_a_topic_that_each_record_completes_is_shown_once_written():
    settings = {"salesforce.cdc.name": "ChangeEvents", "kafka.topic": "sf-${_ObjectType}"}
    assert connector("SalesforceCdcSource", settings).writes == ()
    made = connector("SalesforceCdcSource", settings, written=("sf-Lead",))
    assert routes(made) == {("salesforce:unresolved:it ChangeEvents", "sf-Lead")}


def test_every_row_is_reached_and_names_no_secret():
    for row in table_rows():
        assert all(family_of(name).source for name in listed(row.source)), row
        assert all(family_of(name).sink for name in listed(row.sink)), row
        assert not row.like or family_of(row.like), row
        assert not [key for keys in settings_in(row) for key in keys if may_be_secret(key)], row


def test_no_row_keeps_credentials_or_fails_on_an_odd_value():
    chance = random.Random(1)
    leaks = ["https://u:CANARY@h/x?token=CANARY", "u:CANARY@h", "Endpoint=sb://h/;SharedAccessKey=CANARY"]
    for row in table_rows():
        keys = sorted({key.replace("#", "1") for keys in settings_in(row) for key in keys})
        for values in (leaks, ODD, ODD, ["x"]):
            settings = {"topics": "a", "password": "CANARY"} | {k: chance.choice(values) for k in keys if k != "topics"}
            settings.pop("kafka.topic" if values is leaks else "", None)
            settings.pop("topic" if values is leaks else "", None)
            made = connector(chance.choice(row.classes), settings, written=("a",))
            assert "canary" not in repr(made).lower(), row


def test_the_docs_list_every_row_and_whether_it_was_checked():
    page = (Path(__file__).parents[4] / "docs/connect.md").read_text()
    lines = re.findall(r"^\|[^|]+\|([^|]+)\|([^|]+)\|$", page.partition("### The table")[2].partition("\n## ")[0], re.M)
    listed_there = {
        (name.strip(), not column) for line in lines[2:] for column, cell in enumerate(line) for name in cell.split(";")
    }
    assert listed_there == {(row.name, row.checked) for row in table_rows()}


def test_four_in_five_real_configs_have_both_ends(samples):
    found = [connector_ends.definition_of(entry) for entry in connector_ends.configs(samples / "connectors")]
    assert sum(connector_ends.outcome(each) == connector_ends.BOTH for each in found) >= 0.8 * len(found)
    assert "CANARY" not in repr(found)
