"""The command as a process of its own, which cannot take more than a set amount of memory."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx

from demo.local.process import ROOT, free_port, wait_for

CAP = 512 * 2**20
_CAPPING = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))"
_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("LINEAGE_", "KAFKA_"))}


def command(*arguments, program="from kafka_lineage.cli.main import main; main()"):
    return [sys.executable, "-c", f"{_CAPPING}\n{program}", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(
        command(*arguments, **options), env=_ENVIRONMENT, cwd=ROOT, capture_output=True, text=True, timeout=120
    )


@contextmanager
def served(log, *arguments):
    """Gives a client. Fails if the server has ended, or has ever run out of memory."""
    port = free_port()
    with (
        log.open("w") as output,
        subprocess.Popen(
            command("serve", *arguments, "--port", port), env=_ENVIRONMENT, cwd=ROOT, stdout=output, stderr=output
        ) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):
        try:
            wait_for(lambda: "Listening on" in log.read_text() or server.poll() is not None, "the server")
            assert server.poll() is None, log.read_text()
            wait_for(lambda: client.get("/readyz").is_success, "the server to be ready")
            yield client
            assert client.get("/healthz").is_success
        finally:
            server.terminate()
    assert "MemoryError" not in log.read_text()
