"""The gate's four proofs, from heartbeats, audit events and listings."""

import pytest

from kafka_lineage.config import ApplicationRule, Config
from kafka_lineage.facts import FactSet
from kafka_lineage.facts.codec import decode_fact, encode_fact
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.sources.admin.statements import Acl
from kafka_lineage.sources.audit import name_limit
from kafka_lineage.times import DAY, HOUR, MINUTE, SECOND
from testbed import openlineage
from testbed.gate_simulation import heartbeat
from tests.support.cluster import END, Cluster, step, whole
from tests.support.log import START


def failing(gate):
    return {check["name"]: check["detail"] for check in gate["checks"] if not check["holds"]}


def blocks(gate, code, *words):
    assert gate["verdict"] == "unknown"
    [blocker] = gate["blockers"]
    assert blocker["code"] == code
    assert [word for word in words if word not in blocker["message"]] == []


def test_a_pass_shows_its_four_proofs_and_its_period():
    gate = whole((1, 2)).beats(100, role="controller").gate()
    assert (gate["verdict"], failing(gate)) == ("unused", {})
    assert [check["name"] for check in gate["checks"]] == ["watched", "audited", "caught-up", "quiet"]
    assert gate["period"] == {"from": "2026-01-05T01:00:00Z", "to": "2026-01-05T06:00:00Z"}


@pytest.mark.parametrize("roles", [("broker", "controller"), (None, None)])
def test_a_controller_does_not_stand_in_for_a_broker(roles):
    cluster = Cluster().polls((1, 2)).beats(1, role=roles[0]).beats(100, role=roles[1])
    blocks(cluster.gate(), "brokers-unwatched", "broker 2", "never heard")


def test_a_broker_without_the_plugin_blocks_while_it_is_restarting():
    cluster = Cluster().polls((1, 2), end=END - 2 * MINUTE).polls((1,), start=END - MINUTE).beats(1, role=None)
    blocks(cluster.gate(), "brokers-unwatched", "broker 2")


@pytest.mark.parametrize("role", ["broker", None])
def test_a_late_rollout_blocks_until_it_leaves_the_period(role):
    cluster = Cluster().polls((1, 2)).beats(1, role=role).beats(2, start=3 * HOUR, role=role)
    blocks(cluster.gate(), "brokers-unwatched", "broker 2", "03:00:00")
    assert cluster.gate(since="2h")["verdict"] == "unused"
    accepted = cluster.gate(accept=("brokers-unwatched",))
    assert (accepted["verdict"], accepted["checks"][0]["holds"], accepted["checks"][0]["accepted"]) == (
        "unused",
        False,
        True,
    )


def test_hours_without_the_released_plugin_block():
    cluster = (
        Cluster().polls((1, 2)).beats(1, role=None).beats(2, end=2 * HOUR, role=None).beats(2, 4 * HOUR, role=None)
    )
    blocks(cluster.gate(), "brokers-unwatched", "broker 2")


def test_a_pause_of_a_second_blocks_even_when_it_is_weeks_old():
    cluster = Cluster().polls((1,)).beats(1, end=2 * HOUR).beats(1, 2 * HOUR + SECOND)
    assert cluster.gate()["verdict"] == "unused"
    cluster.beats(1, 2 * HOUR, 2 * HOUR + SECOND, on=False)
    cluster.audit([heartbeat(START + 20 * DAY, 1, "broker", START + 2 * HOUR + SECOND)], 20 * DAY)
    blocks(cluster.gate(), "brokers-unwatched", "switched off on broker 1")


def test_a_plugin_that_is_switched_off_keeps_no_feed_alive():
    cluster = Cluster().polls((1,)).beats(1, end=2 * HOUR).beats(1, 2 * HOUR, on=False)
    assert {blocker["code"] for blocker in cluster.gate()["blockers"]} == {"brokers-unwatched", "feed-silent"}


def test_a_broker_that_was_down_or_is_gone_hides_nobody():
    cluster = Cluster().polls((1, 2, 3), end=2 * HOUR).polls((1,), 2 * HOUR + MINUTE, 3 * HOUR)
    cluster.polls((1, 2), 3 * HOUR + MINUTE, 4 * HOUR).polls((1, 2), start=5 * HOUR)
    cluster.beats(1).beats(2, end=2 * HOUR).beats(2, 3 * HOUR + MINUTE).beats(3, end=2 * HOUR)
    gate = cluster.gate()
    assert (gate["verdict"], "Nothing polled it for 59 min" in gate["checks"][0]["detail"]) == ("unused", True)


