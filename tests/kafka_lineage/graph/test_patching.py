"""A patched graph gives the answers of one built from nothing. PATCH_SEEDS=2000 makes the search longer."""

import json
import os
import random
import threading
from contextlib import suppress

import pytest

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.errors import BadQuestion, LineageError
from kafka_lineage.facts import Action, Activity, FactSet, History, Statement
from kafka_lineage.graph import permitted, placement, work
from kafka_lineage.graph.build import NeedsRebuild
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.graph.tables import Tables
from kafka_lineage.identity import candidates
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions, QueryScope
from kafka_lineage.questions.tags import tagged_starts
from kafka_lineage.questions.walk import Walk
from kafka_lineage.report_list import REPORTS
from kafka_lineage.sources.connect import sinks
from kafka_lineage.sources.schema_registry.statements import NEWEST, TEXT
from kafka_lineage.times import HOUR, NEVER, format_time
from testbed import large_estate, openlineage, shapes
from tests.support import news
from tests.support.news import NOW, News

SEEDS = range(int(os.environ.get("PATCH_SEEDS", "20")))
PATCHES = 25
CAUGHT_BY = {"changed": 0, "changed_kinds": 0, "claimable": 0, "holders": 0, "changed_in_account": 1, "resolution": 44}
"""For some of the things that steps watch, a seed that shows it when they do not."""
EVERYTHING = QueryScope(now=NOW, live=True, include="internal,removed,denied,columns")


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return news.scripts(tmp_path_factory.mktemp("scripts"))


@pytest.fixture(autouse=True)
def keep_all_candidates(monkeypatch):
    """These estates have too few clients for it otherwise."""
    monkeypatch.setattr(candidates, "_MANY_CLIENTS", 1)


def outline(lineage):
    """All that the graph holds, drawn or not."""
    graph, index = lineage._builder.graph, lineage._node_index

    def ids(nodes):
        return [node.id for node in nodes]

    def edge(each):
        return repr((each.seen, each.refusals, each.declared, each.doubts, each.namesakes))

    found = {
        node.id: (
            *(node.type, node.name, node.namespace, node.internal, node.infrastructure, node.application),
            *(node.definitions, node.descriptions, node.other_activity, node.creations, node.deletions, node.leaves),
            *(node.group_ids, node.notes, node.label_statements, node.other_names, ids(node.sources)),
            [(target.id, edge(each)) for target, each in node.targets.items()],
            [(each.reason, ids(each.readers), ids(each.writers)) for each in node.possible_flows],
            *(index.labels[node], index.tags(node), index.inherited(node)),
        )
        for node in graph.nodes
    }
    lists = (graph.by_name, graph.by_key, graph.earlier_names)
    return found | {
        "ids": (graph.by_id.others, graph.by_id.former),
        "series": (graph.shown.series.renamed, graph.shown.series.ids, graph.shown.series.described),
        "refs": {ref: node.id for ref, node in graph.by_ref.items()},
        "names": [{name: sorted(ids(nodes)) for name, nodes in each.items()} for each in lists],
        "notices": (set(graph.notices), graph.overflowing),
    }


def answers(lineage):
    scope = QueryScope(now=NOW, live=True)
    whole = lineage.graph(EVERYTHING)
    found = {
        "everything": whole,
        "graph": lineage.graph(scope),
        "earlier": lineage.graph(QueryScope(now=NOW, at=format_time(NOW - 2 * HOUR))),
        "permitted": lineage.graph(QueryScope(now=NOW, live=True, include="permitted")),
        "diff": lineage.diff(scope, "3h"),
        "overview": lineage.overview(scope),
        "clients": lineage.active_clients(scope),
        **{name: lineage.report(scope, name) for name in REPORTS},
        **{f"search {text}": lineage.search(scope, text) for text in ("", "g", "pii", "3", "bo")},
    }
    for node in whole["nodes"]:
        gate = GateOptions() if node["type"] == "topic" else None
        found["details", node["id"]] = lineage.details(EVERYTHING, node["id"])
        found["down", node["id"]] = lineage.impact(scope, node["id"], gate=gate)
        found["up", node["id"]] = lineage.impact(scope, node["id"], upstream=True)
    return found


