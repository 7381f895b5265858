"""How soon the open page of the local demo shows a deleted connector gone, and a new client, with no reload.

The clock starts just before the DELETE is sent, or before the client is created, and stops when the page has changed.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from demo import scenario
from testbed.browser import launch
from testbed.local_demo import LocalDemo

GOAL_SECONDS = 2
SHOWN = """([name, wanted]) =>
  [...document.querySelectorAll(".react-flow__node")].some((node) => node.textContent.includes(name)) === wanted"""


def wait_until_shown(page: Page, name: str, wanted: bool) -> None:
    page.wait_for_function(SHOWN, arg=[name, wanted], polling=10, timeout=120_000)


def time_deletion(demo: LocalDemo, page: Page, pause: float) -> float:
    name = scenario.SINK.name
    demo.put_connector(name, scenario.CONNECTORS[name])
    wait_until_shown(page, name, True)
    time.sleep(pause)
    began = time.perf_counter()
    demo.delete_connector(name)
    wait_until_shown(page, name, False)
    return time.perf_counter() - began


def time_arrival(demo: LocalDemo, page: Page, pause: float, user: str) -> float:
    time.sleep(pause)
    began = time.perf_counter()
    consumer = demo.newcomer(user)
    try:
        wait_until_shown(page, user, True)
        return time.perf_counter() - began
    finally:
        consumer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    trials = 3 if parser.parse_args().quick else 10
    # Uneven pauses, so that trials do not fall in step with the collector's polls.
    chance = random.Random(0)
    deletions, arrivals = [], []
    with tempfile.TemporaryDirectory() as folder, LocalDemo(Path(folder)) as demo, sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.goto(demo.url)
        for letter in "abcdefghij"[:trials]:
            deletions.append(time_deletion(demo, page, chance.uniform(2, 3)))
            arrivals.append(time_arrival(demo, page, chance.uniform(1, 2), f"{scenario.VISITOR}-{letter}"))
        browser.close()

    print(f"| Until the page shows | Median | Slowest | Within {GOAL_SECONDS} s |\n|---|---|---|---|")
    for title, times in {"a deleted connector gone": deletions, "a new client": arrivals}.items():
        met = sum(seconds <= GOAL_SECONDS for seconds in times)
        print(f"| {title} | {statistics.median(times):.2f} s | {max(times):.2f} s | {met} of {len(times)} |")


if __name__ == "__main__":
    main()