@pytest.mark.parametrize(("pause", "verdict"), [(3 * MINUTE, "unused"), (30 * MINUTE, "unknown")])
def test_while_nothing_polls_only_a_short_pause_is_a_restart(pause, verdict):
    cluster = Cluster().polls((1, 2), end=2 * HOUR).polls((1, 2), start=4 * HOUR).beats(1)
    gate = cluster.beats(2, end=3 * HOUR).beats(2, 3 * HOUR + pause).gate()
    assert (gate["verdict"], "broker 2" in failing(gate).get("watched", "")) == (verdict, verdict == "unknown")


@pytest.mark.parametrize(("absent", "verdict"), [(2 * MINUTE, "unknown"), (20 * MINUTE, "unused")])
def test_a_broker_that_was_restarting_at_the_first_poll_may_have_run_before(absent, verdict):
    cluster = Cluster().polls((1,), 4 * HOUR, 4 * HOUR + absent - MINUTE).polls((1, 2), 4 * HOUR + absent)
    gate = cluster.beats(1).beats(2, 4 * HOUR + absent).gate()
    assert (gate["verdict"], "broker 2" in failing(gate).get("watched", "")) == (verdict, verdict == "unknown")


def test_heartbeats_from_a_clock_that_runs_ahead_vouch_for_no_later_time():
    cluster = Cluster().polls((1, 2)).beats(1).beats(2, end=END - 20 * MINUTE, ahead=30 * MINUTE)
    blocks(cluster.gate(), "broker-silent", "broker 2", "05:40:00")


def test_files_of_the_plugin_need_one_listing_of_the_brokers():
    cluster = Cluster().beats(1).does(0, "Produce", "legacy")
    blocks(cluster.gate(live=False), "brokers-unlisted", "kafka://")
    assert cluster.polls((1,), start=END).gate()["verdict"] == "unused"
    blocks(Cluster().beats(1).polls((1, 2), start=END).gate(), "brokers-unwatched", "broker 2")


def test_what_the_release_stored_proves_the_brokers_once_their_ids_are_known():
    cluster = Cluster().polls((1,), end=END - MINUTE, ids=False).beats(1, role=None).beats(100, role=None)
    blocks(cluster.gate(), "brokers-unlisted", "broker-1:9092")
    gate = cluster.polls((1,), start=END).gate()
    assert (gate["verdict"], "An older plugin ran on 1" in gate["checks"][0]["detail"]) == ("unused", True)


def test_stored_facts_give_the_same_gate():
    cluster = (
        Cluster().polls((1, 2), end=HOUR).polls((1, 2), 2 * HOUR, ends={"other": step(3 * HOUR)}).beats(1, ahead=MINUTE)
    )
    before = cluster.beats(2, on=False).gate()
    cluster.facts = FactSet(decode_fact(encode_fact(fact)) for fact in cluster.facts)
    assert (cluster.gate(), set(failing(before))) == (before, {"watched", "audited"})


def test_growth_with_no_known_writer_is_use():
    gate = whole(ends={"legacy": step(3 * HOUR)}).gate(accept=("writes-unaudited",))
    assert (gate["verdict"], gate["users"]) == ("used", [])
    assert "It grew" in failing(gate)["quiet"]


def test_growth_while_the_collector_was_stopped_is_use():
    cluster = Cluster().beats(1).polls((1,), end=2 * HOUR).polls((1,), 4 * HOUR, ends={"legacy": step(0)})
    assert cluster.gate()["verdict"] == "used"


def test_an_ignored_writer_explains_only_the_growth_near_its_writes():
    def gate(grew):
        return whole(ends={"legacy": step(grew)}).does(2 * HOUR, "Produce", "legacy").gate(ignore=("app",))

    assert [gate(time)["verdict"] for time in (2 * HOUR + 15 * MINUTE, 5 * HOUR)] == ["unused", "used"]


@pytest.mark.parametrize(("dated", "verdict"), [(END - HOUR, "used"), (-DAY, "unknown"), (END + 900 * DAY, "unknown")])
def test_one_look_at_a_cluster_goes_by_the_newest_record(dated, verdict):
    assert Cluster().polls((1,), start=END, newest_records={"legacy": START + dated}).gate()["verdict"] == verdict


