"""The admin collector on a real broker, as users who may only describe."""

import asyncio
import contextlib
import subprocess
import sys
import time

import pytest
from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, Producer, ShareConsumer, TopicPartition

from demo.local import java
from demo.local.process import Process, free_port, wait_for
from kafka_lineage.facts import Action, FactSet
from kafka_lineage.facts.polls import differences
from kafka_lineage.kafka.security import Connection
from kafka_lineage.sources.admin import groups as admin_groups
from kafka_lineage.sources.admin.collector import AdminCollector
from kafka_lineage.sources.collector import PollFailed
from tests.support.rights import DESCRIBE_ALL, grant, revoke

pytestmark = pytest.mark.broker


@pytest.fixture(scope="module")
def cluster(start_module_broker):
    users = {"watcher": "a", "narrow": "b", "revoked": "c", "splitter": "d"}
    broker = start_module_broker(users=users, authorizer=True, properties={"auto.create.topics.enable": True})
    grant(broker, "watcher", DESCRIBE_ALL)
    broker.create_topics("orders", "payments", partitions=2)
    commit(broker, "nightly", "payments", 0)
    return broker


class Watch:
    def __init__(self, broker, user="watcher"):
        self.collector = AdminCollector(Connection.of(None, broker.java_config(user)))
        self.facts = FactSet()

    def look(self):
        now = time.time_ns() // 1_000_000
        self.poll = asyncio.run(self.collector.poll(self.facts, now))
        self.facts.add_all(differences(self.facts, self.collector.source, self.poll, now))
        return self

    def says(self, aspect):
        return {each.key.subject: each.value for each in self.facts.statements(aspect) if each.value}

    def gauge(self, subject, measure):
        return self.facts.gauge(self.collector.source, subject, measure).value

    def advanced(self):
        return {(each.key.group, each.key.resource) for each in self.facts.activities(Action.ADVANCE)}


def commit(broker, group, topic, offset):
    admin = broker.admin()
    request = [ConsumerGroupTopicPartitions(group, [TopicPartition(topic, 0, offset)])]

    def is_stored():
        reply = admin.alter_consumer_group_offsets(request)[group]
        return not reply.exception() and not reply.result().topic_partitions[0].error

    wait_for(is_stored, "the commit")


def write(broker, topic, count):
    producer = Producer(broker.admin_config())
    for _ in range(count):
        producer.produce(topic, b"x", partition=0)
    assert producer.flush(60) == 0


def test_one_look_gives_topics_groups_and_acls(cluster):
    watch = Watch(cluster).look()
    assert watch.collector.source == f"kafka:{cluster.cluster_id}"
    assert watch.poll.warnings == {}
    topics = watch.says("topic")
    assert (topics["orders"]["partitions"], topics["orders"]["internal"]) == (2, False)
    assert topics["__consumer_offsets"]["internal"]
    assert watch.says("group")["nightly"] == {"topics": ["payments"], "client_ids": [], "type": "classic"}
    assert watch.advanced() == set()
    rights = {(acl["resource_type"], acl["resource"], acl["operation"]) for acl in watch.says("acl").values()}
    assert rights == {("TOPIC", "*", "DESCRIBE"), ("GROUP", "*", "DESCRIBE"), ("CLUSTER", "kafka-cluster", "DESCRIBE")}


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_member_shows_before_it_has_committed(cluster, protocol):
    settings = {"group.id": f"live-{protocol}", "client.id": "shop", "group.protocol": protocol}
    with contextlib.closing(Consumer(cluster.admin_config() | settings)) as consumer:
        consumer.subscribe(["orders"])
        wait_for(lambda: consumer.poll(0.1) or consumer.assignment(), "an assignment")
        watch = Watch(cluster).look()
    assert watch.says("group")[f"live-{protocol}"] == {"topics": ["orders"], "client_ids": ["shop"], "type": protocol}
    members = watch.gauge(f"live-{protocol}", "members")["members"]
    assert members == [{"client_id": "shop", "host": "127.0.0.1", "topics": ["orders"]}]
    assert watch.advanced() == {(f"live-{protocol}", "orders")}


def test_growth_and_commits_show_between_looks(cluster):
    watch = Watch(cluster).look()
    write(cluster, "payments", 10)
    commit(cluster, "nightly", "payments", 4)
    watch.look()
    assert watch.gauge("nightly", "lag")["payments"]["lag"] == 6
    assert watch.gauge("payments", "rate") > watch.gauge("orders", "rate") == 0
    assert watch.advanced() == {("nightly", "payments")}
    assert "payments" in {each.key.resource for each in watch.facts.activities(Action.GROW)}


def test_a_deleted_topic_is_gone_and_is_not_made_again_by_asking(cluster):
    cluster.create_topics("brief")
    watch, admin = Watch(cluster), cluster.admin()
    wait_for(lambda: "brief" in watch.look().says("topic"), "the topic")
    admin.delete_topics(["brief"])["brief"].result()
    wait_for(lambda: "brief" not in watch.look().says("topic"), "the deletion")
    assert set(admin.list_topics(timeout=60).topics) >= {"orders"}
    assert not {"brief", "_data-lineage-rights-check"} & set(admin.list_topics(timeout=60).topics)


def test_narrow_rights_are_warned_of(cluster):
    grant(cluster, "narrow", [("Describe", "topic", "orders")])
    watch = Watch(cluster, "narrow").look()
    assert set(watch.says("topic")) == {"orders"}
    assert watch.poll.complete == {"broker", "topic"}
    assert "--operation Describe --topic '*'" in watch.poll.warnings["topics-hidden"]
    assert "--operation Describe --cluster" in watch.poll.warnings["groups-hidden"]


