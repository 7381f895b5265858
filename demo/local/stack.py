"""Starts the local demo's services in order, and waits until the graph shows its flows."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from demo import scenario
from demo.flink.install import flink_python, fraud_command, kafka_connector, pyflink_variables
from demo.local import checks, install, java
from demo.local.broker import Broker
from demo.local.connect import ConnectWorker, answers
from demo.local.layout import Layout
from demo.local.ledger import Ledger
from demo.local.process import LaunchError, Process, last_lines, wait_for
from demo.readiness import FlowCheck, served_graph
from demo.rights import create_acls

CLUSTER_ID = "kafka-lineage-demo-00A"


@contextlib.contextmanager
def step(title: str) -> Iterator[None]:
    began = time.monotonic()
    print(f"{title} ... ", end="", flush=True)
    try:
        yield
    except BaseException:
        print("failed", flush=True)
        raise
    print(f"{time.monotonic() - began:.0f} s", flush=True)


def has_polled(url: str) -> bool:
    return all(warning["code"] != "not-ready" for warning in served_graph(url)["warnings"])


class Stack:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._ledger = Ledger(layout.folder)
        self._processes: list[Process] = []
        self._broker = Broker(
            folder=layout.folder / "kafka",
            users=scenario.PASSWORDS,
            plugin=True,
            cluster_id=CLUSTER_ID,
            port=layout.ports["kafka"],
            properties={
                "lineage.audit.topic.partitions": 1,
                "lineage.audit.services.principal": f"User:{scenario.LINEAGE_USER}",
                "log.retention.hours": 24,
            },
            detach=True,
        )
        self._connect = ConnectWorker(
            broker=self._broker,
            folder=layout.folder / "connect",
            user=scenario.CONNECT_USER,
            group=scenario.CONNECT_GROUP,
            classpath=[java.JVM / "demo/target/kafka-lineage-demo.jar"],
            port=layout.ports["connect"],
            detach=True,
        )

    def start(self) -> None:
        """If it fails or is interrupted, nothing is left running."""
        if self._ledger.intact and self._layout.ports.items() <= self._ledger.ports.items():
            print("The demo is running already.")
            self._put_connectors()
        else:
            if stopped := self._ledger.stop_all():
                print(f"Stopped an earlier run's {', '.join(stopped)}.")
            checks.check_ports(self._layout)
            self._build()
            try:
                self._launch()
            except BaseException:
                self._ledger.stop_all()
                raise
            self._ledger.finish(self._layout.ports)
        self._invite()

    def _build(self) -> None:
        with step("Fetching Kafka, and building the plugin and the page"), ThreadPoolExecutor(1) as pool:
            page = pool.submit(install.build_page)
            for module in ("kafka", "audit-plugin", "demo"):
                java.build(module)
            page.result()
        if self._layout.flink:
            with step("Installing PyFlink (850 MB, the first time)"):
                flink_python()
                kafka_connector()

    def _launch(self) -> None:
        broker, layout = self._broker, self._layout
        with step("Starting Kafka"):
            broker.launch()
            assert broker.process
            self._watch(broker.process)
            self._wait(lambda: broker.ready, broker.process)
            broker.create_topics(*scenario.TOPICS, *(scenario.FLINK_TOPICS if layout.flink else ()))
            create_acls(broker.admin(), scenario.GRANTS)
            broker.command_config(scenario.VISITOR)
            self._wait(lambda: scenario.AUDIT_TOPIC in broker.admin().list_topics(timeout=60).topics, broker.process)
        with step("Starting Connect and the demo's clients"):
            connect = self._watch(self._connect.launch())
            self._start_clients()
            self._wait(lambda: answers(f"{self._connect.url}/health"), connect)
            self._put_connectors()
        with step("Starting kafka-lineage"):
            server = self._start_server()
            self._wait(lambda: answers(f"{layout.url('page')}/readyz") and has_polled(layout.url("page")), server)
        with step("Waiting for the flows to show"):
            expected = scenario.LOCAL_FLOWS | (scenario.FLINK_FLOWS if layout.flink else set())
            flows = FlowCheck(layout.url("page"), broker.admin(), expected)
            self._wait(flows.passes, server, flows.diagnose)

    def _start_clients(self) -> None:
        broker, splitter = self._broker, scenario.SPLITTER.name
        folder = self._layout.folder / splitter
        config = java.write_properties(
            folder / "client.properties", broker.java_config(splitter) | {"state.dir": str(folder)}
        )
        main = "io.kafkalineage.demo.TradeSplitter"
        self._run(splitter, java.java_command(main, config, classpath=[java.jar("demo")]))
        self._run("clients", [sys.executable, "-m", "demo.clients", "--bootstrap-server", broker.bootstrap])
        if self._layout.flink:
            logins = {
                variable: f"{user}:{scenario.PASSWORDS[user]}"
                for variable, user in [
                    ("FRAUD_JOB_LOGIN", scenario.FRAUD_JOB.name),
                    ("FRAUD_TILLS_LOGIN", scenario.CARD_TILLS.name),
                ]
            }
            command = fraud_command(broker.bootstrap, self._traces, self._layout.ports["flink"])
            self._run("flink", command, pyflink_variables() | logins)

    def _start_server(self) -> Process:
        layout = self._layout
        options: dict[str, object] = {
            "bootstrap-server": self._broker.bootstrap,
            "command-config": self._broker.command_config(scenario.LINEAGE_USER),
            "connect": self._connect.url,
            "port": layout.ports["page"],
            "data-dir": layout.folder / "lineage/data",
        }
        if config := os.environ.get("DEMO_CONFIG"):
            options["config"] = config
        variables = {}
        if layout.flink:
            variables = {"LINEAGE_FLINK": layout.url("flink"), "LINEAGE_TRACE_FOLDER": str(self._traces)}
        # Settings meant for the user's own cluster must not send the demo's server there.
        for name in [name for name in os.environ if name.startswith(("LINEAGE_", "KAFKA_", "KSQLDB_", "FORWARDER_"))]:
            del os.environ[name]
        flags = [f"--{name}={value}" for name, value in options.items()]
        return self._run("lineage", [sys.executable, "-m", "kafka_lineage", "serve", *flags], variables)

    @property
    def _traces(self) -> Path:
        folder = self._layout.folder / "flink/traces"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _put_connectors(self) -> None:
        for name, config in scenario.CONNECTORS.items():
            self._connect.put_connector(name, config)

    def _run(self, name: str, command: Sequence[str], variables: Mapping[str, str] | None = None) -> Process:
        return self._watch(
            Process(name, command, self._layout.folder / name / f"{name}.log", env=variables, detach=True)
        )

    def _watch(self, process: Process) -> Process:
        self._ledger.add(process.name, process.pid)
        self._processes.append(process)
        return process

    def _wait(self, ready: Callable[[], object], subject: Process, diagnose: Callable[[], str] | None = None) -> None:
        """Gives up as soon as any service has ended."""

        def failure(process: Process, what: str) -> LaunchError:
            return LaunchError(f"{process.name} {what}. Its log, {process.log}, ends:\n{last_lines(process.output())}")

        def check() -> object:
            for process in self._processes:
                if not process.running:
                    raise failure(process, "has stopped")
            return ready()

        try:
            wait_for(check, subject.name, timeout=300, interval=0.25)
        except TimeoutError:
            if diagnose:
                raise LaunchError(f"{diagnose()} The logs are in {self._layout.folder}.") from None
            raise failure(subject, "was not ready in 5 minutes") from None

    def _invite(self) -> None:
        ports = self._layout.ports
        python = os.path.relpath(sys.executable)
        print(
            "\nWith the page open, try:\n"
            f"  curl -X DELETE localhost:{ports['connect']}/connectors/{scenario.SINK.name}\n"
            f"  {python} -m demo.clients --bootstrap-server {self._broker.bootstrap} --visit {scenario.TRADES}\n"
            "./stop.sh stops the demo.\n\n"
            f"Open http://localhost:{ports['page']}"
        )
