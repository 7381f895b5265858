"""From saved replies, with and without an audit log, to answers."""

import json

import pytest

from kafka_lineage.config import Cluster, Config, Mirror
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Statement
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.connect.statements import describe
from kafka_lineage.times import DAY, MINUTE, format_time
from testbed.traffic import START, facts_of, flows, read, write
from tests.support.definitions import transforms
from tests.support.saved import Saved

JDBC = {"connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector", "connection.url": "jdbc:mysql://db/dw"}
CONSOLE = {"connector.class": "FileStreamSink"}
POSTGRES = {
    "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
    "database.hostname": "db",
    "database.dbname": "app",
    "topic.prefix": "shop",
}
MIRROR = {
    "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
    "source.cluster.alias": "east",
    "target.cluster.alias": "west",
    "source.cluster.bootstrap.servers": "e:9092",
    "target.cluster.bootstrap.servers": "w:9092",
}


def reply(**connectors):
    return {name: {"info": {"name": name, "config": config, "tasks": []}} for name, config in connectors.items()}


def active(name, *topics):
    return {name: {"topics": list(topics)}}


def written_by(connector, *topics):
    return [write("connect", topic, client=f"connector-producer-{connector}-0") for topic in topics]


@pytest.fixture
def saved(tmp_path):
    def load(*contents, **options):
        return Saved(tmp_path, {f"file-{n}": content for n, content in enumerate(contents)}, **options)

    return load


def test_a_router_applies_only_when_the_whole_name_matches(saved):
    def routed(topic, regex, replacement):
        return JDBC | {"topics": topic} | transforms(r=("RegexRouter", {"regex": regex, "replacement": replacement}))

    found = saved(
        reply(a=routed("shop.public.orders", r"shop\.public\.(.*)", "$1"), b=routed("orders_v1", "orders", "sales"))
    )
    assert found.flows() == {("shop.public.orders", "a"), ("a", "dw.orders"), ("orders_v1", "b"), ("b", "dw.orders_v1")}


def test_a_pattern_takes_whole_names_and_new_topics_as_they_come(saved):
    sinks = reply(a=CONSOLE | {"topics.regex": "orders"}, b=CONSOLE | {"topics.regex": "orders.*"})
    events = [write("app", "orders"), write("app", "orders_v1"), write("app", "orders_v2", START + 10 * MINUTE)]
    lineage = saved(sinks, events=events).lineage

    def reads(at):
        return {
            flow for flow in flows(lineage.graph(QueryScope(now=START + DAY, at=format_time(at)))) if "app" not in flow
        }

    assert reads(START + MINUTE) == {("orders", "a"), ("orders", "b"), ("orders_v1", "b")}
    assert reads(START + 11 * MINUTE) - reads(START + MINUTE) == {("orders_v2", "b")}


def test_a_pattern_finds_the_topics_that_other_connectors_name(saved):
    sink = JDBC | {"topics.regex": r"shop\..*", "errors.deadletterqueue.topic.name": "shop.dead"}
    found = saved(reply(a=sink, z=POSTGRES | {"table.include.list": "public.orders,public.users"}))
    assert found.affected("dataset:app.public.users") == {
        "z",
        "shop.public.users",
        "a",
        "shop.dead",
    }
    assert ("shop.dead", "a") not in found.flows()


@pytest.mark.parametrize("evidence", ["audit log", "active topics", None])
def test_an_outbox_feeds_only_the_topics_that_it_was_seen_to_write(saved, evidence):
    router = ("io.debezium.transforms.outbox.EventRouter", {"route.topic.replacement": "events.${routedByValue}"})
    files = [reply(cdc=POSTGRES | {"table.include.list": "public.outbox"} | transforms(outbox=router))]
    files += [active("cdc", "events.order")] * (evidence == "active topics")
    events = [write("other", "events.audit"), *written_by("cdc", *["events.order"] * (evidence == "audit log"))]
    found = saved(*files, events=events)
    assert found.affected("app.public.outbox") == ({"cdc", "events.order"} if evidence else {"cdc"})
    assert found.affected("app.public.outbox", certain=False) == set()
    assert ("once it is seen written" in found.notes("cdc")) == (evidence is None)


