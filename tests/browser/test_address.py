"""The view is its address: a link shows the same picture, and Back undoes each step."""

import random
import re
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from testbed import estates
from testbed.screen import card, drawn, edge, expect_cards, forgive, panel, picture, places, stub
from testbed.traffic import deltas
from tests.browser.site import Site

pytestmark = pytest.mark.browser

STEPS = 10
AROUND = "?focus=svc45x&depth=1"


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(metafunc.config.getoption("--walks")))


@pytest.fixture(scope="module")
def tangle():
    """2,000 topics and 400 services, of which 60 have an owner each."""
    site = Site(deltas(estates.tangle(400, estates.now())), live=False).start()
    site.label({f"application:svc{number}x": f"o{number}" for number in range(60)})
    yield site
    site.stop()


def open_around(page, site):
    page.goto(site.url + AROUND)
    page.wait_for_url(lambda url: "svc45x" not in url)
    return picture(page)


def click(element):
    """Wherever it is, as most of a large picture is out of sight."""
    element.dispatch_event("click")


@pytest.mark.long
def test_a_link_shows_what_was_unfolded_and_expanded(page, open_tab, tangle):
    open_around(page, tangle)
    card(page, "20 topics").dblclick()
    click(stub(page, "team2.t225", "outputs"))
    click(stub(page, "backup", "inputs"))
    expect(card(page, "1,975 topics")).to_be_attached()
    colleague = open_tab()
    colleague.goto(page.url)
    assert picture(colleague) == picture(page)


@pytest.mark.long
def test_an_edge_to_a_stack_says_how_many_members_have_it_and_back_restores_the_stack(page, tangle):
    first = open_around(page, tangle)
    inputs = {link["node"]["name"] for link in tangle.get("nodes/svc45x")["inputs"]}
    reader = next(link["node"] for link in tangle.get("nodes/team2.t225")["outputs"] if link["node"]["owner"])
    shared = inputs & {link["node"]["name"] for link in tangle.get(f"nodes/{reader['id']}")["inputs"]}
    assert 1 < len(shared) < 20
    click(stub(page, "team2.t225", "outputs"))
    click(stub(page, reader["name"], "inputs"))
    line = edge(page, f"20 topics to {reader['name']}")
    expect(line).to_have_text(f"{len(shared)} of 20")
    expect(edge(page, "20 topics to svc45x")).to_have_text("")
    click(line)
    expect(panel(page)).to_contain_text(f"{reader['name']} reads {len(shared)} of the 20 topics.")
    assert set(panel(page).locator(".node-link").all_text_contents()) == shared
    for _ in range(3):
        page.go_back()
    assert picture(page) == first


def test_unfolding_keeps_the_zoom_and_the_place(page, tangle):
    page.emulate_media(reduced_motion="reduce")
    open_around(page, tangle)
    page.get_by_role("button", name="Zoom in").click()
    page.mouse.move(1300, 200)
    page.mouse.down()
    page.mouse.move(1400, 120)
    page.mouse.up()
    before = places(page)
    card(page, "20 topics").dispatch_event("dblclick")
    expect(card(page, "20 topics")).to_have_count(0)
    drawn(page)
    after = places(page)
    assert after["svc45x"][2:] == pytest.approx(before["svc45x"][2:])
    middles = [(x + width / 2, y + height / 2) for name, (x, y, width, height) in after.items() if name not in before]
    x, y, width, height = before["20 topics"]
    assert pytest.approx((x + width / 2, y + height / 2), abs=1) in middles
    page.go_back()
    expect(card(page, "20 topics")).to_be_attached()
    assert places(page)["20 topics"] == pytest.approx(before["20 topics"], abs=1)


