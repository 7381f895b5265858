"""Random news from every source, in so few names that the rules of identity and the sources keep meeting."""

import json
import random

from kafka_lineage.config import ApplicationRule, Cluster, Config, Convention, GraphSettings, Label, Mirror
from kafka_lineage.facts import Action, Activity, ActivityKey, History, Statement
from kafka_lineage.facts.client_ids import normalise_client_id
from kafka_lineage.files.loader import load_files
from kafka_lineage.sources.admin.statements import Acl, acl_subject
from kafka_lineage.sources.connect.statements import describe
from kafka_lineage.sources.schema_registry.statements import NEWEST, TEXT
from kafka_lineage.sources.streams.statements import TOPOLOGIES
from kafka_lineage.times import DAY, HOUR, MINUTE
from testbed import churn, openlineage
from testbed.openlineage import NOON, dataset

NOW = NOON + 4 * HOUR
QUERY = "_confluent-ksql-default_query_CSAS_B_1"
TOPICS = (
    *("a", "b", "c", "a", "b", "c", "B", "east.a", "db.shop.t", "g1-store-changelog", "changelog__g1--s"),
    *("x-connect-offsets", "x-connect-status", "__consumer_offsets"),
)
GROUPS = ("g1", "g1", "g2", "g2", "connect-sink", "console-consumer-1", QUERY)
USERS = ("User:one", "User:one", "User:svc-g1", "User:two", "User:ANONYMOUS", "User:k/h1@R", "User:k/h2@R")
CLIENTS = (
    *(
        "rdkafka",
        "rdkafka",
        "producer-1",
        "consumer-g1-1",
        "consumer-g1-2",
        "consumer-g2-1",
        "shop",
        "shop-1",
        "shop-2",
    ),
    *("shop-producer", "shop1-in", "shop1-out", "g1-StreamThread-1-consumer", "g1-admin", "kcat", "tool", "sarama"),
    *("connector-consumer-sink-0", "connector-producer-source-0", "connector-producer-mirror-0", "task-sink"),
    *("east->west|mirror|replication-consumer", "fraud-enumerator-admin-client", "fraud-0", "w-statuses", "w-configs"),
    f"{QUERY}-StreamThread-1-consumer",
)
BROKERS = (
    "kafka://b1:9092",
    "kafka://b2:9092",
    "kafka://b3:9092",
    "kafka://b2:9092,b3:9092",
    "kafka://b1:9092,b3:9092",
)
DATASETS = (
    *(("postgres://db:5432", name) for name in ("shop.public.t", "public.t", "shop.public.a", "SHOP.public.t")),
    *(
        ("postgres://db", "shop.public.t"),
        ("hive://h", "dw.t"),
        ("oracle://o:1521", "S.U.T"),
        ("oracle://o:1521", "S.T"),
    ),
    *(("s3://lake", name) for name in ("t", "t/x", "t/dt=2026-01-05", "t*")),
    *((brokers, name) for brokers in (*BROKERS, "kafka://null:-1") for name in "ab"),
)
JDBC = {"connection.url": "jdbc:postgresql://db:5432/shop"}
DEBEZIUM = {"database.hostname": "db", "database.dbname": "shop", "topic.prefix": "db"}
MIRROR = {"source.cluster.alias": "east", "target.cluster.alias": "west", "source.cluster.bootstrap.servers": "b2:9092"}
CONNECTORS = (
    ("sink", "io.confluent.connect.jdbc.JdbcSinkConnector", JDBC | {"topics": "a,b"}),
    ("sink", "io.confluent.connect.jdbc.JdbcSinkConnector", JDBC | {"topics.regex": "[a-c]|east.*"}),
    ("source", "io.debezium.connector.postgresql.PostgresConnector", DEBEZIUM),
    ("source", "io.debezium.connector.postgresql.PostgresConnector", DEBEZIUM | {"table.include.list": "shop.t"}),
    ("source", "io.confluent.connect.jdbc.JdbcSourceConnector", JDBC | {"table.whitelist": "b", "topic.prefix": ""}),
    ("mirror", "org.apache.kafka.connect.mirror.MirrorSourceConnector", MIRROR | {"topics": "a"}),
)
SCRIPTS = {
    "k.sql": "CREATE STREAM a (email VARCHAR) WITH (KAFKA_TOPIC='a', VALUE_FORMAT='JSON');"
    "CREATE STREAM b AS SELECT email FROM a;",
    "fraud.sql": "CREATE TABLE i (email STRING) WITH ('connector' = 'kafka', 'topic-pattern' = '[ab]');"
    "CREATE TABLE o (mail STRING) WITH ('connector' = 'kafka', 'topic' = 'c'); INSERT INTO o SELECT email FROM i;",
}
CONFIG = Config(
    clusters=(Cluster(alias="west", id="c1", brokers=("b1:9092",)), Cluster(alias="east", id="c2")),
    mirrors=(Mirror(source="east", target="west", topics="c", prefix="east."),),
    applications=(ApplicationRule(name="tool", client_id="tool", tool=True), ApplicationRule("g", client_id="shop-2")),
    labels=(
        Label(match="topic:a", tags=("pii",), owner="ann"),
        Label(match="*", column="email", tags=("mail",)),
        Label(match="g1-store-changelog", internal=False),
    ),
    shared_principals="two",
)
SETTINGS = GraphSettings(connect_naming=Convention(r"task-(.+)", 1))


