"""How many real connector configs have both ends drawn, from their settings alone.

FOLDER holds .jsonl files with a `{"name", "config"}` on each line, or .json files with one each.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from testbed.connector_ends import BOTH, NEITHER, ONE, UNKNOWN, configs, definition_of, ends, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--read", type=int, default=0, metavar="N", help="also print N at random, to check their names")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    entries = list(configs(options.folder))
    if not entries:
        parser.error(f"{options.folder} holds no config")
    counts = Counter(outcome(definition_of(entry)) for entry in entries)
    print("| Outcome | Configs | Share |\n|---|---|---|")
    for name in (BOTH, ONE, NEITHER, UNKNOWN):
        print(f"| {name} | {counts[name]} | {counts[name] / len(entries):.1%} |")
    for entry in random.Random(options.seed).sample(entries, min(options.read, len(entries))):
        definition = definition_of(entry)
        print(f"\n{entry['name']} {json.dumps(dict(definition.settings))}")
        for verb, flows in zip(("reads", "writes"), ends(definition), strict=True):
            print(f"  {verb}: {', '.join(f'{flow.ref.namespace} {flow.ref.name}'.strip() for flow in flows)}")


if __name__ == "__main__":
    main()
