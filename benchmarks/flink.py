"""What tracing costs a Flink job: each job untraced, with 1% of keys traced, and in full, to a folder.

Times run from a job's first record to its last. The three take turns, and a ratio is the median of the rounds' ratios.
CPU is that of the process that runs the operators: the Python worker, or the whole JVM. The untraced JVM has no agent.
"""

import argparse
import contextlib
import itertools
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from demo.flink.install import flink_libraries, flink_python, pyflink_variables
from demo.local import java
from demo.local.process import ROOT, LaunchError, last_lines

JOBS = Path(__file__).with_name("flink_jobs")
MODES = ["untraced", "sampled", "full"]
WARM_UPS = 2
"""The rounds of each Java job that do not count."""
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

Result = dict[str, Any]


def run(*command: object, variables: dict[str, str] | None = None) -> None:
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(list(map(str, command)), cwd=ROOT, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise LaunchError(f"{command[0]} failed:\n{last_lines(done.stderr, 40)}")


def measure_pyflink(work: Path, records: dict[str, int], rounds: int) -> list[Result]:
    wanted = [f"{job},{mode},{count}" for job, count in records.items() for _ in range(rounds) for mode in MODES]
    warm_up = f"stateless,warm,{max(records.values())}"
    run(flink_python(), JOBS / "overhead.py", work, warm_up, *wanted, variables=pyflink_variables(("-Xmx1g",)))
    return [json.loads(line) for line in (work / "results.jsonl").read_text().splitlines()]


def measure_java(work: Path, records: dict[str, int], rounds: int) -> Iterator[Result]:
    """Each mode has a JVM of its own, so that the compiler fits the code to that mode alone."""
    classpath = f"{flink_libraries()}/*{os.pathsep}{work}"
    run("javac", "-proc:none", "-cp", classpath, "-d", work, JOBS / "Overhead.java")
    with contextlib.ExitStack() as stack:
        log, jvms = stack.enter_context((work / "java.log").open("w")), {}
        for mode in MODES:
            agent = [] if mode == "untraced" else [f"-javaagent:{java.jar('flink-agent')}"]
            command = ["java", "-Xmx1g", *agent, "-cp", classpath, "Overhead", str(work)]
            jvms[mode] = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True)
            )
        for (job, count), turn, mode in itertools.product(records.items(), range(-WARM_UPS, rounds), MODES):
            print(job, mode, count, sep=",", file=jvms[mode].stdin, flush=True)
            if not (answer := next(iter(jvms[mode].stdout or ()), "")):
                raise LaunchError(f"The job {job} failed:\n{last_lines((work / 'java.log').read_text(), 40)}")
            if turn >= 0:
                yield json.loads(answer)


def row(job: str, results: list[Result]) -> str:
    untraced, sampled, full = ([r for r in results if (r["job"], r["mode"]) == (job, mode)] for mode in MODES)

    def slowdown(traced: list[Result]) -> str:
        wall, cpu = ([a[what] / b[what] for a, b in zip(traced, untraced, strict=True)] for what in ("wall", "cpu"))
        return f"{statistics.median(wall):.2f} ({min(wall):.2f} to {max(wall):.2f}; CPU {statistics.median(cpu):.2f})"

    rate = statistics.median(result["records"] / result["wall"] for result in untraced)
    size = statistics.mean(result["bytes"] / result["records"] for result in full)
    lost = sum(result["lost"] for result in sampled + full)
    return f"| {LABELS[job]} | {rate:,.0f} | {slowdown(sampled)} | {slowdown(full)} | {size:,.0f} | {lost:,} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", choices=["pyflink", "java", *LABELS], default=list(LABELS))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    scale, rounds = (0.1, 1) if options.quick else (1, options.rounds)
    print("| Job | Untraced, records/s | Times slower, sampled | In full | Bytes a record | Events lost |")
    print("|---|---:|---:|---:|---:|---:|")
    for runtime, measure, sizes in (
        ("pyflink", measure_pyflink, PYFLINK_RECORDS),
        ("java", measure_java, JAVA_RECORDS),
    ):
        if records := {job: int(count * scale) for job, count in sizes.items() if {job, runtime} & {*options.only}}:
            with tempfile.TemporaryDirectory() as work:
                results = list(measure(Path(work), records, rounds))
            print(*(row(job, results) for job in records), sep="\n", flush=True)


if __name__ == "__main__":
    main()
