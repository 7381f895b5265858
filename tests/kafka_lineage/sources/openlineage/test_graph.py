import itertools
import random

import pytest

from kafka_lineage.config import Cluster, Config, load_config
from kafka_lineage.facts import Action, Activity, ActivityKey, History
from kafka_lineage.files.loader import load_files
from kafka_lineage.loading.sources import demo_config, examples
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import format_time
from testbed.openlineage import NOON, Asked, ask, dataset, event, made_from, sample_events, schema, topic

PROD = Config(clusters=(Cluster(alias="prod", id="c1", brokers=("b1:9092", "b2:9092", "b1:9093")),))
DEBEZIUM = {"debezium_config": {"configs": ["name=cdc", "topic.prefix=shop", "database.dbname=shop"]}}


def at(second):
    return format_time(NOON + second * 1000)


def topics(asked):
    return [node for node in asked.graph()["nodes"] if node["type"] == "topic"]


def test_a_topic_is_one_node_whichever_brokers_name_it():
    asked = ask(
        event(job="A", outputs=[topic("orders", "kafka://b1:9092")]),
        event(job="B", run=2, inputs=[topic("orders", "kafka://b2:9092,b1:9092")]),
        event(job="C", run=3, inputs=[topic("orders", "kafka://other:9092")]),
        config=PROD,
    )
    assert len(topics(asked)) == 2
    assert asked.affected("A").items() >= {"B": True, "C": False}.items()


@pytest.mark.parametrize("namespace", ["SASL_SSL://b1:9093", "kafka://SASL_SSL://b1:9093", "KAFKA://B1:9093"])
def test_a_listener_prefix_is_no_part_of_an_address(namespace):
    [node] = topics(ask(event(outputs=[topic("orders", namespace)])))
    assert node["namespace"] == "kafka://b1:9093"


@pytest.mark.parametrize("namespace", ["kafka://null:-1", "kafka://unknown:unknown", "kafka://"])
def test_an_unresolved_address_is_kept_noted_and_merged_with_nothing(namespace):
    read = Activity(ActivityKey("c1", "User:billing", "billing", Action.READ, "orders"), History(NOON, NOON))
    asked = ask(event(outputs=[topic("orders", namespace)]), others=[read], config=PROD)
    assert asked.affected("etl").get("billing") is not True
    [unresolved] = [node for node in topics(asked) if node["namespace"] != "c1"]
    assert unresolved["notes"]


def test_a_job_joins_the_audited_topic():
    read = Activity(ActivityKey("c1", "User:billing", "billing", Action.READ, "orders"), History(NOON, NOON))
    asked = ask(event(outputs=[topic("orders")]), others=[read], config=PROD)
    assert asked.affected("etl") == {"orders": True, "billing": True}


def test_a_job_that_never_ends_shows_from_its_first_event():
    start, running = event("START", ["a"]), event("RUNNING", [], ["b"], second=60)
    assert ask(start).edges() == {("a", "etl")}
    assert ask(start, running).edges() == {("a", "etl"), ("etl", "b")}
    assert ask(start, running).edges(at=at(30)) == {("a", "etl")}


@pytest.mark.parametrize("seconds", [(0, 1, 2), (0, 2, 1), (0, 0, 0)])
def test_a_failed_run_keeps_its_datasets_in_any_order_and_with_repeats(seconds):
    run = [event("START", ["a"], ["b"], second=seconds[0]), event("FAIL", second=seconds[1])]
    run.append(event("RUNNING", second=seconds[2]))
    for order in itertools.permutations(run):
        asked = ask(*order, *order[:2])
        assert asked.edges() == {("a", "etl"), ("etl", "b")}
        assert asked.details("etl")["status"] == "FAIL"


def test_details_hold_the_last_runs_and_what_facets_say():
    facets = {"parent": {"job": {"namespace": "airflow", "name": "nightly"}}, "errorMessage": {"message": "disk full"}}
    asked = ask(
        event("START", ["a"], ["b"], sql={"query": "SELECT 1"}, ownership={"owners": [{"name": "finance"}]}),
        event("COMPLETE", second=10),
        event("START", run=2, second=100),
        event("FAIL", run=2, second=110, run_facets=facets),
    )
    job = asked.details("etl")
    assert (job["sql"], job["owner"], job["details"]["error"]) == ("SELECT 1", "finance", "disk full")
    assert job["details"]["parent"] == {"namespace": "airflow", "name": "nightly"}
    assert [(run["state"], run["ended"]) for run in job["details"]["runs"]] == [("FAIL", at(110)), ("COMPLETE", at(10))]
    assert [asked.details("etl", at=at(second))["status"] for second in (5, 50, 105)] == [
        "RUNNING",
        "COMPLETE",
        "RUNNING",
    ]


