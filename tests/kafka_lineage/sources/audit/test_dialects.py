import json

import pytest

from kafka_lineage.sources.audit import AuditDeduplicator, unwrap_binary
from kafka_lineage.times import DAY, HOUR, MINUTE, format_time
from tests.support.log import NOW, START, Log, event

PRODUCE = event(START, "User:billing", "rdkafka", "Produce", "Write", "Topic", "invoices")


def log_of(*entries):
    log = Log()
    log.lines = [entry.encode() if isinstance(entry, str) else json.dumps(entry).encode() for entry in entries]
    return log


def test_no_outside_sample_is_rejected(samples):
    files = sorted((samples / "audit").glob("*.jsonl"))
    assert files
    for file in files:
        lines = file.read_bytes().splitlines()
        assert AuditDeduplicator().add(file.name, range(len(lines)), lines, NOW) == []


def test_binary_mode_gives_what_structured_mode_does():
    headers = {f"ce_{name}": PRODUCE[name].encode() for name in ("time", "type", "source")}
    log = Log()
    log.lines = [unwrap_binary(headers | {"content-type": b"application/json"}, json.dumps(PRODUCE["data"]).encode())]
    assert log.ask().graph() == log_of(PRODUCE).ask().graph()


def test_the_plugins_folded_events_count_for_all_that_they_stand_for():
    folded = event(START + 9000, "User:billing", "rdkafka", "Produce", "Write", "Topic", "invoices")
    folded["data"]["folded"] = {"count": 40, "since": format_time(START + 10)}
    assert log_of(PRODUCE, folded, folded).ask().edges()["billing", "invoices"]["requests"] == 81


def heartbeat(time, node, dropped=0):
    data = {
        "serviceName": "crn:///kafka=c1",
        "methodName": "lineage.Heartbeat",
        "heartbeat": {"node": node, "dropped": dropped},
    }
    return {"time": format_time(START + time), "data": data}


def test_a_heartbeat_gives_full_coverage_and_reports_losses():
    assert log_of(heartbeat(0, "1")).ask().warnings() == set()
    [warning] = log_of(heartbeat(0, "1", 7), heartbeat(9000, "1", 5)).ask().graph()["warnings"]
    assert warning["code"] == "audit-dropped"
    assert "12 events" in warning["message"]


def test_a_broker_whose_plugin_falls_silent_is_named():
    beats = [heartbeat(time, "1") for time in range(0, HOUR, MINUTE)]
    assert log_of(heartbeat(0, "2"), *beats).ask().warnings() == {"broker-silent"}


def cloud_request(time, method, topic, account, result="ALLOW"):
    return {
        "type": "io.confluent.kafka.server/request",
        "source": "crn://confluent.cloud/",
        "time": format_time(START + time),
        "data": {
            "serviceName": "crn://confluent.cloud/",
            "methodName": f"kafka.{method}",
            "cloudResources": [
                {
                    "scope": {"resources": [{"type": "KAFKA_CLUSTER", "resourceId": "lkc-1"}]},
                    "resource": {"type": "TOPIC", "resourceId": topic},
                }
            ],
            "authenticationInfo": {"principal": {"confluentServiceAccount": {"resourceId": account}}},
            "authorizationInfo": {"result": result},
            "requestMetadata": {"clientId": "rdkafka", "clientAddress": [{"ip": "192.0.2.9", "port": 1}]},
        },
    }


def test_on_confluent_cloud_silence_idles_nobody():
    ask = log_of(
        cloud_request(0, "Fetch", "orders", "sa-1"),
        cloud_request(3 * DAY, "Produce", "orders", "sa-2"),
        cloud_request(3 * DAY, "Produce", "orders", "sa-3", "DENY"),
    ).ask()
    assert {flow: edge["state"] for flow, edge in ask.edges().items()} == {
        ("orders", "sa-1"): "active",
        ("sa-2", "orders"): "active",
    }
    assert ask.nodes()["orders"]["namespace"] == "lkc-1"
    assert "first-request-only" in ask.warnings()