def change(facts, source, lineage):
    chance, known = source.chance, [fact for fact in facts if Action.FEED not in fact.key]
    activities = [fact for fact in known if isinstance(fact, Activity)]
    node_ids = sorted(node.id for node in lineage._builder.graph.nodes)
    draw = chance.random() if activities and node_ids else 1
    if draw < 0.3:
        facts.add_all(source.repeat(chance.choice(activities)))
    elif draw < 0.42:
        facts.discard((gone := chance.choice(known)).key)
        facts.add_all([gone] if draw < 0.33 else [])
    elif draw < 0.46:
        facts.add_all(source.label(chance.choice(node_ids)))
    elif draw < 0.46 + source.forgetting:
        with suppress(LineageError):
            facts.add_all(lineage.forget_node(chance.choice(node_ids), NOW - 2 * HOUR, "ann")[0])
    else:
        facts.add_all(source.some())


def follow(seed, scripts, series=False):
    chance = random.Random(seed)
    source, facts = News(chance, scripts), FactSet(news.feeds())
    if series:
        source.with_series()
    settings = chance.choice([(news.CONFIG, news.SETTINGS), (Config(), GraphSettings())])
    patched = Lineage(facts, *settings)
    for turn in range(PATCHES):
        for _ in range(chance.choice([1, 1, 2, 6])):
            change(facts, source, patched)
        try:
            if chance.random() < 0.2:
                patched.patch(repeats=False)
            patched.patch()
        except NeedsRebuild:
            patched = Lineage(facts, *settings)
        built = Lineage(facts, *settings)
        assert outline(patched) == outline(built), f"after patch {turn}"
        if turn == PATCHES - 1:
            assert answers(patched) == answers(built), f"after patch {turn}"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_patched_graph_equals_one_built_from_nothing(seed, scripts):
    follow(seed, scripts)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_so_does_one_in_which_series_form_and_part(seed, scripts):
    follow(seed, scripts, series=True)


@pytest.mark.parametrize(("seed", "series"), [(107, False), (41, True)], ids=["a link's far end", "a forgotten run"])
def test_so_do_those_that_a_longer_search_found(seed, series, scripts):
    follow(seed, scripts, series)


@pytest.mark.parametrize(("missed", "seed"), CAUGHT_BY.items())
def test_a_missed_dependency_is_caught(missed, seed, scripts, monkeypatch):
    start = Tables.__init__

    def deafen(tables, *arguments):
        start(tables, *arguments)
        (getattr(tables, missed, None) or getattr(tables.inputs, missed)).watch = lambda _: None

    monkeypatch.setattr(Tables, "__init__", deafen)
    with pytest.raises(AssertionError, match="after patch"):
        follow(seed, scripts)


def test_one_pass_gives_the_tags_that_a_walk_for_each_would(scripts):
    inherited = 0
    for seed in SEEDS:
        source = News(random.Random(seed), scripts)
        facts = FactSet([*news.feeds(), *(fact for _ in range(40) for fact in source.some())])
        lineage = Lineage(facts, news.CONFIG)
        index, snapshot = lineage._node_index, Snapshot(lineage._builder.graph, NEVER - 1)
        walked = {
            (node, tag, step.doubt is None)
            for tag, starts in tagged_starts(snapshot, index.labels).items()
            for node, step in Walk(snapshot=snapshot, values_only=True).reach(starts).steps.items()
            if step.before or step.column
        }
        assert {(n, each["tag"], each["certain"]) for n in index.graph.nodes for each in index.inherited(n)} == walked
        inherited += len(walked)
    assert inherited > len(SEEDS)


