"""What an hourly job leaves after 40 days, in each form in which its names change, with series and without."""

import argparse
import time
from unittest.mock import patch

from kafka_lineage.facts import FactSet
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.identity import series
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import NEVER
from testbed.churn import FORMS, START, hourly

PATCHES = 5


def measure(runs: list) -> tuple[int, float]:
    """The nodes, and the median CPU time of taking in one of the last runs."""
    facts = FactSet(fact for run in runs[:-PATCHES] for fact in run)
    lineage, seconds = Lineage(facts), []
    for run in runs[-PATCHES:]:
        facts.add_all(run)
        started = time.process_time()
        lineage.patch()
        seconds.append(time.process_time() - started)
    return len(lineage.graph(QueryScope(now=START))["nodes"]), sorted(seconds)[PATCHES // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="4 days")
    days = 4 if parser.parse_args().quick else 40
    collect_seldom()
    print(f"| Form, {days} days | Nodes | Without series | CPU for one more run, ms | Without series |")
    print("|---|--:|--:|--:|--:|")
    for name, form in FORMS.items():
        runs = list(hourly(form, days * 24))
        nodes, seconds = measure(runs)
        with patch.object(series, "TIME_NEEDED", NEVER), patch.object(series, "NUMBERED_TIME_NEEDED", NEVER):
            apart, seconds_apart = measure(runs)
        print(f"| {name} | {nodes} | {apart:,} | {1000 * seconds:.0f} | {1000 * seconds_apart:.0f} |", flush=True)


if __name__ == "__main__":
    main()
