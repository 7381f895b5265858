import msgspec
import pytest

import kafka_lineage
from kafka_lineage.config import Config
from kafka_lineage.errors import BadQuestion
from kafka_lineage.loading.sources import demo_config, demo_sources
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import GraphRequest, ReportRequest
from kafka_lineage.questions.scope import QueryScope
from testbed.traffic import START, facts_of, read, shop, write

SCOPE = QueryScope(now=START + 60_000, live=False)


def lineage_of(events, **owners):
    labels = [{"match": names.split(), "owner": owner} for owner, names in owners.items()]
    return Lineage(facts_of(events), msgspec.convert({"labels": labels}, Config))


def edges_of(lineage, **options):
    answer = GraphRequest(group_by="owner", **options).answer(lineage, SCOPE)
    owners = {node["id"]: node["owner"] for node in answer["nodes"]}
    return {(owners[e["source"]], owners[e["target"]]): [t["name"] for t in e["topics"]] for e in answer["edges"]}


@pytest.fixture(scope="module")
def demo():
    return kafka_lineage.load(*demo_sources(), config=demo_config())


@pytest.mark.parametrize(
    ("owners", "expected"),
    [
        ({"a": "checkout orders", "b": "billing"}, {("a", "b")}),
        ({"a": "checkout", "b": "billing"}, {("a", "b")}),
        ({"a": "checkout", "b": "billing orders"}, {("a", "b")}),
        ({"a": "checkout", "b": "billing", "p": "orders"}, {("a", "b"), ("a", "p"), ("p", "b")}),
        ({"a": "checkout orders"}, {("a", None)}),
        ({"b": "billing"}, {(None, "b")}),
        ({"a": "checkout orders billing"}, set()),
    ],
)
def test_a_reader_depends_on_the_owners_of_the_topic_and_of_its_writers(owners, expected):
    lineage = lineage_of([write("checkout", "orders", START), read("billing", "orders", START)], **owners)
    assert edges_of(lineage) == {pair: ["orders"] for pair in expected}


def test_a_refusal_is_no_dependency_and_an_unknown_writer_is_nobodys():
    assert edges_of(lineage_of(shop(), a="checkout orders billing invoices", b="intern"), include="denied") == {}
    assert edges_of(lineage_of([read("billing", "orders", START)], b="billing")) == {(None, "b"): ["orders"]}


def test_filters_choose_topics_or_owners_and_keep_the_other_side():
    events = [*shop(), read("mailer", "invoices", START)]
    lineage = lineage_of(events, a="checkout", b="billing", c="mailer")
    assert edges_of(lineage, owner="c") == edges_of(lineage, prefix="inv") == {("b", "c"): ["invoices"]}
    assert edges_of(lineage, focus="mailer", depth=1) == {("b", "c"): ["invoices"]}
    cut = GraphRequest(group_by="owner", limit=3).answer(lineage, SCOPE)
    assert ([node["name"] for node in cut["nodes"]], cut["omitted"]) == (["a", "b", "c"], 1)


def test_an_edge_opens_into_its_topics_writers_and_readers(demo):
    graph = demo.to_networkx(group_by="owner")
    ids = {name: id for id, name in graph.nodes(data="name")}
    topics = graph.edges[ids["@shop/finance"], ids["@shop/data"]]["topics"]
    assert [(t["name"], t["writers"][0]["name"], t["readers"][0]["name"]) for t in topics] == [
        ("invoices", "billing", "load_invoices")
    ]
    assert sum(count for _, count in graph.nodes(data="members")) == len(demo.graph()["nodes"])
    with pytest.raises(BadQuestion, match="group_by is owner, not 'team'"):
        demo.graph(group_by="team")


def test_unowned_nodes_are_listed_with_the_owners_next_to_them():
    rows = ReportRequest("unowned").answer(lineage_of(shop(), a="checkout", b="billing"), SCOPE)["rows"]
    assert [(row["name"], row["upstream_owners"], row["downstream_owners"]) for row in rows] == [
        ("invoices", ["b"], []),
        ("orders", ["a"], ["b"]),
    ]


def test_the_overview_lists_every_owner():
    events = [write(f"app{letter}{other}", "orders", START) for letter in "abcdefgh" for other in "abcdefgh"]
    lineage = lineage_of(events, **{f"o{a}{b}": f"app{a}{b}" for a in "abcdefgh" for b in "abcdefgh"})
    assert len(lineage.overview(SCOPE)["owners"]) == 64


@pytest.mark.parametrize("start", ["2026-01-20T00:00Z", "2026-02-20T00:00Z", "2026-03-10T00:00Z"])
def test_a_focus_only_narrows_a_comparison(demo, start):
    def listed(diff):
        found = {(side, each["id"]) for side in ("added", "removed") for part in diff[side].values() for each in part}
        return found | {(change["at"], change["id"], change["what"]) for change in diff["changed"]}

    everything = demo.diff(start)
    for node in demo.graph()["nodes"]:
        focused = listed(demo.diff(start, focus=node["id"]))
        assert focused <= listed(everything), node["name"]
        assert (("added", node["id"]) in focused) == (node in everything["added"]["nodes"])
