"""The installed product against SCRAM over TLS, as a user with only the rights that the manual lists."""

import itertools
import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from confluent_kafka import Consumer, Producer

from demo.local.process import free_port, wait_for
from demo.scenario import AUDIT_TOPIC
from tests.support.rights import grant

pytestmark = [pytest.mark.broker, pytest.mark.long]

DOCS = Path(__file__).parents[2] / "docs"
SERVICES = ("serve", "forwarder", "aggregator", "api")


def documented_rights(page):
    rights = []
    for line in re.findall(r"^kafka-acls .*", (DOCS / page).read_text(), re.MULTILINE):
        words = shlex.split(line.replace("--cluster", "--cluster kafka-cluster"))
        options = list(itertools.pairwise(words))
        star = "*" * ("prefixed" in words)
        operations = [value for flag, value in options if flag == "--operation"]
        resources = [(flag[2:], value + star) for flag, value in options if flag in ("--topic", "--group", "--cluster")]
        rights += [(operation, *resource) for operation in operations for resource in resources]
    return rights


@pytest.fixture(scope="module")
def cluster(start_module_broker):
    users = {name: f"{name}-CANARY" for name in ("lineage", "watcher", "stranger", "shop", "billing")}
    broker = start_module_broker(users=users, mechanism="SCRAM-SHA-512", tls=True, plugin=True)
    broker.create_topics("orders")
    grant(broker, "lineage", documented_rights("own-cluster.md"))
    grant(broker, "watcher", documented_rights("no-audit-log.md"))
    grant(broker, "shop", [("Write", "topic", "orders")])
    grant(broker, "billing", [("Read", "topic", "orders"), ("Read", "group", "billing")])
    producer = Producer(broker.client_config("shop"))
    producer.produce("orders", b"1")
    assert producer.flush(60) == 0
    consumer = Consumer(broker.client_config("billing") | {"group.id": "billing", "auto.offset.reset": "earliest"})
    consumer.subscribe(["orders"])
    wait_for(lambda: (message := consumer.poll(0.5)) is not None and not message.error(), "the order")
    consumer.close()
    wait_for(lambda: AUDIT_TOPIC in broker.admin().list_topics(timeout=60).topics, "the audit topic")
    return broker


def flags(cluster, user):
    return ["--bootstrap-server", cluster.bootstrap, "--command-config", cluster.command_config(user)]


def flows(graph):
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {(names[edge["source"]], names[edge["target"]]) for edge in graph["edges"]}


def doctor(installed, *arguments, **variables):
    done = installed.run("doctor", "--format", "json", *arguments, **variables)
    checks = json.loads(done.stdout)["checks"]
    return done.returncode, [check["message"] for check in checks if check["status"] != "ok"]


def test_doctor_passes_before_the_first_start_and_creates_nothing(installed, cluster):
    wait_for(lambda: doctor(installed, *flags(cluster, "lineage")) == (0, []), "a clean bill of health", timeout=60)
    assert not [name for name in cluster.admin().list_topics(timeout=60).topics if "lineage" in name]


def test_every_service_runs_and_is_refused_nothing(installed, cluster):
    with installed.serve(*flags(cluster, "lineage")) as server:
        expected = {("shop", "orders"), ("orders", "billing")}
        wait_for(lambda: flows(server.get("/api/v1/graph").json()) == expected, "the flows")
        job = {"namespace": "batch", "name": "nightly"}
        event = {"eventTime": "2026-01-05T08:00:00Z", "producer": "https://example.com/test", "job": job}
        assert server.post(
            "/api/v1/lineage", json=event | {"inputs": [{"namespace": "s3://b", "name": "x"}]}
        ).is_success
        wait_for(lambda: server.get("/api/v1/nodes?q=nightly").json()["nodes"], "the job")
        assert server.get("/api/v1/reports/denied?include=internal").json()["rows"] == []
        assert 'id="root"' in server.get("/").text
        assert "CANARY" not in server.get("/api/v1/export").text + server.log.read_text()


def test_one_look_needs_only_the_right_to_describe(installed, cluster):
    source = [f"kafka://{cluster.bootstrap}", "--command-config", cluster.command_config("watcher")]
    graph = json.loads(installed.run("graph", "--format", "json", *source).stdout)
    assert flows(graph) == {("orders", "billing")}
    assert [(each["readers"], each["writers"]) for each in graph["coverage"]] == [("groups", "none")]
    assert doctor(installed, *source) == (0, [])


def test_doctor_names_every_missing_right(installed, cluster):
    status, messages = doctor(installed, *flags(cluster, "stranger"), "--connect", f"http://127.0.0.1:{free_port()}")
    assert status == 1
    for remedy in (
        f"--operation Read --topic {AUDIT_TOPIC}",
        "--operation Write --topic data-lineage-facts",
        "--operation Read --group data-lineage-aggregator",
        "--operation Describe --cluster",
        "cannot reach Kafka Connect",
    ):
        assert remedy in "\n".join(messages)


@pytest.mark.parametrize("fault", ["password", "right", "broker", "audit topic"])
def test_each_service_ends_on_a_fault_with_one_line(installed, cluster, tmp_path, fault):
    file, address, variables, services = cluster.command_config("lineage"), cluster.bootstrap, {}, SERVICES
    if fault == "password":
        (tmp_path / "wrong").write_text(file.read_text().replace("lineage-CANARY", "wrong-CANARY"))
        file, remedy = tmp_path / "wrong", "Check the username, the password"
    elif fault == "right":
        file, remedy = cluster.command_config("stranger"), "Grant it: kafka-acls --add --allow-principal User:stranger"
    elif fault == "broker":
        address, remedy = f"127.0.0.1:{free_port()}", "Check that it runs"
    else:
        variables, services, remedy = {"LINEAGE_AUDIT_TOPICS": "absent"}, SERVICES[:2], "Turn on the brokers' audit log"

    def start(service):
        arguments = ["--bootstrap-server", address, "--command-config", file]
        return installed.run(service, *arguments, LINEAGE_PORT=str(free_port()), **variables)

    with ThreadPoolExecutor(len(services)) as pool:
        for service, done in zip(services, pool.map(start, services), strict=True):
            assert (service, done.returncode, len(done.stderr.splitlines())) == (service, 2, 1), done.stderr
            assert remedy in done.stderr
            assert "CANARY" not in done.stdout + done.stderr