def test_offsets_show_that_the_log_leaves_out_another_topic_or_group():
    blocks(whole(ends={"other": step(3 * HOUR)}).gate(), "writes-unaudited", "other")
    cluster = whole(commits={("billing", "other"): step(3 * HOUR)})
    cluster.does(3 * HOUR, "FetchConsumer", "other", "bystander").does(
        3 * HOUR, "Heartbeat", "g", "bystander", kind="Group"
    )
    blocks(cluster.gate(), "reads-unaudited", "billing on other")
    cluster.does(3 * HOUR, "OffsetCommit", "billing", kind="Group").does(3 * HOUR, "OffsetCommit", "other")
    assert cluster.gate()["verdict"] == "unused"


def test_a_tool_rule_does_not_excuse_clients_merged_past_the_limit_of_names(monkeypatch):
    monkeypatch.setattr(name_limit, "NAMES_PER_PRINCIPAL", 3)
    config = Config(applications=(ApplicationRule(name="browser", principal="User:ui", tool=True),))
    cluster = whole()
    for name in "abc":
        cluster.does(2 * HOUR, "FetchConsumer", "legacy", "ui", f"browser-{name}")
    assert cluster.gate(config)["verdict"] == "unused"
    cluster.does(3 * HOUR, "FetchConsumer", "legacy", "ui", "billing")
    assert cluster.gate(config)["verdict"] == "used"
    assert cluster.gate(config, accept=("too-many-names",))["verdict"] == "unused"


def test_a_reader_dated_ahead_of_the_clock_counts():
    cluster = whole(acls=[Acl("User:app", "*", "TOPIC", "LITERAL", "legacy", "READ", "ALLOW")])
    cluster.does(END + 20 * MINUTE, "FetchConsumer", "legacy")
    assert [user["name"] for user in cluster.gate()["users"]] == ["app"]
    lineage = Lineage(cluster.facts)
    answer = lineage.impact(cluster.scope(), "topic:legacy")
    assert ([hit["node"]["name"] for hit in answer["affected"]], answer["warnings"][0]["code"]) == (
        ["app"],
        "clock-ahead",
    )
    assert [row["finding"] for row in lineage.report(cluster.scope(), "grants")["rows"]] == ["needed"]


def test_a_loss_dated_ahead_of_the_clock_blocks():
    line = heartbeat(START + END + 5 * SECOND, 1, "broker", START, dropped=3)
    blocks(whole().audit([line]).gate(), "audit-dropped", "broker 1")


def test_a_warning_that_nobody_has_listed_as_harmless_blocks():
    blocks(whole().gate(warnings=({"code": "brand-new", "message": "Something."},)), "brand-new")


@pytest.mark.parametrize(
    ("nodes", "grows", "removes"), [((1,), END * 2, True), ((1, 2), END * 2, False), ((1,), 3 * HOUR, False)]
)
def test_grants_are_removed_on_the_same_proofs(nodes, grows, removes):
    acl = Acl("User:old", "*", "TOPIC", "LITERAL", "legacy", "READ", "ALLOW")
    cluster = Cluster().beats(1).polls(nodes, acls=[acl], ends={"other": step(grows)})
    [row] = Lineage(cluster.facts).report(cluster.scope(), "grants")["rows"]
    assert bool(row["command"]) == removes


@pytest.mark.parametrize("address", ["kafka://null:-1", "kafka://${BROKERS}", "kafka", "kafka://balancer:9092"])
def test_a_job_that_reads_the_name_at_an_address_of_no_known_cluster_is_a_user(address):
    cluster, second = whole(), (START + 3 * HOUR - openlineage.NOON) / SECOND
    run = openlineage.event(inputs=[openlineage.dataset("legacy", address)], second=second)
    cluster.facts.add_all(openlineage.facts_from([run]))
    lineage = Lineage(cluster.facts)

    def verdict(topic, *ignore, **options):
        asked = GateOptions(ignore=ignore)
        return lineage.impact(cluster.scope(**options), f"topic:{topic}@c1", gate=asked)["gate"]["verdict"]

    assert verdict("legacy") == "used"
    assert verdict("legacy", "etl") == verdict("legacy", since="1h") == verdict("other") == "unused"
