"""A real broker of another version of Kafka, in KRaft mode or with ZooKeeper, as a plain process."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from demo.local import java
from demo.local.broker import PLUGIN_CLASS, Broker
from demo.local.process import LOOPBACK, ROOT, Process, wait_for, wait_until_ready

OLDER_PLUGIN_CLASS = "io.kafkalineage.audit.Kafka3AuditingAuthorizer"
ZOOKEEPER_AUTHORIZER = "kafka.security.authorizer.AclAuthorizer"
_INFO = ("kafka.server", "org.apache.kafka.common.utils", "org.apache.zookeeper.server", "io.kafkalineage")
_LOGGING = {"defaultLogLevel": "warn", **{f"log.{logger}": "info" for logger in _INFO}}


def kafka_libraries(version):
    """The folder of a broker's jars, which are fetched from Maven Central the first time."""
    folder = ROOT / ".cache/kafka" / version
    if not (folder / "complete").exists():
        options = [f"-Dkafka.version={version}", f"-DoutputDirectory={folder}", "-DincludeScope=runtime"]
        command = ["mvn", "--batch-mode", "--quiet", "--file", java.JVM / "kafka/other-version.xml"]
        subprocess.run([*command, "dependency:copy-dependencies", *options], check=True)
        (folder / "complete").touch()
    return folder


@dataclass(kw_only=True)
class VersionedBroker(Broker):
    """With `zookeeper`, it starts one on `controller_port`. The plugin is set up as docs/audit-plugin.md says."""

    version: str
    zookeeper: bool = False
    java_program: str | Path = "java"
    _zookeeper = None

    @property
    def ready(self):
        return "[KafkaServer id=1] started" in self.output() if self.zookeeper else super().ready

    def start(self):
        super().start()
        # With ZooKeeper it serves clients before it knows a controller, and one that came then would wait in vain.
        wait_for(lambda: self.admin().list_topics(timeout=60).controller_id >= 0, "a controller", 60, 0.5)
        return self

    def launch(self):
        settings = java.write_properties(self.folder / "server.properties", self._settings())
        if self.zookeeper:
            self._start_zookeeper()
        elif not (self.folder / "data/meta.properties").exists():
            options = ["format", f"--cluster-id={self.cluster_id}", f"--config={settings}"]
            subprocess.run(self._command("kafka.tools.StorageTool", *options), check=True)
        self._spawn(self._command("kafka.Kafka", settings))

    def stop(self, grace=30):
        super().stop(grace)
        if self._zookeeper:
            self._zookeeper.stop(grace)

    def _start_zookeeper(self):
        settings = {
            "dataDir": self.folder / "zookeeper",
            "clientPortAddress": LOOPBACK,
            "clientPort": self.controller_port,
            "admin.enableServer": False,
        }
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        command = self._command(main, java.write_properties(self.folder / "zookeeper.properties", settings))
        process = self._zookeeper = Process("zookeeper", command, self.folder / "zookeeper.log")
        wait_until_ready("ZooKeeper", lambda: "binding to" in process.output(), lambda: process.running, process.output)

    def _command(self, main, *arguments):
        classpath = [kafka_libraries(self.version) / "*", *([java.jar("audit-plugin")] if self.plugin else [])]
        options = [f"-Dorg.slf4j.simpleLogger.{name}={level}" for name, level in _LOGGING.items()]
        options += [f"-Xmx{self.heap}", *self.java_options, "-Dzookeeper.jmx.log4j.disable=true"]
        return [self.java_program, *options, "-cp", os.pathsep.join(map(str, classpath)), main, *arguments]

    def _settings(self):
        settings = super()._settings()
        # Before 3.9, a controller's listener may not be advertised.
        for name in ("advertised.listeners", *(["listeners"] if self.zookeeper else [])):
            settings[name] = settings[name].partition(",CONTROLLER")[0]
        if self.plugin:
            is_older = tuple(map(int, self.version.split("."))) < (4, 1)
            settings["authorizer.class.name"] = OLDER_PLUGIN_CLASS if is_older else PLUGIN_CLASS
        if self.zookeeper:
            kraft = ("process.roles", "node.id", "controller.")
            settings = {name: value for name, value in settings.items() if not name.startswith(kraft)}
            settings |= {"broker.id": 1, "zookeeper.connect": f"{LOOPBACK}:{self.controller_port}"}
            settings["lineage.audit.authorizer" if self.plugin else "authorizer.class.name"] = ZOOKEEPER_AUTHORIZER
        return settings | dict(self.properties)
