"""Real Connect, Debezium, PostgreSQL and MirrorMaker 2, on two real clusters that write audit logs."""

import contextlib
import time

import httpx
import pytest
from confluent_kafka import Consumer, Producer

from demo.local import java
from demo.local.process import LOOPBACK, wait_for
from kafka_lineage.config import Cluster, Config
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.sources.connect.collector import ConnectCollector
from testbed.audit import AuditFeed, scope
from testbed.traffic import flows
from tests.support.definitions import transforms
from tests.support.postgres import postgres
from tests.support.rest import Polling

pytestmark = pytest.mark.broker

CREATES_TOPICS = {"topic.creation.default.partitions": 1, "topic.creation.default.replication.factor": 1}


class LineageGraph:
    """The worker runs on `west`."""

    def __init__(self, east, west, worker, stack):
        self.east, self.west, self.worker = east, west, worker
        self.feeds = {broker.cluster_id: stack.enter_context(AuditFeed(broker)) for broker in (east, west)}
        self.polling = stack.enter_context(Polling(ConnectCollector(worker.url, west.cluster_id)))
        clusters = {"east": east, "west": west}
        self.config = Config(
            clusters=tuple(Cluster(alias=a, id=b.cluster_id, brokers=(b.bootstrap,)) for a, b in clusters.items())
        )

    def look(self):
        self.polling.now = int(time.time() * 1000) - 1000
        self.polling.poll()
        deduplicator = AuditDeduplicator()
        for origin, feed in self.feeds.items():
            lines = feed.lines()
            assert deduplicator.add(origin, range(len(lines)), lines, scope().now) == []
        self.polling.facts.add_all(deduplicator.take_all())
        return Lineage(self.polling.facts, self.config)

    def once_seen(self, *expected):
        def ready():
            lineage = self.look()
            graph = lineage.graph(scope(live=True))
            seen = flows(graph | {"edges": [edge for edge in graph["edges"] if "seen" in edge["evidence"]]})
            return seen.issuperset(expected) and lineage

        return wait_for(ready, f"the audit logs to show {expected}", interval=0.5)

    def consume(self, topic, group):
        wait_for(lambda: self.look() and topic in self.west.admin().list_topics(timeout=60).topics, topic, interval=0.5)
        settings = {"group.id": group, "client.id": group, "auto.offset.reset": "earliest"}
        with contextlib.closing(Consumer(self.west.client_config() | settings)) as consumer:
            consumer.subscribe([topic])
            return wait_for(
                lambda: (message := consumer.poll(1)) is not None and not message.error() and message.value(), topic
            )


@pytest.fixture(scope="module")
def stack(start_module_broker, start_module_connect):
    connectors = java.build("test-connectors") / "libs" / "*"
    east, west = (start_module_broker(plugin=True, properties={"allow.everyone.if.no.acl.found": True}) for _ in "ew")
    with contextlib.ExitStack() as stack:
        yield LineageGraph(east, west, start_module_connect(west, classpath=[connectors]), stack)


def affected(lineage, node, **options):
    hits = lineage.impact(scope(live=True), node, **options)["affected"]
    return {hit["node"]["name"]: hit["certain"] for hit in hits}


