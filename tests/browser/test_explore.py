from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from testbed.screen import card, drawn, edge, expect_cards, open_graph, panel, point_at, search, stub

pytestmark = pytest.mark.browser


@pytest.mark.long
def test_searching_by_a_field_chooses_what_holds_it(page, shop):
    open_graph(page, shop)
    page.keyboard.press("/")
    page.keyboard.type("memo")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("memo")
    page.keyboard.press("Enter")
    expect_cards(page, {"sales"}, ".chosen")
    expect(panel(page)).to_be_focused()


def test_hovering_shows_a_card(page, shop):
    open_graph(page, shop)
    card(page, "billing").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("User:billing")
    point_at(page, edge(page, "orders to billing"))
    expect(page.get_by_role("tooltip")).to_contain_text("345 messages")


def test_choosing_lights_upstream_and_downstream_and_no_sibling(page, shop):
    open_graph(page, shop)
    card(page, "archiver").click()
    expect_cards(page, {"checkout", "orders", "billing", "orders.retry", "invoices", "archiver"}, ".lit")


def test_light_follows_the_routes_through_a_connector(page, shop):
    open_graph(page, shop)
    card(page, "crm.public.users").and_(page.get_by_label("Topic")).click()
    expect(page.locator(".react-flow__node.lit")).to_have_count(3)
    expect(page.locator(".react-flow__node.lit").filter(has_text="leads")).to_have_count(0)


def test_focus_has_depth_and_direction_and_expands(page, shop):
    open_graph(page, shop)
    card(page, "invoices").click()
    panel(page).get_by_role("link", name="Focus").click()
    page.get_by_label("Direction").select_option("up")
    page.get_by_label("Depth").select_option("1")
    expect_cards(page, {"billing", "invoices"})
    page.get_by_role("button", name="Show 2 more of its inputs").click()
    expect_cards(page, {"orders", "orders.retry", "billing", "invoices"})


def test_filters_narrow_and_internal_topics_can_be_shown(page, shop):
    open_graph(page, shop)
    expect(card(page, "_schemas")).to_have_count(0)
    page.get_by_role("button", name="Internal").click()
    expect(card(page, "_schemas")).to_be_attached()
    page.get_by_role("button", name="Filters").click()
    page.get_by_role("checkbox", name="Connector").check()
    expect_cards(page, {"warehouse", "crm-capture"})
    page.get_by_role("checkbox", name="Connector").uncheck()
    page.get_by_role("checkbox", name="Refused", exact=True).check()
    expect_cards(page, {"intern", "invoices"})
    page.get_by_role("checkbox", name="Refused", exact=True).uncheck()
    page.get_by_role("checkbox", name="mart").check()
    expect_cards(page, {"sales", "shops", "revenue"})


@pytest.mark.long
def test_a_large_estate_opens_on_an_overview_and_folds_a_thousand_readers(page, many_readers):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(many_readers.url)
    expect(page.get_by_role("link", name="10,000 topics")).to_be_visible()
    assert not any("/graph" in url for url in asked)
    page.get_by_role("region", name="Busiest nodes").get_by_role("link", name="clicks").click()
    expect_cards(page, {"tracker", "clicks", "1,000 applications"})
    expect(page.locator(".react-flow__edge")).to_have_count(2)
    assert len({url for url in asked if "/api/" in urlsplit(url).path}) <= 7

    card(page, "1,000 applications").click()
    panel(page).get_by_label("Filter by name").fill("reader737x")
    panel(page).get_by_role("link", name="reader737x").click()
    expect_cards(page, {"tracker", "clicks", "reader737x", "999 applications"})

    search(page, "flow2400.step2")
    expect(card(page, "team0.flow2400.step2")).to_be_in_viewport()


@pytest.mark.long
def test_a_cut_is_stated(page, many_readers):
    page.goto(many_readers.url + "?page=list")
    omitted = many_readers.get("overview")["nodes"] - 2500
    expect(page.get_by_text(f"{omitted:,} more nodes are not shown")).to_be_visible()
    page.goto(many_readers.url + "?focus=team0.flow0.step0&depth=1")
    drawn(page)
    expect(page.get_by_role("button", name="Show 1 more of its outputs")).to_be_visible()


@pytest.mark.long
def test_a_cut_list_finds_what_it_left_out(page, many_readers):
    listed = {node["name"] for node in many_readers.get("graph", limit=2500)["nodes"]}
    name = next(name for flow in range(2400) if (name := f"team{flow % 20}.flow{flow}.step2") not in listed)
    page.goto(many_readers.url + f"?page=list&find={name}")
    expect(page.get_by_role("group", name="Matches outside this list")).to_contain_text(name)


@pytest.mark.long
def test_a_badge_adds_neighbours_that_a_filter_hides(page, demo):
    page.goto(demo + "?focus=topic:invoices&owner=@shop/finance")
    stub(page, "billing", "inputs").click()
    expect(edge(page, "orders.enriched to billing")).to_be_attached()
