"""A real PostgreSQL on loopback, with logical replication on."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from demo.local.process import LOOPBACK, free_port, wait_for


def _programs():
    """Debian keeps the server's programs off the path."""
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    candidates = [*on_path, *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    if not candidates:
        raise RuntimeError("PostgreSQL's server is not installed; on Debian, run: apt-get install postgresql")
    return candidates[0].parent


class Postgres:
    def __init__(self):
        self.port = free_port()

    def run(self, sql, check=True):
        command = [_programs() / "psql", "-h", LOOPBACK, "-p", str(self.port), "-U", "postgres", "-X", "-c", sql]
        return subprocess.run(command, capture_output=True, check=check).returncode == 0


@contextlib.contextmanager
def postgres():
    # It refuses to run as root, and another user cannot reach into pytest's own folders.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        as_user = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            as_user["user"] = "nobody"
        data, database = f"{folder}/data", Postgres()
        subprocess.run([_programs() / "initdb", "-U", "postgres", "-A", "trust", "-N", data], check=True, **as_user)
        options = ["-h", LOOPBACK, "-p", str(database.port), "-k", "", "-F", "-c", "wal_level=logical"]
        with subprocess.Popen([_programs() / "postgres", "-D", data, *options], **as_user) as server:
            try:
                wait_for(lambda: database.run("select 1", check=False), "PostgreSQL")
                yield database
            finally:
                server.send_signal(signal.SIGQUIT)
