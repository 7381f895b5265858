"""Installs PyFlink apart from the product, whose dependencies it would hold back, and gives the example's command."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from demo.local import java
from demo.local.process import ROOT, LaunchError, last_lines

_REQUIREMENTS = ROOT / "flink_trace" / "requirements.txt"
_SQL_CONNECTOR = "org.apache.flink:flink-sql-connector-kafka"
NEWEST = "2.3"
VERSIONS = {
    "1.20": ("1.20.5", "org.apache.flink:flink-connector-kafka:3.4.0-1.20", "org.apache.kafka:kafka-clients:3.8.1"),
    "2.0": ("2.0.2", f"{_SQL_CONNECTOR}:4.0.1-2.0"),
    "2.1": ("2.1.3", f"{_SQL_CONNECTOR}:4.0.1-2.0"),
    "2.2": ("2.2.1", f"{_SQL_CONNECTOR}:5.0.0-2.2"),
    NEWEST: ("2.3.0", f"{_SQL_CONNECTOR}:5.0.0-2.2"),
}
"""For each series that the tracers are tested on: its release, and then the jars of its Kafka connector."""


def flink_python(series: str = NEWEST) -> Path:
    """A Python that has PyFlink. The first call for a series downloads about 850 MB."""
    venv, wanted = _venv(series), _requirements(series)
    python, stamp = venv / "bin" / "python", venv / "requirements.txt"
    (ROOT / ".cache").mkdir(exist_ok=True)
    with (ROOT / ".cache" / "flink.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (python.exists() and stamp.exists() and stamp.read_text() == wanted):
            if sys.version_info >= (3, 13) and not shutil.which("uv"):
                raise LaunchError("PyFlink needs Python 3.11 or 3.12. Run this with one of those, or install uv.")
            packages = [line for line in wanted.splitlines() if not line.startswith("#")]
            if shutil.which("uv"):
                version = sys.executable if sys.version_info < (3, 13) else "3.12"
                _run("uv", "venv", "--allow-existing", "--python", version if series == NEWEST else "3.11", venv)
                _run("uv", "pip", "install", "--python", python, *packages)
            else:
                _run(sys.executable, "-m", "venv", venv)
                _run(python, "-m", "pip", "install", *packages)
            stamp.write_text(wanted)
    return python


def flink_libraries(series: str = NEWEST) -> Path:
    """The folder of Flink's own jars, which come with PyFlink."""
    return next(flink_python(series).parents[1].glob("lib/python*/site-packages/pyflink/lib"))


def kafka_connector() -> Path:
    return maven_jar(VERSIONS[NEWEST][1])


def maven_jar(artifact: str) -> Path:
    """Takes `GROUP:NAME:VERSION`."""
    _, name, version = artifact.split(":")
    jar = ROOT / ".cache" / f"{name}-{version}.jar"
    if not jar.exists():
        # Later versions of the plugin also want the jar's parent project, which Flink's examples do not always have.
        goal = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy" if "examples" in name else "dependency:copy"
        java.maven("kafka", goal, f"-Dartifact={artifact}", f"-DoutputDirectory={jar.parent}")
    return jar


def pyflink_variables(
    java_options: tuple[str, ...] = (*java.QUICK_START, "-Xmx1g"), series: str = NEWEST
) -> dict[str, str]:
    """What to add to the environment of a PyFlink program. Left alone, both its halves listen on every interface."""
    on_loopback = f'"-javaagent:{java.jar("flink-agent")}=python-on-loopback"'
    return {
        "PATH": f"{_venv(series) / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "JAVA_TOOL_OPTIONS": " ".join([*java_options, on_loopback]),
        "_python_worker_execution_mode": "process",
    }


def fraud_command(bootstrap: str, traces: str | Path, rest_port: int) -> list[str]:
    """Run it from the repository's root, with `pyflink_variables()`."""
    options = ["--bootstrap-server", bootstrap, "--traces", traces, "--rest-port", rest_port]
    return list(map(str, [flink_python(), "-m", "demo.flink", *options, "--connector", kafka_connector()]))


def _venv(series: str) -> Path:
    return ROOT / (".venv-flink" if series == NEWEST else f".venv-flink-{series}")


def _requirements(series: str) -> str:
    pinned = _REQUIREMENTS.read_text()
    if series == NEWEST:
        return pinned
    # Each Flink chooses its Beam, and the older Beams import `pkg_resources`.
    others = [line for line in pinned.splitlines() if not line.startswith(("#", "apache-"))]
    return "\n".join([f"apache-flink=={VERSIONS[series][0]}", "setuptools<80", *others, ""])


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        raise LaunchError(f"PyFlink could not be installed:\n{last_lines(done.stdout)}")