def test_losing_a_right_deletes_nothing(cluster):
    grant(cluster, "revoked", DESCRIBE_ALL)
    watch = Watch(cluster, "revoked").look()
    before = watch.says("topic"), watch.says("group")["nightly"]
    for right in (("Describe", "group", "*"), ("Describe", "topic", "*")):
        revoke(cluster, "revoked", [right])
        watch.look()
        assert (watch.says("topic"), watch.says("group")["nightly"]) == before
    assert set(watch.poll.warnings) == {"topics-hidden", "groups-unread"}


def test_a_group_keeps_a_topic_that_is_hidden_from_us(cluster):
    revoke(cluster, "revoked", DESCRIBE_ALL)
    grant(cluster, "revoked", DESCRIBE_ALL)
    watch = Watch(cluster, "revoked").look()
    revoke(cluster, "revoked", [("Describe", "topic", "*")])
    assert watch.look().says("group")["nightly"]["topics"] == ["payments"]


def test_groups_with_no_members_take_turns(cluster, monkeypatch):
    monkeypatch.setattr(admin_groups, "EMPTY_GROUPS_PER_POLL", 2)
    names = [f"resting-{letter}" for letter in "abcd"]
    for name in names:
        commit(cluster, name, "orders", 0)
    watch = Watch(cluster).look()
    for name in names:
        commit(cluster, name, "orders", 1)
    assert len(watch.look().advanced()) <= 2
    assert set(names) <= set(watch.says("group"))
    for _ in watch.says("group"):
        watch.look()
    assert watch.advanced() == {(name, "orders") for name in names}


def test_a_share_group_shows_as_a_reader_while_it_reads_and_after(cluster):
    cluster.create_topics("jobs")
    watch = Watch(cluster)
    settings = {"group.id": "queue", "client.id": "worker"}
    with contextlib.closing(ShareConsumer(cluster.admin_config() | settings)) as consumer:
        consumer.subscribe(["jobs"])

        def has_finished_a_record():
            write(cluster, "jobs", 1)
            consumer.poll(0.5)
            lag = watch.look().facts.gauge(watch.collector.source, "queue", "lag")
            return lag and lag.value.get("jobs", {}).get("rate")

        wait_for(has_finished_a_record, "the share group's offset to move", timeout=60)
        assert watch.gauge("queue", "members")["members"] == [
            {"client_id": "worker", "host": "127.0.0.1", "topics": ["jobs"]}
        ]
        assert ("queue", "jobs") in watch.advanced()
    stopped = Watch(cluster).look()
    assert stopped.poll.warnings == {}
    assert (stopped.says("group")["queue"]["type"], stopped.says("group")["queue"]["topics"]) == ("share", ["jobs"])


def test_a_streams_group_shows_before_it_has_committed(cluster, tmp_path):
    cluster.create_topics("stock_trades")
    grant(cluster, "splitter", [("Read", "topic", "stock_trades"), ("Read", "group", "trade-splitter")])
    settings = cluster.java_config("splitter") | {"group.protocol": "streams", "state.dir": tmp_path}
    config = java.write_properties(tmp_path / "client.properties", settings)
    command = java.java_command("io.kafkalineage.demo.TradeSplitter", config, classpath=[java.jar("demo")])
    watch, application = Watch(cluster), Process("splitter", command, tmp_path / "log")
    try:
        wait_for(lambda: ("trade-splitter", "stock_trades") in watch.look().advanced(), "its task", 60, interval=0.5)
    finally:
        application.stop(grace=0)
    assert watch.poll.warnings == {}
    assert watch.says("group")["trade-splitter"]["type"] == "streams"
    assert "-StreamThread-1" in watch.gauge("trade-splitter", "members")["members"][0]["client_id"]


def test_a_group_that_no_broker_lists_is_gone_only_if_its_coordinator_says_so(cluster, monkeypatch):
    commit(cluster, "retired", "orders", 0)
    watch, admin = Watch(cluster).look(), cluster.admin()
    assert {"nightly", "retired"} <= set(watch.says("group"))
    admin.delete_consumer_groups(["retired"])["retired"].result()
    # As while a coordinator moves.
    monkeypatch.setattr(admin_groups, "list_groups", lambda *_: {cluster.node_id: {}})
    assert {"nightly", "retired"} & set(watch.look().says("group")) == {"nightly"}
    assert watch.poll.warnings == {}


def test_a_command_that_signs_in_with_a_plain_password_says_nothing_of_it(cluster):
    arguments = ["graph", f"kafka://{cluster.bootstrap}", "--command-config", cluster.command_config("watcher")]
    command = [sys.executable, "-m", "kafka_lineage", *arguments, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "nightly" in done.stdout
    assert "password" not in done.stderr


def test_a_cluster_with_no_authorizer_has_no_acls_and_no_warning(broker):
    def once_groups_have_loaded():
        poll = asyncio.run(AdminCollector(Connection.of(broker.bootstrap)).poll(FactSet(), 0))
        return "groups-unread" not in poll.warnings and poll

    poll = wait_for(once_groups_have_loaded, "a poll that reads the groups")
    assert (poll.complete, poll.warnings) == ({"broker", "topic", "group", "acl"}, {})


def test_an_unreachable_broker_fails_the_poll_with_the_remedy(monkeypatch):
    monkeypatch.setattr("kafka_lineage.kafka.security.preflight.TIMEOUT", 0.5)
    with pytest.raises(PollFailed, match="Cannot reach a broker"):
        asyncio.run(AdminCollector(Connection.of(f"127.0.0.1:{free_port()}")).poll(FactSet(), 0))
