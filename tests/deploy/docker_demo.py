"""Runs start.sh and stop.sh on a real engine, from a copy of the checkout with a name and ports of its own."""

import os
import re
import shutil
import subprocess

import httpx

from demo.local.process import LOOPBACK, ROOT, free_port

PROJECT = "kafka-lineage-test"
_COMPOSE_FILES = ("docker-compose.yml", "docker/open-source.yml")


def docker(*arguments, **options):
    done = subprocess.run(["docker", *arguments], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class DockerDemo:
    """Confluent's images are out of its reach: it looks for them in a registry on a closed loopback port."""

    project = f"{PROJECT}-open-source"

    def __init__(self, folder):
        self.folder = folder
        self.ports = {service: free_port() for service in ("page", "api", "kafka", "connect")}
        self.url = f"http://{LOOPBACK}:{self.ports['page']}"
        self.bootstrap = f"{LOOPBACK}:{self.ports['kafka']}"
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("DEMO_", "COMPOSE_"))
        } | {f"DEMO_{service.upper()}_PORT": str(port) for service, port in self.ports.items()}
        self._copy_checkout()

    def _copy_checkout(self):
        names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
        for name in names.splitlines():
            if (ROOT / name).is_file():
                copy = self.folder / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, copy)
                # As under umask 077, for the files that users other than root must read in a container.
                if name.startswith(("docker/config/", "demo/", "kafka_lineage/")):
                    copy.chmod(0o600)
        for file in (self.folder / name for name in _COMPOSE_FILES):
            text = re.sub(r"(?m)^name: kafka-lineage", f"name: {PROJECT}", file.read_text())
            file.write_text(re.sub(r"(?m)^( +image: )", rf"\g<1>{LOOPBACK}:{free_port()}/", text))

    def run(self, script, *options):
        done = subprocess.run([self.folder / script, *options], env=self._environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
        return done.stdout

    def compose(self, *arguments):
        command = ["docker", "compose", *(f"--file={name}" for name in _COMPOSE_FILES), *arguments]
        return subprocess.run(command, cwd=self.folder, env=self._environment, capture_output=True, text=True)

    def check_flows(self, *options):
        """The check with which start.sh ends."""
        step = ["flows", "--bootstrap-server=broker:9092", "--page=http://ui:8080", "--variant=open-source"]
        return self.compose("exec", "-T", "clients", "python", "-m", "demo.compose", *step, *options)

    def graph(self):
        return httpx.get(f"{self.url}/api/v1/graph", timeout=60, trust_env=False).raise_for_status().json()

    def delete_connector(self, name):
        url = f"http://{LOOPBACK}:{self.ports['connect']}/connectors/{name}"
        httpx.delete(url, timeout=60, trust_env=False).raise_for_status()

    def leftovers(self):
        """The containers, volumes, networks and images that bear its name."""
        listings = {
            "container": "{{.Names}}",
            "volume": "{{.Name}}",
            "network": "{{.Name}}",
            "image": "{{.Repository}}",
        }
        return {
            kind: names
            for kind, field in listings.items()
            for listing in [docker(kind, "ls", "--format", field, *(["--all"] if kind == "container" else []))]
            if (names := [name for name in listing.split() if name.startswith(PROJECT)])
        }
