"""Seeded faults against two of each service under steady traffic. The seed fixes the faults, but not their timing."""

import random
import resource
import shutil
import signal
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

from kafka_lineage.clock import now
from kafka_lineage.kafka.topics import changelog_topic, fact_topics
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import DAY
from testbed.audit_load import CLUSTER, Load, event
from testbed.cluster import Cluster

FAULTS = {
    "kill_forwarder": 4,
    "kill_aggregator": 4,
    "kill_api": 1,
    "stop_a_service": 2,
    "freeze_forwarder": 2,
    "freeze_aggregator": 2,
    "restart_broker": 1,
    "pause_broker": 1,
    "delete_rocksdb": 2,
    "corrupt_rocksdb": 2,
    "fill_disk": 1,
    "poison_audit_topic": 1,
    "poison_fact_topics": 1,
    "oversized_record": 1,
    "far_future": 1,
    "stall_event_stream": 1,
}


class _Outage(NamedTuple):
    until: float
    end: Callable[[], None]
    leaders: dict


def outline(graph):
    """The generated cluster's nodes and edges, less what depends on the moment of asking."""
    nodes = {node["id"]: (node["type"], node["name"]) for node in graph["nodes"] if node["namespace"] == CLUSTER}
    edges = [edge for edge in graph["edges"] if edge["source"] in nodes]
    return nodes, {(e["source"], e["target"]): (e["requests"], e["first_seen"], e["last_seen"]) for e in edges}