@pytest.mark.parametrize("tables", ["public.orders", r"public\..*", ""])
def test_a_table_feeds_its_own_topic_and_not_debeziums_plumbing(saved, tables):
    connectors = reply(cdc=POSTGRES | {"table.include.list": tables}, other={"connector.class": "com.acme.Source"})
    topics = active("cdc", "shop.public.orders", "shop", "shop.transaction"), active("other", "shop.public.users")
    found = saved(connectors, *topics)
    assert found.flows() == {
        ("app.public.orders", "cdc"),
        ("cdc", "shop.public.orders"),
        ("other", "shop.public.users"),
    }
    assert found.affected("app.public.orders") == {"cdc", "shop.public.orders"}
    assert {n["name"] for n in found.graph("internal")["nodes"] if n["internal"]} == {"shop", "shop.transaction"}


@pytest.mark.parametrize("tables", ["pay.outbox", r"pay\..*"])
def test_a_prefix_with_dots(saved, tables):
    mysql = {"connector.class": "MySqlConnector", "database.hostname": "db", "topic.prefix": "acme.pay.prod"}
    found = saved(
        reply(cdc=mysql | {"table.include.list": tables}), events=written_by("cdc", "acme.pay.prod.pay.outbox")
    )
    assert found.flows() == {("pay.outbox", "cdc"), ("cdc", "acme.pay.prod.pay.outbox")}


def test_names_that_sinks_make_up(saved):
    snowflake = {"connector.class": "SnowflakeSinkConnector", "topics": "om-lineage-test"}
    found = saved(reply(a=JDBC | {"topics": "orders", "table.name.format": "kafka_${topic}"}, b=snowflake))
    assert {("a", "dw.kafka_orders"), ("b", "OM_LINEAGE_TEST_702890019")} < found.flows()


@pytest.mark.parametrize("topics", [(), ("orders", "old")])
def test_active_topics_neither_add_to_a_sinks_nor_take_from_them(saved, topics):
    assert saved(reply(a=CONSOLE | {"topics": "orders"}), active("a", *topics)).flows() == {("orders", "a")}


def test_active_topics_alone_do_not_say_which_way_data_goes(saved):
    found = saved(active("it", "orders"), events=[write("app", "orders")])
    assert (found.flows(), found.affected("orders", certain=False)) == ({("app", "orders")}, {"it"})


def test_each_connector_shows_what_could_be_learned(saved):
    connectors = reply(
        sound=JDBC | {"topics": "a"},
        unknown={"connector.class": "com.acme.Sink", "topics": "b"},
        bare={"connector.class": JDBC["connector.class"], "topics": "c"},
    )
    found = saved(connectors | {"vanished": {"error_code": 404, "message": "Connector vanished not found"}})
    assert found.flows() == {("a", "sound"), ("sound", "dw.a"), ("b", "unknown"), ("c", "bare")}
    assert found.notes("sound") == ""
    assert "com.acme.Sink is not known" in found.notes("unknown")
    assert "connection.url is not set" in found.notes("bare")
    assert [warning["code"] for warning in found.loaded.warnings] == ["connector-unreadable"]


