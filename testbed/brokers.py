"""Real brokers for tests and benchmarks: in a container where a Docker engine runs, else a plain process.

with new_broker(folder, users={"alice": "secret"}, plugin=True) as broker:
    ...
"""

import functools
import os
import shutil
import signal
import subprocess

from demo.local import java
from demo.local.broker import Broker, Certificate
from demo.local.process import LOOPBACK, ROOT

JAVA_IMAGE = "eclipse-temurin:17-jre"


@functools.cache
def use_docker():
    """LINEAGE_TEST_BROKER=local or =docker overrides the choice."""
    if choice := os.environ.get("LINEAGE_TEST_BROKER"):
        return choice == "docker"
    try:
        return (
            bool(shutil.which("docker"))
            and not subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode
        )
    except subprocess.TimeoutExpired:
        return False


def new_broker(folder, *, tls=False, **options):
    """A broker that is not started yet. `options` are the fields of `Broker`."""
    folder.mkdir(parents=True, exist_ok=True)
    # On a busy machine, a short session would have the controller fence its only broker.
    options["properties"] = {"broker.session.timeout.ms": 20_000, **options.get("properties", {})}
    if tls:
        options["certificate"] = self_signed(folder)
    return (ContainerBroker if use_docker() else Broker)(folder=folder, **options)


def self_signed(folder, name="localhost"):
    certificate = Certificate(store=folder / f"{name}.p12", password="store-secret", pem=folder / f"{name}.pem")
    keytool = ["keytool", "-alias", name, "-keystore", certificate.store, "-storepass", certificate.password]
    subject = ["-dname", f"CN={name}", "-ext", f"SAN=dns:localhost,ip:{LOOPBACK}"]
    subprocess.run([*keytool, "-genkeypair", "-keyalg", "EC", *subject], check=True, capture_output=True)
    subprocess.run([*keytool, "-exportcert", "-rfc", "-file", certificate.pem], check=True, capture_output=True)
    return certificate


class ContainerBroker(Broker):
    """The same jars, settings and ports as the plain process, with its folders mounted at the same paths.

    LINEAGE_TEST_BROKER=local avoids it.
    """

    _bind_address = "0.0.0.0"  # inside the container; the ports are published on loopback
    _container = None

    @property
    def running(self):
        if self._container is None:
            return False
        self._container.reload()
        return self._container.status in ("created", "running", "paused")

    def output(self):
        return b"".join(self._container.get_logs()).decode(errors="replace") if self._container else ""

    def stop(self, grace=30):
        if self._container is None:
            return
        if grace and self.running:
            self._send(signal.SIGCONT)
            self._container.get_wrapped_container().stop(timeout=int(grace))
        self._container.stop()
        self._container = None

    def _spawn(self, command):
        from testcontainers.core.container import DockerContainer

        container = DockerContainer(JAVA_IMAGE, command=command)
        container.with_kwargs(user=f"{os.getuid()}:{os.getgid()}", init=True)
        for source in (java.JVM, ROOT / "demo"):
            container.with_volume_mapping(source, str(source), "ro")
        container.with_volume_mapping(self.folder, str(self.folder), "rw")
        for port in (self.port, self.internal_port):
            container.ports[str(port)] = (LOOPBACK, port)  # with_bind_ports would publish it on every address
        self._container = container.start()

    def _send(self, number):
        container = self._container.get_wrapped_container()
        container.reload()
        if number == signal.SIGSTOP:
            container.pause()
        elif container.status == "paused":
            container.unpause()