def test_from_a_table_through_debezium_to_an_application(stack):
    with postgres() as database:
        database.run("""
            create table orders (id int primary key, total int, card text); insert into orders values (1, 20, 'visa');
            create table "Odd$Name" (id int primary key); insert into "Odd$Name" values (1);
            create table stock_eu (id int primary key); insert into stock_eu values (1);
            create table ignored (id int primary key); insert into ignored values (1);
        """)
        settings = {
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname": LOOPBACK,
            "database.port": database.port,
            "database.user": "postgres",
            "database.password": "CANARY",
            "database.dbname": "postgres",
            "plugin.name": "pgoutput",
            "topic.prefix": "shop",
            "table.include.list": r"public.orders,public.Odd\$Name,public\.stock_.*",
            "column.exclude.list": "public.orders.card",
            "heartbeat.interval.ms": 500,
        }
        router = ("RegexRouter", {"regex": r"shop\.public\.(stock.*)", "replacement": "wh-$1"})
        stack.worker.put_connector("cdc", settings | CREATES_TOPICS | transforms(route=router))
        record = stack.consume("shop.public.orders", "billing")
        assert b"total=20" in record
        assert b"visa" not in record
        written = {("cdc", topic) for topic in ("shop.public.orders", "shop.public.Odd_Name", "wh-stock_eu")}
        lineage = stack.once_seen(*written, ("shop.public.orders", "billing"))

        graph = lineage.graph(scope(live=True))
        tables = {(f"postgres.public.{table}", "cdc") for table in ("orders", "Odd$Name", "stock_eu")}
        assert {flow for flow in flows(graph) if "cdc" in flow} == tables | written
        assert {n["namespace"] for n in graph["nodes"] if n["type"] == "dataset"} == {
            f"postgres://{LOOPBACK}:{database.port}"
        }
        assert affected(lineage, "postgres.public.orders") == {"cdc": True, "shop.public.orders": True, "billing": True}
        assert affected(lineage, "postgres.public.stock_eu") == {"cdc": True, "wh-stock_eu": True}
        assert "shop.public.orders" in affected(lineage, "postgres.public.orders", column="total")
        assert "shop.public.orders" not in affected(lineage, "postgres.public.orders", column="card")
        assert lineage.details(scope(live=True), "connector:cdc")["status"] == "RUNNING"
        assert "CANARY" not in repr(list(stack.polling.facts))

        httpx.delete(f"{stack.worker.url}/connectors/cdc", timeout=60, trust_env=False).raise_for_status()
        wait_for(lambda: all("cdc" not in flow for flow in flows(stack.look().graph(scope(live=True)))), "it to leave")


@pytest.mark.parametrize(
    ("policy", "topic", "copy"), [("Default", "clicks", "east.clicks"), ("Identity", "views", "views")]
)
def test_a_topic_is_linked_to_its_mirror(stack, policy, topic, copy):
    stack.east.create_topics(topic, f"{topic}-private")
    producer = Producer(stack.east.client_config() | {"client.id": f"site-{topic}"})
    for name in (topic, f"{topic}-private"):
        producer.produce(name, b"hello")
    assert producer.flush(60) == 0
    mirror = f"mirror-{topic}"
    stack.worker.put_connector(
        mirror,
        {
            "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
            "source.cluster.alias": "east",
            "target.cluster.alias": "west",
            "source.cluster.bootstrap.servers": stack.east.bootstrap,
            "target.cluster.bootstrap.servers": stack.west.bootstrap,
            "topics": f"{topic}.*",
            "topics.exclude": ".*-private",
            "replication.policy.class": f"org.apache.kafka.connect.mirror.{policy}ReplicationPolicy",
            "replication.factor": 1,
            "offset-syncs.topic.replication.factor": 1,
            "sync.topic.acls.enabled": False,
            "key.converter": "org.apache.kafka.connect.converters.ByteArrayConverter",
            "value.converter": "org.apache.kafka.connect.converters.ByteArrayConverter",
        },
    )
    assert stack.consume(copy, f"stats-{topic}") == b"hello"
    lineage = stack.once_seen(
        (topic, mirror), (mirror, copy), (copy, f"stats-{topic}"), (f"site-{topic}", f"{topic}-private")
    )

    hits = lineage.impact(scope(live=True), f"topic:{topic}@east")["affected"]
    assert [(hit["node"]["name"], hit["node"]["namespace"]) for hit in hits if hit["certain"]] == [
        (name, stack.west.cluster_id) for name in (mirror, copy, f"stats-{topic}")
    ]
    assert affected(lineage, f"topic:{topic}-private@east") == {}
