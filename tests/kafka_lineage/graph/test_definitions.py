"""The graph's side of the interpreters' contract, with findings made by hand."""

import msgspec
import pytest

from kafka_lineage.config import Config
from kafka_lineage.definitions import Claim, ColumnLink, Definition, Description, Field, Flow, Ref
from kafka_lineage.errors import BadQuestion
from kafka_lineage.times import HOUR, SECOND
from tests.support.definitions import interpret_only_with
from tests.support.log import START, Log, scope


@pytest.fixture
def log():
    log = Log()
    log.watched(0, 3 * HOUR)
    return log


@pytest.fixture
def findings(monkeypatch):
    found = []
    interpret_only_with(monkeypatch, lambda *_: found)
    return found


def topic(name, namespace=""):
    return Ref("topic", namespace, name)


def process(name, reads, writes, type="connector", **more):
    flows = ([Flow(topic(ref) if isinstance(ref, str) else ref) for ref in refs] for refs in (reads, writes))
    reads, writes = map(tuple, flows)
    return Definition(
        type=type, name=name, system="s", reads=reads, writes=writes, claims=(Claim("connector", name),), **more
    )


def test_a_deleted_connector_leaves_at_once_whatever_straggles_in(log, findings):
    log.client("connect", "connector-consumer-sink-0").reads("a", [0, HOUR + 2 * SECOND])
    seen_id = log.ask().nodes()["sink"]["id"]
    findings.append(process("sink", ["a"], [], until=START + HOUR))
    ask = log.ask()
    assert "sink" not in ask.nodes(at=HOUR)
    assert "sink" not in ask.nodes()
    assert ask.edges(at=HOUR - 1)["a", "sink"]["evidence"] == ["seen", "declared"]
    assert ask.nodes(include="removed")["sink"]["id"] == seen_id


def test_since_never_drops_a_current_declaration(log, findings):
    findings.append(process("sink", ["a"], []))
    assert log.ask().edges(since="1m")["a", "sink"]["state"] == "idle"


def test_what_a_pattern_leads_to_appears_no_sooner_than_its_topic(log, findings):
    log.client("app").writes("late", HOUR)
    table = Ref("dataset", "s3://b", "late-table")
    reads, routes = (Flow(topic("late"), by_pattern=True),), ((topic("late"), table),)
    findings.append(
        Definition(type="connector", name="sink", system="s", reads=reads, writes=(Flow(table),), routes=routes)
    )
    assert log.ask().flows(at=HOUR - 1) == set()
    assert log.ask().flows() == {("app", "late"), ("late", "sink"), ("sink", "late-table")}


def test_routes_are_followed_and_what_was_only_observed_is_uncertain(log, findings):
    findings.append(process("copy", "ab", "xy", routes=((topic("a"), topic("x")), (topic("b"), topic("y")))))
    log.client("connect", "connector-producer-copy-0").writes("z")
    ask = log.ask()
    assert ask.affected("a") == {"copy": True, "x": True, "z": False}
    assert ask.affected("y", upstream=True) == {"copy": True, "b": True}
    assert {node["name"] for node in ask.lineage.graph(scope(), ["x"])["nodes"]} == {"a", "copy", "x"}


def test_any_list_of_a_clusters_brokers_names_it_and_a_placeholder_names_none(log, findings):
    spellings = {"B": "kafka://b2:9092,SASL_SSL://B1:9092", "C": "kafka://other:9092", "D": "kafka://null:-1"}
    findings.append(process("A", [], [topic("orders", "kafka://b1:9092")], "job"))
    findings += [process(name, [topic("orders", namespace)], [], "job") for name, namespace in spellings.items()]
    config = msgspec.convert({"clusters": [{"alias": "prod", "brokers": ["b1:9092", "b2:9092"]}]}, Config)
    ask = log.ask(config)
    assert ask.affected("orders@prod") == {"B": True, "orders": False, "C": False}
    hits = ask.lineage.impact(scope(), "A")["affected"]
    assert [hit["node"]["name"] for hit in hits if hit["certain"]] == ["orders", "B"]
    assert "unresolved" in ask.lineage.details(scope(), "topic:orders@kafka://null:-1")["notes"][0]


def test_a_topic_on_brokers_that_may_be_ours_is_not_merged_and_not_missed(log, findings):
    log.client("a").writes("orders")
    findings.append(process("spark", [topic("orders", "kafka://b1:9092")], [], "job"))
    assert log.ask().affected("a")["spark"] is False


@pytest.fixture
def columns(log, findings):
    def mapping(name, source, target, *links):
        made = tuple(ColumnLink(topic(source), a, topic(target), b, *more) for a, b, *more in links)
        return process(name, [source], [target], columns=made, columns_known=frozenset([topic(target)]))

    findings += [
        Description(ref=topic("users"), fields=tuple(map(Field, ["id", "email", "address.city"]))),
        mapping("wrap", "users", "wrapped", ("*", "after.*")),
        mapping("pick", "wrapped", "contacts", ("AFTER.EMAIL", "MAIL"), ("AFTER.ADDRESS", "MAIL", "indirect")),
        mapping("strip", "users", "safe", ("*", "*", "direct", ("email",))),
    ]
    log.client("mailer").reads("contacts").writes("sent")
    return log


