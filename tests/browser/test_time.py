import re

import pytest
from playwright.sync_api import expect

from testbed.screen import card, edge, expect_cards, forgive, open_graph, panel, places

pytestmark = pytest.mark.browser


def test_scrubbing_shows_the_past_and_leaves_cards_in_place(page, shop):
    open_graph(page, shop)
    before = places(page)
    page.get_by_role("slider", name="Moment shown").fill("100")
    expect(card(page, "old-sink")).to_be_attached()
    expect(card(page, "analytics")).to_have_count(0)
    expect(card(page, "archiver")).to_have_accessible_name("archiver, Application, active")
    assert places(page)["billing"] == before["billing"]
    page.get_by_role("button", name="Latest").click()
    expect(card(page, "old-sink")).to_have_count(0)
    expect(card(page, "analytics")).to_be_attached()
    assert places(page)["billing"] == before["billing"]


def test_one_drag_is_one_step_for_back_and_swallows_no_other(page, shop):
    open_graph(page, shop)
    addresses = [page.url]

    def scrub(step):
        with page.expect_navigation():
            page.get_by_role("slider", name="Moment shown").fill(step)

    scrub("150")
    scrub("140")
    addresses.append(page.url)
    card(page, "billing").dispatch_event("click")
    addresses.append(page.url)
    scrub("130")
    for address in reversed(addresses):
        page.go_back()
        assert page.url == address


def test_a_mark_leads_to_its_moment(page, shop):
    open_graph(page, shop)
    page.get_by_role("slider", name="Moment shown").fill("10")
    expect(card(page, "sum-sales")).to_have_count(0)
    page.get_by_role("region", name="Timeline").get_by_role("button", name=re.compile("sum-sales: First seen")).click()
    expect(card(page, "sum-sales")).to_be_attached()
    expect(card(page, "analytics")).to_have_count(0)


def test_comparing_marks_what_came_and_went(page, shop):
    open_graph(page, shop)
    page.get_by_role("button", name="Compare").click()
    expect_cards(page, {"analytics"}, ".was-added")
    expect(card(page, "analytics")).to_contain_text("+ added")
    expect_cards(page, {"old-sink"}, ".was-removed")
    expect(edge(page, "orders to analytics")).to_have_text("+")
    expect(panel(page).get_by_role("region", name="Changed")).to_contain_text("Stopped")
    page.get_by_role("slider", name="Compare from").fill("10")
    expect(card(page, "sum-sales")).to_contain_text("+ added")


def added(page):
    listed = panel(page).get_by_role("region", name="Added")
    expect(listed).to_be_visible()
    listed.get_by_role("button").evaluate_all("buttons => buttons[0]?.click()")
    return set(listed.get_by_role("listitem").all_text_contents())


def test_a_focus_only_narrows_a_comparison(page, page_errors, demo):
    page.goto(demo + "?from=2026-02-20T00:00:00Z")
    everywhere = added(page)
    page.goto(demo + "?from=2026-02-20T00:00:00Z&focus=daily_revenue")
    assert "daily_revenue" in added(page) < everywhere
    forgive(page_errors, "404")


def test_comparing_from_a_mark_holds_its_changes(page, demo):
    page.goto(demo)
    page.get_by_role("button", name=re.compile("warehouse: State changed")).last.click()
    page.get_by_role("button", name="Compare").click()
    expect(panel(page).get_by_role("region", name="Changed")).to_contain_text(re.compile("warehouse.*FAILED"))


@pytest.mark.long
def test_a_moment_before_a_node_existed_is_no_dead_end(page, page_errors, demo):
    page.goto(demo + "?focus=daily_revenue")
    page.locator(".tick").first.wait_for()
    page.get_by_role("slider", name="Moment shown").fill("20")
    expect(page.get_by_text("daily_revenue did not exist yet")).to_be_visible()
    page.reload()
    expect(page.get_by_role("region", name="What is shown")).to_contain_text("daily_revenue")
    expect(page.get_by_role("button", name="Latest")).to_be_enabled()
    page.get_by_role("link", name="Go to that moment").click()
    expect(card(page, "daily_revenue")).to_be_attached()

    page.goto(demo + "?node=daily_revenue&at=2026-02-02T00:00:00Z")
    expect(panel(page)).to_contain_text("did not exist yet")
    forgive(page_errors, "404")


def test_a_report_of_the_past_says_so_and_leads_to_the_present(page, demo):
    page.goto(demo + "?at=2026-02-17T12:00:00Z")
    page.get_by_role("link", name="Reports").click()
    page.get_by_role("link", name="Refused").click()
    expect(page.get_by_text("Nothing found")).to_be_visible()
    expect(page.get_by_text("how things stood at 2026-02-17 12:00:00 UTC")).to_be_visible()
    page.get_by_role("link", name="Latest").click()
    expect(page.locator("tbody tr")).to_have_count(2)
