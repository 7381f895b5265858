"""What tracing costs a Flink job: each job untraced, with 1% of keys traced, and in full, to a folder.

Times run from a job's first record to its last, and are the median of the rounds. CPU is that of the process that
runs the operators: the Python worker, or the whole JVM. The untraced JVM has no agent.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from demo.flink.install import flink_libraries, flink_python, pyflink_variables
from demo.local import java
from demo.local.process import ROOT, LaunchError, last_lines

JOBS = Path(__file__).with_name("flink_jobs")
MODES = ["untraced", "sampled", "full"]
PYFLINK_RECORDS = {"stateless": 60_000, "stateful": 10_000}
JAVA_RECORDS = {"arithmetic": 1_500_000, "json": 800_000, "tumble": 600_000, "top-n": 300_000}
LABELS = {
    "stateless": "PyFlink: map, filter, map",
    "stateful": "PyFlink: keyed state, window",
    "arithmetic": "Java: filter, map, window, on numbers",
    "json": "Java: the same, after parsing JSON",
    "tumble": "SQL: filter, TUMBLE",
    "top-n": "SQL: Top-N that every row enters",
}


def run(*command: object, variables: dict[str, str] | None = None) -> None:
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(list(map(str, command)), cwd=ROOT, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise LaunchError(f"{command[0]} failed:\n{last_lines(done.stderr, 40)}")


def runs(records: dict[str, int], modes: list[str], rounds: int, scale: float) -> list[str]:
    return [f"{job},{mode},{int(records[job] * scale)}" for job in records for _ in range(rounds) for mode in modes]


def measure_pyflink(work: Path, rounds: int, scale: float) -> None:
    warm_up = runs({"stateless": PYFLINK_RECORDS["stateless"]}, ["warm"], 1, scale)
    wanted = warm_up + runs(PYFLINK_RECORDS, MODES, rounds, scale)
    run(flink_python(), JOBS / "overhead.py", work, *wanted, variables=pyflink_variables(("-Xmx1g",)))


def measure_java(work: Path, rounds: int, scale: float) -> None:
    classpath = f"{flink_libraries()}/*{os.pathsep}{work}"
    run("javac", "-proc:none", "-cp", classpath, "-d", work, JOBS / "Overhead.java")
    agent = f"-javaagent:{java.jar('flink-agent')}"
    for mode in MODES:
        wanted = runs(JAVA_RECORDS, [mode], rounds + 1, scale)
        run("java", "-Xmx1g", *([] if mode == "untraced" else [agent]), "-cp", classpath, "Overhead", work, *wanted)


def rows(work: Path) -> Iterator[str]:
    results = defaultdict(list)
    for line in (work / "results.jsonl").read_text().splitlines():
        result = json.loads(line)
        results[result["job"], result["mode"]].append(result)
    for job, label in LABELS.items():
        if (job, "untraced") not in results:
            continue
        # A JVM's first round of each job warms it up.
        kept = {mode: results[job, mode][job in JAVA_RECORDS :] for mode in MODES}
        wall, cpu = (
            {mode: statistics.median(r[what] for r in kept[mode]) for mode in MODES} for what in ("wall", "cpu")
        )
        records = kept["full"][0]["records"]
        ratios = [f"{wall[mode] / wall['untraced']:.2f} ({cpu[mode] / cpu['untraced']:.2f})" for mode in MODES[1:]]
        size = statistics.mean(result["bytes"] for result in kept["full"]) / records
        lost = sum(result["lost"] for mode in MODES for result in kept[mode])
        yield f"| {label} | {records / wall['untraced']:,.0f} | {' | '.join(ratios)} | {size:,.0f} | {lost:,} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", choices=["pyflink", "java"])
    options = parser.parse_args()
    scale = 0.1 if options.quick else 1
    work = Path(tempfile.mkdtemp())
    try:
        if options.only != "java":
            measure_pyflink(work, 1, scale)
        if options.only != "pyflink":
            measure_java(work, 1 if options.quick else 3, scale)
        print("| Job | Untraced, records/s | Times slower (CPU), sampled | In full | Bytes a record | Events lost |")
        print("|---|---:|---:|---:|---:|---:|", *rows(work), sep="\n")
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