def feeds():
    history = History.of(range(NOON, NOW + 1, 5 * MINUTE))
    keys = (("confluent", "reads"), ("confluent", "writes"), ("admin", ""))
    return [Activity(ActivityKey("c1", "", "", Action.FEED, *key), history) for key in keys]


def scripts(folder):
    """The facts of each."""
    for name, text in SCRIPTS.items():
        (folder / name).write_text(text)
    return [list(load_files([folder / name], NOW).facts) for name in SCRIPTS]


class News:
    """Each method gives some facts. One estate draws on only a few of the names, so that they meet often."""

    def __init__(self, chance, script_facts):
        self.chance, self.pick = chance, chance.choice
        self.script_facts = script_facts
        self.forgetting = 0.005
        """The share of changes that forget a node."""
        self.users, self.clients = chance.sample(USERS, 3), chance.sample(CLIENTS, 4)
        self.topics, self.groups = chance.sample(TOPICS, 4), chance.sample(GROUPS, 2)
        self.datasets = chance.sample(DATASETS[:12], 4) + chance.sample(DATASETS[12:], 3)
        others = (self.listing, self.connector, self.run, self.schema, self.definition, self.acl, self.lifecycle)
        self.kinds = [self.client] * 2 + [self.commit] + chance.sample(others, 3)

    def with_series(self):
        self.forgetting = 0.05
        self.forms = self.chance.sample(sorted(churn.FORMS), 2)
        self.kinds = [*self.kinds[-3:], self.client, self.series, self.series]

    def some(self):
        return self.pick(self.kinds)()

    def time(self):
        return NOON + self.chance.randrange(200) * MINUTE

    def repeat(self, fact):
        time, client = self.time(), next(iter(fact.instances), ("",))[0]
        instances = {(self.pick([client, client.replace("1", "3")]), self.pick("xy")): time}
        instances = self.pick([instances, {}]) if fact.instances else {}
        samples = ((self.sample_time(), self.pick("pq")),) if fact.commit_samples else ()
        return [Activity(fact.key, History(time, time), instances, {}, samples)]

    def sample_time(self):
        return NOON + self.chance.randrange(2) * MINUTE

    def activity(self, who, action, resource, group="", granted=True, samples=()):
        (cluster, user, client), time = who, self.time()
        key = ActivityKey(cluster, user, normalise_client_id(client), action, resource, group, granted)
        return Activity(key, History(time, time), {(client, self.pick("xxy")): time}, {}, samples)

    def who(self):
        return self.pick(["c1", "c1", "c1", "c2"]), self.pick(self.users), self.pick(self.clients)

    def client(self):
        who, topic, group = self.who(), self.pick(self.topics), self.pick(self.groups)
        deeds = [(Action.READ, topic), (Action.WRITE, self.pick(self.topics)), (Action.MEMBER, group)] * 3
        deeds += [
            (Action.LEAVE, group),
            (Action.READ, topic, "", False),
            (Action.TRANSACT, "fraud"),
            (Action.DESCRIBE, ""),
        ]
        return [self.activity(who, *deed) for deed in self.chance.sample(deeds, self.pick([1, 2]))]

    def commit(self):
        who, samples = self.who(), ((self.sample_time(), self.pick("pq")),)
        topic, group = self.pick(self.topics), self.pick(self.groups)
        return [
            self.activity(who, self.pick([Action.COMMIT, Action.LOOKUP]), group, samples=samples),
            self.activity(who, Action.POSITION, topic, samples=samples),
            self.activity(who, *self.pick([(Action.READ, topic), (Action.MEMBER, self.pick(self.groups))])),
        ]

    def lifecycle(self):
        who, topic = self.who(), self.pick(self.topics)
        if self.chance.random() < 0.7:
            return [self.activity(who, self.pick([Action.CREATE, Action.DELETE]), topic)]
        check = self.activity(who, Action.CREATE, topic, "DescribeConfigs")
        refusal = self.activity(who, Action.OTHER, f"Topic:{topic}", "Create", False)
        return [check, Activity(refusal.key, check.history)]

    def states(self, source, subject, aspect, value):
        return [Statement.of(source, subject, aspect, self.time(), self.pick([value, value, value, None]))]

    def listing(self):
        topic, group, time = self.pick(self.topics), self.pick(self.groups), self.time()
        members = [normalise_client_id(client) for client in self.chance.sample(self.clients, self.pick([0, 1]))]
        polled = self.pick([(Action.GROW, topic), (Action.ADVANCE, topic, group)])
        return self.pick(
            [
                self.states("kafka:c1", topic, "topic", {"partitions": 1, "id": self.pick("ij")}),
                self.states("kafka:c1", group, "group", {"topics": [topic], "client_ids": members}),
                [Activity(ActivityKey("c1", "", "", *polled), History(time, time))],
            ]
        )

    def acl(self):
        pattern, name = self.pick([("LITERAL", self.pick(TOPICS)), ("LITERAL", "*"), ("PREFIXED", "x")])
        operation, permission = self.pick(["READ", "ALL"]), self.pick(["ALLOW", "ALLOW", "DENY"])
        acl = Acl(self.pick(USERS), "*", "TOPIC", pattern, name, operation, permission)
        return self.states("kafka:c1", acl_subject(acl), "acl", {f: getattr(acl, f) for f in acl.__struct_fields__})

    def connector(self):
        name, kind, settings = self.pick(CONNECTORS)
        status = {"connector": {"state": self.pick(["RUNNING", "FAILED"])}, "tasks": []}
        aspects = describe(name, {"config": {"connector.class": kind, **settings}}, status, "c1")
        source = self.pick(["connect:one", "connect:one", "connect:two"])
        return [fact for aspect, value in aspects.items() for fact in self.states(source, name, aspect, value)]

    def schema(self):
        subject, version = f"{self.pick(self.topics)}-{self.pick(['value', 'key'])}", self.pick([1, 2])
        fields = [{"name": name, "type": "string"} for name in self.chance.sample(["email", "id", "n"], 2)]
        text = {"type": "AVRO", "text": json.dumps({"type": "record", "name": "R", "fields": fields}), "references": []}
        return [
            *self.states("schemas:r", f"{subject}/{version}", TEXT, text),
            *self.states("schemas:r", subject, NEWEST, {"cluster": "c1", "version": version}),
        ]

    def definition(self):
        topic, other, group = self.pick(self.topics), self.pick(self.topics), self.pick(self.groups)
        entry = {"name": topic, "is_pattern": False} if self.pick([0, 1]) else {"name": "[a-c]", "is_pattern": True}
        topology = {"inputs": [entry | {"reaches": [other]}], "outputs": [other]}
        job = {"id": "f1", "state": "RUNNING", "cluster": "c1", "source_topics": [topic], "groups": [group]}
        return self.pick(
            [
                self.states("streams:saved", group, TOPOLOGIES.name, topology),
                self.states("flink:f", "fraud", "flink-job", job),
                self.states("kubernetes:saved", topic, "kubernetes-topic", {"cluster": self.pick(["west", "p", "q"])}),
                self.pick(self.script_facts),
            ]
        )

    def run(self):
        def end(**facets):
            (namespace, name), (other_namespace, other) = self.pick(self.datasets), self.pick(self.datasets)
            link = {"namespace": other_namespace, "name": other, "type": self.pick(["TABLE", "LOCATION"])}
            some = [
                {"symlinks": {"identifiers": [link]}},
                {"schema": openlineage.schema(self.pick(["email", "id"]))},
                {"lifecycleStateChange": {"lifecycleStateChange": "DROP"}},
                {"tags": {"tags": [{"key": "secret", "value": "true"}]}},
            ]
            return dataset(name, namespace, **facets, **self.pick([*some, {}, {}]))

        source = end()
        columns = self.pick([{}, {"columnLineage": openlineage.made_from(email=[(source, "email")])}])
        debezium = {"debezium_config": {"configs": ["name=source", "database.dbname=shop"]}}
        event = openlineage.event(
            self.pick(["START", "RUNNING", "COMPLETE", "COMPLETE", "FAIL"]),
            [source],
            [end(**columns)],
            job=self.pick(["etl", "load", "fraud"]),
            run=self.pick([1, 2, 3, None]),
            second=(self.time() - NOON) / 1000,
            run_facets=self.pick([{}, {}, {}, debezium]),
            **self.pick([{}, {}, {"jobType": {"integration": "FLINK", "processingType": "STREAMING"}}]),
        )
        return list(openlineage.facts_from([event]))

    def series(self):
        """Runs of one job under new names. With a few of them gone, or living on, too few are left for a series."""
        name, user = self.forms[0], self.users[0].removeprefix("User:")
        starts = self.chance.sample(range(NOON, NOON + 200 * MINUTE, 25 * MINUTE), self.pick([1, 3, 6]))
        runs = [churn.FORMS[name](time, random.Random(time)) for time in starts]
        stranger = churn.audited(starts[0], ("rdkafka", "Heartbeat", f"report-{starts[0] // 1000}"), user=user)
        facts = [fact for run in runs for fact in run if Action.FEED not in fact.key and self.chance.random() < 0.97]
        if self.chance.random() < 0.2:
            facts += [Activity(fact.key, History.of([NOON - DAY])) for fact in runs[0] if isinstance(fact, Activity)]
        self.forms.reverse()
        return [fact for fact in (*facts, *self.pick([stranger, [], []])) if Action.FEED not in fact.key]

    def label(self, node_id):
        value = {"owner": self.pick(["bo", None]), "tags": self.pick([[], ["gold"]]), "description": None}
        return self.states("labels", node_id, "labels", value)
