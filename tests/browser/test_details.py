import pytest
from playwright.sync_api import expect

from testbed import estates, traffic
from testbed.screen import card, edge, expect_cards, open_graph, panel, point_at

pytestmark = pytest.mark.browser


def test_an_application_shows_who_it_is_and_when_it_ran(page, shop):
    open_graph(page, shop)
    card(page, "billing").click()
    for words in ("User:billing", "Groups", "192.0.2.1", "lag 345", shop.get("nodes/application:billing")["why"][0]):
        expect(panel(page)).to_contain_text(words)
    expect(panel(page).get_by_role("img", name="In use for")).to_be_visible()


def test_an_edge_shows_its_throughput_and_lag(page, shop):
    open_graph(page, shop)
    page.mouse.click(*point_at(page, edge(page, "orders to billing")))
    for words in ("orders → billing", "1.1K/s", "345 messages", "Granted requests so far: 49."):
        expect(panel(page)).to_contain_text(words)


@pytest.mark.long
def test_connectors_and_jobs_show_their_settings_notes_and_sql(page, shop):
    open_graph(page, shop, "?include=removed")
    card(page, "crm-capture").click()
    expect(panel(page).get_by_role("region", name="Settings")).to_contain_text("public.users,public.leads")
    expect(panel(page)).to_contain_text("FAILED")
    open_graph(page, shop, "?include=removed&node=old-sink")
    expect(panel(page)).to_contain_text(shop.get("nodes/old-sink")["notes"][0])
    open_graph(page, shop, "?node=sum-sales")
    expect(panel(page).get_by_role("region", name="SQL")).to_contain_text("SELECT sum(amount) FROM sales")


def test_choosing_a_column_draws_its_path(page, shop):
    open_graph(page, shop)
    card(page, "revenue").click()
    panel(page).get_by_role("button", name="total").click()
    expect(card(page, "sales")).to_contain_text("amount")
    expect_cards(page, {"sales", "sum-sales", "revenue"}, ".lit")
    expect(page.locator(".react-flow__edge.lit")).to_have_count(2)


def test_owner_and_tags_are_edited_with_the_write_token_and_filter(page, page_errors, start_site):
    site = start_site(traffic.deltas(traffic.shop(estates.now() - 5000)), write_token="let-me-write")
    open_graph(page, site)
    card(page, "billing").click()
    panel(page).get_by_role("button", name="Edit").click()
    panel(page).get_by_role("textbox", name="Owner").fill("Finance, EU")
    panel(page).get_by_role("textbox", name="Tags").fill("pii, gold")
    panel(page).get_by_role("button", name="Save").click()
    panel(page).get_by_label("Write token").fill("let-me-write")
    page.keyboard.press("Enter")
    expect(panel(page).get_by_role("region", name="Owner and tags")).to_contain_text("by write token")
    saved = site.get("nodes/application:billing")
    assert (saved["owner"], set(saved["own_tags"])) == ("Finance, EU", {"pii", "gold"})
    assert "401" in page_errors.pop()

    page.get_by_role("button", name="Filters").click()
    page.get_by_role("checkbox", name="pii").check()
    expect_cards(page, {node["name"] for node in site.get("graph", tag="pii")["nodes"]})
    page.get_by_role("checkbox", name="pii").uncheck()
    expect(card(page, "checkout")).to_be_attached()
    page.get_by_role("checkbox", name="Finance, EU").check()
    expect_cards(page, {"billing"})
