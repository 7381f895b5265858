import csv
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from testbed import estates
from testbed.screen import card, edge, open_graph, panel
from testbed.traffic import flows

pytestmark = pytest.mark.browser


def test_impact_lists_every_dependant_and_idle_ones_too(page, shop):
    open_graph(page, shop)
    card(page, "orders").click()
    panel(page).get_by_role("link", name="Impact").click()
    names = [hit["node"]["name"] for hit in shop.get("impact", node="topic:orders")["affected"]]
    assert "archiver" in names
    expect(panel(page).locator(".node-link")).to_have_text(names)
    expect(panel(page)).to_contain_text("In use.")
    panel(page).get_by_role("link", name="Upstream").click()
    expect(panel(page).locator(".node-link")).to_have_text(["checkout"])


def test_a_report_links_into_the_graph(page, shop):
    page.goto(shop.url)
    page.get_by_role("link", name="Reports").click()
    page.get_by_role("link", name="Refused").click()
    page.get_by_role("table").get_by_role("link", name="intern").click()
    expect(edge(page, "intern to invoices, refused")).to_be_attached()


def test_a_report_sorts_both_ways(page, shop):
    page.goto(shop.url + "?page=reports&report=unread")
    cells = page.locator("tbody td:first-child")
    expect(cells.first).to_be_visible()
    names = sorted(cells.all_text_contents())
    assert len(names) > 1
    for expected in (names, names[::-1]):
        page.get_by_role("columnheader").first.get_by_role("button").click()
        expect(cells).to_have_text(expected)


def test_the_view_exports_as_png_svg_and_csv(page, shop):
    def export(kind):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        return download.value.path()

    open_graph(page, shop)
    graph = shop.get("graph")
    page.get_by_role("button", name="Export").click()

    svg = ElementTree.parse(export("SVG")).getroot()
    assert all(node["name"] in "".join(svg.itertext()) for node in graph["nodes"])
    png = export("PNG").read_bytes()
    assert struct.unpack(">4s12xII", png[:24]) == (b"\x89PNG", 2 * int(svg.get("width")), 2 * int(svg.get("height")))
    assert len(png) > 50_000, "a blank image packs far smaller"
    with export("CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["source"], row["target"]) for row in csv.DictReader(file) if row["target"]}
    assert rows == {(f"'{source}" if source == estates.FORMULA else source, target) for source, target in flows(graph)}