def test_a_question_that_meets_too_many_permitted_flows_is_refused(monkeypatch):
    monkeypatch.setattr(permitted, "PERMITTED_LIMIT", 10)
    lineage, scope = Lineage(FactSet(shapes.acls(30))), QueryScope(now=shapes.NOW, include="permitted")
    near = lineage.graph(scope, ["topic:t5"], depth=1)
    assert ["seen", "permitted"] in [edge["evidence"] for edge in near["edges"]]
    with pytest.raises(BadQuestion, match="ACLs permit more than 10 flows"):
        lineage.graph(scope)


def steps_run(monkeypatch, size, some_news):
    facts = FactSet([*shapes.feeds(), *shapes.chain(size)])
    for number in range(size):
        facts.add_all(openlineage.facts_from([openlineage.event(inputs=[f"d.s.t{number}"], job=f"job{number}")]))
    lineage, keys, run = Lineage(facts), [], work.BuildStep.run
    facts.add_all(some_news)
    with monkeypatch.context() as counting:
        counting.setattr(work.BuildStep, "run", lambda step, key: (keys.append(key), run(step, key)))
        assert lineage.patch()
    return len(keys)


@pytest.mark.parametrize(
    "some_news",
    [
        list(shapes.application(1000, 1, 2)),
        list(shapes.application(1, 3, None)),
        list(openlineage.facts_from([openlineage.event(inputs=["d.s.t1"], job="job1", run=2, second=9)])),
    ],
    ids=["a client", "a flow", "a run"],
)
def test_the_work_for_news_does_not_grow_with_the_estate(monkeypatch, some_news):
    assert steps_run(monkeypatch, 10, some_news) == steps_run(monkeypatch, 100, some_news)


def under_one_user(monkeypatch, size):
    """The steps that a new client runs, and the clients that are identified again."""
    facts = FactSet(large_estate.estate(size, NOW, "everyone"))
    lineage, steps, clients = Lineage(facts), [], []
    run, identify = work.BuildStep.run, candidates._of_client
    facts.add_all(large_estate.newcomer(3, NOW, "everyone"))
    with monkeypatch.context() as counting:
        counting.setattr(work.BuildStep, "run", lambda step, key: (steps.append(key), run(step, key)))
        counting.setattr(candidates, "_of_client", lambda *given: (clients.append(given[2].name), identify(*given))[1])
        lineage.patch()
    assert outline(lineage) == outline(Lineage(facts))
    return len(steps), clients


def test_nor_does_it_under_a_shared_principal(monkeypatch):
    few, many = (under_one_user(monkeypatch, size) for size in (500, 1500))
    assert few == many
    assert few[1] == ["newcomer3x"]


SINKS = {
    "a note": {
        "connector.class": "io.confluent.connect.s3.S3SinkConnector",
        "partitioner.class": "org.example.Own",
    },
    "earlier names": {
        "connector.class": "com.snowflake.kafka.connector.SnowflakeSinkConnector",
        **{f"snowflake.{key}.name": "x" for key in ("url", "schema")},
        "snowflake.database.name": '"Shop"',
    },
    "columns from the schema": {
        "transforms": "flat",
        "transforms.flat.type": "org.apache.kafka.connect.transforms.Flatten$Value",
    },
}


@pytest.mark.parametrize("settings", SINKS.values(), ids=SINKS)
def test_a_sink_with_a_pattern_works_out_only_the_topic_that_changed(monkeypatch, settings):
    def written(*topics):
        return [shapes.use("team", "writer", Action.WRITE, topic) for topic in topics]

    def worked_out(some_news):
        facts.add_all(some_news)
        topics, work_out = [], sinks.Sink._work_out
        with monkeypatch.context() as counting:
            counting.setattr(sinks.Sink, "_work_out", lambda *a: (topics.append(a[1].name), work_out(*a))[1])
            lineage.patch()
        assert outline(lineage) == outline(Lineage(facts))
        return topics

    settings = settings | {"topics.regex": "[a-c]"}
    facts = FactSet([*shapes.feeds(), *written("a", "c"), *large_estate.sink("lake", NOW - HOUR, **settings)])
    lineage = Lineage(facts)
    assert worked_out(written("b")) == ["b"]
    assert worked_out(written("other")) == []
    record = json.dumps({"type": "record", "name": "R", "fields": [{"name": "email", "type": "string"}]})
    schema = [
        Statement.of("schemas:r", "a-value/1", TEXT, NOW, {"type": "AVRO", "text": record, "references": []}),
        Statement.of("schemas:r", "a-value", NEWEST, NOW, {"cluster": shapes.CLUSTER, "version": 1}),
    ]
    assert worked_out(schema) == ["a"]
    facts.discard(written("b")[0].key)
    assert worked_out([]) == []
    assert worked_out(large_estate.sink("lake", NOW, **settings, **{"tasks.max": "2"})) == ["a", "c"]


