import gzip
import json

import msgspec
import pytest

from kafka_lineage.config import Config, Convention
from kafka_lineage.times import SECOND
from tests.support.log import Log, scope

UUIDS = ("0b96eef5-29bc-489f-9955-d4e29b7cbddd", "77777777-29bc-489f-9955-d4e29b7cbddd")


@pytest.fixture
def log():
    return Log()


def rules(**tables):
    return msgspec.convert(tables, Config)


def test_a_refusal_is_no_flow(log):
    log.client("billing").writes("invoices")
    log.client("intern").writes("invoices", granted=False)
    assert log.ask().flows() == {("billing", "invoices")}
    assert log.ask().edges(include="denied")["intern", "invoices"]["evidence"] == ["denied"]


def test_a_shared_name_merges_nothing(log):
    log.client("connect", "connector-consumer-orders-0").reads("orders")
    log.client("a", "consumer-orders-1").reads("orders")
    log.client("orders").writes("orders")
    log.client("b", cluster="c2").writes("orders")
    graph = log.ask().graph()
    assert [node["name"] for node in graph["nodes"]].count("orders") == 5
    assert all(edge["source"] != edge["target"] for edge in graph["edges"])


def test_a_principal_of_its_own_joins_instances_readers_and_writers(log):
    for instance in (1, 2):
        log.client("svc", f"consumer-billing-{instance}", address=f"192.0.2.{instance}").reads("orders")
        log.client("svc", f"producer-{instance}").writes("invoices")
    ask = log.ask()
    assert ask.affected("orders") == {"billing": True, "invoices": True}
    assert ask.edges()["orders", "billing"]["requests"] == 2
    assert any("User:svc" in reason for reason in ask.nodes()["billing"]["why"])


def test_kerberos_hosts_are_one_application(log):
    log.client("billing/h1@EXAMPLE.COM").reads("orders")
    log.client("billing/h2@EXAMPLE.COM").writes("invoices")
    assert log.ask().flows() == {("orders", "billing"), ("billing", "invoices")}


@pytest.mark.parametrize("user", ["shop", "svc-apps", "ANONYMOUS"])
def test_under_a_shared_principal_no_path_is_certain_and_none_is_missed(log, user):
    log.client(user, "consumer-shop-mail-1").reads("orders")
    log.client(user, "consumer-shop-pay-1").reads("carts")
    log.client(user, "producer-1").writes("mails").writes("payments")
    ask = log.ask()
    affected = ask.affected("orders")
    assert {name for name, certain in affected.items() if certain} == {"shop-mail"}
    assert {"mails", "payments"} <= affected.keys()
    assert ask.affected("mails", upstream=True)["orders"] is False
    assert user in ask.nodes()["shop-mail"]["notes"][0]


def test_anonymous_proves_nothing_even_of_one_application(log):
    log.client("ANONYMOUS").reads("a").writes("b")
    assert log.ask().affected("a")["b"] is False


def test_a_principal_can_be_declared_shared(log):
    log.client("etl").reads("a").writes("b")
    assert log.ask().affected("a")["b"] is True
    assert log.ask(rules(shared_principals="etl")).affected("a")["b"] is False


def test_what_names_itself_is_certain_under_a_shared_principal(log):
    log.client("all", "billing-consumer").reads("a").joins("g1")
    log.client("all", "billing-producer").writes("b")
    log.client("all", "consumer-pay-1").reads("c")
    log.client("all", "producer-tx-0").writes("d").commits("pay", "c", method="TxnOffsetCommit")
    for uuid in UUIDS:
        log.client("all", f"stats-{uuid}-StreamThread-1-consumer").reads("e")
        log.client("all", f"stats-{uuid}-StreamThread-2-producer").writes("f")
    ask = log.ask()
    assert [ask.affected(topic) for topic in "ace"] == [
        {"g1": True, "b": True},
        {"pay": True, "d": True},
        {"stats": True, "f": True},
    ]


def test_numbered_ids_are_instances_only_if_they_do_the_same(log):
    log.client("shop", "shop-1").reads("a").writes("b")
    log.client("shop", "shop-2").reads("c").writes("d")
    log.client("shop", "tracker-1").writes("e")
    log.client("shop", "tracker-2").writes("e")
    assert log.ask().flows() == {("a", "shop-1"), ("shop-1", "b"), ("c", "shop-2"), ("shop-2", "d"), ("tracker", "e")}


