import random
from functools import cache

import pytest

from kafka_lineage.config import ApplicationRule, Config, Label
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History, Statement
from kafka_lineage.identity import series
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions, QueryScope
from kafka_lineage.times import DAY, HOUR, MINUTE, format_time
from testbed import openlineage as ol
from testbed.churn import FORMS, POD_LETTERS, START, audited, consumes, hourly, job_run, listed, stamp

NOW = QueryScope(now=START + 100 * DAY)
PROCESSES = {
    "Airflow's pods": ["etl-load-orders-…"],
    "A DaemonSet's pods": ["log-shipper-…"],
    "Groups with an epoch": ["report-…"],
    "Groups with a hex suffix": ["report-…"],
    "Groups that only a poll lists": ["report-…"],
    "Spark's checkpoint groups": ["spark-kafka-source-*-…"],
    "A job name with a time": ["etl.load_…"],
    "A job name with a counter": ["etl-run-…"],
    "Dated paths": ["dump", "sales/…", "sum"],
    "Job names and dated paths": ["dump_…", "sales/…", "clean_…", "clean/…", "sum_…"],
}


@cache
def runs_of(form):
    return list(hourly(FORMS[form], 30))


def facts_of(runs):
    return FactSet(fact for run in runs for fact in run)


def nodes(lineage):
    return {node["name"]: node for node in lineage.graph(NOW)["nodes"] if node["type"] != "topic"}


def reached(lineage, topic):
    hits = lineage.impact(NOW, f"topic:{topic}")["affected"]
    return {hit["node"]["name"]: hit["certain"] for hit in hits if hit["node"]["type"] == "topic"}


def flows(time, name, source="orders", target="totals", **options):
    return audited(time, (name, "FetchConsumer", source), (name, "Produce", target), **options)


@pytest.mark.parametrize("form", FORMS)
def test_an_hourly_job_leaves_a_handful_of_nodes_after_40_days(form):
    lineage = Lineage(facts_of(hourly(FORMS[form], 40 * 24)))
    graph = lineage.graph(QueryScope(now=NOW.now, include="removed,denied"))
    found = {node["name"]: node for node in graph["nodes"] if node["type"] != "topic"}
    assert sorted(found) == sorted(PROCESSES[form])
    assert all("a series of 960 " in node["notes"][0] for name, node in found.items() if "…" in name)
    assert reached(lineage, "orders") == ({} if "poll" in form else {"totals": True})


@pytest.mark.parametrize("form", FORMS)
def test_a_run_s_id_name_and_labels_lead_to_its_series(form):
    facts = facts_of(runs_of(form)[:3])
    early = Lineage(facts)
    before = {name: node for name, node in nodes(early).items() if ": " not in name and name not in PROCESSES[form]}
    assert len(before) >= 3
    for node in before.values():
        facts.add(
            Statement.of("labels", node["id"], "labels", START, {"owner": "ana", "tags": [], "description": None})
        )
    facts.add_all(facts_of(runs_of(form)[3:]))
    lineage = Lineage(facts)
    for name, node in before.items():
        for text in (node["id"], name, f"{node['type']}:{name}@{node['namespace']}"):
            found = lineage.details(NOW, text)
            assert (found["name"] in PROCESSES[form], found["owner"]) == (True, "ana"), text


@pytest.mark.parametrize("form", FORMS)
def test_each_run_is_patched_in_and_no_later_one_shows_in_a_diff(form):
    facts = facts_of(runs_of(form)[:1])
    lineage = Lineage(facts)
    for run in runs_of(form)[1:]:
        facts.add_all(run)
        lineage.patch()
    assert lineage.graph(NOW) == Lineage(facts).graph(NOW)
    added = lineage.diff(NOW, format_time(START + 2 * HOUR))["added"]
    assert added == {"nodes": [], "edges": []}


@pytest.mark.parametrize("form", FORMS)
def test_a_series_is_forgotten_with_all_its_runs(form):
    facts = facts_of(runs_of(form))
    name = next(name for name in PROCESSES[form] if "…" in name)
    facts.add_all(Lineage(facts).forget_node(name, START + 9 * DAY, "ana")[0])
    left = nodes(Lineage(facts))
    assert [each for each in left if each.startswith(name.partition("…")[0])] == []


def test_it_has_the_requests_the_schedule_and_the_runs_of_all():
    details = Lineage(facts_of(runs_of("Airflow's pods"))).details(NOW, "etl-load-orders-…")
    assert (details["schedule"], details["outputs"][0]["edge"]["requests"]) == ("every 1 h", 60)
    details = Lineage(facts_of(runs_of("A job name with a time"))).details(NOW, "etl.load_…")
    assert [run["started"] for run in details["details"]["runs"]][:2] == [
        format_time(START + h * HOUR) for h in (29, 28)
    ]


