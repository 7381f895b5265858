"""Our services as real processes on a broker, with topics and groups of their own."""

import os
import signal
import subprocess
import sys
import time
import uuid
from collections import Counter

import httpx

from demo.local.process import ROOT, free_port
from kafka_lineage.clock import now
from kafka_lineage.facts import Action, FactSet
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.topics import ensure_topics
from kafka_lineage.settings import Settings
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.stores.follower import Follower
from testbed.audit_load import CLUSTER, new_producer, send_all


class Service:
    def __init__(self, pipeline, program, arguments, number, overrides):
        self.port = free_port()
        self.role = arguments[0]
        self.log = pipeline.folder / f"{self.role}-{number}.log"
        self.data = pipeline.folder / f"data-{number}"
        port = {"port" if self.role in ("api", "serve") else "metrics_port": self.port}
        self._environment = pipeline.settings_with(data_dir=self.data, **port, **overrides).environment()
        self._command = [sys.executable, *program, *arguments]
        self.start()

    def start(self):
        # The log comes through a pipe, so that a limit on the size of the service's files leaves it alone.
        with self.log.open("ab") as log:
            self._copier = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=log)
        with self._copier.stdin as output:
            self.process = subprocess.Popen(
                self._command, env=self._environment, cwd=ROOT, stdout=output, stderr=output
            )

    @property
    def running(self):
        return self.process.poll() is None

    def kill(self):
        self.process.kill()
        self.wait()

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        return self.wait()

    def wait(self):
        status = self.process.wait(90)
        self._copier.wait(90)
        return status

    def get(self, path, **parameters):
        """None while nothing answers."""
        try:
            return httpx.get(f"http://127.0.0.1:{self.port}{path}", params=parameters, timeout=30, trust_env=False)
        except httpx.TransportError:
            return None

    def passes(self, path="/readyz"):
        reply = self.get(path)
        return reply is not None and reply.status_code == 200

    def metric(self, name):
        """The sum over its labels."""
        lines = reply.text.splitlines() if (reply := self.get("/metrics")) else []
        return sum(float(line.split()[-1]) for line in lines if line.startswith((f"{name} ", f"{name}{{")))

    def cpu_seconds(self):
        return cpu_seconds(self.process.pid)

    def memory(self, field="VmRSS"):
        return memory(self.process.pid, field)


def cpu_seconds(pid):
    with open(f"/proc/{pid}/stat") as file:  # noqa: PTH123
        fields = file.read().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory(pid, field="VmRSS"):
    """In MB. `VmHWM` is the peak."""
    with open(f"/proc/{pid}/status") as file:  # noqa: PTH123
        return next(int(line.split()[1]) for line in file if line.startswith(field)) / 1024


class Pipeline:
    def __init__(self, broker, folder, *, audit_partitions=3, user=None, **settings):
        """`broker` may be a `Cluster`. The services sign in as `user`."""
        self.broker, self.folder, self.audit_partitions = broker, folder, audit_partitions
        folder.mkdir(parents=True, exist_ok=True)
        prefix = f"data-lineage-{uuid.uuid4().hex[:6]}"
        topics = {f"{name}_topic": f"{prefix}-{name}" for name in ("fetch", "produce", "facts", "dlq", "openlineage")}
        self._settings = {
            "bootstrap_server": broker.bootstrap,
            "application_id": prefix,
            "audit_topics": [f"{prefix}-audit"],
            "partitions": 3,
            "fold_interval": "1s",
            "session_timeout": "4s",
            **topics,
            **({"command_config": broker.command_config(user)} if user else {}),
            **settings,
        }
        self.settings = self.settings_with()
        self.audit_topic = self.settings.audit_topics[0]
        broker.create_topics(self.audit_topic, partitions=audit_partitions, config={"max.message.bytes": "8000000"})
        ensure_topics(self.settings)
        self.inspector = Inspector(self.settings.connection(), prefix)
        self.producer = new_producer(broker.admin_config())
        self.services = []
        self._deduplicator, self.expected, self._sent = AuditDeduplicator(), FactSet(), 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for service in self.services:
            service.kill()

    def settings_with(self, **overrides):
        return Settings.load(**self._settings | overrides)

    def start(self, *arguments, program=("-m", "kafka_lineage"), **overrides):
        self.services.append(Service(self, program, arguments, len(self.services), overrides))
        return self.services[-1]

    def run(self, *arguments, **overrides):
        command = [sys.executable, "-m", "kafka_lineage", *arguments]
        environment = self.settings_with(**overrides).environment()
        return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, timeout=120)

    def send(self, events, *, wait=True, run=500):
        """To the audit topic, and also to a fold in this process that no fault can touch."""
        events = list(events)
        self.expect(events)
        send_all(self.producer, self.audit_topic, events, self.audit_partitions, run)
        if wait:
            assert self.producer.flush(120) == 0

    def expect(self, events):
        self._deduplicator.add("sent", range(self._sent, self._sent + len(events)), events, now())
        self.expected.add_all(self._deduplicator.take_all())
        self._sent += len(events)

    def stored(self):
        """What an API that started now would hold."""
        follower, facts = Follower(self.settings, self.inspector), FactSet()
        while follower.remaining:
            keys, added = follower.take()
            for key in keys:
                facts.discard(key)
            facts.add_all(added)
        follower.close()
        return facts

    def differences(self):
        """The keys of the audit facts that are not stored just as they should be."""
        stored, expected = summary(self.stored()), summary(self.expected)
        return {
            key: (stored.get(key), expected.get(key))
            for key in stored.keys() | expected.keys()
            if stored.get(key) != expected.get(key)
        }

    def settle(self, timeout=120, meanwhile=lambda: None):
        found = {}

        def is_settled():
            nonlocal found
            meanwhile()
            found = self.differences()
            return not found

        self.wait(is_settled, timeout, lambda: f"{len(found)} facts differ, such as {list(found.items())[:2]}")

    def wait(self, condition, timeout=120, explain=lambda: "the condition never held", pause=0.3):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"{explain()}\n{self.logs()}"
            time.sleep(pause)
        return result

    def logs(self):
        return "\n".join(f"--- {each.log.name}\n{each.log.read_text()[-2500:]}" for each in self.services)


def summary(facts):
    """The generated cluster's activities. Collectors and reports of bad input speak of the real one."""
    return {
        fact.key: (fact.count, fact.history, fact.instances)
        for fact in facts.activities()
        if fact.key.cluster == CLUSTER
    }


def flows(facts):
    """Granted requests by principal, topic and direction."""
    found = Counter()
    for fact in facts.activities(Action.READ, Action.WRITE):
        if fact.key.granted:
            found[fact.key.principal, fact.key.resource, str(fact.key.action)] += fact.count
    return found
