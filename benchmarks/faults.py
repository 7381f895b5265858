"""Applies seeded faults to two of each service on three real brokers, and checks that nothing was lost (Linux only)."""

import argparse
import math
import tempfile
import time
from pathlib import Path

from testbed.cluster import LINEAGE, Cluster
from testbed.faults import FaultSuite
from testbed.pipeline import Pipeline

CHECK_EVERY = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--quick", dest="faults", action="store_const", const=10, help="10 faults")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=math.inf, help="apply no more faults after this long")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the logs")
    arguments = parser.parse_args()
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as name,
        Cluster(arguments.keep or Path(name)) as cluster,
        Pipeline(cluster, arguments.keep or Path(name), user=LINEAGE) as pipeline,
        FaultSuite(pipeline, arguments.seed) as suite,
    ):
        while suite.applied.total() < arguments.faults and time.monotonic() - started < arguments.seconds:
            suite.apply(suite.draw())
            if suite.applied.total() % CHECK_EVERY == 0:
                suite.check()
                print(f"Nothing lost after {suite.applied.total()} faults", flush=True)
        suite.check()
    print("\n| Fault | Times |\n|---|---:|")
    for fault, times in sorted(suite.applied.items()):
        print(f"| {fault.replace('_', ' ')} | {times} |")
    print(f"\nA partition changed its leader {suite.leader_changes} times while a broker was away.")
    print(
        f"Nothing lost in {suite.applied.total()} faults (seed {arguments.seed}, {time.monotonic() - started:.0f} s)."
    )


if __name__ == "__main__":
    main()
