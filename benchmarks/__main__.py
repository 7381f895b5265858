"""Runs every benchmark of docs/benchmarks.md in turn. `--quick` is passed on."""

import subprocess
import sys
import time

SUBJECTS = (
    "throughput",
    "files",
    "plugin",
    "live",
    "latency",
    "news",
    "costs",
    "questions",
    "overload",
    "page",
    "intake",
    "flink",
    "traces",
    "naming",
    "churn",
    "gate",
    "scaling",
    "growth",
    "faults",
    "soak",
)

if __name__ == "__main__":
    failed = []
    for subject in SUBJECTS:
        print(f"\n## {subject}\n", flush=True)
        began = time.monotonic()
        if subprocess.call([sys.executable, "-m", f"benchmarks.{subject}", *sys.argv[1:]]):
            failed.append(subject)
        print(f"\n({time.monotonic() - began:.0f} s)", flush=True)
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
