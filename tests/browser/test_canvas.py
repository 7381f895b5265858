import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from demo.local.process import wait_for
from kafka_lineage.sources.connect.collector import ConnectCollector
from testbed import estates, traffic
from testbed.screen import card, edge, expect_cards, open_graph, panel, picture, places
from tests.support.rest import RestServer

pytestmark = pytest.mark.browser


def test_draws_what_the_api_says_from_left_to_right(page, shop):
    open_graph(page, shop)
    graph = shop.get("graph")
    boxes = places(page)
    assert page.locator(".react-flow__node").count() == len(graph["nodes"])
    assert set(boxes) == {node["name"] for node in graph["nodes"]}
    expect(page.locator(".react-flow__edge")).to_have_count(len(graph["edges"]))
    left = {node["id"]: page.locator(f"[data-id='{node['id']}']").bounding_box()["x"] for node in graph["nodes"]}
    backward = [link for link in graph["edges"] if left[link["source"]] > left[link["target"]]]
    assert traffic.flows(graph | {"edges": backward}) == {("orders.retry", "billing")}
    for (x, y, width, height), (x2, y2, width2, height2) in combinations(boxes.values(), 2):
        assert x + width < x2 or x2 + width2 < x or y + height < y2 or y2 + height2 < y
    cut = "texts => texts.filter(text => text.scrollWidth > text.clientWidth).map(text => text.textContent)"
    assert page.locator(".card-title span, .card-line").evaluate_all(cut) == []
    assert page.workers


def test_state_volume_and_evidence_are_told_without_colour(page, shop):
    open_graph(page, shop, "?include=denied")
    expect(card(page, "orders")).to_contain_text("1.2K/s")
    expect(card(page, "archiver")).to_contain_text("idle")
    expect(card(page, "crm-capture")).to_contain_text("failed")
    expect(edge(page, "intern to invoices, refused")).to_have_text("×")  # noqa: RUF001
    expect(edge(page, "orders.retry to billing")).to_have_text("←")
    expect(edge(page, "invoices to warehouse, declared").locator(".line")).to_have_attribute("stroke-dasharray", "7 4")
    busy, quiet = (
        float(edge(page, name).locator(".line").get_attribute("stroke-width"))
        for name in ("orders to billing", "invoices to archiver")
    )
    assert busy > 2 * quiet
    page.get_by_role("button", name="Legend").click()
    expect(page.get_by_role("group", name="Legend")).to_contain_text("the broker refused it")


def test_live_changes_move_nothing_else(page, start_site):
    connectors = {"warehouse": estates.connector_reply("warehouse", estates.WAREHOUSE)}

    def connect(path, _):
        if path.count("/") == 2 and path.split("/")[2] not in connectors:
            return 404, {}
        return {path.split("/")[2]: {"topics": []}} if path.endswith("/topics") else connectors

    with RestServer(connect) as rest:
        site = start_site(traffic.deltas(traffic.shop(estates.now() - 5000)), collectors=[ConnectCollector(rest.url)])
        traffic_only = {"checkout", "orders", "billing", "invoices"}
        wait_for(lambda: site.get("nodes", q="warehouse")["nodes"], "the first poll")
        open_graph(page, site)
        expect(card(page, "warehouse")).to_be_visible()
        page.mouse.move(700, 150)
        page.mouse.down()
        page.mouse.move(650, 190)
        page.mouse.up()
        before = places(page)

        site.publish(traffic.deltas([traffic.read("fraud", "orders", estates.now())], "later"))
        expect(card(page, "fraud")).to_have_class(re.compile("arriving"))
        connectors.clear()
        expect(card(page, "warehouse")).to_have_count(0)
        after = places(page)
        assert {name: after[name] for name in traffic_only} == {name: before[name] for name in traffic_only}


@pytest.mark.long
def test_growth_never_folds_a_card_that_is_on_screen_and_a_link_shows_the_same(page, open_tab, start_site):
    def readers(numbers):
        return traffic.deltas([traffic.read(f"app{n}x", "orders", estates.now()) for n in numbers], str(numbers))

    site = start_site(readers(range(9)))
    open_graph(page, site)
    before = places(page)
    site.publish(readers(range(9, 40)))
    expect(card(page, "31 applications")).to_be_attached()
    assert places(page).items() >= before.items()
    colleague = open_tab()
    colleague.goto(page.url)
    assert picture(colleague) == picture(page)


@pytest.mark.long
def test_an_estate_that_outgrows_the_whole_picture_stays_drawn_also_by_its_link(page, open_tab, start_site):
    site = start_site(traffic.deltas([traffic.write("checkout", "orders", estates.now())]))
    open_graph(page, site)
    site.publish(traffic.deltas([traffic.read(f"app{n}x", "orders", estates.now()) for n in range(200)], "later"))
    expect_cards(page, {"checkout", "orders", "200 applications"})
    page.wait_for_url("**all=1*")
    colleague = open_tab()
    colleague.goto(page.url)
    assert picture(colleague) == picture(page)


def test_a_paused_connector_reads_as_paused(page, start_site):
    now = estates.now()
    events = [traffic.read("connect", "invoices", now, client="connector-consumer-warehouse-0")]
    site = start_site([*traffic.deltas(events), *estates.connector("warehouse", estates.WAREHOUSE, now, "PAUSED")])
    assert site.get("nodes/warehouse")["state"] == "active"
    open_graph(page, site, "?node=warehouse")
    line = card(page, "warehouse").locator(".card-line")
    expect(line).to_have_text("Connector · paused")
    assert line.evaluate("line => line.scrollWidth <= line.clientWidth")
    expect(card(page, "warehouse").locator(".dot")).to_have_count(0)
    expect(panel(page).locator(".panel-head .state")).to_have_text("paused")


def test_markup_in_a_name_stays_text(page, shop):
    open_graph(page, shop)
    card(page, estates.MARKUP).hover()
    expect(page.get_by_role("tooltip")).to_contain_text(estates.MARKUP)
    assert page.locator("main img").count() == 0
    card(page, estates.MARKUP).click()
    expect(panel(page).get_by_role("heading", level=2)).to_have_text(estates.MARKUP)
    page.get_by_role("link", name="List").click()
    page.get_by_role("combobox", name="Search").fill("onerror")
    expect(page.get_by_role("listbox")).to_contain_text(estates.MARKUP)
    expect(page.get_by_role("table")).to_contain_text(estates.MARKUP)
    assert page.locator("img[src=x]").count() == 0
