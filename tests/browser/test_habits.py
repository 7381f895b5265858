import pytest
from playwright.sync_api import expect

from demo.local.process import wait_for
from kafka_lineage.times import HOUR
from testbed import estates, traffic
from testbed.screen import axe_faults, card, drawn, expect_cards, forgive, open_graph, panel, places
from tests.browser.site import CUT_OFF

pytestmark = pytest.mark.browser

SHOP = {"checkout", "orders", "billing", "invoices"}


def recent(ago=5000):
    return traffic.deltas(traffic.shop(estates.now() - ago), str(ago))


def test_a_view_is_its_url_and_back_undoes_each_step(page, shop):
    open_graph(page, shop)
    card(page, "analytics").dblclick()
    page.get_by_label("Depth").select_option("1")
    expect_cards(page, {"orders", "analytics"})
    page.reload()
    expect_cards(page, {"orders", "analytics"})
    expect(panel(page).get_by_role("heading", level=2)).to_have_text("analytics")
    page.go_back()
    expect_cards(page, {"checkout", "orders", "analytics"})
    page.go_back()
    expect(card(page, "billing")).to_be_attached()


def test_a_link_may_give_a_node_by_name(page, shop):
    page.goto(shop.url + "?focus=topic:invoices&node=archiver")
    expect_cards(page, {"archiver"}, ".chosen")
    expect(page).to_have_title("archiver · Kafka Lineage")


def test_the_empty_page_teaches_and_then_fills(page, start_site):
    site = start_site()
    page.goto(site.url)
    expect(page.get_by_role("main")).to_contain_text("kafka-lineage serve --bootstrap-server")
    assert axe_faults(page) == []
    site.publish(recent())
    expect_cards(page, SHOP)


def test_loading_and_failure_differ_and_a_retry_mends_it(page, page_errors, start_site, monkeypatch):
    site = start_site(recent(), live=False)
    held = []
    page.route("**/overview*", lambda route: held.append(route), times=1)
    page.goto(site.url)
    expect(page.get_by_text("Loading")).to_be_visible()
    wait_for(lambda: page.wait_for_timeout(20) or held, "the request")  # Playwright calls back only while it waits.
    with monkeypatch.context() as patch:
        patch.setattr("kafka_lineage.questions.lineage.Lineage.overview", None)
        held[0].continue_()
        expect(page.get_by_role("alert")).to_contain_text("The server failed to answer")
    # It may be gone already, if the stream's first event came late and asked again.
    page.get_by_role("button", name="Try again").evaluate_all("buttons => buttons[0]?.click()")
    expect_cards(page, SHOP)
    page.goto(site.url + "?focus=nothing-of-the-kind")
    expect(page.get_by_role("alert")).to_contain_text("nothing-of-the-kind")
    page.get_by_role("link", name="Start over").click()
    expect_cards(page, SHOP)
    forgive(page_errors, "500|404")


def test_a_lost_server_is_shown_and_found_again(page, page_errors, start_site):
    site = start_site(recent())
    open_graph(page, site)
    expect(page.get_by_role("button", name="Live")).to_be_visible()
    site.stop()
    expect(page.get_by_role("alert")).to_contain_text("Disconnected")
    expect_cards(page, SHOP)
    site.start().publish(traffic.deltas([traffic.read("fraud", "orders", estates.now())], "later"))
    expect_cards(page, {*SHOP, "fraud"})
    expect(page.get_by_role("alert")).to_have_count(0)
    forgive(page_errors, CUT_OFF)


@pytest.mark.long
def test_a_silent_feed_is_shown_with_its_remedy(page, start_site):
    site = start_site(recent(2 * HOUR))
    open_graph(page, site)
    expect(page.get_by_role("status").filter(has_text="Stale feed")).to_contain_text("silent for 2 h")
    expect(page.get_by_role("status").filter(has_text="Stale feed")).to_contain_text("kafka-lineage doctor")
    drawn(page)
    before = places(page)
    site.publish(recent())
    expect(page.get_by_text("Stale feed")).to_have_count(0)
    wait_for(lambda: places(page) == before, "the picture to stay put as the banner goes", timeout=20)


