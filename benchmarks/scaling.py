"""What ten times the input costs each reader, in CPU time, from its files to a built graph.

Each case grows one thing: the number of items, or the size of one. Every run is a fresh process, so that no cache is
warm. The two sizes take turns, and the pair with the median ratio counts. The graph is checked against what the input
was made to say.
"""

import argparse
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from kafka_lineage.garbage import collect_seldom
from testbed.scaling_inputs import CASES, Case
from testbed.scaling_runs import run, write

GROWTH = 10


def run_afresh(case: Case, size: int, folder: Path, check: bool) -> tuple[float, bool]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(run, case, size, folder, check).result()


def measure(case: Case, size: int, trials: int) -> tuple[float, float, bool]:
    """Seconds at that size and at the larger one, and whether every graph was right."""
    pairs, is_exact = [], True
    with tempfile.TemporaryDirectory() as name:
        folders = {each: Path(name, str(each)) for each in (size, size * GROWTH)}
        for each, folder in folders.items():
            write(case.make(each), folder)
        for trial in range(trials):
            (usual, right), (large, also_right) = (run_afresh(case, *each, trial == 0) for each in folders.items())
            pairs.append((usual, large))
            is_exact = is_exact and right and also_right
    return *sorted(pairs, key=lambda pair: pair[1] / pair[0])[trials // 2], is_exact


def warm_up(cases: list[Case]) -> None:
    """Imports and grammars cost the same at any size, and would flatter the ratio."""
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            write(case.make(3), Path(folder))
            run(case, 3, Path(folder), check=False)
    collect_seldom()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one run of each, at half the size")
    parser.add_argument("--only", default="", help="the cases whose title has this text")
    options = parser.parse_args()
    cases = [case for case in CASES if options.only.lower() in f"{case.reader} {case.grows}".lower()]
    warm_up(cases)
    print(f"| Reader | What grows | From | CPU ms | At {GROWTH}x | Ratio | Graph |\n|---|---|--:|--:|--:|--:|---|")
    ratios, wrong = [], 0
    for case in cases:
        size, trials = (case.size // 2, 1) if options.quick else (case.size, 5)
        usual, large, is_exact = measure(case, size, trials)
        ratios.append(large / usual)
        wrong += not is_exact
        times = f"{size:,} | {usual * 1000:,.0f} | {large * 1000:,.0f} | {large / usual:.1f}"
        print(f"| {case.reader} | {case.grows} | {times} | {'exact' if is_exact else 'WRONG'} |", flush=True)
    print(f"\n{len(ratios)} cases: median ratio {sorted(ratios)[len(ratios) // 2]:.1f}, highest {max(ratios):.1f}")
    sys.exit(f"{wrong} gave a wrong graph" if wrong else 0)


if __name__ == "__main__":
    main()
