"""A small estate on a cluster of three brokers, with our services watching it through the plugin."""

import itertools
import json
import string
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress

from confluent_kafka import Consumer, KafkaException, Producer, ShareConsumer

from demo.scenario import AUDIT_TOPIC, Grant
from kafka_lineage.clock import now
from kafka_lineage.facts import Action
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.security import Connection
from kafka_lineage.kafka.topics import client_name
from kafka_lineage.times import format_time
from testbed.audit_load import event
from testbed.cluster import LINEAGE, Cluster
from testbed.pipeline import Pipeline

QUIET = {"log_level": 0}
_GRANTS = [
    Grant("till", "WRITE", "TOPIC", "orders"),
    Grant("visitor", "WRITE", "TOPIC", "visits"),
    *(Grant(user, "READ", *what) for user in ("billing", "packing") for what in [("TOPIC", "orders"), ("GROUP", user)]),
]


class Shop:
    """`till` writes `orders`, which the group `billing` and the share group `packing` read. Nobody uses `legacy`."""

    @classmethod
    @contextmanager
    def open(cls, folder, plugin_on):
        users = {grant.user: "secret" for grant in _GRANTS}
        with ExitStack() as stack:
            cluster = stack.enter_context(Cluster(folder, users=users, plugin_on=plugin_on))
            cluster.grant(_GRANTS)
            cluster.create_topics("orders", "visits", "legacy", partitions=3)
            # One bootstrap server, so that we must do without it when it is down.
            options = {"bootstrap_server": cluster.brokers[0].bootstrap, "audit_topics": [AUDIT_TOPIC]}
            options |= {"session_timeout": "10s", "fold_interval": "2s", "poll_interval": "3s"}
            shop = cls(cluster, stack.enter_context(Pipeline(cluster, folder / "lineage", user=LINEAGE, **options)))
            stack.enter_context(repeating(shop._trade(stack), 0.3))
            shop.pipeline.wait(lambda: all(service.passes() for service in shop.pipeline.services))
            shop.pipeline.wait(lambda: shop.api.get("/api/v1/impact", node="topic:legacy").is_success)
            shop.since = format_time(now())
            yield shop

    def __init__(self, cluster, pipeline):
        self.cluster, self.pipeline = cluster, pipeline
        *_, self.api = [pipeline.start(role) for role in ("forwarder", "aggregator", "api")]
        self.since = None
        """The period that the gate is asked about."""

    def _trade(self, stack):
        config = self.cluster.client_config
        till = Producer(config("till") | QUIET)
        readers = [
            stack.enter_context(closing(kind(config(name) | QUIET | {"group.id": name})))
            for kind, name in [(Consumer, "billing"), (ShareConsumer, "packing")]
        ]
        for reader in readers:
            reader.subscribe(["orders"])

        def step():
            for partition in range(3):
                till.produce("orders", b"{}", partition=partition)
            till.poll(0)
            readers[0].consume(100, 0.05)
            with suppress(KafkaException):
                readers[1].poll(0.05)

        return step

    def doctor(self):
        """Its exit status, and the findings that are not `ok`."""
        done = self.pipeline.run("doctor", "--format", "json", bootstrap_server=self.cluster.bootstrap)
        assert done.stderr == ""
        return done.returncode, [each for each in json.loads(done.stdout)["checks"] if each["status"] != "ok"]

    def gate(self, topic):
        reply = self.api.get("/api/v1/impact", node=f"topic:{topic}", fail_if_used=True, since=self.since)
        return reply.raise_for_status().json()["gate"]

    def restart(self, broker):
        broker.restart()
        self.cluster.wait_until_in_sync()

    def visitors(self):
        """The client ids that are stored as having written `visits`."""
        writes = self.pipeline.stored().activities(Action.WRITE)
        return {fact.key.normalised_id for fact in writes if fact.key.resource == "visits"}


@contextmanager
def repeating(step, pause):
    """Calls `step` on a thread until the block ends."""
    ended = threading.Event()

    def repeat():
        while not ended.wait(pause):
            step()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
        assert thread.is_alive()
    finally:
        ended.set()
        thread.join()


_names = ("".join(letters) for letters in itertools.product(string.ascii_lowercase[6:], repeat=3))


class Stalls:
    """Measures how long our services keep a user waiting, and makes traffic that they could lose."""

    def __init__(self, shop):
        self._shop, self._pipeline = shop, shop.pipeline
        self.longest = {"a new flow": 0.0, "the forwarder's commits": 0.0, "the aggregator's commits": 0.0}
        self.visits = {}
        """When each client's one write was acknowledged."""
        self._unseen = {}
        self._commits = {}
        self._inspector = Inspector(Connection.of(None, shop.cluster.java_config(LINEAGE)), "data-lineage-test")

    @contextmanager
    def measuring(self):
        with repeating(self._look_for_flows, 1), repeating(self._look_at_commits, 1):
            with repeating(self._send_flow, 1), repeating(self._visit, 1):
                yield self
            ended = time.monotonic()
            self._pipeline.wait(lambda: not self._unseen and min(at for _, at in self._commits.values()) > ended)

    def _visit(self):
        name = f"visitor-{next(_names)}"
        options = {"client.id": name, "message.timeout.ms": 3000}
        producer = Producer(self._shop.cluster.client_config("visitor") | QUIET | options)

        def delivered(error, _):
            self.visits |= {} if error else {name: time.monotonic()}

        producer.produce("visits", b"{}", partition=len(self.visits) % 3, on_delivery=delivered)
        producer.flush(5)

    def _send_flow(self):
        """Straight to each partition of the audit topic in turn, whether or not it has a leader just now."""
        for partition in range(3):
            topic = f"probe-{next(_names)}"
            value = event("User:probe", "probe", "Produce", topic)
            self._unseen[topic] = time.monotonic()
            self._pipeline.expect([value])
            self._pipeline.producer.produce(self._pipeline.audit_topic, value, partition=partition)

    def _look_for_flows(self):
        reply = self._shop.api.get("/lineage/topics")
        shown = {each["topic"] for each in reply.json()} if reply else set()
        for topic, sent in list(self._unseen.items()):
            self._note("a new flow", sent)
            if topic in shown:
                del self._unseen[topic]

    def _look_at_commits(self):
        for role in ("forwarder", "aggregator"):
            offsets, since = self._commits.setdefault(role, (None, time.monotonic()))
            with suppress(KafkaException):
                found = self._inspector.committed(client_name(self._pipeline.settings, role))
                self._commits[role] = found, since if found == offsets else time.monotonic()
            self._note(f"the {role}'s commits", since)

    def _note(self, what, since):
        self.longest[what] = max(self.longest[what], round(time.monotonic() - since, 1))
