"""A node of Apache Kafka in KRaft mode, as a plain process. By default it is a whole cluster."""

import base64
import signal
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import NewTopic, TopicPartition

from demo.local import java
from demo.local.process import LOOPBACK, LaunchError, Process, free_port, last_lines, wait_for, wait_until_ready

PLUGIN_CLASS = "io.kafkalineage.audit.AuditingAuthorizer"
STANDARD_AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
_PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
_SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"
# These exist on the internal listeners only.
_OPERATORS = {"broker": "broker-secret", "admin": "admin-secret"}

_ONE_SMALL_NODE: dict[str, object] = {
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "INTERNAL",
    "auto.create.topics.enable": False,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "share.coordinator.state.topic.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "num.network.threads": 2,
    "num.io.threads": 4,
    # A killed broker cannot register again until its session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "controller.quorum.election.timeout.ms": 200,
}


def _jaas(module: str, options: Mapping[str, str]) -> str:
    return " ".join([module, "required", *(f'{key}="{value}"' for key, value in options.items())]) + ";"


def _have_leaders(admin: AdminClient, partitions: Sequence[TopicPartition]) -> bool:
    latest = OffsetSpec.latest()  # type: ignore[no-untyped-call]
    replies = admin.list_offsets(dict.fromkeys(partitions, latest), request_timeout=10).values()
    return all(not reply.exception() and reply.result().offset >= 0 for reply in replies)


def _new_cluster_id() -> str:
    return "k" + base64.urlsafe_b64encode(uuid.uuid4().bytes).decode()[1:22]


@dataclass(frozen=True, kw_only=True)
class Certificate:
    """A self-signed certificate for the loopback address, with its key in a PKCS12 store."""

    store: Path
    password: str
    pem: Path