def test_a_repeat_from_another_address_changes_who_is_who():
    def use(client, action, topic, address):
        fact = shapes.use("team", client, action, topic)
        return Activity(fact.key, History(shapes.NOW, shapes.NOW), {(client, address): shapes.NOW})

    def applications():
        return sum(node["type"] == "application" for node in lineage.graph(QueryScope(now=shapes.NOW))["nodes"])

    facts = FactSet([use("rdkafka", Action.READ, "in", "x"), use("rdkafka", Action.WRITE, "out", "y")])
    lineage = Lineage(facts)
    assert applications() == 2
    facts.add(use("rdkafka", Action.WRITE, "out", "x"))
    lineage.patch()
    assert applications() == 1


def test_a_tool_in_an_applications_group_does_not_take_its_id():
    def node_id(*clients):
        deeds = ((Action.MEMBER, "billing"), (Action.READ, "orders"))
        facts = FactSet(shapes.use("team", client, *deed) for client in clients for deed in deeds)
        nodes = Lineage(facts, news.CONFIG).graph(QueryScope(now=shapes.NOW))["nodes"]
        return [node["id"] for node in nodes if node["client_ids"] == ["worker"]]

    assert node_id("tool", "worker") == node_id("worker") != []


def test_clients_that_a_tool_in_their_group_keeps_apart_each_get_an_id():
    clients = [("A", "tool"), ("ANONYMOUS", "sarama"), ("two", "sarama")]
    facts = FactSet(shapes.use(*client, Action.MEMBER, "billing") for client in clients)
    facts.add(shapes.use("two", "sarama", Action.WRITE, "orders"))
    members = [node.application for node in Lineage(facts, news.CONFIG)._builder.graph.nodes if node.application]
    principals = [principal for each in members if each.groups for principal in each.principals]
    assert sorted(principals) == [f"User:{user}" for user, _ in clients]


def test_a_question_waits_for_a_patch_that_is_half_done(monkeypatch):
    facts, seen, place = FactSet(shapes.feeds()), [], placement.place_process
    asker = threading.Thread(target=lambda: seen.append(lineage.graph(QueryScope(now=shapes.NOW))))

    def place_then_ask(tables, node_id):
        place(tables, node_id)
        if asker.ident is None:
            asker.start()
            asker.join(0.1)

    monkeypatch.setattr(placement, "place_process", place_then_ask)
    lineage = Lineage(facts)
    facts.add_all(shapes.chain(3))
    lineage.patch()
    asker.join()
    assert len(seen[0]["edges"]) == 6


def test_a_patch_that_fails_halfway_leaves_no_graph_to_ask(monkeypatch):
    monkeypatch.setattr(placement, "place_id", lambda *_: 1 / 0)
    facts = FactSet(shapes.feeds())
    lineage = Lineage(facts)
    facts.add_all(shapes.chain(3))
    with pytest.raises(ZeroDivisionError):
        lineage.patch()
    with pytest.raises(LineageError, match="being built again"):
        lineage.graph(QueryScope(now=shapes.NOW))
    with pytest.raises(NeedsRebuild):
        lineage.patch()


def test_every_question_takes_the_lock():
    public = {name: method for name, method in vars(Lineage).items() if not name.startswith("_")}
    assert [name for name, method in public.items() if not hasattr(method, "__wrapped__")] == ["patch"]
