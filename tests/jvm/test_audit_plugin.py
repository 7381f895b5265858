"""The audit plugin inside a real broker, writing as a user who has only the documented rights."""

import json
import re

import pytest
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import (
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)

from demo.local.process import free_port, wait_for
from demo.rights import create_acls
from demo.scenario import AUDIT_TOPIC, Grant
from testbed.audit import AuditFeed, lineage_of, scope

pytestmark = pytest.mark.broker

USERS = {"alice": "a", "intern": "i", "audit": "u"}
WRITE_EVENTS = Grant("audit", "WRITE", "TOPIC", AUDIT_TOPIC)


@pytest.fixture(scope="module")
def cluster(start_module_broker):
    port = free_port()
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="audit" password="u";'
    settings = {
        "client.bootstrap.servers": f"127.0.0.1:{port}",
        "client.sasl.jaas.config": login,
        "principal": "User:audit",
        "topic.partitions": 1,
        "fold.ms": 1000,
        "heartbeat.ms": 300,
        "memory.bytes": 200_000,
    }
    properties = {f"lineage.audit.{name}": value for name, value in settings.items()}
    broker = start_module_broker(plugin=True, users=USERS, port=port, properties=properties)
    broker.create_topics("orders", "invoices")
    everything = [Grant("alice", "ALL", "TOPIC", "*"), Grant("alice", "READ", "GROUP", "*")]
    create = Grant("audit", "CREATE", "TOPIC", AUDIT_TOPIC)
    create_acls(broker.admin(), [*everything, WRITE_EVENTS, create, Grant("intern", "DESCRIBE", "TOPIC", "orders")])
    return broker


@pytest.fixture
def feed(cluster):
    with AuditFeed(cluster) as feed:
        yield feed


def send(broker, client_id, topic, count=1, user="alice"):
    """One request for each record. Returns the errors."""
    producer = Producer(broker.client_config(user) | {"client.id": client_id, "linger.ms": 0})
    errors = []
    for _ in range(count):
        producer.produce(topic, b"x", on_delivery=lambda error, _: errors.append(error))
        assert producer.flush(60) == 0
    return [error.code() for error in errors if error]


def checks(feed, client_id, method):
    return [
        event["data"]
        for event in feed.events()
        if event["data"]["methodName"] == f"kafka.{method}" and event["data"]["request"]["client_id"] == client_id
    ]


def requests(found):
    return sum(data.get("folded", {"count": 1})["count"] for data in found)


def heartbeats(feed):
    return [event for event in feed.events() if event["type"] == "io.kafkalineage.audit/heartbeat"]


def dropped(feed):
    return sum(event["data"]["heartbeat"]["dropped"] for event in heartbeats(feed))


def test_requests_are_folded_and_counted_exactly(cluster, feed):
    assert send(cluster, "counter", "orders", 200) == []
    wait_for(lambda: requests(checks(feed, "counter", "Produce")) >= 200, "all 200 requests")
    found = checks(feed, "counter", "Produce")
    assert requests(found) == 200
    assert len(found) < 100
    assert "folded" not in found[0]
    assert found[0]["resourceName"] == f"crn:///kafka={cluster.cluster_id}/topic=orders"
    assert found[0]["authenticationInfo"] == {"principal": "User:alice"}


def test_the_wrapped_authorizer_refuses_and_the_refusal_is_logged(cluster, feed):
    assert send(cluster, "refused", "orders", user="intern") == [KafkaError.TOPIC_AUTHORIZATION_FAILED]
    (refusal, *_) = wait_for(lambda: checks(feed, "refused", "Produce"), "the refusal")
    assert refusal["authorizationInfo"]["granted"] is False


def test_commits_name_their_group_and_fetches_come_before_the_leave(cluster, feed):
    send(cluster, "filler", "invoices")
    consumer = Consumer(
        cluster.client_config("alice") | {"client.id": "reader", "group.id": "billing", "auto.offset.reset": "earliest"}
    )
    consumer.subscribe(["invoices"])
    consumer.commit(wait_for(lambda: consumer.poll(1), "a record"), asynchronous=False)
    consumer.close()
    wait_for(lambda: checks(feed, "reader", "LeaveGroup"), "the leave")

    for method in ("OffsetFetch", "OffsetCommit"):
        topics = [data for data in checks(feed, "reader", method) if "/topic=" in data["resourceName"]]
        assert {data["request"]["group_id"] for data in topics} == {"billing"}
    own = [event for event in feed.events() if event["data"].get("request", {}).get("client_id") == "reader"]
    methods = [event["data"]["methodName"] for event in own]
    leave = methods.index("kafka.LeaveGroup")
    assert "kafka.FetchConsumer" in methods[:leave]
    assert all(event["time"] >= own[leave]["time"] for event in own[leave:])