def test_every_owner_can_be_chosen_and_shows_what_lies_beyond(page, tangle):
    page.goto(tangle.url + "?owner=o1")
    page.get_by_role("button", name="Filters").click()
    page.get_by_placeholder("Find among 60").fill("o9")
    page.get_by_role("checkbox", name="o9").check()
    page.keyboard.press("Escape")
    expect_cards(page, {"svc1x", "svc9x"})
    expect(stub(page, "svc9x", "inputs")).to_have_text("+20")
    stub(page, "svc9x", "outputs").click()
    expect(edge(page, "svc9x to team0.t45")).to_be_attached()
    expect(card(page, "svc9x").locator(".stub")).to_have_count(0)


@pytest.mark.long
def test_the_list_is_searched(page, tangle):
    page.goto(tangle.url + "?page=list")
    page.get_by_label("Filter rows").press_sequentially("SVC399")
    expect(page.locator("tbody td:first-child")).to_have_text(["svc399x"])
    page.go_back()
    expect(page.get_by_text("Showing 100 of 2,401")).to_be_visible()


def steps_from(page, chance):
    """What a person could do next, by name. Each is one step for Back."""

    def on_any(selector, event="click", **having):
        found = page.locator(selector).filter(**having)
        return found.count() and (lambda: found.nth(chance.randrange(found.count())).dispatch_event(event))

    def choosing(label, *values):
        control = page.get_by_label(label, exact=True)
        return control.count() and (lambda: control.select_option(chance.choice(values)))

    def scrub():
        slider = page.get_by_role("slider", name="Moment shown")
        slider.blur()
        slider.fill(str(chance.randrange(100, 200)))

    def filter_by_owner():
        page.get_by_role("button", name="Filters").click()
        page.get_by_role("group", name="Owner").get_by_role("checkbox").nth(chance.randrange(8)).click()
        page.keyboard.press("Escape")

    small_stack = page.locator(".stacked .card-title", has_text=re.compile(r"^\d\d? "))
    steps = {
        "expand": on_any(".card:not(.stacked) .stub"),
        "unfold": on_any(".react-flow__node", "dblclick", has=small_stack),
        "list a stack": on_any(".react-flow__node:has(.stacked)"),
        "follow a link in the panel": on_any("#panel a.node-link"),
        "choose a card": on_any(".react-flow__node"),
        "choose an edge": on_any(".react-flow__edge"),
        "focus": on_any(".react-flow__node:not(:has(.stacked))", "dblclick"),
        "depth": choosing("Depth", "1", "2"),
        "direction": choosing("Direction", "up", "down", "both"),
        "clear": on_any(".chip button:not([aria-label='Clear the focus'])"),
        "scrub": page.locator(".timeline").count() and scrub,
        "compare": on_any(".timeline button[aria-pressed]"),
        "filter": filter_by_owner,
    }
    return {name: step for name, step in steps.items() if step}


@pytest.mark.long
def test_after_any_steps_a_link_shows_the_same_and_back_shows_the_last(page, open_tab, page_errors, tangle, seed):
    chance, colleague = random.Random(seed), open_tab()
    before, taken, pictures = open_around(page, tangle), [], set()
    while len(taken) < STEPS:
        steps, address = steps_from(page, chance), page.url
        weights = [{"expand": 5, "unfold": 3, "follow a link in the panel": 3}.get(name, 1) for name in steps]
        [name] = chance.choices(list(steps), weights)
        steps[name]()
        with suppress(PlaywrightTimeout):
            page.wait_for_function("address => location.href !== address", arg=address, timeout=1000)
        if page.url == address:
            continue
        taken.append(name)
        colleague.goto(page.url)
        after = picture(page)
        assert picture(colleague) == after, (taken, page.url)
        page.go_back()
        assert (page.url, picture(page)) == (address, before), taken
        page.go_forward()
        assert picture(page) == after, (taken, page.url)
        before = after
        pictures.add(frozenset(after.items()))
    assert len(pictures) >= 4, taken
    # A step back in time can pass the start of a node that is in the address.
    forgive(page_errors, "404")
