"""Precision and recall of `impact`, over the recordings of a real estate in tests/fixtures/estate.

It asks about each topic, and counts pairs of that topic and a topic or application downstream of it.
"""

import argparse

from testbed.estate_scoring import AUDITED, dependants, recorded, truth

TITLES = {"own": "A user each", "shared": "One shared user", "anonymous": "No authentication"}


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part}/{whole})" if whole else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the shared user")
    applications = truth()
    print("| Estate | Precision, certain | Recall, certain | Precision, all listed | Recall, all listed |")
    print("|---|---|---|---|---|")
    for mode in ("shared",) if parser.parse_args().quick else AUDITED:
        found = dependants(recorded(mode), applications)
        cells = [
            share(len(answer & found.true), len(whole))
            for answer in (found.certain, found.listed)
            for whole in (answer, found.true)
        ]
        print(f"| {TITLES[mode]} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
