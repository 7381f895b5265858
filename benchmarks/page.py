"""How quick the page is on a large estate, in headless Chromium against a real server.

Times are the browser's own, from the start of navigation or the last key to the frame that shows the result.
"""

import argparse
import json
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

from demo.local.install import build_page
from testbed.browser import launch
from testbed.estates import many_readers, now
from testbed.screen import card
from testbed.served import served
from testbed.traffic import json_lines

WATCH = """
addEventListener("keydown", event => window.lastKey = event.timeStamp, true);
window.shown = selector => new Promise(resolve => {
    const look = () => document.querySelector(selector)
        ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
    requestAnimationFrame(look);
});
window.firstView = shown(".ranking a, .canvas[aria-busy=false]");
"""


@contextmanager
def stalls(page: Page, figures: dict[str, float], doing: str) -> Iterator[None]:
    """The longest task of the page's main thread: by the clock, and in CPU time, which holds up on a busy machine."""
    browser = page.context.browser
    browser.start_tracing(page=page, categories=["toplevel"])
    yield
    events = json.loads(browser.stop_tracing())["traceEvents"]
    main = {(e["pid"], e["tid"]) for e in events if e.get("args", {}).get("name") == "CrRendererMain"}
    tasks = [event for event in events if (event["pid"], event["tid"]) in main and "tdur" in event]
    figures[f"Longest stall, {doing}"] = max(task["dur"] for task in tasks) / 1000
    figures[f"Longest stall, {doing} (CPU)"] = max(task["tdur"] for task in tasks) / 1000


def measure(page: Page, url: str, readers: int) -> dict[str, float]:
    """Milliseconds, by what was done. The browser's cache starts empty."""
    figures = {}
    page.add_init_script(WATCH)
    page.goto(url)
    figures["First usable view (the overview)"] = page.evaluate("firstView")

    for label, topic in (
        ("a topic in a pipeline", "team3.flow3.step2"),
        (f"the topic with {readers:,} readers", "clicks"),
    ):
        page.evaluate("""name => void (window.focused = shown(`.chosen[aria-label^="${name},"]`))""", topic)
        page.keyboard.press("/")
        page.keyboard.insert_text(topic)
        page.keyboard.press("Enter")
        figures[f"Search to focus, {label}"] = page.evaluate("focused.then(time => time - lastKey)")

    card(page, f"{readers:,} applications").click()
    page.get_by_role("link", name="Draw all").wait_for()
    with stalls(page, figures, f"unfolding {readers:,} readers"):
        page.get_by_role("link", name="Draw all").click()
        page.evaluate("shown('.canvas[aria-busy=false]:not(:has(.stacked))')")

    page.goto(url)
    with stalls(page, figures, f"drawing about {readers:,} nodes in pipelines"):
        page.get_by_role("region", name="Topic prefixes").get_by_role("link").first.click()
        page.evaluate("shown('.canvas[aria-busy=false]')")
    assert page.locator(".react-flow__node").count() >= readers
    with stalls(page, figures, "fitting them to the screen and choosing one"):
        page.get_by_role("button", name="Fit to screen").click()
        page.locator(".react-flow__node").first.dispatch_event("click")
        page.evaluate("shown('[aria-busy=false] .dim')")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="1,000 topics, and one round")
    topics, readers, rounds = (1000, 100, 1) if parser.parse_args().quick else (10_000, 1000, 3)
    build_page()
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        log = Path(folder) / "audit.jsonl"
        log.write_text(json_lines(many_readers(topics, readers, now())))
        with served(log) as url:
            size = httpx.get(f"{url}api/v1/overview", timeout=60).json()
            browser = launch(playwright)
            for _ in range(rounds):
                with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                    context.set_default_timeout(120_000)
                    for name, figure in measure(context.new_page(), url, readers).items():
                        results[name].append(figure)
    print(f"{topics:,} topics: {size['nodes']:,} nodes, {size['edges']:,} edges.\n")
    print(f"| | Median of {rounds} | Worst |\n|---|---|---|")
    for name, figures in results.items():
        print(f"| {name} | {statistics.median(figures):,.0f} ms | {max(figures):,.0f} ms |")


if __name__ == "__main__":
    main()
