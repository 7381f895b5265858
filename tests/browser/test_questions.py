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


def export(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=kind).click()
    return download.value.path()


def test_the_view_exports_as_png_svg_and_csv(page, shop):
    open_graph(page, shop)
    graph = shop.get("graph")
    page.get_by_role("button", name="Export", exact=True).click()

    svg = ElementTree.parse(export(page, "SVG")).getroot()
    assert all(node["name"] in "".join(svg.itertext()) for node in graph["nodes"])
    png = export(page, "PNG").read_bytes()
    assert struct.unpack(">4s12xII", png[:24]) == (b"\x89PNG", 2 * int(svg.get("width")), 2 * int(svg.get("height")))
    assert len(png) > 50_000, "a blank image packs far smaller"
    with export(page, "CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["source"], row["target"]) for row in csv.DictReader(file) if row["target"]}
    assert rows == {(f"'{source}" if source == estates.FORMULA else source, target) for source, target in flows(graph)}


def test_an_image_holds_the_badges_the_lit_path_and_a_legend(page, demo):
    page.goto(demo + "?focus=topic:invoices&depth=1&node=mailer")
    lit = page.locator(".react-flow__node.lit .card-title")
    expect(lit).to_have_count(3)
    page.get_by_role("button", name="Export", exact=True).click()
    svg = ElementTree.parse(export(page, "SVG")).getroot()

    def texts(kind):
        return [list(group.itertext()) for group in svg.iter() if group.get("class") == kind]

    badges = [text for group in texts("card") + texts("card lit") for text in group if text.startswith("+")]
    assert sorted(badges) == sorted(page.locator(".stub").all_text_contents()) != []
    assert {group[1] for group in texts("card lit")} == set(lit.all_text_contents())
    assert len(texts("line lit")) == page.locator(".react-flow__edge.lit").count() == 2
    assert {"Seen", "Topic", "The path of mailer", "+N", "As of 2026-03-12 09:30:00 UTC"} <= set(texts("legend")[0])


def test_reports_tell_of_prefixes_systems_and_doubts(page, demo):
    page.goto(demo + "?page=reports&report=grants&find=User:contractor")
    expect(page.get_by_role("cell", name="shop. (prefix)", exact=True)).to_be_visible()
    page.get_by_role("link", name="Sensitive data").click()
    expect(page.locator("tbody tr", has_text="topics/shop.public.customers").first).to_contain_text("s3://shop-crm")
    doubtful = page.locator("tbody tr", has_text="may carry").filter(has=page.get_by_role("link", name="fraud-alerts"))
    expect(doubtful.first).to_contain_text("It is not known what fraud-detection does")


def test_each_tab_of_the_panel_opens_at_its_start(page, demo):
    page.set_viewport_size({"width": 1280, "height": 500})
    page.goto(demo + "?node=topic:shop.public.orders&tab=impact")
    expect(panel(page)).to_contain_text("depend on it")
    panel(page).get_by_role("link", name="Details").click()
    panel(page).get_by_role("button", name="Forget").scroll_into_view_if_needed()
    panel(page).get_by_role("link", name="Impact").click()
    expect(panel(page).get_by_text("In use.")).to_be_in_viewport()
