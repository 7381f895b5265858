import pytest
from playwright.sync_api import expect

from testbed import estates, traffic
from testbed.screen import card, edge, expect_cards, forgive, panel

pytestmark = pytest.mark.browser


@pytest.fixture
def site(start_site):
    return start_site(traffic.deltas(traffic.shop(estates.now() - 5000)))


def owners(site):
    return {node["name"]: node["owner"] for node in site.get("graph")["nodes"]}


def test_the_map_opens_into_the_topics_between_two_teams_by_keyboard(page, site):
    site.label({"checkout": "shop", "topic:orders": "shop", "billing": "finance", "topic:invoices": "finance"})
    page.goto(site.url)
    page.get_by_role("link", name="Teams").press("Enter")
    expect_cards(page, {"shop", "finance"})
    expect(edge(page, "shop to finance")).to_have_text("1")
    card(page, "finance").press("Enter")
    panel(page).get_by_role("region", name="Takes data from").get_by_role("link", name="shop").press("Enter")
    expect(panel(page)).to_contain_text("ordersWritten by checkoutRead by billingOwned by shop")
    panel(page).get_by_role("link", name="orders").press("Enter")
    expect_cards(page, {"checkout", "orders", "billing"})


def test_owners_are_set_for_many_nodes_and_none_is_taken_from_someone_else(page, page_errors, site):
    page.goto(site.url + "?page=teams")
    page.get_by_role("link", name="Set owners").click()
    page.get_by_role("checkbox", name="Choose all 4").press("Space")
    page.get_by_label("Filter rows").fill("topic")
    page.get_by_role("combobox", name="Owner").fill("platform")

    def claim_first(route):
        site.label({"topic:orders": "shop"})
        route.continue_()

    page.route("**/api/v1/labels", claim_first, times=1)
    page.get_by_role("button", name="Set the owner of 2 nodes").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved. Nothing was changed")
    page.get_by_role("button", name="Set the owner of 1 node").click()
    expect(page.get_by_text("1 node now belongs to platform.")).to_be_visible()
    assert owners(site) == {"orders": "shop", "invoices": "platform", "checkout": None, "billing": None}

    page.get_by_label("Filter rows").fill("")
    page.get_by_role("combobox", name="Owner").fill("apps")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Everything has an owner")).to_be_visible()
    assert owners(site) == {"orders": "shop", "invoices": "platform", "checkout": "apps", "billing": "apps"}
    forgive(page_errors, "400")
