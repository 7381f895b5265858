"""Runs the benchmarks of docs/benchmarks.md in turn, but for the long ones. `--quick` is passed on."""

import subprocess
import sys

SUBJECTS = (
    "throughput",
    "live",
    "files",
    "naming",
    "questions",
    "page",
    "intake",
    "flink",
    "traces",
    "plugin",
)

if __name__ == "__main__":
    failed = []
    for subject in SUBJECTS:
        print(f"\n## {subject}\n", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{subject}", *sys.argv[1:]]):
            failed.append(subject)
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
