"""A failed request is shown where its answer would stand, and the last picture stays."""

import re

import pytest
from playwright.sync_api import expect

from testbed import estates, traffic
from testbed.screen import card, edge, expect_cards, forgive, open_graph, panel
from tests.browser.site import CUT_OFF

pytestmark = pytest.mark.browser

AROUND_ORDERS = {"checkout", "orders", "billing"}


@pytest.fixture
def site(page, start_site):
    site = start_site(traffic.deltas(traffic.shop(estates.now() - 5000)))
    open_graph(page, site, f"?focus={site.get('nodes/topic:orders')['id']}&depth=1")
    expect(page.get_by_role("button", name="Live")).to_be_visible()
    return site


def failing(page, pattern, status=500, headers=None):
    reply = {"status": status, "json": {"detail": "it broke"}, "headers": headers}
    page.route(re.compile(pattern), lambda route: route.fulfill(**reply))


@pytest.mark.long
def test_a_hung_server_is_not_live(page, site):
    with site.hung():
        expect(page.get_by_role("button", name="Disconnected")).to_be_visible()
        expect_cards(page, AROUND_ORDERS)
    expect(page.get_by_role("button", name="Live")).to_be_visible()


def test_changing_the_view_while_disconnected_keeps_the_picture(page, page_errors, site):
    site.stop()
    expect(page.get_by_role("alert")).to_contain_text("Disconnected")
    page.get_by_label("Depth").select_option("2")
    expect(page.get_by_text("This is still the view before.")).to_be_visible()
    expect_cards(page, AROUND_ORDERS)
    expect(page.get_by_role("region", name="Timeline")).to_be_visible()
    site.start()
    expect_cards(page, {*AROUND_ORDERS, "invoices"})
    expect(page.get_by_text("This is still the view before.")).to_have_count(0)
    forgive(page_errors, CUT_OFF)


@pytest.mark.long
def test_a_busy_server_is_asked_again_when_it_says(page, page_errors, site):
    failing(page, "graph.*depth=2", 503, headers={"Retry-After": "2"})
    page.get_by_label("Depth").select_option("2")
    expect(page.get_by_text("It broke.")).to_be_visible()
    expect_cards(page, AROUND_ORDERS)
    page.unroute_all()
    expect_cards(page, {*AROUND_ORDERS, "invoices"})
    forgive(page_errors, "503")


def test_each_lesser_request_tells_of_its_failure(page, page_errors, site):
    failing(page, r"/(diff|status|nodes/\w+)\b|/graph\?(?!.*depth)")
    page.reload()
    expect(page.get_by_role("region", name="Timeline")).to_contain_text("Marks may be missing. It broke.")
    page.get_by_role("button", name="Status unknown").click()
    expect(page.get_by_text("The status could not be read.")).to_be_visible()
    card(page, "billing").dispatch_event("click")
    expect(page.get_by_text("Its path could not be lit.")).to_be_visible()
    expect(panel(page)).to_contain_text("it broke")
    edge(page, "orders to billing").dispatch_event("click")
    expect(panel(page)).to_contain_text("Its activity is not known. It broke.")
    expect_cards(page, AROUND_ORDERS)
    forgive(page_errors, "500")
