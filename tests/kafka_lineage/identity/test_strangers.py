"""Clients that look like part of an application, and are not."""

import msgspec
import pytest

from kafka_lineage.config import Config
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.times import HOUR, SECOND
from tests.support.log import Log, scope

UUID = "0b1c2d3e-1111-4222-8333-444455556666"


@pytest.fixture
def log():
    return Log()


def tool(**match):
    return msgspec.convert({"applications": [{"name": "browser", "tool": True, **match}]}, Config)


def users(asker, node, **options):
    answer = asker.lineage.impact(scope(**options), node, gate=GateOptions())
    return {user["name"] for user in answer["gate"]["users"]}


def billing(log):
    log.client("billing", "consumer-billing-1").reads("orders")
    log.client("billing", "producer-1").writes("invoices")


def test_a_browser_that_moves_a_groups_offsets_does_not_join_it(log):
    billing(log)
    log.client("akhq", "consumer-billing-7").commits("billing", "orders")
    log.client("akhq", "consumer-null-2").reads("salaries")
    assert log.ask().affected("salaries") == {"akhq": True}
    assert log.ask().nodes()["billing"]["principals"] == ["User:billing"]
    assert users(log.ask(tool(principal="akhq")), "orders") == {"billing"}


def test_a_refused_consumer_does_not_join_the_group_that_it_asks_for(log):
    billing(log)
    log.client("intern", "consumer-billing-1").reads("orders", granted=False)
    log.client("intern", "producer-1").writes("scratch")
    assert log.ask().affected("orders") == {"billing": True, "invoices": True}
    assert [row["name"] for row in log.ask().rows("denied")] == ["intern: consumer-billing"]


def test_a_tool_excuses_no_other_client_of_its_principal(log):
    log.client("shop", "ui-1").reads("orders")
    log.client("shop", "rdkafka").reads("orders")
    assert users(log.ask(tool(client_id="ui-*")), "orders") == {"shop"}


def test_a_tool_excuses_no_other_member_of_a_group(log):
    billing(log)
    log.client("akhq", "browser").reads("orders").commits("billing", "orders")
    assert users(log.ask(tool(principal="akhq")), "orders") == {"billing"}


@pytest.mark.parametrize("principal", ["akhq", "kafdrop", "ui"])
def test_a_tool_in_a_group_does_not_part_its_other_members(log, principal):
    log.client(principal, "browser").joins("billing").reads("orders")
    log.client("billing-in", "in").joins("billing").reads("orders")
    log.client("legacy", "out").joins("billing").writes("invoices")
    nodes = log.ask(tool(principal=principal)).graph()["nodes"]
    assert sorted(node["client_ids"] for node in nodes if node["type"] == "application") == [["browser"], ["in", "out"]]


def test_a_tool_does_not_excuse_a_listed_group_whose_offsets_it_moved(log):
    log.lists("group", "monthly", {"topics": ["orders"]})
    log.client("akhq", "consumer-monthly-7").commits("monthly", "orders")
    assert users(log.ask(tool(principal="akhq")), "orders") == {"monthly"}


def test_a_tool_keeps_its_own_listed_group(log):
    log.lists("group", "checks", {"topics": ["orders"]})
    log.client("akhq", "consumer-checks-1").reads("orders")
    assert users(log.ask(tool(principal="akhq")), "orders") == set()


def test_a_sink_with_default_ids_does_not_take_its_workers_producers(log):
    log.client("connect", "consumer-connect-archive-3").reads("orders")
    log.client("connect", "producer-4").writes("customers")
    assert log.ask().affected("orders")["customers"] is False


def test_an_application_may_be_called_connect_something(log):
    log.client("connect-cars", "consumer-connect-cars-1").reads("a")
    log.client("connect-cars", "producer-1").writes("b")
    assert log.ask().affected("a") == {"connect-cars": True, "b": True}


def test_a_query_does_not_take_its_servers_other_clients(log):
    thread = f"_confluent-ksql-default_query_CSAS_BIG_1-{UUID}-StreamThread-1"
    log.client("ksql", f"{thread}-consumer").reads("orders")
    log.client("ksql", f"{thread}-producer").writes("BIG")
    log.client("ksql", "producer-2").writes("inserted")
    log.client("ksql", "producer-default_").writes("_confluent-ksql-default__command_topic")
    assert log.ask().affected("orders") == {"CSAS_BIG_1": True, "BIG": True}
    assert log.ask().nodes(include="internal")["default_"]["internal"]


