"""Installs PyFlink apart from the product, whose dependencies it would hold back, and gives the example's command."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from demo.local import java
from demo.local.process import ROOT, LaunchError, last_lines

VENV = ROOT / ".venv-flink"
_REQUIREMENTS = ROOT / "flink_trace" / "requirements.txt"
_CONNECTOR_VERSION = "5.0.0-2.2"


def flink_python() -> Path:
    """A Python that has PyFlink. The first call downloads about 850 MB."""
    python, stamp = VENV / "bin" / "python", VENV / "requirements.txt"
    (ROOT / ".cache").mkdir(exist_ok=True)
    with (ROOT / ".cache" / "flink.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (python.exists() and stamp.exists() and stamp.read_text() == _REQUIREMENTS.read_text()):
            if sys.version_info >= (3, 13) and not shutil.which("uv"):
                raise LaunchError("PyFlink needs Python 3.11 or 3.12. Run this with one of those, or install uv.")
            if shutil.which("uv"):
                version = sys.executable if sys.version_info < (3, 13) else "3.12"
                _run("uv", "venv", "--allow-existing", "--python", version, VENV)
                _run("uv", "pip", "install", "--python", python, "-r", _REQUIREMENTS)
            else:
                _run(sys.executable, "-m", "venv", VENV)
                _run(python, "-m", "pip", "install", "-r", _REQUIREMENTS)
            shutil.copy(_REQUIREMENTS, stamp)
    return python


def flink_libraries() -> Path:
    """The folder of Flink's own jars, which come with PyFlink."""
    return next(flink_python().parents[1].glob("lib/python*/site-packages/pyflink/lib"))


def kafka_connector() -> Path:
    jar = ROOT / ".cache" / f"flink-sql-connector-kafka-{_CONNECTOR_VERSION}.jar"
    if not jar.exists():
        artifact = f"org.apache.flink:flink-sql-connector-kafka:{_CONNECTOR_VERSION}"
        java.maven("kafka", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={jar.parent}")
    return jar


def pyflink_variables(java_options: tuple[str, ...] = (*java.QUICK_START, "-Xmx1g")) -> dict[str, str]:
    """What to add to the environment of a PyFlink program. Left alone, both its halves listen on every interface."""
    on_loopback = f'"-javaagent:{java.jar("flink-agent")}=python-on-loopback"'
    return {
        "PATH": f"{VENV / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "JAVA_TOOL_OPTIONS": " ".join([*java_options, on_loopback]),
        "_python_worker_execution_mode": "process",
    }


def fraud_command(bootstrap: str, traces: str | Path, rest_port: int) -> list[str]:
    """Run it from the repository's root, with `pyflink_variables()`."""
    options = ["--bootstrap-server", bootstrap, "--traces", traces, "--rest-port", rest_port]
    return list(map(str, [flink_python(), "-m", "demo.flink", *options, "--connector", kafka_connector()]))


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        raise LaunchError(f"PyFlink could not be installed in {VENV.name}:\n{last_lines(done.stdout)}")
