"""A Kafka Connect worker in distributed mode, as a plain process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import httpx

from demo.local import java
from demo.local.broker import Broker
from demo.local.process import LOOPBACK, LaunchError, Process, free_port, wait_for, wait_until_ready


def answers(url: str) -> bool:
    """Whether a local service answers a GET with success."""
    try:
        return httpx.get(url, timeout=5, trust_env=False).is_success
    except httpx.TransportError:
        return False


@dataclass(kw_only=True)
class ConnectWorker:
    """Each of `plugins` is a folder of plugins, as `plugin.path` takes them; `classpath` adds jars beside Kafka's.

    Plugins need a ServiceLoader manifest, as scanning by reflection takes many seconds. For older ones, set
    `plugin.discovery` to `hybrid_warn` in `properties`.
    """

    broker: Broker
    folder: Path
    user: str | None = None
    group: str = "connect-cluster"
    plugins: Sequence[Path] = ()
    classpath: Sequence[Path] = ()
    properties: Mapping[str, object] = field(default_factory=dict)
    port: int = field(default_factory=free_port)
    detach: bool = False
    process: Process | None = field(default=None, init=False)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def launch(self) -> Process:
        """Start it without waiting, unless it runs."""
        if self.process is None or not self.process.running:
            settings = java.write_properties(self.folder / "connect.properties", self._settings())
            main = "org.apache.kafka.connect.cli.ConnectDistributed"
            options = [*java.QUICK_START, f"-Ddemo.archive={self.folder}"]
            command = java.java_command(main, settings, classpath=self.classpath, heap="384m", options=options)
            self.process = Process("connect", command, self.folder / "connect.log", detach=self.detach)
        return self.process

    def start(self) -> Self:
        """Returns once it takes connectors."""
        process = self.launch()
        wait_until_ready("Connect", lambda: answers(f"{self.url}/health"), lambda: process.running, process.output)
        return self

    def stop(self, grace: float = 30) -> None:
        if self.process:
            self.process.stop(grace)

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.stop(grace=0)
            raise

    def __exit__(self, *_: object) -> None:
        self.stop(grace=0)

    def put_connector(self, name: str, config: Mapping[str, object]) -> None:
        """Create or update a connector."""

        def accepted() -> bool:
            reply = httpx.put(f"{self.url}/connectors/{name}/config", json=config, timeout=120, trust_env=False)
            if not reply.is_success and reply.status_code != httpx.codes.CONFLICT:  # a conflict is a rebalance
                raise LaunchError(f"Connect refused the connector {name}: {reply.text}")
            return reply.is_success

        wait_for(accepted, f"Connect to take {name}", interval=0.5)

    def _settings(self) -> dict[str, object]:
        client = self.broker.java_config(self.user)
        settings: dict[str, object] = {
            "group.id": self.group,
            "listeners": self.url,
            "rest.advertised.host.name": LOOPBACK,
            "key.converter": "org.apache.kafka.connect.storage.StringConverter",
            "value.converter": "org.apache.kafka.connect.storage.StringConverter",
            "plugin.discovery": "service_load",
            "offset.flush.interval.ms": 5000,
            "scheduled.rebalance.max.delay.ms": 0,
            "offset.storage.partitions": 1,
            "status.storage.partitions": 1,
        }
        for store, topic in {"config": "configs", "offset": "offsets", "status": "status"}.items():
            settings[f"{store}.storage.topic"] = f"{self.group}-{topic}"
            settings[f"{store}.storage.replication.factor"] = 1
        for prefix in ("", "producer.", "consumer.", "admin."):
            settings |= {prefix + key: value for key, value in client.items()}
        if self.plugins:
            settings["plugin.path"] = ",".join(map(str, self.plugins))
        return settings | dict(self.properties)