def redpanda(operation, resources, decision="authorized", **more):
    return {
        "class_uid": 6003,
        "time": START,
        "actor": {"authorizations": [{"decision": decision}], "user": {"name": "shop"}},
        "api": {"operation": operation, "service": {"name": "kafka rpc protocol"}},
        "resources": [{"name": name, "type": kind} for kind, name in resources],
        "src_endpoint": {"ip": "192.0.2.1", "name": "kgo"},
    } | more


def test_redpanda():
    edges = (
        log_of(
            redpanda("fetch", [("topic", "a"), ("topic", "b")], count=3, start_time=START, end_time=START + 400),
            redpanda("produce", [("topic", "c")]),
            redpanda("produce", [("topic", "d")], "denied"),
        )
        .ask()
        .edges()
    )
    assert {flow: edge["requests"] for flow, edge in edges.items()} == {
        ("a", "shop"): 3,
        ("b", "shop"): 3,
        ("shop", "c"): 1,
    }


def decision(outcome, operation, resource, request, principal="User:CN=shop,O=Example"):
    return (
        f"[2026-01-05 08:00:00,250] DEBUG Principal = {principal} is {outcome} operation = {operation} "
        f"from host = 192.0.2.1 on resource = {resource} for request = {request} with resourceRefCount = 1 "
        "based on rule SuperUser (kafka.authorizer.logger)"
    )


def test_the_plain_authorizer_log():
    edges = (
        log_of(
            decision("Allowed", "READ", "Topic:LITERAL:a", "Fetch"),
            decision("Allowed", "WRITE", "Topic:LITERAL:b", "Produce"),
            decision("Allowed", "WRITE", "Topic:LITERAL:hardcode", "InitProducerId"),
            decision("Allowed", "CLUSTER_ACTION", "Cluster:LITERAL:kafka-cluster", "Fetch", "User:broker"),
        )
        .ask()
        .edges()
    )
    assert set(edges) == {("a", "shop"), ("shop", "b")}
    assert edges["a", "shop"]["last_seen"] == "2026-01-05T08:00:00.250Z"


def test_a_log_of_refusals_alone_gives_no_coverage():
    [coverage] = log_of(decision("Denied", "READ", "Topic:LITERAL:a", "Fetch")).ask().graph()["coverage"]
    assert (coverage["readers"], coverage["writers"]) == ("none", "none")


def without(part):
    return json.dumps(
        PRODUCE | {"data": {key: value for key, value in PRODUCE["data"].items() if key != part}}
    ).encode()


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "empty"),
        (b"\xff\xfe", "neither JSON"),
        (b'{"hello": 1}', "not an audit event"),
        (b"[" * 100_000, "nested too deeply"),
        (json.dumps(PRODUCE["data"]).encode(), "binary-mode"),
        (json.dumps(PRODUCE | {"time": "2999-01-01T00:00:00Z"}).encode(), "future"),
        (json.dumps(PRODUCE | {"time": "0001-01-01T00:00:00Z"}).encode(), "before 1970"),
        (json.dumps(PRODUCE | {"time": "yesterday"}).encode(), "time"),
        (without("authorizationInfo"), "no authorizationInfo"),
        (without("authenticationInfo"), "no principal"),
        (json.dumps(event(START, "User:a", "b", "Produce", "Write", "Topic", "t" * 9999)).encode(), "longer than"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_bad_input_is_rejected_with_its_cause_and_stops_nothing(value, reason):
    deduplicator, good = AuditDeduplicator(), json.dumps(PRODUCE).encode()
    [rejected] = deduplicator.add("log", range(3), [good, value, good], NOW)
    assert (rejected.offset, rejected.value) == (1, value)
    assert reason in rejected.reason
    assert [delta.offsets for delta in deduplicator.take_all() if delta.offsets] == [{"log": [0, 2]}]
