import httpx
import pytest

from demo.local.install import build_page
from demo.local.process import wait_for
from kafka_lineage.times import HOUR
from testbed import estates
from testbed.served import served
from testbed.traffic import deltas
from tests.browser.site import Site


@pytest.fixture
def start_site(browser, open_tab):
    sites = []

    def start(*facts, **options):
        sites.append(Site(*facts, **options).start())
        return sites[-1]

    yield start
    # Else a page would log that its server went away.
    for context in browser.contexts:
        context.close()
    for site in sites:
        site.stop()


@pytest.fixture(scope="module")
def shop():
    """Shared by a module's tests, which leave it as it is."""
    end = estates.now()
    site = Site(estates.shop(end), live=False).start()
    site.end = end
    httpx.post(f"{site.url}api/v1/lineage", json=estates.revenue_run(end - 3 * HOUR), timeout=60).raise_for_status()
    wait_for(lambda: "sum-sales" in str(site.get("nodes", q="sum-sales")["nodes"]), "the run's job")
    yield site
    site.stop()


@pytest.fixture(scope="session")
def demo():
    """The address of the built-in example, which tests leave as it is."""
    build_page()
    with served("--demo") as url:
        yield url


@pytest.fixture(scope="module")
def many_readers():
    site = Site(deltas(estates.many_readers(10_000, 1000, estates.now())), live=False).start()
    yield site
    site.stop()