def test_its_own_writes_are_left_out_but_not_an_impostors(cluster, feed):
    producer = Producer(cluster.client_config("alice") | {"client.id": "lineage-audit-1-1"})
    producer.produce(AUDIT_TOPIC, json.dumps(wait_for(lambda: heartbeats(feed), "a heartbeat")[0]).encode())
    producer.flush(60)
    wait_for(lambda: checks(feed, "lineage-audit-1-1", "Produce"), "the impostor")
    writes = [event["data"] for event in feed.events() if event["data"]["methodName"] == "kafka.Produce"]
    writers = {data["authenticationInfo"]["principal"] for data in writes if AUDIT_TOPIC in data["resourceName"]}
    assert writers == {"User:alice"}
    assert {event["data"]["heartbeat"]["node"] for event in heartbeats(feed)} == {"1"}


def test_it_is_switched_off_and_on_without_a_restart(cluster, feed):
    def switch(value):
        entry = ConfigEntry("lineage.audit.enabled", value, incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource(ResourceType.BROKER, "1", incremental_configs=[entry])
        admin = cluster.admin()
        admin.incremental_alter_configs([resource])[resource].result()
        wait_for(lambda: cluster.output().count(f"enabled is now {value}") == 2, "the broker and the controller")

    switch("false")
    assert send(cluster, "unseen", "orders") == []
    assert send(cluster, "unseen", "orders", user="intern") == [KafkaError.TOPIC_AUTHORIZATION_FAILED]
    switch("true")
    send(cluster, "seen-again", "orders")
    wait_for(lambda: checks(feed, "seen-again", "Produce"), "auditing to resume")
    assert checks(feed, "unseen", "Produce") == []


def test_with_the_topic_down_and_the_backlog_full_clients_notice_nothing_and_the_graph_warns(cluster, feed):
    wait_for(lambda: heartbeats(feed), "a heartbeat")
    assert dropped(feed) == 0
    admin = cluster.admin()
    create_acls(admin, [WRITE_EVENTS], AclPermissionType.DENY)
    wait_for(lambda: re.search("events (are being|were) dropped", cluster.output()), "the plugin to fail")

    # Long names fill the backlog's 100 kB.
    names = [f"{'w' * 2000}-{number}" for number in range(40)]
    assert [error for name in names for error in send(cluster, name, "orders", 5)] == []

    denial = AclBindingFilter(
        ResourceType.TOPIC, AUDIT_TOPIC, ResourcePatternType.ANY, None, None, AclOperation.ANY, AclPermissionType.DENY
    )
    admin.delete_acls([denial])[denial].result()
    wait_for(lambda: dropped(feed), "a heartbeat that reports the loss")
    wait_for(
        lambda: dropped(feed) + sum(requests(checks(feed, name, "Produce")) for name in names) >= 200,
        "each request to be logged or reported as dropped",
    )
    warnings = lineage_of(feed.lines()).graph(scope())["warnings"]
    assert any("dropped" in warning["message"] for warning in warnings), warnings


def test_a_deleted_audit_topic_is_made_again(cluster):
    admin = cluster.admin()
    admin.delete_topics([AUDIT_TOPIC])[AUDIT_TOPIC].result()
    assert send(cluster, "meanwhile", "orders", 5) == []
    with AuditFeed(cluster) as feed:
        wait_for(lambda: heartbeats(feed), "a heartbeat in the new topic")


def test_with_no_authorizer_all_is_allowed_and_events_go_to_the_log(start_broker, cluster):
    cluster.stop(grace=0)
    broker = start_broker(plugin=True, properties={"lineage.audit.authorizer": "none", "lineage.audit.output": "log"})
    broker.create_topics("orders")
    assert send(broker, "anyone", "orders") == []
    wait_for(lambda: "kafka.Produce" in broker.output(), "the event")
    (event,) = (
        json.loads(line[line.index("{") : line.rindex("}") + 1])
        for line in broker.output().splitlines()
        if "kafka.Produce" in line
    )
    assert event["data"]["authenticationInfo"] == {"principal": "User:ANONYMOUS"}
    with pytest.raises(KafkaException, match="SECURITY_DISABLED"):
        create_acls(broker.admin(), [WRITE_EVENTS])
