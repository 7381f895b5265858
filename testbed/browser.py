"""A real Chromium on the built page. A test fails if the page logs an error or asks another host for anything."""

import os
import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from demo.local.install import build_page

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
TIMEOUT_MS = 30_000


def pytest_addoption(parser):
    parser.addoption("--walks", type=int, default=1, help="how many seeded walks to take through the page")


def launch(playwright):
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    # With none of these on PATH, Playwright uses the browser that `playwright install chromium` fetched.
    found = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=found, args=QUIET)


# Not for the whole session: while Playwright runs, no other test in this thread can start an event loop.
@pytest.fixture(scope="module")
def browser():
    build_page()
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()


class PageErrors(list):
    def __init__(self):
        self.forgiven = []

    def unforgiven(self):
        return [error for error in self if not any(re.search(pattern, error) for pattern in self.forgiven)]


@pytest.fixture
def page_errors():
    """A test that provokes errors must `forgive` them."""
    return PageErrors()


@pytest.fixture
def open_tab(browser, page_errors):
    """Opens a page that shares nothing with the others, as another person's would. It takes a context's options."""
    contexts = []

    def check_host(request):
        if urlsplit(request.url.removeprefix("blob:")).hostname not in ("localhost", "127.0.0.1", None):
            page_errors.append(f"asked for {request.url}")

    def open_one(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options))
        contexts[-1].set_default_timeout(TIMEOUT_MS)
        opened = contexts[-1].new_page()
        opened.on("console", lambda message: page_errors.append(message.text) if message.type == "error" else None)
        opened.on("pageerror", lambda error: page_errors.append(str(error)))
        opened.on("request", check_host)
        return opened

    yield open_one
    errors = page_errors.unforgiven()
    for context in contexts:
        context.close()
    assert not errors, errors


@pytest.fixture
def page(open_tab):
    return open_tab()
