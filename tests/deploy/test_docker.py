"""The open-source stack on a real Docker engine. The tests share one stack, and run in order."""

import httpx
import pytest
from playwright.sync_api import expect

from demo import scenario
from demo.compose import admin_client
from demo.local.process import wait_for
from demo.readiness import FlowCheck
from tests.deploy import chart
from tests.deploy.docker_demo import DockerDemo, docker
from tests.deploy.pods import running_pods
from tests.deploy.test_own_cluster import flows

pytestmark = [pytest.mark.docker, pytest.mark.timeout(2400)]

OUR_SERVICES = ("forwarder", "aggregator", "api")


@pytest.fixture(scope="module")
def demo(engine, tmp_path_factory):
    demo = DockerDemo(tmp_path_factory.mktemp("checkout"))
    try:
        demo.progress = demo.run("start.sh")
        yield demo
    finally:
        demo.run("stop.sh", "--clean")


def first_seen(graph):
    return {node["id"]: node["first_seen"] for node in graph["nodes"]}


def test_without_confluents_images_a_plain_start_ends_on_the_whole_demo(demo):
    assert "Starting the open-source stack in place of Confluent's" in demo.progress
    assert demo.progress.endswith(f"The lineage is at http://localhost:{demo.ports['page']}\n")
    graph = demo.graph()
    assert flows(graph) == scenario.LOCAL_FLOWS
    assert len(graph["edges"]) == 11
    assert {node["name"] for node in graph["nodes"] if node["type"] == "topic"} == set(scenario.TOPICS)


@pytest.mark.browser
def test_a_deleted_connector_leaves_the_page_that_nginx_serves(demo, page):
    assert page.goto(demo.url).headers["server"].startswith("nginx")
    sink = page.locator(".react-flow__node", has_text=scenario.SINK.name)
    expect(page.locator(".react-flow__edge")).to_have_count(11)
    expect(sink).to_be_visible()
    page.evaluate("window.neverReloaded = true")
    demo.delete_connector(scenario.SINK.name)
    expect(sink).to_have_count(0)
    assert page.evaluate("window.neverReloaded")


def test_a_stop_keeps_the_data_and_a_start_brings_all_back(demo):
    before = first_seen(demo.graph())
    demo.run("stop.sh")
    assert set(demo.leftovers()) == {"volume", "image"}
    demo.run("start.sh", "--open-source")
    assert flows(demo.graph()) == scenario.LOCAL_FLOWS
    assert before.items() <= first_seen(demo.graph()).items()


def test_every_flow_is_seen_again_after_a_broker_restart(demo):
    assert demo.compose("restart", "broker").returncode == 0
    done = demo.check_flows("--recent=0")
    assert done.returncode == 0, done.stderr
    assert flows(demo.graph()) == scenario.LOCAL_FLOWS


def test_a_stage_that_stands_still_is_named(demo):
    assert demo.compose("stop", "aggregator").returncode == 0
    done = demo.check_flows("--recent=0", "--timeout=0")
    assert done.returncode == 1
    assert "error: Events stop at the aggregator" in done.stderr


def test_the_charts_pods_give_the_demos_graph_from_nothing(demo, tmp_path):
    assert demo.compose("stop", *OUR_SERVICES).returncode == 0
    admin = admin_client(demo.bootstrap)
    forget_our_services(admin)
    login = (
        'org.apache.kafka.common.security.plain.PlainLoginModule required username="lineage" password="lineage-secret";'
    )
    secrets = {
        "client": {"client.properties": "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"},
        "lineage": {"jaas": login, "token": "write-token"},
    }
    objects = chart.render(
        {
            "image": {"repository": f"{demo.project}-api", "tag": "latest"},
            "kafka": {"bootstrapServers": "broker:9092", "existingSecret": "client"},
            "settings": {"LINEAGE_CONNECT": "http://connect:8083"},
            "secretSettings": {"KAFKA_SASL_JAAS_CONFIG": {"name": "lineage", "key": "jaas"}},
            "config": '[[clusters]]\nalias = "from-the-chart"\nid = "kafka-lineage-demo-00A"\n',
            "forwarder": {"replicas": 2},
            "aggregator": {"replicas": 2},
            "api": {"replicas": 2, "secretSettings": {"LINEAGE_WRITE_TOKEN": {"name": "lineage", "key": "token"}}},
        }
    )
    with running_pods(objects, secrets, f"{demo.project}_default", tmp_path) as pods:
        every = [pod for service in OUR_SERVICES for pod in pods[service]]
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            wait_for(lambda probe=probe: all(pod.passes(probe) for pod in every), f"each {probe}", 60, 1)
        for api in pods["api"]:
            wait_for(FlowCheck(api.url, admin, scenario.LOCAL_FLOWS).passes, "the demo's flows", 90, 1)
            graph = httpx.get(f"{api.url}/api/v1/graph", trust_env=False).json()
            assert flows(graph) == scenario.LOCAL_FLOWS
            assert [cluster["alias"] for cluster in graph["coverage"]] == ["from-the-chart"]
            assert not httpx.get(f"{api.url}/api/v1/status", trust_env=False).json()["may_write"]
        names = [pod.name for pod in every]
        docker("stop", *names)
        assert docker("inspect", "--format={{.State.ExitCode}}", *names).split() == ["0"] * 6


def forget_our_services(admin):
    def topics():
        return [name for name in admin.list_topics(timeout=60).topics if name.startswith("data-lineage")]

    groups = [group.group_id for group in admin.list_consumer_groups().result().valid]
    ours = [group for group in groups if group.startswith("data-lineage")]
    for deletions in (admin.delete_consumer_groups(ours), admin.delete_topics(topics())):
        for deletion in deletions.values():
            deletion.result()
    wait_for(lambda: not topics(), "our topics to go")


def test_a_clean_stop_leaves_nothing(demo):
    assert set(demo.leftovers()) == {"container", "volume", "network", "image"}
    demo.run("stop.sh", "--clean")
    assert demo.leftovers() == {}
    assert not (demo.folder / ".run").exists()