def test_a_streaming_job_stays_active_on_events_that_name_no_dataset():
    beats = [event("RUNNING", second=minute * 60) for minute in range(1, 61)]
    graph = ask(event("START", [topic("in")], [topic("out")]), *beats).graph()
    assert [edge["state"] for edge in graph["edges"]] == ["active", "active"]


def test_a_dataset_that_later_runs_leave_out_is_idle_and_still_a_dependency():
    asked = ask(event("START", ["old"], ["b"]), event("START", ["new"], ["b"], run=2, second=3600))
    assert {link["node"]["name"]: link["edge"]["state"] for link in asked.details("etl")["inputs"]} == {
        "old": "idle",
        "new": "active",
    }


def test_a_job_event_declares_and_a_later_one_replaces_it():
    asked = ask(event(run=None, inputs=["a"], outputs=["b"]), event(run=None, inputs=["c"], outputs=["b"], second=9))
    assert asked.edges() == {("c", "etl"), ("etl", "b")}
    assert asked.edges(at=at(5)) == {("a", "etl"), ("etl", "b")}
    assert {tuple(edge["evidence"]) for edge in asked.graph()["edges"]} == {("declared",)}


def test_a_facet_is_replaced_whole_and_can_be_deleted_within_a_millisecond():
    def said(micros, **facets):
        return {"eventTime": f"2026-01-05T12:00:00.000{micros}Z", "dataset": dataset("t", **facets)}

    events = [
        said(100, schema=schema("x", "y"), ownership={"owners": [{"name": "zed"}]}),
        said(200, schema=schema("z"), ownership={"_deleted": True}),
    ]
    for order in (events, events[::-1]):
        table = ask(*order).details("t")
        assert ([field["name"] for field in table["schema"]], table["owner"]) == (["z"], None)


def test_a_schema_change_is_in_the_diff():
    first, second = (dataset("b", schema=schema(*names)) for names in ("x", "xy"))
    asked = ask(
        event(outputs=[first]), event(outputs=[first], run=2, second=60), event(outputs=[second], run=3, second=120)
    )
    changed = asked.lineage.diff(QueryScope(now=NOON), at(30))["changed"]
    assert [(change["at"], change["name"]) for change in changed if change["what"] == "schema"] == [(at(120), "b")]


def test_a_schema_that_comes_back_holds_again():
    names = ["x", "y", "x", "y", "x"]
    asked = ask(
        *(event(outputs=[dataset("b", schema=schema(name))], run=n, second=n * 600) for n, name in enumerate(names))
    )
    assert [asked.details("b", at=at(second))["schema"][0]["name"] for second in (1, 601, 2400)] == ["x", "y", "x"]


def test_a_dropped_table_is_removed_until_it_is_read_again():
    dropped = dataset("b", lifecycleStateChange={"lifecycleStateChange": "DROP"})
    events = [event(outputs=["b"]), event(job="cleanup", run=2, outputs=[dropped], second=60)]
    assert ask(*events).details("b")["state"] == "removed"
    assert ask(*events, event(job="report", run=3, inputs=["b"], second=120)).affected("b") == {"report": True}


def test_column_lineage_says_which_input_feeds_which_output():
    a, b = dataset("a", schema=schema("x", "unused")), dataset("b", schema=schema("y"))
    outputs = [dataset("c", columnLineage=made_from(x=[(a, "x")])), dataset("d", columnLineage=made_from(y=[(b, "y")]))]
    asked = ask(event(inputs=[a, b], outputs=outputs))
    assert asked.affected("a") == asked.affected("a", column="x") == {"etl": True, "c": True}
    assert "c" not in asked.affected("a", column="unused")


@pytest.mark.parametrize(("width", "certain"), [(5001, True), (30_000, False)])
def test_the_last_column_of_a_very_wide_table_keeps_its_dependant(width, certain):
    names = [f"c{n}" for n in range(width)]
    output = dataset("sums", columnLineage=made_from(total=[(dataset("wide"), name) for name in names]))
    asked = ask(event(inputs=[dataset("wide", schema=schema(*names))], outputs=[output]))
    assert asked.affected("wide", column=names[-1]) == {"etl": certain, "sums": certain}


