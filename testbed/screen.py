"""Finding things on the page as a person would."""

import re

from playwright.sync_api import expect

from demo.local.checks import UI

# React Flow draws what it is given a frame or so later, so the picture must also stay the same for a few frames.
_SETTLED_PICTURE = """async () => {
    let last, same = 0;
    for (const deadline = Date.now() + 60_000; same < 3; await new Promise(requestAnimationFrame)) {
        if (Date.now() > deadline) throw new Error("The picture never settled.");
        const ready = document.querySelector(".stage:not([aria-busy=true], :has([aria-busy=true], .busy))");
        const all = [...document.querySelectorAll(":is(.react-flow__node, .react-flow__edge):not(.leaving)")];
        const now = JSON.stringify(all.map(one => [one.dataset.id, one.textContent.replace("←", "").trim()]));
        [last, same] = [now, ready && now === last ? same + 1 : 0];
    }
    return Object.fromEntries(JSON.parse(last));
}"""


def card(page, name):
    title = page.locator(".card-title").filter(has_text=re.compile(f"^{re.escape(name)}$"))
    return page.locator(".react-flow__node").filter(has=title)


def edge(page, name):
    return page.locator(".react-flow__edges").get_by_label(name, exact=True)


def panel(page):
    return page.get_by_role("complementary", name="Details")


def drawn(page):
    page.locator(".stage:not([aria-busy=true]) .canvas[aria-busy=false]").wait_for()
    page.evaluate("async () => { for (let n = 0; n < 2; n++) await new Promise(requestAnimationFrame); }")


def open_graph(page, site, query=""):
    page.goto(site.url + query)
    drawn(page)


def expect_cards(page, names, among=""):
    """Waits until exactly these cards are drawn; `among` narrows that to cards of one class, such as `.lit`."""
    titles = page.locator(f".react-flow__node{among} .card-title")
    expect(titles).to_have_count(len(names))
    for name in names:
        expect(titles.filter(has_text=re.compile(f"^{re.escape(name)}$"))).to_have_count(1)


def places(page):
    """Where each card is on the screen."""
    return page.locator(".react-flow__node").evaluate_all(
        """nodes => Object.fromEntries(nodes.map(node => {
            const {x, y, width, height} = node.getBoundingClientRect();
            return [node.querySelector(".card-title").textContent, [x, y, width, height]];
        }))"""
    )


def picture(page):
    """What the canvas holds, once it has settled: each card's id and text, and each edge's id and badge.

    Places are left out, and with them the sign on an edge that runs backward.
    """
    return page.evaluate(_SETTLED_PICTURE)


def stub(page, name, side):
    """The `+N` of a card's inputs or outputs."""
    return card(page, name).locator(f".stub.{side}")


def labels(page):
    return panel(page).get_by_role("region", name="Owner and tags")


def edit_labels(page, **fields):
    labels(page).get_by_role("button", name="Edit").click()
    for name, value in fields.items():
        labels(page).get_by_role("textbox", name=name).fill(value)


def save_labels(page, button="Save"):
    labels(page).get_by_role("button", name=button).click()
    expect(labels(page).get_by_role("button", name="Edit")).to_be_visible()


def forgive(errors, pattern):
    """Allows the errors that a test provoked, also those that the browser has yet to report."""
    errors.forgiven.append(pattern)


def point_at(page, line):
    """The middle of an edge's box is seldom on its curve."""
    x, y = line.locator(".line").evaluate(
        """path => {
            const {x, y} = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM());
            return [x, y];
        }"""
    )
    page.mouse.move(x, y)
    return x, y


def search(page, words):
    page.keyboard.press("/")
    page.keyboard.type(words)
    page.keyboard.press("Enter")


def axe_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate((UI / "node_modules/axe-core/axe.min.js").read_text())
    page.evaluate("Promise.allSettled(document.getAnimations().map(animation => animation.finish()))")
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [(fault["id"], node["html"], node["failureSummary"]) for fault in found for node in fault["nodes"]]
