import json

import pytest

from kafka_lineage.cli.checks.audit import judge
from kafka_lineage.cli.checks.brokers import judge_plugin
from kafka_lineage.cli.main import main
from kafka_lineage.times import format_time

NOON = 1_767_614_400_000


def event(method, kind, operation, granted=True):
    check = {"granted": granted, "operation": operation, "resourceType": kind, "resourceName": "orders"}
    data = {"methodName": f"kafka.{method}", "authenticationInfo": {"principal": "User:a"}, "authorizationInfo": check}
    envelope = {"type": "io.confluent.kafka.server/authorization", "source": "crn:///kafka=c1"}
    return json.dumps(envelope | {"time": "2026-01-05T12:00:00Z", "data": data}).encode()


READ, WRITE = event("FetchConsumer", "Topic", "Read"), event("Produce", "Topic", "Write")
JOIN = event("JoinGroup", "Group", "Read")


@pytest.mark.parametrize(
    ("values", "minutes_later", "status", "remedy"),
    [
        ([], 0, "failed", "holds nothing"),
        ([], 0, "failed", "With our plugin, a broker's log says why it cannot write"),
        ([b'{"price": 3}'], 0, "failed", "holds no audit events"),
        ([READ, JOIN], 0, "warning", "route `produce` for crn:///kafka=*/topic=*"),
        ([READ, WRITE], 0, "warning", "route `consume` for crn:///kafka=*/group=*"),
        ([event("FetchConsumer", "Topic", "Read", granted=False), WRITE, JOIN], 0, "warning", "reads a topic"),
        ([READ, WRITE, JOIN, b"junk"], 0, "warning", "1 would be dead-lettered"),
        ([READ, WRITE, JOIN], 90, "warning", "90 minutes old"),
    ],
)
def test_each_fault_of_an_audit_log_is_one_finding(values, minutes_later, status, remedy):
    (finding,) = [each for each in judge("audit", values, NOON + minutes_later * 60_000) if each.status != "ok"]
    assert finding.status == status
    assert remedy in finding.message


def test_a_sound_audit_log_has_no_finding():
    assert {each.status for each in judge("audit", [READ, WRITE, JOIN], NOON)} == {"ok"}


def heartbeat(node, seconds_ago=0, cluster="c1", switched_off=False):
    data = {
        "serviceName": f"crn:///kafka={cluster}",
        "methodName": "lineage.SwitchedOff" if switched_off else "lineage.Heartbeat",
        "switchedOff" if switched_off else "heartbeat": {"node": str(node)},
    }
    return json.dumps({"time": format_time(NOON - seconds_ago * 1000), "data": data}).encode()


@pytest.mark.parametrize(
    ("values", "lacking"),
    [
        ([heartbeat(1), heartbeat(2, 50), heartbeat(3)], []),
        ([heartbeat(1)], [2, 3]),
        ([heartbeat(100), heartbeat(101), heartbeat(102)], [1, 2, 3]),
        ([heartbeat(1), heartbeat(2, 70), heartbeat(3)], [2]),
        ([heartbeat(1), heartbeat(2), heartbeat(3, cluster="c2")], [3]),
    ],
)
def test_each_broker_without_a_recent_heartbeat_is_named(values, lacking):
    findings = list(judge_plugin(values, {"c1": {node: f"b{node}:9092" for node in (1, 2, 3)}}, NOON))
    failures = [each.message.split(" has ")[0] for each in findings if each.status == "failed"]
    assert failures == [f"Broker {node} (b{node}:9092)" for node in lacking]
    assert len(findings) == max(1, len(lacking))


@pytest.mark.parametrize(
    ("values", "status", "said"),
    [
        ([heartbeat(1, 15), heartbeat(1, 5, switched_off=True)], "failed", "has its plugin switched off"),
        ([heartbeat(1, 5, switched_off=True)], "failed", "has its plugin switched off"),
        ([heartbeat(1, 5), heartbeat(1, 15, switched_off=True)], "ok", "runs it"),
        ([heartbeat(1, 70, switched_off=True)], "failed", "has sent no heartbeat"),
    ],
)
def test_a_plugin_that_is_switched_off_is_named_at_once(values, status, said):
    (finding,) = judge_plugin(values, {"c1": {1: "b1:9092"}}, NOON)
    assert finding.status == status
    assert said in finding.message


def test_a_log_that_is_not_the_plugin_s_needs_no_heartbeats():
    assert [*judge_plugin([READ, WRITE, b"junk"], {"c1": {1: "b1:9092"}}, NOON)] == []


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ([], 2, "nothing to check"),
        (["audit.log"], 2, "kafka://HOST:PORT"),
        (["--bootstrap-server", "127.0.0.1:1", "--command-config", "absent.properties"], 1, "absent.properties"),
    ],
)
def test_bad_usage_is_explained(arguments, status, said, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["doctor", *arguments])
    assert ended.value.code == status
    assert said in "".join(capsys.readouterr())
