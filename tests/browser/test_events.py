import pytest
from playwright.sync_api import expect

from testbed import estates, traffic
from testbed.screen import card, edge, forgive, open_graph, panel

pytestmark = pytest.mark.browser


def listed(page):
    return page.locator(".events li a")


@pytest.mark.long
def test_the_feed_is_filtered_by_owner_and_tag(page, demo):
    page.goto(demo + "?page=events")
    sizes = set()
    for label, value in (("Owner", ""), ("Owner", "@shop/finance"), ("Tag", "pii")):
        page.get_by_label("Owner").select_option("")
        page.get_by_label(label).select_option(value)
        asked = {"order": "newest"} | ({label.lower(): value} if value else {})
        events = page.request.get(f"{demo}api/v1/events", params=asked).json()["events"]
        expect(listed(page)).to_have_text([event["text"] for event in events])
        sizes.add(len(events))
    assert len(sizes - {0}) == 3


@pytest.mark.long
def test_each_kind_of_event_links_to_a_comparison_that_shows_it(page, page_errors, demo):
    events = page.request.get(f"{demo}api/v1/events?order=newest").json()["events"]
    newest = {event["kind"]: event for event in reversed(events)}
    assert {"flow-added", "flow-stopped", "first-refusal", "failed"} <= newest.keys()
    page.goto(demo + "?page=events")
    for event in newest.values():
        listed(page).filter(has_text=event["text"]).first.press("Enter")
        expect(panel(page).get_by_role("heading", name="What changed")).to_be_visible()
        if event["kind"] != "coverage-lost":
            expect(panel(page)).to_contain_text(event["name"])
        expect(panel(page).get_by_role("listitem").first).to_be_visible()
        page.go_back()
    # The earlier graph of a node that is new.
    forgive(page_errors, "404")


def test_a_new_flow_arrives_in_the_open_feed(page, page_errors, start_site):
    site = start_site(traffic.deltas(traffic.shop(estates.now() - 60_000)))
    open_graph(page, site)
    page.get_by_role("link", name="Events").click()
    site.publish(traffic.deltas([traffic.read("fraud", "orders", estates.now())], "later"))
    listed(page).filter(has_text="fraud").click()
    expect(card(page, "fraud")).to_contain_text("+ added")
    expect(edge(page, "orders to fraud")).to_have_text("+")
    forgive(page_errors, "404")