def test_impact_follows_a_column_until_a_step_is_opaque(columns):
    ask = columns.ask()
    certain = dict.fromkeys(["wrap", "wrapped", "pick", "contacts"], True)
    assert ask.affected("users", column="email") == certain | {"mailer": False, "sent": False}
    assert ask.affected("users", column="id") == dict.fromkeys(["wrap", "wrapped", "strip", "safe"], True)
    assert ask.affected("users", column="city")["contacts"] is True
    hits = ask.lineage.impact(scope(), "contacts", upstream=True, column="mail")["affected"]
    assert hits[-1]["columns"] == ["ADDRESS", "EMAIL"]


def test_a_querys_own_repartition_topic_does_not_blur_its_columns(columns):
    columns.client("connect", "connector-consumer-strip-0").reads("_confluent-ksql-x-repartition")
    columns.client("connect", "connector-producer-strip-0").writes("_confluent-ksql-x-repartition")
    assert "safe" not in columns.ask().affected("users", column="email")


def test_a_table_leaves_with_the_only_connector_that_named_it(log, findings):
    findings.append(process("sink", ["a"], [Ref("dataset", "s3://b", "a")], until=START + HOUR))
    log.client("app").writes("a")
    assert sorted(node["type"] for node in log.ask().graph()["nodes"]) == ["application", "topic"]


def test_a_mistyped_column_is_an_error(columns):
    with pytest.raises(BadQuestion, match="it has id, email"):
        columns.ask().affected("users", column="emial")


def test_the_graph_spells_out_wildcards(columns):
    graph = columns.ask().graph(include="columns")
    pairs = {(link["source"]["column"], link["target"]["column"]) for link in graph["columns"]}
    assert {("email", "AFTER.EMAIL"), ("id", "id"), ("AFTER.EMAIL", "MAIL")} <= pairs
    assert ("email", "email") not in pairs


def test_sensitive_tells_carries_from_may_carry(columns):
    findings = {row["name"]: row["finding"] for row in columns.ask().rows("sensitive", column="*email*")}
    assert (findings["contacts"], findings["mailer"], findings["sent"]) == ("carries", "carries", "may carry")
    assert "safe" not in findings


def test_a_columns_tag_flows_along_the_column_and_says_where_from(columns):
    ask = columns.ask(msgspec.convert({"labels": [{"match": "users", "column": "email", "tags": ["pii"]}]}, Config))
    assert (ask.nodes()["contacts"]["tags"], ask.nodes()["safe"]["tags"]) == (["pii"], [])
    [tag] = ask.lineage.details(scope(), "contacts")["inherited_tags"]
    assert (tag["origin_name"], tag["columns"]) == ("users", ["MAIL"])


def test_sensitive_includes_a_removed_sink(columns, findings):
    findings.append(process("old-sink", ["users"], ["archive"], until=START + HOUR))
    states = {row["name"]: row["state"] for row in columns.ask().rows("sensitive", column="email")}
    assert states["old-sink"] == "removed"
    assert "archive" in states


def test_diff_lists_a_jobs_change_of_outcome_and_not_each_run(log, findings):
    for minute, status in enumerate(["RUNNING", "COMPLETE", "RUNNING", "COMPLETE", "RUNNING", "FAIL"], 1):
        since = START + minute * 60 * SECOND
        findings.append(process("etl", ["a"], [], "job", since=since, until=since + 60 * SECOND, status=status))
    changed = log.ask().lineage.diff(scope(), "3h")["changed"]
    assert [(change["before"], change["after"]) for change in changed] == [("COMPLETE", "FAIL")]


def test_diff_lists_settings_state_and_schema_in_time_order(log, findings):
    one, two = START + HOUR, START + 2 * HOUR
    findings += [
        process("sink", ["a"], [], until=two, status="RUNNING", settings={"tasks.max": "1", "same": "x"}),
        process("sink", ["a"], [], since=two, status="FAILED", settings={"tasks.max": "2", "same": "x"}),
        Description(ref=topic("a"), until=one, schema_version="1", fields=(Field("id"), Field("mail"))),
        Description(ref=topic("a"), since=one, schema_version="2", fields=(Field("id"),)),
    ]
    assert [(c["what"], c["before"], c["after"]) for c in log.ask().lineage.diff(scope(), "3h")["changed"]] == [
        ("schema", {"version": "1", "fields": ["mail"]}, {"version": "2", "fields": []}),
        ("settings", {"tasks.max": "1"}, {"tasks.max": "2"}),
        ("state", "RUNNING", "FAILED"),
    ]
