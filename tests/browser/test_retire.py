import pytest
from playwright.sync_api import expect

from testbed import estates
from testbed.screen import card, drawn, forgive, open_graph, panel

pytestmark = pytest.mark.browser


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def test_one_screen_holds_the_verdict_proofs_users_coverage_and_plan(open_tab, demo):
    page = open_tab(viewport={"width": 1366, "height": 768}, permissions=["clipboard-read", "clipboard-write"])
    answer = page.request.get(f"{demo}api/v1/retire?topic=invoices").json()
    page.goto(demo + "?node=topic:invoices")
    panel(page).get_by_role("link", name="Retire").click()
    expect(page.get_by_text("In use.").locator("..")).to_contain_text("in the 35 days up to 2026-03-12 09:30:00 UTC")
    proofs = region(page, "Checks").get_by_role("listitem")
    for proof, check in zip(proofs.all(), answer["gate"]["checks"], strict=True):
        assert (proof.locator(".answer").text_content() == "Yes") == check["holds"]
        expect(proof).to_contain_text(check["detail"])
    users = region(page, "Who uses it")
    expect(users.locator(".node-link")).to_have_text([user["name"] for user in answer["gate"]["users"]])
    expect(users.get_by_role("listitem").filter(has_text="billing")).to_contain_text("Writes, last")

    lane = region(page, "Coverage").get_by_role("listitem").filter(has_text="kafka-2")
    expect(lane).to_contain_text("not watched 3 h")
    axis, gap = lane.locator(".lane").bounding_box(), lane.locator(".span-unwatched").bounding_box()
    assert (gap["x"] - axis["x"]) / axis["width"] == pytest.approx(25.77 / 35, abs=0.01)

    region(page, "Plan").get_by_title("Copy the commands to delete").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    [commands] = (step["commands"] for step in answer["plan"] if step["name"] == "delete")
    assert page.evaluate("navigator.clipboard.readText()") == "\n".join(commands)
    for name in ("Checks", "Coverage", "Who uses it", "Plan"):
        expect(region(page, name)).to_be_in_viewport(ratio=0.9)


def test_unused_names_its_period_and_a_forgotten_user_leaves_no_proof(page, page_errors, start_site):
    site = start_site(estates.long_watched(estates.now()))
    open_graph(page, site, "?node=old.topic&tab=impact")
    expect(panel(page).get_by_text("Unused.").locator("..")).to_contain_text("in the 35 days up to")
    panel(page).get_by_role("link", name="See the checks").click()
    expect(region(page, "Checks").get_by_text("Yes", exact=True)).to_have_count(4)
    page.get_by_label("Period").select_option("90d")
    expect(page.get_by_text("It was used by importer in the 90 days")).to_be_visible()

    page.goto(site.url + "?page=retire&topic=orders")
    for user in ("orders → tester", "checkout → orders"):
        page.get_by_title(f"Forget {user}").click()
        page.get_by_role("dialog").get_by_role("button", name="Forget").click()
        page.get_by_role("button", name="Done").click()
    expect(page.get_by_text("Not known to be unused.")).to_be_visible()
    expect(region(page, "Checks")).to_contain_text("a user may be hidden")
    forgive(page_errors, "404")


def test_in_use_names_the_user(page, demo):
    page.goto(demo + "?node=orders.search.dlq&tab=impact")
    expect(panel(page)).to_contain_text("In use. It was used by orders-search in the 35 days")


def test_a_failed_gate_is_shown_in_the_verdicts_place(page, page_errors, demo):
    page.route("**/*fail_if_used*", lambda route: route.abort())
    page.goto(demo)
    drawn(page)
    card(page, "invoices").dispatch_event("click")
    panel(page).get_by_role("link", name="Impact").click()
    expect(panel(page)).to_contain_text("There is no verdict. The server cannot be reached.")
    expect(panel(page)).to_contain_text("depend on it")
    page.unroute("**/*fail_if_used*")
    panel(page).get_by_role("button", name="Try again").evaluate_all("buttons => buttons[0]?.click()")
    expect(panel(page)).to_contain_text("In use.")
    forgive(page_errors, "net::ERR_")