def test_an_input_that_column_lineage_leaves_out_may_feed_anything():
    outputs = [dataset(name, columnLineage=made_from(x=[(dataset("a"), "x")])) for name in "cd"]
    assert ask(event(inputs=["a", "lookup"], outputs=outputs)).affected("lookup").keys() == {"etl", "c", "d"}


def test_a_table_and_its_folder_are_one_node_named_as_the_table():
    table, folder = dataset("db.t", "hive://m:9083"), dataset("/w/t", "hdfs://n")

    def linked(one, other, kind):
        return one | {"facets": {"symlinks": {"identifiers": [other | {"type": kind}]}}}

    writer = event(job="spark", outputs=[linked(folder, table, "TABLE")])
    reader = event(job="hive", run=2, inputs=[linked(table, folder, "LOCATION")])
    assert ask(writer, reader).edges() == {("spark", "db.t"), ("db.t", "hive")}


def test_two_topics_behind_one_sql_table_name_stay_apart():
    link = {"identifiers": [topic("default_catalog.default_database.source") | {"type": "TABLE"}]}
    assert len(topics(ask(event(inputs=[topic("a", symlinks=link), topic("b", symlinks=link)])))) == 2


def test_spellings_of_one_database_are_one_node():
    writer = event(outputs=[dataset("shop.public.t", "postgresql://DB")])
    assert "report" in ask(writer, event(job="report", run=2, inputs=["shop.public.t"])).affected("etl")


def debezium_events():
    sides = [([dataset(f"public.{name}")], []) for name in ("orders", "users")]
    sides += [([], [topic(name)]) for name in ("shop.public.orders", "shop.public.users")]
    return [event("RUNNING", *side, job="shop.0", run_facets=DEBEZIUM) for side in sides]


def test_a_debezium_table_feeds_its_own_topic_alone():
    affected = ask(*debezium_events()).affected("dataset:shop.public.orders")
    assert affected == {"shop.0": True, "shop.public.orders": True}


def test_a_rerouted_debezium_topic_is_uncertain():
    rerouted = [event("RUNNING", [dataset("public.outbox")], [topic("events")], job="shop.0", run_facets=DEBEZIUM)]
    assert ask(*debezium_events(), *rerouted).affected("dataset:shop.public.outbox")["events"] is False


def test_a_debezium_job_is_part_of_its_connector(tmp_path):
    (tmp_path / "cdc.properties").write_text(
        "name=cdc\nconnector.class=io.debezium.connector.postgresql.PostgresConnector\ndatabase.hostname=db\n"
        "database.dbname=shop\ntopic.prefix=shop\ntable.include.list=public.orders,public.users\n"
    )
    asked = ask(*debezium_events(), others=load_files([tmp_path], NOON).facts, config=PROD)
    assert sorted(node["type"] for node in asked.graph()["nodes"]) == ["connector", *["dataset"] * 2, *["topic"] * 2]
    assert asked.affected("dataset:shop.public.orders") == {"cdc": True, "shop.public.orders": True}


def test_public_samples_give_one_graph_in_any_order(samples, tmp_path):
    chance = random.Random(2)
    for name, lines in sample_events(samples).items():
        graphs = []
        for order in (lines, lines[::-1], chance.sample(lines * 2, 2 * len(lines))):
            (tmp_path / "events").write_bytes(b"\n".join(order))
            loaded = load_files([tmp_path / "events"], 2**42)
            assert not loaded.skipped, name
            graphs.append(Asked(loaded.facts).graph(include="columns,removed"))
        assert graphs[0]["edges"], name
        assert graphs[0] == graphs[1] == graphs[2], name


def test_one_answer_runs_from_a_database_through_kafka_to_a_batch_table():
    lineage = Asked(load_files([examples() / "shop"], 2**42).facts, load_config(demo_config())).lineage
    hits = lineage.impact(QueryScope(now=NOON), "dataset:shop.public.orders")["affected"]
    nodes = {hit["node"]["id"]: (hit["node"]["type"], hit["node"]["name"]) for hit in hits}
    [table] = [hit for hit in hits if hit["node"]["name"] == "analytics.public.invoices"]
    way = [nodes[step] for step in table["path"][1:]]
    assert (table["certain"], way[0]) == (True, ("connector", "shop-cdc"))
    assert way[-4:-1] == [("application", "billing"), ("topic", "invoices"), ("job", "load_invoices")]
