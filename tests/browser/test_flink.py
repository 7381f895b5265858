import json

import pytest
from playwright.sync_api import expect

from testbed.screen import axe_faults, card, drawn, edge, expect_cards, forgive, panel, search
from testbed.served import served
from tests.support.traces import checkout_trace

pytestmark = pytest.mark.browser

JOB = "?page=flink&job=fraud-detection"


def find(page, value, kind):
    page.get_by_label("Kind").select_option(label=kind)
    page.get_by_label("Value holds").fill(value)
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody").get_by_role("link").click()


def test_from_the_topic_graph_to_the_record_behind_a_wrong_alert(page, demo):
    page.goto(demo)
    drawn(page)
    search(page, "fraud-alerts")
    panel(page).get_by_role("link", name="Flink job fraud-detection").click()
    panel(page).get_by_role("link", name="Open job").click()
    expect(card(page, "approved only")).to_be_attached()

    find(page, "card-7", "Outputs")
    sources = panel(page).get_by_role("region", name="Source records")
    expect(sources).to_contain_text("pay-0041")
    expect(sources).not_to_contain_text("card-3")
    expect(page.locator(".react-flow__node.lit")).to_have_count(8)
    expect(panel(page).get_by_role("region", name="Step by step")).to_contain_text("usual spend")

    sources.locator(".step", has_text="pay-0041").get_by_role("link").click()
    expect(panel(page).get_by_role("region", name="Outputs and drops")).to_contain_text("4364.71")
    page.get_by_role("link", name="Topic graph").click()
    expect(card(page, "card-payments")).to_be_attached()


def test_a_declined_payment_is_followed_to_the_filter_that_dropped_it(page, demo):
    page.goto(demo + JOB + "&kind=source&value=declined")
    page.locator("tbody").get_by_role("link").first.click()
    expect_cards(page, {"card-payments", "parse", "approved only"}, ".lit")
    expect(card(page, "approved only")).to_contain_text("dropped here")


def test_operators_show_flinks_counts_and_load(page, demo):
    graph = page.request.get(f"{demo}api/v1/flink/operators?job=fraud-detection").json()
    names = {operator["id"]: operator["name"] for operator in graph["operators"]}
    page.goto(demo + JOB)
    assert graph["view"] == "flink"
    for link in graph["edges"]:
        count = "unknown" if link["records"] is None else f"{link['records']:,}"
        expect(edge(page, f"{names[link['source']]} to {names[link['target']]}")).to_have_text(count)
    card(page, "approved only").click()
    expect(panel(page)).to_contain_text("Back pressure")


@pytest.mark.parametrize("theme", ["light", pytest.param("dark", marks=pytest.mark.long)])
def test_state_windows_slow_operators_and_hot_keys(page, demo, theme):
    page.emulate_media(color_scheme=theme)
    page.goto(demo + JOB)
    page.get_by_role("link", name="Slow operators").click()
    expect(page.get_by_role("table")).to_contain_text("spend per minute")
    page.get_by_role("link", name="Hot keys").click()
    page.get_by_role("link", name="card-7").first.click()
    page.get_by_role("link", name="State of a key").click()
    expect(page.get_by_role("table")).to_contain_text("set usual spend")
    page.get_by_role("link", name="Records", exact=True).click()
    page.locator("tbody tr", has_text="spend per minute").filter(has_text="4364.71").get_by_role("link").click()
    expect(panel(page).get_by_role("region", name="In its window")).to_contain_text("pay-0041")
    assert axe_faults(page) == []


def test_record_values_can_need_a_token_of_their_own(page, page_errors):
    with served("--demo", env={"LINEAGE_RECORDS_TOKEN": "let-me-see"}) as url:
        page.goto(url + JOB)
        expect(card(page, "approved only")).to_be_attached()
        page.get_by_label("Records token").fill("let-me-see")
        page.keyboard.press("Enter")
        expect(page.get_by_role("table")).to_contain_text("pay-00")
        page.close()
    forgive(page_errors, "403")


def test_source_and_sink_cards_list_their_records(page, demo):
    page.goto(demo + JOB)
    for name, traced_name in (("Source: card-payments", "card-payments"), ("fraud-alerts: Writer", "fraud-alerts")):
        card(page, name).dispatch_event("click")
        expect(page.locator("tbody tr").first).to_contain_text(traced_name)
        expect(page.locator("tbody tr")).to_have_count(76 if name.startswith("Source") else 2)


@pytest.mark.long
def test_a_message_is_found_by_topic_partition_and_offset(page, tmp_path):
    lines = checkout_trace()
    for offset, line in enumerate((line for line in lines if line["kind"] == "source"), 40):
        line |= {"topic": "orders", "partition": 0, "offset": offset}
    (tmp_path / "trace.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    with served(tmp_path / "trace.jsonl") as url:
        page.goto(url + "?page=flink")
        for name, value in {"Topic": "orders", "Partition": "0", "Offset": "41"}.items():
            page.get_by_role("textbox", name=name).fill(value)
        page.keyboard.press("Enter")
        expect(page.locator("tbody tr")).to_have_count(1)
        assert axe_faults(page) == []
        page.locator("tbody").get_by_role("link").click()
        expect(panel(page)).to_contain_text("orders, partition 0, offset 41")
        expect(card(page, "positive")).to_contain_text("dropped here")
        page.get_by_role("textbox", name="Offset").fill("99")
        page.keyboard.press("Enter")
        expect(page.get_by_text("No traced record is known to be there")).to_be_visible()
        page.close()