def test_a_token_is_asked_for_and_all_works_under_a_prefix(page, page_errors, start_site):
    site = start_site(recent(), read_token="let-me-read", path_prefix="/tools/lineage")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(site.url)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not accepted")
    assert axe_faults(page) == []
    page.get_by_label("Token").fill("let-me-read")
    page.wait_for_timeout(5500)  # Longer than the status is polled, which must not clear the field.
    expect(page.get_by_label("Token")).to_have_value("let-me-read")
    page.keyboard.press("Enter")
    expect_cards(page, SHOP)
    site.publish(traffic.deltas([traffic.read("fraud", "orders", estates.now())], "later"))
    card(page, "fraud").click()
    assert page.url.startswith(site.url + "?node=")
    assert all(url.startswith(site.url) and "let-me-read" not in url for url in asked)
    forgive(page_errors, "401")


def test_the_graph_is_walked_by_keyboard(page, start_site):
    open_graph(page, start_site(recent()))
    page.get_by_role("button", name="Legend").focus()
    page.keyboard.press("Tab")
    expect(card(page, "checkout")).to_be_focused()
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(panel(page).get_by_role("heading", level=2)).to_have_text("orders")
    page.keyboard.press("Enter")
    expect(panel(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(panel(page)).to_have_count(0)
    expect(card(page, "orders")).to_be_focused()


def test_a_few_keys_reach_the_cards_and_the_details(page, demo):
    page.goto(demo)
    drawn(page)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".react-flow__node").first).to_be_focused()
    card(page, "storefront").press("Enter")
    page.keyboard.press("Tab")
    expect(panel(page)).to_be_focused()
    page.reload()
    expect(panel(page)).to_be_visible()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(panel(page)).to_be_focused()


def test_the_list_tells_all_that_the_picture_does(page, shop):
    page.goto(shop.url + "?page=list&include=denied")
    graph = shop.get("graph", include="denied")
    expect(page.locator("tbody tr")).to_have_count(len(graph["nodes"]))
    listed = page.locator("tbody tr").evaluate_all(
        """rows => rows.flatMap(({cells}) =>
            [...cells[4].querySelectorAll("a")].map(link => [cells[0].textContent, link.textContent]))"""
    )
    assert {tuple(pair) for pair in listed} == traffic.flows(graph)
    expect(page.locator("tbody")).to_contain_text("refused")


def test_the_theme_is_switched_and_remembered(page, shop):
    open_graph(page, shop)
    page.get_by_role("button", name="Switch theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")


@pytest.mark.parametrize("theme", ["light", pytest.param("dark", marks=pytest.mark.long)])
def test_axe_finds_nothing(page, shop, theme):
    page.emulate_media(color_scheme=theme)
    open_graph(page, shop, "?include=denied")
    steps = [
        (card(page, "billing"), page.locator(".lit").first),
        (panel(page).get_by_role("link", name="Impact"), page.get_by_text("depend on it")),
        (page.get_by_role("button", name="Compare"), card(page, "old-sink")),
        (page.get_by_role("button", name="Filters"), page.get_by_role("checkbox").first),
        (page.get_by_role("link", name="List"), page.get_by_role("table")),
        (page.get_by_role("link", name="Reports"), page.get_by_role("link", name="Unread")),
        (page.get_by_role("link", name="Refused"), page.get_by_role("link", name="intern")),
    ]
    for control, result in steps:
        control.click()
        expect(result).to_be_attached()
        assert axe_faults(page) == []
    page.get_by_role("combobox", name="Search").fill("o")
    expect(page.get_by_role("listbox")).to_be_visible()
    assert axe_faults(page) == []


@pytest.mark.parametrize("theme", ["light", pytest.param("dark", marks=pytest.mark.long)])
def test_the_views_for_teams_fit_a_laptop_and_axe_finds_nothing(open_tab, demo, theme):
    page = open_tab(viewport={"width": 1280, "height": 720}, color_scheme=theme)
    page.goto(demo + "?node=topic:invoices")
    steps = [
        (panel(page).get_by_role("link", name="Retire"), page.locator(".lane").first),
        (page.get_by_role("link", name="Teams"), card(page, "@shop/finance")),
        (card(page, "@shop/finance"), panel(page)),
        (panel(page).locator(".node-link").first, page.get_by_text("between them")),
        (page.get_by_role("link", name="Unowned"), page.get_by_role("table")),
        (page.get_by_role("link", name="Events"), page.locator(".events li").first),
    ]
    for control, result in steps:
        control.press("Enter")
        expect(result).to_be_attached()
        assert axe_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 1280
        assert page.locator(".header").bounding_box()["height"] < 60