@pytest.mark.parametrize(
    ("user", "consumers"),
    [
        ("u17", ("consumer-north-1", "consumer-south-2")),
        ("billing", ("consumer-billing-1", "consumer-billing-retry-1")),
    ],
)
def test_several_groups_are_one_application_where_something_shows_it(log, user, consumers):
    log.client(user, consumers[0]).reads("a")
    log.client(user, consumers[1]).reads("b")
    log.client(user, "producer-1").writes("c")
    assert [log.ask().affected(topic)["c"] for topic in "ab"] == [True, True]


def test_one_group_under_two_principals_is_one_application(log):
    log.client("old", "consumer-billing-1").reads("a")
    log.client("new", "consumer-billing-1").reads("a")
    assert log.ask().nodes()["billing"]["principals"] == ["User:new", "User:old"]


def test_a_unattributed_clientss_commits_tie_each_group_to_its_topics(log):
    shared = log.client("all")
    for correlation, (group, topic) in enumerate([("fraud", "payments"), ("mailer", "shipments")]):
        shared.joins(group).reads(topic).commits(group, topic, correlation=correlation)
    ask = log.ask()
    assert ask.flows() == {("payments", "fraud"), ("shipments", "mailer")}
    assert ask.affected("payments") == {"fraud": True}


def test_colliding_commits_pair_neither_group_and_miss_neither(log):
    shared = log.client("all")
    for beat in range(3):
        for delay, (group, topic) in enumerate([("fraud", "payments"), ("mailer", "shipments")]):
            shared.joins(group).reads(topic).commits(group, topic, at=beat * 5 * SECOND + delay * 2, correlation=beat)
    affected = log.ask().affected("payments")
    assert (affected["fraud"], affected["mailer"]) == (False, False)


def test_the_plugins_pairing_needs_no_correlation_id(log):
    shared = log.client("all")
    for group, topic in [("fraud", "payments"), ("mailer", "shipments")]:
        shared.joins(group).reads(topic).does("OffsetCommit", "Read", "Topic", topic, group_id=group)
    assert log.ask().flows() == {("payments", "fraud"), ("shipments", "mailer")}


def test_a_commit_alone_draws_nothing_but_is_not_missed(log):
    log.client("a", "consumer-paused-1").commits("paused", "orders")
    log.client("b").writes("orders")
    assert log.ask().flows() == {("b", "orders")}
    assert log.ask().affected("orders") == {"paused": False}


def test_a_console_tool_neither_joins_nor_splits_the_application_whose_credentials_it_borrows(log):
    log.client("svc", "consumer-billing-1").reads("orders")
    log.client("svc", "producer-1").writes("invoices")
    log.client("svc", "console-consumer").joins("billing").reads("secrets")
    ask = log.ask()
    assert ask.flows() == {("orders", "billing"), ("billing", "invoices"), ("secrets", "console-consumer")}
    assert not ask.affected("secrets").get("invoices")


def test_a_monitor_and_an_offset_reset_are_in_no_flow(log):
    log.client("a", "consumer-billing-1").reads("orders")
    monitor = log.client("monitor").does("Metadata", "Describe", "Topic", "orders")
    monitor.does("OffsetFetch", "Describe", "Group", "billing").does("OffsetFetch", "Describe", "Topic", "orders")
    log.client("ops", "adminclient-1").commits("billing", "orders")
    ask = log.ask()
    assert ask.affected("orders") == {"billing": True}
    assert ask.nodes()["billing"]["principals"] == ["User:a"]
    assert ask.nodes(include="internal")["monitor"]["internal"]


def test_streams_topics_are_folded_in_unless_someone_else_uses_them(log):
    log.client("s", "named-StreamThread-1-consumer").joins("stats").reads("a").reads("stats-x-repartition")
    log.client("s", "named-StreamThread-1-producer").writes("stats-x-repartition").writes("stats-x-changelog").writes(
        "stats-y-changelog"
    )
    log.client("peeker").reads("stats-y-changelog")
    ask = log.ask()
    assert ask.flows() == {("a", "stats"), ("stats", "stats-y-changelog"), ("stats-y-changelog", "peeker")}
    assert ("stats", "stats-x-changelog") in ask.flows(include="internal")