def test_no_secret_is_kept_and_host_and_database_still_show(saved):
    jaas = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="CANARY";'
    secrets = {"database.password": "CANARY", "consumer.override.sasl.jaas.config": jaas, "made.up": "CANARY"}
    secrets |= transforms(t=("InsertField$Value", {"static.value": "CANARY", "replacement": "CANARY"}))
    connectors = reply(
        pg=JDBC | secrets | {"topics": "a", "connection.url": "jdbc:postgresql://db/x?password=CANARY"},
        oracle=JDBC | {"topics": "a", "connection.url": "jdbc:oracle:thin:u/CANARY@db:1521/x"},
        query=JDBC
        | {"connector.class": "JdbcSource", "topic.prefix": "q", "query": "select f('CANARY') from t --CANARY"},
        unknown={"connector.class": "com.acme.Sink", "topics": "a", "file": "CANARY", "query": "CANARY"},
    )
    trace = "SQLException: u/CANARY was refused by jdbc:oracle:thin:u/CANARY@db:1521/x\n\tat CANARY"
    connectors["oracle"]["status"] = {
        "connector": {"state": "RUNNING"},
        "tasks": [{"id": 0, "state": "FAILED", "trace": trace}],
    }
    found = saved(connectors)
    assert "canary" not in repr(list(found.loaded.facts)).lower()
    datasets = {(node["namespace"], node["name"]) for node in found.graph()["nodes"] if node["type"] == "dataset"}
    assert datasets == {("postgres://db:5432", "x.public.a"), ("oracle://db:1521", "x.a"), ("mysql://db:3306", "dw.t")}
    assert found.details("oracle")["status"] == "FAILED"
    assert found.details("oracle")["details"]["error"].startswith("SQLException: u/[hidden] was refused")


def test_impact_through_50_tables_lists_only_what_is_affected(saved):
    tables = ",".join(f"public.t{n}" for n in range(50))
    s3 = {"connector.class": "S3SinkConnector", "topics.regex": "shop.*", "s3.bucket.name": "lake"}
    found = saved(reply(cdc=POSTGRES | {"table.include.list": tables}, lake=s3))
    assert found.affected("app.public.t7") == {"cdc", "shop.public.t7", "lake", "topics/shop.public.t7"}
    assert found.affected("topics/shop.public.t7", upstream=True) == {"lake", "shop.public.t7", "cdc", "app.public.t7"}


def test_a_column_goes_through_the_envelope_and_field_transforms(saved):
    def sink(**change):
        steps = transforms(u=("io.debezium.transforms.ExtractNewRecordState", {}), f=("ReplaceField$Value", change))
        return JDBC | {"topics": "shop.public.users", "table.name.format": next(iter(change))} | steps

    cdc = POSTGRES | {"table.include.list": "public.users"}
    found = saved(reply(cdc=cdc, drops=sink(exclude="email"), renames=sink(renames="email:mail")))
    hits = found.lineage.impact(QueryScope(now=START), "app.public.users", column="email")["affected"]
    columns = {hit["node"]["name"]: hit["columns"] for hit in hits if hit["node"]["type"] != "connector"}
    assert columns == {"shop.public.users": ["after.email", "before.email"], "dw.renames": ["mail"]}


@pytest.mark.parametrize(
    "content",
    [
        {"name": "out", "config": JDBC | {"topics": "a", "tasks.max": 1}},
        [{"name": "out", "config": JDBC | {"topics": ["a"]}, "tasks": [], "type": "sink"}],
        JDBC | {"topics": " a, ", "name": "out"},
        reply(out=JDBC | {"topics": "a"})["out"],
        "# a sink\r\nname = out\r\nconnector.class=JdbcSink\r\ntopics:\\\r\n  a\r\nconnection.url=jdbc\\:mysql://db/dw",
        "CREATE SINK CONNECTOR `out` WITH (\"connector.class\"='JdbcSink', topics='a',"
        " 'connection.url'='jdbc:mysql://db/dw', 'connection.password'='CANARY');",
    ],
)
def test_every_way_to_save_one_connector(saved, content):
    found = saved(content)
    assert found.flows() == {("a", "out"), ("out", "dw.a")}
    assert "CANARY" not in repr(list(found.loaded.facts))


def test_a_file_names_a_connector_that_has_no_name(tmp_path):
    assert Saved(tmp_path, {"out.json": CONSOLE | {"topics": "a"}}).flows() == {("a", "out")}


