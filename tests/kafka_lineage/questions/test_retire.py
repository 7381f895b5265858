"""`retire` and `coverage`."""

import re
import shlex

import pytest

from kafka_lineage.errors import BadQuestion
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.retire_plan import plan_for
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.sources.admin.statements import Acl
from kafka_lineage.times import DAY, HOUR, MINUTE
from tests.support.cluster import END, Cluster, step, whole
from tests.support.log import START

READER = Acl("User:billing", "*", "TOPIC", "PREFIXED", "orders", "READ", "ALLOW")


def retire(cluster, topic="orders.v1"):
    answer = Lineage(cluster.facts).retire(cluster.scope(), topic, GateOptions())
    return answer, {each["name"]: each["commands"] for each in answer["plan"]}


def denial(operation):
    return Acl("User:*", "*", "TOPIC", "LITERAL", "orders.v1", operation, "DENY")


def test_one_look_tells_the_newest_record_the_groups_and_the_acls():
    told = {"ends": {"orders.v1": lambda _: 9}, "commits": {("billing", "orders.v1"): lambda _: 7}}
    newest = {"orders.v1": START - DAY}
    answer, plan = retire(Cluster().polls((1,), END, acls=[READER], authorizer=True, newest_records=newest, **told))
    assert (answer["newest_record"], answer["last_write"]) == ("2026-01-04T00:00:00Z", None)
    assert answer["groups"] == [{"group": "billing", "last_commit": None, "lag": 2, "members": 0}]
    assert [acl["principal"] for acl in answer["acls"]] == ["User:billing"]
    assert list(plan) == ["deny", "wait", "delete", "undo"]
    assert plan["undo"] == [plan["deny"][0].replace("--add", "--remove --force")]


def test_a_last_commit_comes_from_the_polls_or_the_audit_log():
    cluster = whole(commits={("polled", "orders.v1"): step(2 * HOUR)})
    cluster.does(3 * HOUR, "OffsetCommit", "logged", client_id="billing", kind="Group")
    cluster.does(3 * HOUR, "OffsetCommit", "orders.v1", client_id="billing")
    answer, _ = retire(cluster)
    commits = {each["group"]: each["last_commit"] for each in answer["groups"]}
    assert commits == {"logged": "2026-01-05T03:00:00Z", "polled": "2026-01-05T02:00:00Z"}
    assert answer["never_written"]


def test_with_no_authorizer_nothing_is_denied():
    assert list(retire(Cluster().polls((1,), END, authorizer=False))[1]) == ["wait", "delete"]


def test_a_first_acl_comes_with_a_way_to_keep_the_topic_in_view():
    _, plan = retire(Cluster().polls((1,), END, authorizer=True))
    assert plan["undo"] == [each.replace("--add", "--remove --force") for each in plan["deny"] + plan["keep-visible"]]


def test_undoing_leaves_a_denial_that_was_there_before():
    _, plan = retire(Cluster().polls((1,), END, acls=[READER, denial("WRITE")]))
    assert ("Read" in plan["undo"][0], "Write" in plan["undo"][0]) == (True, False)


def test_it_tells_since_when_everyone_is_denied():
    cluster = Cluster().polls((1,), 5 * HOUR, acls=[READER, denial("READ"), denial("WRITE")])
    assert retire(cluster)[0]["denied_since"] == "2026-01-05T05:00:00Z"


@pytest.mark.parametrize("topic", ["orders.v1", "-orders"])
def test_the_delete_command_matches_that_topic_alone(topic):
    delete = plan_for(topic, topic, authorizer=False, has_acls=False, denied=(), audited=True)[-1]["commands"][0]
    pattern = shlex.split(delete)[-1].removeprefix("--topic=")
    assert [name for name in ("orders.v1", "orders-v1", "-orders") if re.fullmatch(pattern, name)] == [topic]


@pytest.mark.parametrize("name", ["*", "a; rm -r b", "a,b", "__consumer_offsets"])
def test_there_is_no_plan_for_what_is_no_users_topic(name):
    with pytest.raises(BadQuestion):
        retire(Cluster().does(0, "Produce", name), name)


def test_coverage_gives_each_broker_a_time_axis_and_what_the_offsets_found():
    grows = {"other": step(5 * HOUR + 30 * MINUTE)}
    cluster = Cluster().polls((1, 2), end=2 * HOUR - MINUTE).polls((1,), 2 * HOUR, 3 * HOUR - MINUTE)
    cluster.polls((1, 2), 3 * HOUR, ends=grows).beats(1).beats(2, 3 * HOUR).beats(100, role="controller")
    [found] = Lineage(cluster.facts).coverage(cluster.scope())["clusters"]
    spans = {b["id"]: [(s["state"], s["from"][11:16], s["to"][11:16]) for s in b["spans"]] for b in found["brokers"]}
    assert spans == {
        "1": [("watched", "01:00", "06:00")],
        "2": [("unwatched", "01:00", "02:00"), ("down", "02:00", "03:00"), ("watched", "03:00", "06:00")],
    }
    assert found["controllers"] == ["100"]
    assert [(move["topic"], move["group"]) for move in found["offsets"]["unaudited"]] == [("other", None)]
    assert [check["holds"] for check in found["checks"]] == [False, False, True]
