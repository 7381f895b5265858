"""Builds the Maven modules when their sources have changed, and makes Java command lines."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import javaproperties

from demo.local.process import ROOT, LaunchError, last_lines

JVM = ROOT / "jvm"
LOG_CONFIG = Path(__file__).with_name("log4j2.properties")
# Starts soonest and takes least memory. Measurements of a warm broker want the default compiler instead.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def digest(paths: Sequence[Path]) -> str:
    """Changes when a file among `paths`, or under one of them, does."""
    total = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                total.update(str(file.relative_to(ROOT)).encode() + file.read_bytes())
    return total.hexdigest()


@contextlib.contextmanager
def _locked_target(module: str) -> Iterator[Path]:
    target = JVM / module / "target"
    target.mkdir(exist_ok=True)
    with (target / "build.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield target


def build(module: str) -> Path:
    """Package `jvm/<module>` without its tests, unless that is done already. Returns its target folder."""
    sources = digest([JVM / "pom.xml", JVM / module / "pom.xml", JVM / module / "src/main"])
    with _locked_target(module) as target:
        stamp = target / "sources.sha256"
        if not stamp.exists() or stamp.read_text() != sources:
            # Maven only adds to this folder, so an upgrade would leave two Kafkas on the class path.
            shutil.rmtree(target / "libs", ignore_errors=True)
            stamp.unlink(missing_ok=True)
            _maven(module, "package", "-Dmaven.test.skip")
            stamp.write_text(sources)
    return target


def maven(module: str, *arguments: str) -> str:
    """Run Maven on one module, and return what it printed."""
    with _locked_target(module):
        return _maven(module, *arguments)


def _maven(module: str, *arguments: str) -> str:
    done = subprocess.run(
        ["mvn", "--batch-mode", "--no-transfer-progress", "--file", JVM / module / "pom.xml", *arguments],
        env={"MAVEN_OPTS": " ".join(QUICK_START), **os.environ},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode:
        raise LaunchError(f"Maven failed on jvm/{module}:\n{last_lines(done.stdout, 40)}")
    return done.stdout


def jar(module: str) -> Path:
    return build(module) / f"kafka-lineage-{module}.jar"


def kafka_libraries() -> Path:
    """The class path entry for Apache Kafka: broker, clients, Connect, Streams and tools."""
    return build("kafka") / "libs" / "*"


def java_command(
    main: str,
    *arguments: str | Path,
    classpath: Sequence[Path] = (),
    heap: str = "256m",
    options: Sequence[str] = QUICK_START,
) -> list[str]:
    """The command that runs a class with Apache Kafka, then `classpath`, on its class path."""
    entries = os.pathsep.join(map(str, [kafka_libraries(), *classpath]))
    logging = f"-Dlog4j2.configurationFile={LOG_CONFIG}"
    return ["java", f"-Xmx{heap}", *options, logging, "-cp", entries, main, *map(str, arguments)]


def write_properties(path: Path, properties: Mapping[str, object]) -> Path:
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in properties.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(javaproperties.dumps(texts, timestamp=False))
    return path