def test_what_only_looks_like_properties_is_refused_with_the_cause(saved):
    with pytest.raises(BadInput, match="no quotes"):
        saved('connector.class="FileStreamSink"')
    with pytest.raises(BadInput, match="YAML"):
        saved("name: out\nconfig:\n  connector.class: FileStreamSink\n")


def test_files_that_repeat_a_connector_or_differ_on_it(saved):
    one, other = reply(out=CONSOLE | {"topics": "a"}), reply(out=CONSOLE | {"topics": "b"})
    assert len(saved(one, one["out"]["info"]).graph()["nodes"]) == 2
    assert len(saved(one, other).graph()["nodes"]) == 4


def test_a_sink_is_one_node_with_its_clients_and_not_with_its_topic(saved):
    events = [read("connect", "orders", client="connector-consumer-orders-0")]
    graph = saved(reply(orders=CONSOLE | {"topics": "orders"}), events=events).graph()
    assert sorted(node["type"] for node in graph["nodes"]) == ["connector", "topic"]
    assert [edge["evidence"] for edge in graph["edges"]] == [["seen", "declared"]]


def test_changes_of_settings_and_state_and_a_deletion_keep_their_times():
    facts = FactSet(facts_of([write("app", "a")]))
    steps = [("a", "RUNNING"), ("b", "RUNNING"), ("b", "PAUSED"), (None, None)]
    for minute, (topic, state) in enumerate(steps):
        said = describe("out", {"config": CONSOLE | {"topics": topic}}, {"connector": {"state": state}})
        facts.add_all(
            Statement.of("connect:x", "out", aspect, START + minute * MINUTE, topic and value)
            for aspect, value in said.items()
        )
    graphs = [Lineage(facts).graph(QueryScope(now=START + DAY, at=format_time(START + m * MINUTE))) for m in range(4)]
    assert [{source for source, target in flows(graph) if target == "out"} for graph in graphs] == [
        {"a"},
        {"b"},
        {"b"},
        set(),
    ]
    assert [n["status"] for graph in graphs for n in graph["nodes"] if n["name"] == "out"] == [
        "RUNNING",
        "RUNNING",
        "PAUSED",
    ]


def test_a_mirrors_copy_reaches_the_sink_beside_it(saved):
    found = saved(reply(mm=MIRROR | {"topics": "orders"}, out=CONSOLE | {"topics.regex": "east.*"}))
    assert found.affected("topic:orders") == {"mm", "east.orders", "out"}


def test_a_mirror_may_read_the_cluster_in_view_until_the_config_says_which_that_is(saved):
    files, events = reply(mm=MIRROR), [write("app", "orders")]
    assert saved(files, events=events).affected("orders", certain=False) == {"mm"}
    config = Config(clusters=(Cluster(alias="east", id="prod"), Cluster(alias="west")))
    assert saved(files, events=events, config=config).affected("orders") == {"mm", "east.orders"}


def test_mirrormakers_own_properties_in_both_directions(saved):
    text = """
        clusters = east, west
        east.bootstrap.servers = e:9092
        west.bootstrap.servers = w:9092
        west.sasl.jaas.config = x required password="CANARY";
        topics = orders.*|east.orders|sales
        east->west.enabled = true
        east->west.topics = orders
        west->east.enabled = true
        west->east.topics = sales, east.orders
    """
    found = saved(text)
    assert found.affected("topic:orders") == {"MirrorSourceConnector", "east.orders"}
    assert found.affected("topic:sales") == {"MirrorSourceConnector", "west.sales"}
    assert "CANARY" not in json.dumps([fact.value for fact in found.loaded.facts])


def test_a_mirror_in_the_config(saved):
    clusters = (Cluster(alias="east", id="prod"), Cluster(alias="west"))
    config = Config(clusters=clusters, mirrors=(Mirror(source="east", target="west", topics="o*", prefix="east."),))
    found = saved(config=config, events=[write("app", "orders"), write("app", "users")])
    assert found.affected("orders") == {"east->west", "east.orders"}
    assert found.affected("users") == set()
