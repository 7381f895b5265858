import re

import pytest
from playwright.sync_api import expect

from testbed.screen import card, edge, expect_cards, open_graph, panel, places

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
