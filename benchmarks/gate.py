"""The gate against random histories of a cluster, in which the truth is known."""

import argparse
import sys
import time

from testbed.gate_simulation import simulate

TRUTHS = {"used": "Used", "unused and watched": "Unused, and fully watched", "unused": "Unused, with a fault"}
VERDICTS = ("unused", "unknown", "used")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="500 histories, not 10,000")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    count, began = 500 if options.quick else 10_000, time.process_time()
    outcome = simulate(range(options.first_seed, options.first_seed + count))
    print("| The truth | Gate: `unused` | `unknown` | `used` |\n|---|--:|--:|--:|")
    for truth, title in TRUTHS.items():
        print(f"| {title} | {' | '.join(f'{outcome.verdicts[truth, verdict]:,}' for verdict in VERDICTS)} |")
    print(f"\n{count:,} histories in {time.process_time() - began:.0f} s of CPU time.")
    print("; ".join(f"{name} {number:,}" for name, number in outcome.met.most_common()))
    if outcome.wrongly_passed or outcome.wrongly_blocked:
        sys.exit(f"Seeds wrongly passed: {outcome.wrongly_passed}; wrongly blocked: {outcome.wrongly_blocked}")


if __name__ == "__main__":
    main()
