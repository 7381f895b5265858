"""Other spellings of one event give one fact."""

import json

import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Action
from kafka_lineage.sources.audit.check import key_of
from kafka_lineage.sources.audit.dialects import read_checks
from testbed.traffic import START, write

LINE = "[2026-01-05 08:00:00,000] DEBUG Principal = User:till is {} from host = 192.0.2.1 {} (kafka.authorizer.logger)"


def keys(event):
    return [key_of(check) for check in read_checks((event if isinstance(event, str) else json.dumps(event)).encode())]


@pytest.mark.parametrize("spell", [str.upper, str.lower])
def test_resource_types_operations_and_methods_in_any_case(spell):
    event = write("till", "sales")
    expected, right = keys(event), event["data"]["authorizationInfo"]
    right |= {key: spell(right[key]) for key in ("resourceType", "operation")}
    event["data"]["methodName"] = f"kafka.{spell('Produce')}"
    assert keys(event) == expected


@pytest.mark.parametrize(
    ("principal", "resource_id", "expected"),
    [("User:8812", "sa-k2p", "User:sa-k2p"), ("User:8812", "", "User:8812"), ("User:till", "u-1", "User:till")],
)
def test_a_numbered_cloud_account_goes_by_its_id(principal, resource_id, expected):
    event = write("till", "sales")
    event["data"]["authenticationInfo"] = {"principal": principal, "principalResourceId": resource_id}
    assert [key.principal for key in keys(event)] == [expected]


@pytest.mark.parametrize(
    ("decision", "rest", "action", "granted"),
    [
        ("Allowed Operation = Write", "on resource = Topic:LITERAL:sales", Action.WRITE, True),
        ("Allowed Operation = Write", "on resource = Topic:sales", Action.WRITE, True),
        ("Denied Operation = Read", "on resource = Topic:LITERAL:sales", Action.READ, False),
        ("Denied Operation = Describe", "on resource = Topic:sales", Action.DESCRIBE, False),
        (
            "Allowed Operation = Read",
            "via listener tls on resource = Topic:LITERAL:sales for request = FETCH",
            Action.READ,
            True,
        ),
    ],
)
def test_older_and_other_authorizers(decision, rest, action, granted):
    (key,) = keys(LINE.format(decision, rest))
    assert (key.action, key.resource, key.granted) == (action, "sales", granted)


def test_a_line_cut_inside_its_topic_gives_no_topic():
    with pytest.raises(BadInput, match="cut short"):
        keys(LINE.format("Allowed Operation = Write", "on resource = Topic:LITERAL:sales").partition("les (")[0])


def test_redpandas_search_for_a_writable_topic_is_no_refusal():
    def refusal(kind, name):
        return {
            "class_uid": 6003,
            "time": START,
            "api": {"operation": "init_producer_id", "service": {"name": "kafka rpc protocol"}},
            "actor": {"user": {"name": "till"}, "authorizations": [{"decision": "denied"}]},
            "resources": [{"type": kind, "name": name}],
        }

    assert [key.action for key in keys(refusal("topic", "salaries"))] == [Action.FEED]
    assert [key.granted for key in keys(refusal("cluster", "kafka-cluster"))] == [False]