def test_a_topic_is_not_a_workers_for_its_name_alone(log):
    log.client("gateway").reads("raw").writes("car.connect-status")
    log.client("dashboard").reads("car.connect-status")
    log.client("worker").writes("eu-connect-status").writes("eu-connect-offsets")
    assert log.ask().affected("raw") == {"gateway": True, "car.connect-status": True, "dashboard": True}
    assert "eu-connect-status" not in log.ask().nodes()


def test_many_unattributed_clients_cost_no_edge_for_each_topic_and_group(log):
    for i in range(60):
        log.client("shop", address=f"192.0.2.{i}").reads(f"t{i}").joins(f"g{i}")
    asker = log.ask()
    groups = {f"g{i}" for i in range(60)}
    assert asker.affected("t7") == {"shop: rdkafka (readers)": True} | dict.fromkeys(groups, False)
    assert asker.affected("g7", upstream=True) == {f"t{i}": False for i in range(60)}
    assert users(asker, "t7") == groups | {"shop: rdkafka (readers)"}
    assert len(asker.lineage._node_index.graph.edges()) == 60


def test_a_unattributed_clientss_doubt_keeps_to_the_time_asked(log):
    log.client("shop").reads("old").reads("new", [0, 3 * HOUR]).joins("a").joins("b", 2 * HOUR)
    assert set(log.ask().affected("new", at=SECOND)) == {"shop: rdkafka (readers)", "a"}
    assert log.ask().affected("old", since="10m") == {}
    assert log.ask().affected("a", upstream=True, since="10m") == {"new": False}


def test_two_applications_may_copy_one_transaction_prefix(log):
    for group, uuid in (("pay", UUID), ("ship", UUID.replace("0b", "1b"))):
        log.client("shop", f"consumer-{group}-1").reads(f"{group}.in")
        producer = log.client("shop", f"producer-tx-{uuid}").writes(f"{group}.out")
        producer.commits(group, f"{group}.in", method="TxnOffsetCommit")
    affected = log.ask().affected("pay.in")
    assert (affected["pay"], affected["pay.out"], affected["ship.out"]) == (True, False, False)


@pytest.mark.parametrize(("client_id", "certain"), [("my-app", False), ("logstash-0", False), ("appraiser", True)])
def test_a_stock_name_does_not_join_two_groups(log, client_id, certain):
    log.client("shop", client_id).reads("a").joins("one").joins("two").writes("b")
    assert log.ask().affected("a")["b"] is certain


@pytest.mark.parametrize(("user", "certain"), [("shop", False), ("totals", True), ("svc-sums", True)])
def test_readers_in_two_languages_show_a_shared_principal_unless_its_name_says_otherwise(log, user, certain):
    log.client(user, f"totals-{UUID}-StreamThread-1-consumer").reads("a")
    log.client(user, "sarama").reads("c").writes("d")
    assert log.ask().affected("a")["d"] is certain


def test_a_topic_with_two_underscores_is_hidden_but_still_leads_on(log):
    log.client("first").reads("raw").writes("__staging").writes("__debezium-heartbeat.shop")
    log.client("second").reads("__staging").writes("clean")
    log.client("watcher").reads("__debezium-heartbeat.shop").writes("alerts")
    assert log.ask().affected("raw") == {"first": True, "second": True, "clean": True}


def test_a_stock_transaction_prefix_does_not_make_a_principal_shared(log):
    log.client("alice", "consumer-pay-1").reads("a")
    log.client("alice", f"producer-tx-{UUID}").writes("b")
    assert log.ask().affected("a") == {"pay": True, "b": True}


@pytest.mark.parametrize(("user", "certain"), [("shop", False), ("totals", True)])
def test_a_whole_application_does_not_take_a_nameless_reader_and_writer(log, user, certain):
    log.client(user, "totals").reads("a").writes("b")
    log.client(user, "rdkafka").reads("c").writes("d")
    assert log.ask().affected("a")["d"] is certain
