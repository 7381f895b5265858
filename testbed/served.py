import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from demo.local.process import LOOPBACK, Process, free_port, wait_until_ready


@contextmanager
def served(*arguments, env=None):
    """Runs `kafka-lineage serve` with these arguments, and gives the page's address."""
    port = free_port()
    command = [sys.executable, "-m", "kafka_lineage", "serve", *map(str, arguments), "--port", str(port)]
    with tempfile.TemporaryDirectory() as folder:
        server = Process("serve", command, Path(folder) / "serve.log", env=env)
        try:
            wait_until_ready("serve", lambda: "Listening" in server.output(), lambda: server.running, server.output)
            yield f"http://{LOOPBACK}:{port}/"
        finally:
            server.stop()