@dataclass(kw_only=True)
class Broker:
    """Clients connect to `bootstrap`. With `users` they sign in, and with an authorizer they need ACLs.

    `admin()` is a super user on a listener of its own, whatever clients need. Data stays in `folder` across restarts.
    """

    folder: Path
    users: Mapping[str, str] = field(default_factory=dict)
    mechanism: str = "PLAIN"
    certificate: Certificate | None = None
    authorizer: bool = False
    plugin: bool = False
    properties: Mapping[str, object] = field(default_factory=dict)
    node_id: int = 1
    roles: Sequence[str] = ("broker", "controller")
    cluster_id: str = field(default_factory=_new_cluster_id)
    port: int = field(default_factory=free_port)
    internal_port: int = field(default_factory=free_port)
    controller_port: int = field(default_factory=free_port)
    heap: str = "512m"
    java_options: Sequence[str] = java.QUICK_START
    detach: bool = False
    process: Process | None = field(default=None, init=False)

    _bind_address = LOOPBACK

    @property
    def bootstrap(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.running

    @property
    def ready(self) -> bool:
        return "Kafka Server started" in self.output()

    def output(self) -> str:
        return self.process.output() if self.process else ""

    def start(self) -> Self:
        """Start it, or start it again on the same ports and data. Returns once it serves clients."""
        if not self.running:
            self.launch()
            wait_until_ready("Kafka", lambda: self.ready, lambda: self.running, self.output)
        return self

    def launch(self) -> None:
        """Start it without waiting."""
        settings = java.write_properties(self.folder / "server.properties", self._settings())
        if not (self.folder / "data/meta.properties").exists():
            self._format(settings)
        classpath = [java.jar("audit-plugin")] if self.plugin else []
        self._spawn(
            java.java_command("kafka.Kafka", settings, classpath=classpath, heap=self.heap, options=self.java_options)
        )

    def stop(self, grace: float = 30) -> None:
        """Shut down cleanly; with no grace, as a crash would."""
        if self.process:
            self.process.stop(grace)

    def restart(self) -> None:
        self.stop()
        self.start()

    def pause(self) -> None:
        """Freeze it: connections stay open, and nothing answers."""
        self._send(signal.SIGSTOP)

    def resume(self) -> None:
        self._send(signal.SIGCONT)

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.stop(grace=0)
            raise

    def __exit__(self, *_: object) -> None:
        self.stop(grace=0)

    def client_config(self, user: str | None = None) -> dict[str, str]:
        """Settings for a confluent-kafka client."""
        config = {"bootstrap.servers": self.bootstrap, "security.protocol": self._protocol}
        if self.users and user:
            config |= {"sasl.mechanism": self.mechanism, "sasl.username": user, "sasl.password": self.users[user]}
        if self.certificate:
            config["ssl.ca.location"] = str(self.certificate.pem)
        return config

    def java_config(self, user: str | None = None) -> dict[str, str]:
        """Settings for a Java client, as a `client.properties` holds them."""
        config = {"bootstrap.servers": self.bootstrap, "security.protocol": self._protocol}
        if self.users and user:
            module = _PLAIN if self.mechanism == "PLAIN" else _SCRAM
            login = _jaas(module, {"username": user, "password": self.users[user]})
            config |= {"sasl.mechanism": self.mechanism, "sasl.jaas.config": login}
        if self.certificate:
            config |= {"ssl.truststore.type": "PEM", "ssl.truststore.location": str(self.certificate.pem)}
        return config

    def command_config(self, user: str | None = None) -> Path:
        """Write `java_config` to a file, for `--command-config`."""
        return java.write_properties(self.folder / f"{user or 'client'}.properties", self.java_config(user))

    def admin_config(self) -> dict[str, str]:
        """Settings for a confluent-kafka client that may do anything."""
        return {
            "bootstrap.servers": f"{LOOPBACK}:{self.internal_port}",
            "security.protocol": "SASL_PLAINTEXT",
            "sasl.mechanism": "PLAIN",
            "sasl.username": "admin",
            "sasl.password": _OPERATORS["admin"],
        }

    def admin(self) -> AdminClient:
        # Quiet, as one that outlives the broker would complain of it until it is collected.
        return AdminClient({**self.admin_config(), "log_level": 2})

    def create_topics(self, *names: str, partitions: int = 1, config: Mapping[str, str] | None = None) -> None:
        """Create those that do not exist yet."""
        admin = self.admin()
        existing = admin.list_topics(timeout=60).topics
        if wanted := [NewTopic(name, partitions, config=dict(config or {})) for name in names if name not in existing]:
            for creation in admin.create_topics(wanted, operation_timeout=60).values():
                creation.result()
            # The controller answers before the brokers have heard of them, and a client that asked too soon
            # remembers that for minutes.
            new = [TopicPartition(topic.topic, number) for topic in wanted for number in range(partitions)]
            wait_for(lambda: _have_leaders(self.admin(), new), "the leaders of new topics")

    @property
    def _protocol(self) -> str:
        return ("SASL_" if self.users else "") + ("SSL" if self.certificate else "PLAINTEXT")

    def _settings(self) -> dict[str, object]:
        ports = {"CLIENT": self.port, "INTERNAL": self.internal_port} if "broker" in self.roles else {}
        ports |= {"CONTROLLER": self.controller_port} if "controller" in self.roles else {}
        login = {"username": "broker", "password": _OPERATORS["broker"]}
        settings = _ONE_SMALL_NODE | {
            "process.roles": ",".join(self.roles),
            "node.id": self.node_id,
            "log.dirs": self.folder / "data",
            "controller.quorum.voters": f"{self.node_id}@{LOOPBACK}:{self.controller_port}",
            "listeners": ",".join(f"{name}://{self._bind_address}:{port}" for name, port in ports.items()),
            "advertised.listeners": ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in ports.items()),
            "listener.security.protocol.map": (
                f"CLIENT:{self._protocol},INTERNAL:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT"
            ),
            "sasl.enabled.mechanisms": "PLAIN",
            "sasl.mechanism.inter.broker.protocol": "PLAIN",
            "sasl.mechanism.controller.protocol": "PLAIN",
            "super.users": ";".join(f"User:{name}" for name in _OPERATORS),
        }
        for listener in ("internal", "controller"):
            accounts = {f"user_{name}": password for name, password in _OPERATORS.items()}
            settings[f"listener.name.{listener}.plain.sasl.jaas.config"] = _jaas(_PLAIN, login | accounts)
        if self.users:
            accounts = {f"user_{name}": password for name, password in self.users.items()}
            settings["listener.name.client.sasl.enabled.mechanisms"] = self.mechanism
            settings[f"listener.name.client.{self.mechanism.lower()}.sasl.jaas.config"] = (
                _jaas(_PLAIN, accounts) if self.mechanism == "PLAIN" else _jaas(_SCRAM, {})
            )
        if self.certificate:
            settings["ssl.keystore.type"] = "PKCS12"
            settings["ssl.keystore.location"] = self.certificate.store
            settings["ssl.keystore.password"] = self.certificate.password
        if self.plugin:
            settings |= {
                "authorizer.class.name": PLUGIN_CLASS,
                "lineage.audit.client.bootstrap.servers": f"{LOOPBACK}:{self.internal_port}",
                "lineage.audit.client.security.protocol": "SASL_PLAINTEXT",
                "lineage.audit.client.sasl.mechanism": "PLAIN",
                "lineage.audit.client.sasl.jaas.config": _jaas(_PLAIN, login),
            }
        elif self.authorizer:
            settings["authorizer.class.name"] = STANDARD_AUTHORIZER
        if "broker" not in self.roles:
            del settings["inter.broker.listener.name"]
        return settings | dict(self.properties)

    def _format(self, settings: Path) -> None:
        arguments = ["format", f"--cluster-id={self.cluster_id}", f"--config={settings}"]
        if self.mechanism != "PLAIN":
            arguments += [
                f"--add-scram={self.mechanism}=[name={name},password={password}]"
                for name, password in self.users.items()
            ]
        command = java.java_command("kafka.tools.StorageTool", *arguments)
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if done.returncode:
            raise LaunchError(f"Kafka could not format {self.folder / 'data'}:\n{last_lines(done.stdout)}")

    def _spawn(self, command: list[str]) -> None:
        self.process = Process("kafka", command, self.folder / "kafka.log", detach=self.detach)

    def _send(self, number: signal.Signals) -> None:
        if self.process:
            self.process.send(number)
