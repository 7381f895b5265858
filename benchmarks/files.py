"""How fast `kafka-lineage graph FILE` reads an audit log, beside a loop that only parses each line with `json`.

The whole command is timed, from its start to its printed graph, and its flows and counts are checked.
"""

import argparse
import gzip
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from testbed.audit_load import Load

ROTATED = 200
PARSE_ONLY = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def run(command: list[str], one_core: bool = False) -> tuple[float, float, bytes]:
    """Seconds on the clock, CPU-seconds with those of its children, and its output."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    confine = (lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})) if one_core else None
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, preexec_fn=confine).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def requests_in(output: bytes) -> Counter[tuple[str, str, str]]:
    graph = json.loads(output)
    nodes = {node["id"]: node for node in graph["nodes"]}
    found: Counter[tuple[str, str, str]] = Counter()
    for edge in graph["edges"]:
        source, target = nodes[edge["source"]], nodes[edge["target"]]
        client, topic, way = (target, source, "read") if source["type"] == "topic" else (source, target, "write")
        found[client["principals"][0], topic["name"], way] += edge["requests"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    count = 100_000 if parser.parse_args().quick else 1_000_000
    load = Load()
    with tempfile.TemporaryDirectory() as folder:
        plain, packed = Path(folder, "audit.jsonl"), Path(folder, "audit.jsonl.gz")
        with plain.open("wb") as file:
            file.writelines(event + b"\n" for event in load.events(count))
        with plain.open("rb") as file, gzip.open(packed, "wb", compresslevel=1) as target:
            shutil.copyfileobj(file, target)
        (rotated := Path(folder, "rotated")).mkdir()
        with plain.open("rb") as file:
            for number in range(ROTATED):
                (rotated / f"audit.log.{number}").write_bytes(b"".join(islice(file, count // ROTATED)))
        graph = [sys.executable, "-m", "kafka_lineage", "graph", "--format", "json"]
        print(f"{count:,} events, {plain.stat().st_size / 2**20:,.0f} MB\n")
        print("| | Seconds | Events per CPU-second | Speed against parsing alone | Flows and counts |")
        print("|---|--:|--:|--:|---|")
        baseline, cpu, _ = run([sys.executable, "-c", PARSE_ONLY, str(plain)])
        print(f"| `json.loads` alone | {baseline:.1f} | {count / cpu:,.0f} | 1.0 | |")
        every_core = f"{len(os.sched_getaffinity(0))} cores"
        cases = [("one core", plain, True), (every_core, plain, False), ("gzipped", packed, False)]
        cases += [(f"{ROTATED} files, one core", rotated, True), (f"{ROTATED} files, {every_core}", rotated, False)]
        for name, path, one_core in cases:
            seconds, cpu, output = run([*graph, str(path)], one_core)
            verdict = "exact" if requests_in(output) == load.truth else "WRONG"
            print(f"| {name} | {seconds:.1f} | {count / cpu:,.0f} | {baseline / seconds:.1f} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
