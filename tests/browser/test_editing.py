"""Labels and forgetting: nothing that another person saved is lost, and nothing goes without a question."""

import pytest
from playwright.sync_api import expect

from testbed import estates, traffic
from testbed.screen import axe_faults, edit_labels, expect_cards, forgive, labels, open_graph, panel, save_labels

pytestmark = pytest.mark.browser


def stored(site):
    node = site.get("nodes/topic:invoices")
    return node["owner"], node["own_tags"], node["description"]


def test_a_second_save_keeps_the_first_and_a_clash_shows_both_values(page, open_tab, page_errors, start_site):
    site = start_site(traffic.deltas(traffic.shop(estates.now() - 5000)))
    site.label({"topic:invoices": "finance"})
    first, second = page, open_tab()
    for tab in (first, second):
        open_graph(tab, site, "?node=topic:invoices")

    edit_labels(first, owner="team-a", tags="audited")
    edit_labels(second, tags="gold")
    save_labels(first)
    save_labels(second)
    assert stored(site) == ("team-a", ["audited", "gold"], None)

    for choice, theirs, kept in (("Keep theirs", "team-b", "team-b"), ("Save mine", "team-c", "mine")):
        edit_labels(second, owner="mine", description=choice)
        site.label({"topic:invoices": theirs})
        labels(second).get_by_role("button", name="Save").click()
        expect(labels(second).get_by_role("alert")).to_contain_text(f"OwnerTheirs{theirs}Yoursmine")
        assert stored(site)[0] == theirs
        assert axe_faults(second) == []
        save_labels(second, choice)
        assert stored(site) == (kept, ["audited", "gold"], choice)
    forgive(page_errors, "412")


def test_forgetting_asks_first_and_takes_the_write_token(page, page_errors, start_site):
    site = start_site(traffic.deltas(traffic.shop(estates.now() - 5000)), write_token="let-me-write")
    open_graph(page, site, "?node=checkout")
    dialog = page.get_by_role("dialog")
    panel(page).get_by_role("button", name="Forget this node").click()
    expect(dialog).to_contain_text("Forget checkout?")
    assert axe_faults(page) == []
    page.keyboard.press("Enter")
    expect(dialog).to_have_count(0)

    panel(page).get_by_role("button", name="Forget this node").click()
    dialog.get_by_role("button", name="Forget").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Nothing was forgotten")
    assert ("checkout", "orders") in traffic.flows(site.get("graph"))
    dialog.get_by_label("Write token").fill("let-me-write")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("will not call these topics unused: orders.")
    dialog.get_by_role("button", name="Done").click()
    expect_cards(page, {"orders", "billing", "invoices"})
    expect(panel(page)).to_have_count(0)
    forgive(page_errors, "401|404")
