"""The product as its users meet it: the console command and HTTP. No module of it is imported by name.

`python -m tests.compatibility.product SECONDS ARGUMENT...` runs the command with its clock that far ahead.
"""

import contextlib
import io
import os
import pkgutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from unittest import mock

import httpx

from demo.local.process import free_port

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
_SETTINGS = ("LINEAGE_", "KAFKA_", "FORWARDER_", "KSQLDB_", "CONNECT_")


def entry_point():
    return pkgutil.resolve_name(PROJECT["project"]["scripts"]["kafka-lineage"])


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
    return kept | {"PYTHONPATH": str(ROOT), "COLUMNS": "110"} | {name: str(text) for name, text in variables.items()}


@contextlib.contextmanager
def clock_ahead(seconds):
    real, shift = time.time_ns, round(seconds * 1e9)
    with mock.patch.multiple(time, time_ns=lambda: real() + shift, time=lambda: (real() + shift) / 1e9):
        yield


def run(*arguments, **variables):
    """The exit status, standard output and standard error of one command, run in this process beside the samples."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    main, status = entry_point(), 0
    with (
        mock.patch.dict(os.environ, environment(**variables), clear=True),
        mock.patch.object(sys, "argv", ["kafka-lineage", *map(str, arguments)]),
        contextlib.chdir(HERE),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
    return status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()


def wait(condition, explain, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.1)
    return result


class Service:
    """A command that keeps running. Facts expire with age, so `ahead` moves its clock to when the samples were new."""

    def __init__(self, folder, *arguments, ahead=0.0, **variables):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, timeout=30, trust_env=False)
        self._log = folder / f"{arguments[0]}-{port}.log"
        variables["LINEAGE_PORT" if arguments[0] in ("serve", "api") else "LINEAGE_METRICS_PORT"] = port
        command = [sys.executable, "-m", "tests.compatibility.product", str(ahead), *map(str, arguments)]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(command, env=environment(**variables), cwd=HERE, stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self._process.terminate()
        try:
            self._process.wait(60)
        finally:
            self._process.kill()

    def log(self):
        return self._log.read_text()

    def ready(self):
        def answers():
            assert self._process.poll() is None, self.log()
            with contextlib.suppress(httpx.TransportError):
                return self.http.get("/readyz").status_code == 200

        wait(answers, self.log)
        return self

    def metrics(self):
        """The type of each of our metrics."""
        lines = self.http.get("/metrics").text.splitlines()
        return dict(sorted(line.split()[2:] for line in lines if line.startswith("# TYPE lineage_")))


if __name__ == "__main__":
    with clock_ahead(float(sys.argv.pop(1))):
        entry_point()()