class FaultSuite:
    """Services that end are started again, as a supervisor would. One API's Connect collector never gets an answer.

    On a `Cluster`, one broker at a time is away, and the other faults go on meanwhile.
    """

    def __init__(self, pipeline, seed):
        self.pipeline = pipeline
        self.applied = Counter()
        self._random = random.Random(seed)
        self._load = Load(40, seed=seed)
        self._sending = threading.Lock()
        self._ended = threading.Event()
        self._frozen = {}
        self._outage = None
        self.leader_changes = 0
        self._stack = ExitStack()

    def __enter__(self):
        silent = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        for role in ("forwarder", "aggregator") * 2:
            self.pipeline.start(role)
        self.pipeline.start("api")
        self.pipeline.start("api", connect=[f"http://127.0.0.1:{silent.getsockname()[1]}"])
        self._send(self._load.events(2000))
        self._traffic = threading.Thread(target=self._send_traffic, daemon=True)
        self._traffic.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._traffic.join()
        self._stack.close()

    def draw(self):
        return self._random.choices(list(FAULTS), list(FAULTS.values()))[0]

    def apply(self, fault):
        time.sleep(self._random.random())
        self._tend()
        getattr(self, f"_{fault}")()
        self.applied[fault] += 1

    def check(self):
        """Every fact and count is as with no fault, both APIs serve that graph, and every service says it is ready."""
        with self._sending:
            self.pipeline.wait(lambda: self._tend() or not self._frozen)
            self._wait_for_brokers()
            assert self.pipeline.producer.flush(120) == 0
            self.pipeline.settle(meanwhile=self._tend)
            for api in self._services("api"):
                self._settle_api(api)
            self.pipeline.wait(lambda: self._tend() or all(each.passes() for each in self.pipeline.services))
            # A record that was read twice could still be on its way.
            assert not self.pipeline.differences()

    def _settle_api(self, api):
        expected = outline(Lineage(self.pipeline.expected).graph(QueryScope(now=now(), live=True)))
        assert expected[1]

        def serves_it():
            self._tend()
            reply = api.passes() and api.get("/api/v1/graph")
            return reply and outline(reply.json()) == expected

        self.pipeline.wait(serves_it, explain=lambda: "an API's graph differs from the fault-free one")

    def _send_traffic(self):
        while not self._ended.wait(0.2):
            self._send(self._load.events(100))

    def _send(self, events):
        with self._sending:
            # In short runs, so that every forwarder always has work to lose.
            self.pipeline.send(events, wait=False, run=10)

    def _tend(self):
        if self._outage and time.monotonic() > self._outage.until:
            outage, self._outage = self._outage, None
            self.leader_changes += len(self.pipeline.broker.leaders().items() - outage.leaders.items())
            outage.end()
        for service in self.pipeline.services:
            if service in self._frozen and time.monotonic() > self._frozen[service]:
                del self._frozen[service]
                service.process.send_signal(signal.SIGCONT)
            if not service.running:
                service.wait()
                service.start()

    def _services(self, role):
        return [each for each in self.pipeline.services if each.role == role]

    def _victim(self, role):
        """Mostly one that is at work; now and then one that may be starting, recovering or rebalancing."""
        order, at_once = self._random.sample(self._services(role), 2), self._random.random() < 0.25

        def find():
            self._tend()
            return next((each for each in order if each not in self._frozen and (at_once or each.passes())), None)

        return self.pipeline.wait(find, explain=lambda: f"no {role} became ready", pause=0.1)

    def _kill_forwarder(self):
        self._victim("forwarder").kill()

    def _kill_aggregator(self):
        self._victim("aggregator").kill()

    def _kill_api(self):
        self._victim("api").kill()

    def _stop_a_service(self):
        self._victim(self._random.choice(["forwarder", "aggregator", "api"])).stop()

    def _freeze_forwarder(self):
        self._freeze(self._victim("forwarder"))

    def _freeze_aggregator(self):
        self._freeze(self._victim("aggregator"))

    def _freeze(self, service):
        """Past its session, so that it wakes believing that it owns what another now does."""
        service.process.send_signal(signal.SIGSTOP)
        session = self.pipeline.settings.session_timeout.total_seconds()
        self._frozen[service] = time.monotonic() + session + self._random.uniform(2, 6)

    def _restart_broker(self):
        grace = self._random.choice([0, 30])
        self._interrupt_broker(lambda broker: broker.stop(grace), lambda broker: broker.launch(), (0, 0), (10, 14))

    def _pause_broker(self):
        """On a cluster, often past its session, so that it wakes believing that it still leads."""
        self._interrupt_broker(lambda broker: broker.pause(), lambda broker: broker.resume(), (1, 6), (6, 14))

    def _interrupt_broker(self, begin, end, seconds_alone, seconds_in_cluster):
        kafka, settings = self.pipeline.broker, self.pipeline.settings
        if not isinstance(kafka, Cluster):
            begin(kafka)
            time.sleep(self._random.uniform(*seconds_alone))
            end(kafka)
            self.pipeline.wait(lambda: kafka.ready)
            return
        self._wait_for_brokers()
        topics = [self.pipeline.audit_topic, *fact_topics(settings), changelog_topic(settings), "__consumer_offsets"]
        leaders, victim = kafka.leaders(), kafka.leader(self._random.choice(topics), self._random.randrange(3))
        begin(victim)
        self._outage = _Outage(
            time.monotonic() + self._random.uniform(*seconds_in_cluster), lambda: end(victim), leaders
        )

    def _wait_for_brokers(self):
        if isinstance(kafka := self.pipeline.broker, Cluster):
            self.pipeline.wait(lambda: self._tend() or (not self._outage and kafka.is_in_sync()), pause=0.5)

    def _aggregator_files(self):
        """Those of an aggregator that runs on, or was stopped, or was killed."""
        service = self._victim("aggregator")
        self._random.choice([lambda: None, service.stop, service.kill])()
        return service.data

    def _delete_rocksdb(self):
        shutil.rmtree(self._aggregator_files(), ignore_errors=True)

    def _corrupt_rocksdb(self):
        noise = random.Random(self._random.random())
        for path in sorted(self._aggregator_files().rglob("*.db/*")):
            with suppress(FileNotFoundError), path.open("r+b") as file:
                file.seek(noise.randrange(path.stat().st_size + 1))
                if noise.random() < 0.5:
                    file.write(noise.randbytes(64))
                else:
                    file.truncate()

    def _fill_disk(self):
        """For this one process, until it ends: no file of its may grow."""
        with suppress(ProcessLookupError):
            resource.prlimit(self._victim("aggregator").process.pid, resource.RLIMIT_FSIZE, (1, 1))

    def _poison_audit_topic(self):
        whole = event("User:poison", "poison", "Produce", "orders")
        self._send([b"", b"null", b"[" * 50_000, self._random.randbytes(300), whole[:-9], whole.replace(b"true", b"7")])

    def _poison_fact_topics(self):
        for topic in fact_topics(self.pipeline.settings):
            for value in (None, b"\xc3\x01" + self._random.randbytes(40), b"\0\0\0\0\1x", b"{}"):
                self.pipeline.producer.produce(topic, value, self._random.randbytes(4))

    def _oversized_record(self):
        self._send([event("User:large", "large", "Produce", "x" * 2_000_000), self._random.randbytes(3_000_000)])

    def _far_future(self):
        self._send([event("User:early", "early", "Produce", "orders", at=now() + 3650 * DAY)])

    def _stall_event_stream(self):
        with suppress(ConnectionError):
            reader = self._stack.enter_context(socket.create_connection(("127.0.0.1", self._victim("api").port)))
            reader.sendall(b"GET /api/v1/changes HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
