"""Makes the pictures in docs/images from the built-in example. From the root: `python -m ui.scripts.pictures`."""

import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from demo.local.install import build_page
from testbed.browser import launch
from testbed.screen import card, drawn, edge, panel
from testbed.served import served

IMAGES = Path(__file__).parents[2] / "docs/images"


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.locator(".tick, .step, .lane, .indented").first.wait_for()
    page.wait_for_timeout(1500)
    path = IMAGES / f"{name}.png"
    page.screenshot(path=path, animations="disabled")
    if shutil.which("pngquant"):
        subprocess.run(["pngquant", "--force", "--strip", "--output", path, path], check=True)


def main() -> None:
    build_page()
    with served("--demo") as url, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=1.5)
        page.goto(f"{url}?include=denied")
        save(page, "graph")

        page.goto(f"{url}?focus=topic:orders.enriched&depth=2")
        drawn(page)
        card(page, "billing").click()
        page.locator(".lit").first.wait_for()
        panel(page).get_by_text("Clients", exact=True).wait_for()
        save(page, "details")

        page.set_viewport_size({"width": 1440, "height": 760})
        page.goto(f"{url}?page=retire&topic=invoices")
        page.locator(".lane").first.wait_for()
        save(page, "retire")

        page.set_viewport_size({"width": 1200, "height": 560})
        page.goto(f"{url}?page=teams")
        edge(page, "@shop/platform to @shop/data").dispatch_event("click")
        page.reload()
        save(page, "teams")

        page.set_viewport_size({"width": 1440, "height": 900})
        page.emulate_media(color_scheme="dark")
        page.goto(f"{url}?page=flink&job=fraud-detection&value=card-7")
        page.locator("tbody tr", has_text="fraud-alerts").get_by_role("link").click()
        page.locator(".lit").first.wait_for()
        save(page, "flink")


if __name__ == "__main__":
    main()
