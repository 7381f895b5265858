import msgspec
import pytest

from kafka_lineage.config import Config, load_config
from kafka_lineage.errors import AmbiguousNode, BadInput, BadQuestion
from kafka_lineage.questions.labelling import LabelEdit
from kafka_lineage.questions.scope import Filter
from tests.support.log import NOW, Log, edges_of, scope


@pytest.fixture
def log():
    log = Log()
    log.client("svc-checkout").writes("orders")
    log.client("svc-billing", "consumer-billing-1").reads("orders").reads("orders.retry")
    log.client("svc-billing", "producer-1").writes("orders.retry").writes("invoices")
    return log


def names(answer):
    return [node["name"] for node in answer["nodes"]]


def test_a_cycle_lists_each_node_once_and_draws_both_directions(log):
    hits = log.ask().lineage.impact(scope(), "orders")["affected"]
    assert [(hit["node"]["name"], hit["distance"]) for hit in hits] == [
        ("billing", 1),
        ("invoices", 2),
        ("orders.retry", 2),
    ]
    assert hits[1]["through"] == hits[0]["node"]["id"]
    assert {("billing", "orders.retry"), ("orders.retry", "billing")} <= set(
        edges_of(log.ask().lineage.graph(scope(), ["orders"]))
    )


def test_a_ring_of_5000_nodes_ends():
    log = Log()
    for number in range(2500):
        log.client(f"a{number}").reads(f"t{number}").writes(f"t{(number + 1) % 2500}")
    answer = log.ask().lineage.impact(scope(), "t0", limit=4000)
    assert (len({hit["node"]["id"] for hit in answer["affected"]}), answer["omitted"]) == (4000, 999)


def test_focus_depth_and_limit_state_what_they_cut(log):
    lineage = log.ask().lineage
    near = lineage.graph(scope(), ["orders"], "down", 1)
    assert names(near) == ["billing", "orders"]
    assert near["beyond"][near["nodes"][0]["id"]] == {"inputs": 1, "outputs": 2}
    filtered = lineage.graph(scope(), only=Filter(types=("application",)))
    assert filtered["beyond"][near["nodes"][0]["id"]] == {"inputs": 2, "outputs": 2}
    cut = lineage.graph(scope(), limit=2)
    assert (len(cut["nodes"]), len(cut["edges"]), cut["omitted"]) == (2, 1, 3)


def test_an_ambiguous_name_lists_its_candidates(log):
    log.client("other", cluster="c2").writes("orders")
    with pytest.raises(AmbiguousNode, match="topic:orders@c1, topic:orders@c2"):
        log.ask().affected("orders")
    assert log.ask().affected("topic:orders@c2", upstream=True) == {"other": True}


@pytest.mark.parametrize("options", [{"include": "everything"}, {"since": "a while"}, {"since": "7x"}])
def test_a_bad_parameter_is_named(log, options):
    with pytest.raises(BadQuestion, match=next(iter(options.values()))):
        log.ask().graph(**options)


def test_search_ranks_names_first_and_finds_what_was_removed(log):
    log.client("ops").creates("orders.v1").deletes("orders.v1", 1000)
    lineage = log.ask().lineage
    assert names(lineage.search(scope(), "ORDERS")) == ["orders", "orders.retry", "orders.v1"]
    assert lineage.search(scope(), "svc-bill")["matches"] == ["principal User:svc-billing"]


def test_labels_come_from_patterns_and_the_api_and_tags_flow_downstream(log):
    config = msgspec.convert({"labels": [{"match": "topic:orders", "owner": "shop", "tags": ["pii"]}]}, Config)
    log.facts += log.ask().lineage.label(LabelEdit("orders", {"owner": "finance", "tags": ["gold"]}), NOW, "sso:lead")
    ask = log.ask(config)
    assert (ask.nodes()["orders"]["owner"], ask.nodes()["invoices"]["tags"]) == ("finance", ["gold", "pii"])
    assert ask.lineage.details(scope(), "orders")["label_changes"][0]["by"] == "sso:lead"
    assert "svc-checkout" not in names(ask.lineage.graph(scope(), only=Filter(tags=("pii",))))
    assert ask.graph()["at"] == "2026-01-05T00:00:00Z"


def test_the_overview_counts_separate_pipelines(log):
    log.client("lonely").writes("metrics")
    overview = log.ask().lineage.overview(scope())
    assert [(pipeline["name"], pipeline["nodes"]) for pipeline in overview["pipelines"]] == [
        ("billing", 5),
        ("lonely", 2),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config_reads_however_it_was_saved_and_names_a_mistake(tmp_path, encoding):
    path = tmp_path / "lineage.toml"
    path.write_text('[[labels]]\r\nmatch = "a"\r\nowner = "équipe"\r\n', encoding=encoding, newline="")
    assert load_config(path).labels[0].owner == "équipe"
    path.write_text('[[labels]]\nmatch = "a"\nonwer = "x"\n', encoding=encoding)
    with pytest.raises(BadInput, match="onwer"):
        load_config(path)


def test_a_depth_that_ends_in_a_loop_shows_both_directions():
    log = Log()
    log.client("app").reads("orders").writes("retry").reads("retry")
    graph = log.ask().lineage.graph(scope(), ["orders"], depth=2)
    assert set(edges_of(graph)) == {("orders", "app"), ("app", "retry"), ("retry", "app")}
