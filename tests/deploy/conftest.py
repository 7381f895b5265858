import contextlib
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from demo.local.process import free_port, wait_until_ready

ROOT = Path(__file__).parents[2]


class Installed:
    """The product as a user has it: in an environment of its own, run from outside the checkout."""

    def __init__(self, folder):
        self.folder = folder
        self.command = folder / "venv/bin/kafka-lineage"
        kept = {
            name: value for name, value in os.environ.items() if not name.startswith(("LINEAGE_", "KAFKA_", "PYTHON"))
        }
        self.environment = kept | {"XDG_CACHE_HOME": str(folder / "cache")}

    def run(self, *arguments, **variables):
        environment = self.environment | variables
        return subprocess.run(
            [self.command, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120
        )

    @contextlib.contextmanager
    def serve(self, *arguments):
        port = free_port()
        log = self.folder / f"serve-{port}.log"
        command = [self.command, "serve", "--port", str(port), *arguments]
        with (
            log.open("w") as output,
            subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=output, stderr=output) as server,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client,
        ):
            try:
                wait_until_ready("serve", lambda: _is_ready(client), lambda: server.poll() is None, log.read_text)
                client.log = log
                yield client
            finally:
                server.terminate()


def _is_ready(client):
    with contextlib.suppress(httpx.TransportError):
        return client.get("/readyz").is_success


@pytest.fixture(scope="session")
def installed(request, tmp_path_factory):
    """Builds the wheel, UI and all, and installs it with the newest dependencies that it allows."""
    folder = tmp_path_factory.mktemp("installed")
    # Building the page takes longest, and only the wheel's own tests are about it.
    tests_the_build = any(item.path.name == "test_wheel.py" for item in request.session.items)
    reuse = not tests_the_build and (ROOT / "lineage_api/web/static/index.html").exists()
    variables = os.environ | ({"LINEAGE_BUILD_UI": "prebuilt"} if reuse else {})
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True, env=variables)
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder / "venv"], check=True, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder / "venv", wheel], check=True, cwd=folder)
    return Installed(folder)


@pytest.fixture(scope="session")
def engine():
    if subprocess.run([ROOT / "scripts/docker-runs.sh"]).returncode:
        pytest.skip("no Docker engine answers")