def fleet(life, pause, topic=lambda _: "orders"):
    return facts_of(
        audited(START + n * pause, *consumes(f"consumer-shop-{n}-1", f"shop-{n}", topic(n)), life=life)
        for n in range(30)
    )


@pytest.mark.parametrize(
    "facts",
    [
        pytest.param(lambda: fleet(20 * DAY, DAY), id="rolled out one a day"),
        pytest.param(lambda: fleet(3 * HOUR, MINUTE), id="in a short log"),
        pytest.param(lambda: fleet(0, 10 * MINUTE), id="each seen once"),
        pytest.param(lambda: fleet(MINUTE, DAY, lambda n: f"t{n}"), id="each with its own topic"),
        pytest.param(lambda: facts_of(listed(START, f"shop-{n}") for n in range(30)), id="in one poll"),
        pytest.param(
            lambda: facts_of(job_run(START + n * 10 * MINUTE, f"dag.step_{n}", ["d.s.a"], []) for n in range(30)),
            id="the steps of one run",
        ),
    ],
)
def test_a_fleet_of_numbered_services_stays_apart(facts):
    assert len([node for node in nodes(Lineage(facts())).values() if node["type"] != "dataset"]) == 30


def test_a_cron_job_s_pods_are_one_series_though_many_of_their_suffixes_hold_no_digit():
    def pod(time, dice):
        return flows(time, f"report-{time // MINUTE}-{''.join(dice.choices(POD_LETTERS, k=5))}")

    (node,) = nodes(Lineage(facts_of(hourly(pod, 100)))).values()
    assert node["name"] == "report-…"
    assert "series of 100 " in node["notes"][0]


def test_a_name_that_lives_on_leaves_the_series():
    facts = facts_of([*runs_of("Airflow's pods"), flows(START, "etl-load-orders-backfill")])
    lineage = Lineage(facts)
    assert len(nodes(lineage)) == 1
    facts.add_all(flows(START + DAY, "etl-load-orders-backfill"))
    lineage.patch()
    assert sorted(nodes(lineage)) == ["etl-load-orders-backfill", "etl-load-orders-…"]


def test_a_failed_run_and_parallel_workers_belong_to_it_and_a_run_with_another_flow_does_not():
    workers = [flows(START + hour * HOUR, f"etl-{hour:04}w{worker}") for hour in range(6) for worker in range(3)]
    failed = audited(START + 7 * HOUR, ("etl-0007w0", "FetchConsumer", "orders"))
    lineage = Lineage(facts_of([*workers, failed, flows(START + 8 * HOUR, "etl-0008w0", "secrets")]))
    assert sorted(nodes(lineage)) == ["etl-0008w0", "etl-…"]
    assert "series of 19 " in nodes(lineage)["etl-…"]["notes"][0]


def test_two_jobs_with_one_form_of_name_stay_two_and_the_first_keeps_its_id():
    facts = facts_of(audited(START + n * HOUR, (f"task-{n:05}a", "FetchConsumer", "a")) for n in range(6))
    first = nodes(Lineage(facts))["task-…"]["id"]
    facts.add_all(facts_of(audited(START + n * HOUR, (f"task-{n:05}b", "Produce", "b")) for n in range(9, 15)))
    lineage = Lineage(facts)
    assert sorted(nodes(lineage)) == ["task-…(1)", "task-…(2)"]
    assert lineage.details(NOW, first)["name"] == "task-…(1)"
    assert reached(lineage, "a") == {"b": False}


def test_a_group_that_two_principals_use_keeps_its_name_and_so_its_path():
    def run(time):
        reader = audited(time, ("r", "Heartbeat", f"g-{time}x"), ("r", "FetchConsumer", "a"), user=f"reader{time}")
        return [*reader, *audited(time, (f"w{time}x", "TxnOffsetCommit", f"g-{time}x"), (f"w{time}x", "Produce", "b"))]

    assert reached(Lineage(facts_of(run(START + n * HOUR) for n in range(8))), "a") == {"b": True}


def test_rules_and_labels_match_as_before():
    facts = facts_of(runs_of("Groups with an epoch"))
    rule = ApplicationRule(name="reports", group="report-17*")
    assert list(nodes(Lineage(facts, Config(applications=(rule,))))) == ["reports"]
    label = Label(match="application:report-*", owner="ana")
    assert nodes(Lineage(facts, Config(labels=(label,))))["report-…"]["owner"] == "ana"


