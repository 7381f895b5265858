"""Runs start.sh and stop.sh on free ports, in a folder of its own."""

import json
import os
import subprocess
import sys
import time

import httpx
from confluent_kafka import Consumer

from demo import scenario
from demo.clients import sign_in
from demo.local.process import LOOPBACK, ROOT, free_port
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.security import Connection
from kafka_lineage.kafka.security.properties import read_properties
from kafka_lineage.sources.audit.dialects import read_checks


class LocalDemo:
    def __init__(self, folder):
        self.folder = folder / "local"
        self.ports = {service: free_port() for service in ("kafka", "connect", "page", "flink")}
        self.url = f"http://{LOOPBACK}:{self.ports['page']}"
        self.bootstrap = f"{LOOPBACK}:{self.ports['kafka']}"
        self._variables = {f"DEMO_{service.upper()}_PORT": str(port) for service, port in self.ports.items()}
        self._variables |= {"DEMO_RUN_DIR": str(folder), "DEMO_PYTHON": sys.executable}
        self.config = folder / "lineage.toml"

    def run(self, script, *options, **variables):
        environment = os.environ | self._variables | variables
        return subprocess.run([ROOT / script, *options], env=environment, capture_output=True, text=True, check=False)

    def start(self, *options):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.touch()
        done = self.run("start.sh", "--local", *options, DEMO_CONFIG=str(self.config))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def __enter__(self):
        self.progress = self.start()
        self.ready_at = time.time_ns() // 1_000_000
        return self

    def __exit__(self, *_):
        self.run("stop.sh")

    def pids(self):
        return {
            entry["name"]: entry["pid"]
            for entry in json.loads((self.folder / "processes.json").read_text())["processes"]
        }

    def graph(self, **parameters):
        return httpx.get(f"{self.url}/api/v1/graph", params=parameters, timeout=60).raise_for_status().json()

    def audit_log(self):
        """The check in each event so far that names a principal. Reading them is itself logged, as ours."""
        properties = read_properties(self.folder / f"kafka/{scenario.LINEAGE_USER}.properties")
        inspector, partition = Inspector(Connection.of(None, properties), "data-lineage-api"), (scenario.AUDIT_TOPIC, 0)
        messages = inspector.read(*partition, 0, inspector.ends([partition])[partition])
        return [check for message in messages for check in read_checks(message.value()) if check.principal]

    def delete_connector(self, name):
        httpx.delete(self._connector(name), timeout=60).raise_for_status()

    def put_connector(self, name, config):
        httpx.put(f"{self._connector(name)}/config", json=config, timeout=60).raise_for_status()

    def _connector(self, name):
        return f"http://{LOOPBACK}:{self.ports['connect']}/connectors/{name}"

    def newcomer(self, group):
        """A consumer of the trades, in a group whose name starts with the visitor's. Close it."""
        consumer = Consumer(sign_in(self.bootstrap, scenario.VISITOR) | {"group.id": group, "client.id": group})
        consumer.subscribe([scenario.TRADES])
        # It takes up its partitions, and so starts to fetch, only while it is polled.
        deadline = time.monotonic() + 60
        while not consumer.assignment():
            assert time.monotonic() < deadline, f"the group {group} was given no partitions"
            consumer.poll(0.02)
        return consumer