def test_kinds_of_client_get_their_types(log):
    log.client("k", f"_confluent-ksql-default_query_CSAS_BIG_3-{UUIDS[0]}-StreamThread-1-consumer").reads("a")
    log.client("f", "jobs-enumerator-admin-client").does("Metadata", "Describe", "Topic", "a")
    log.client("f", "jobs-0").reads("a")
    log.client("c", "connector-dlq-producer-sink-1-0").writes("a")
    log.client("c", "wkr.mine.0").writes("a")
    nodes = log.ask(connect_naming=Convention(r"wkr\.(.*)\.\d+", 1)).nodes()
    types = {"CSAS_BIG_3": "ksql-query", "jobs": "flink-job", "sink-1": "connector", "mine": "connector", "a": "topic"}
    assert {name: node["type"] for name, node in nodes.items()} == types


def test_a_mirror_is_followed_across_clusters_with_doubt(log):
    log.client("mm", "east->west|MirrorSourceConnector-0|replication-consumer").reads("orders")
    log.client("mm", "connector-producer-MirrorSourceConnector-0", cluster="c2").writes("east.orders")
    assert log.ask().affected("orders")["east.orders"] is False


def test_nobody_hides_behind_our_client_id_or_a_name_like_connects(log):
    log.client("sly", "data-lineage-forwarder").reads("connected-cars")
    log.client("us", "data-lineage-forwarder").reads("confluent-audit-log-events").writes("data-lineage-facts")
    assert log.ask().flows() == {("connected-cars", "data-lineage")}


def test_a_rule_joins_and_parts_and_mends_the_past(log):
    log.client("all", "consumer-g-1").reads("a")
    log.client("all", "w").writes("b")
    log.client("all", "x").joins("same").reads("c")
    log.client("all", "y").joins("same").reads("d")
    old_id = log.ask().nodes()["w"]["id"]
    named = [
        {"name": "one", "group": "g"},
        *({"name": name, "client_id": client} for name, client in [("one", "w"), ("X", "x"), ("Y", "y")]),
    ]
    ask = log.ask(rules(applications=named))
    assert ask.flows() == {("a", "one"), ("one", "b"), ("c", "X"), ("d", "Y")}
    assert ask.lineage.details(scope(), old_id)["name"] == "one"


@pytest.mark.parametrize("run", ["own", "shared"])
def test_the_recorded_outside_estate(log, samples, run):
    truth = json.loads((samples / "recorded" / "truth.json").read_text())["applications"]
    log.lines = gzip.decompress((samples / "recorded" / f"{run}.jsonl.gz").read_bytes()).splitlines()
    ask = log.ask()
    topics = {topic for app in truth for topic in app["reads"] + app["writes"]}
    for topic in topics:
        downstream, pending = set(), [topic]
        while pending:
            current = pending.pop()
            found = {written for app in truth if current in app["reads"] for written in app["writes"]} - downstream
            downstream |= found
            pending += found
        affected = {
            name: sure for name, sure in ask.affected(f"topic:{topic}", include="removed").items() if name in topics
        }
        assert {name for name, sure in affected.items() if sure} <= downstream <= affected.keys()
        assert run == "shared" or (all(affected.values()) and affected.keys() == downstream)


def test_springs_producer_may_have_the_id_of_one_of_its_consumers():
    log = Log()
    log.client("shop", "orders-0").reads("a")
    log.client("shop", "orders-1").reads("a").writes("b")
    assert log.ask().flows() == {("a", "orders"), ("orders", "b")}


def test_sparks_driver_and_executors_are_one_application():
    log = Log()
    for role in ("executor", "driver-0"):
        client_id = f"consumer-spark-kafka-source-0b1c2d3e-1111-4222-8333-444455556666--12345-{role}-1"
        log.client("etl", client_id).reads("a")
    log.client("etl", "producer-1").writes("b")
    assert log.ask().affected("a") == {"spark-kafka-source-*--12345": True, "b": True}