def test_dated_topics_are_never_joined():
    runs = [job_run(t, "dump", [], [ol.topic(stamp(t, "t-%Y%m%d"))]) for t in range(START, START + 9 * DAY, DAY)]
    assert len(Lineage(facts_of(runs)).graph(NOW)["nodes"]) == 10


def test_the_gate_names_a_listed_series_once_and_can_excuse_it():
    polls = Activity(ActivityKey("c1", "", "", Action.FEED, "admin"), History.of(range(START, START + 2 * DAY, MINUTE)))
    facts = facts_of([*runs_of("Groups that only a poll lists"), [polls]])

    def gate(**options):
        scope = QueryScope(now=START + 2 * DAY, live=True)
        return Lineage(facts).impact(scope, "orders", gate=GateOptions(**options))["gate"]

    assert (gate()["verdict"], [user["name"] for user in gate()["users"]]) == ("used", ["report-…"])
    assert gate(ignore=("report-*",))["verdict"] == "unknown"
    facts.add_all(Lineage(facts).forget_node("report-…", START + 2 * DAY, "ana")[0])
    assert gate()["verdict"] == "unknown"
    assert "forgotten" in [blocker["code"] for blocker in gate()["blockers"]]


def tenants(dice):
    """Pipelines whose names differ in little, and whose runs sometimes stop early."""
    layout = dice.choice(["{step}/{tenant}/{day}", "{step}/{day}/{tenant}", "{step}/{tenant}-{run}", "{step}/{run}"])
    names = dice.choice([["1", "2"], ["1001", "1002"], ["a1b2c3", "d4e5f6"]])
    for hour in range(14):
        time, tenant = START + hour * HOUR, dice.choice(names)
        run = dice.randbytes(5).hex()
        where = {"tenant": tenant, "day": stamp(time, "%Y/%m/%d/%H"), "run": run}
        stages = [ol.dataset(layout.format(step=step, **where), "s3://lake") for step in "xyz"]
        ends = [ol.topic(f"in{tenant}"), *stages, ol.topic(f"out{tenant}")]
        for step in range(dice.choice([4, 4, 4, 2])):
            yield job_run(time + step * MINUTE, f"step-{'abcd'[step]}-{run}", [ends[step]], [ends[step + 1]])
        yield audited(
            time,
            *consumes(f"job-{run}-consumer", f"g-{run}", f"in{tenant}"),
            (f"job-{run}-producer", "Produce", f"log{tenant}"),
        )


@pytest.mark.parametrize("seed", range(12))
def test_a_series_neither_invents_nor_loses_a_path(seed, monkeypatch):
    def paths():
        lineage = Lineage(facts)
        topics = [node for node in lineage.graph(NOW)["nodes"] if node["type"] == "topic"]
        hits = {topic["id"]: lineage.impact(NOW, topic["id"])["affected"] for topic in topics}
        found = {
            (k, h["node"]["id"])
            for k, each in hits.items()
            for h in each
            if h["certain"] and h["node"]["type"] == "topic"
        }
        return found, len(nodes(lineage))

    facts = facts_of(tenants(random.Random(seed)))
    joined, fewer = paths()
    monkeypatch.setattr(series, "TIME_NEEDED", 999 * DAY)
    apart, more = paths()
    assert (joined, fewer < more) == (apart, True)


def two_jobs(client_id, later=0, user="etl"):
    """Their groups have one form, and nothing in Confluent's log says which group fetched what."""
    dice = random.Random(1)
    for hour in range(14):
        for time, source, target in ((START + hour * HOUR, "a", "x"), (START + hour * HOUR + later, "b", "y")):
            group = f"report-{dice.randbytes(4).hex()}"
            yield audited(time, *consumes(client_id, group, source), (client_id, "Produce", target), user=user)


@pytest.mark.parametrize("later", [0, 30 * MINUTE])
@pytest.mark.parametrize("client_id", ["rdkafka", "my-app", "kafka-consumer-in", "consumer-other-1"])
def test_groups_that_may_be_two_jobs_make_no_path_certain(client_id, later):
    lineage = Lineage(facts_of(two_jobs(client_id, later)))
    assert reached(lineage, "a") == reached(lineage, "b") == {"x": False, "y": False}
    details = lineage.details(NOW, "report-…")
    assert any("may be of several jobs" in note for note in details["notes"])


def test_a_principal_that_is_named_after_such_groups_settles_it():
    assert reached(Lineage(facts_of(two_jobs("rdkafka", user="svc-report"))), "a") == {"x": True, "y": True}
