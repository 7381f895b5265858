"""./start.sh --local from end to end: a real broker, Connect, clients, our services and a browser."""

import os
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from demo import scenario
from demo.local.ledger import start_time
from demo.local.process import wait_for
from demo.readiness import seen_flows
from testbed.local_demo import LocalDemo
from tests.support.kafka import park_shared_broker
from tests.support.receiver import Receiver

pytestmark = pytest.mark.broker

TIMEOUT_MS = 90_000


@pytest.fixture(scope="module")
def demo(request, tmp_path_factory):
    park_shared_broker(request.config)
    with LocalDemo(tmp_path_factory.mktemp("demo")) as demo:
        yield demo


def edges(graph):
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {(names[edge["source"]], names[edge["target"]]): edge for edge in graph["edges"]}


def test_the_graph_shows_every_flow_of_the_demo_and_no_other(demo):
    assert demo.progress.endswith(f"Open http://localhost:{demo.ports['page']}\n")
    graph = demo.graph()
    assert set(edges(graph)) == scenario.LOCAL_FLOWS
    assert sorted((node["name"], node["type"]) for node in graph["nodes"]) == sorted(
        [
            *((topic, "topic") for topic in scenario.TOPICS),
            *((name, "connector") for name in scenario.CONNECTORS),
            *((client.name, "application") for client in scenario.PYTHON_CLIENTS),
            (scenario.SPLITTER.name, "streams-app"),
        ]
    )
    wait_for(lambda: demo.graph()["warnings"] == [], "every source to be well")


def test_the_refused_client_is_shown_only_on_request(demo):
    (flow,) = scenario.flows(scenario.INTRUDER)
    refusal = wait_for(lambda: edges(demo.graph(include="denied")).get(flow), "the refusal")
    assert refusal["evidence"] == ["denied"]


@pytest.fixture
def webhook(demo):
    """Is told of each new flow of the trades."""
    with Receiver() as receiver:
        demo.config.write_text(
            f'[[labels]]\nmatch = "topic:{scenario.TRADES}"\ntags = ["pii"]\n'
            f'[[alerts]]\nname = "New reader"\non = ["flow-added"]\ntag = "pii"\nwebhook = "{receiver.url}"\n'
        )
        wait_for(lambda: any("pii" in node["tags"] for node in demo.graph()["nodes"]), "the new labels")
        yield receiver
        demo.config.write_text("")


@pytest.mark.browser
def test_the_open_page_loses_a_deleted_sink_and_gains_a_new_client_which_is_announced(demo, page, webhook):
    def node(name):
        return page.locator(".react-flow__node", has_text=name)

    page.goto(demo.url)
    expect(page.locator(".react-flow__edge")).to_have_count(len(scenario.LOCAL_FLOWS), timeout=TIMEOUT_MS)
    expect(node(scenario.SINK.name)).to_be_visible()
    page.evaluate("window.neverReloaded = true")

    demo.delete_connector(scenario.SINK.name)
    expect(node(scenario.SINK.name)).to_have_count(0, timeout=TIMEOUT_MS)

    expect(node(scenario.VISITOR)).to_have_count(0)
    visit = [sys.executable, "-m", "demo.clients", "--bootstrap-server", demo.bootstrap, "--visit", scenario.TRADES]
    with subprocess.Popen(visit, stdout=subprocess.DEVNULL) as visitor:
        try:
            expect(node(scenario.VISITOR)).to_have_count(1, timeout=TIMEOUT_MS)
        finally:
            visitor.terminate()
    assert page.evaluate("window.neverReloaded")
    announced = wait_for(lambda: [each for each in webhook.events if scenario.VISITOR in each["name"]], "the alert")
    assert [each["other_name"] for each in announced] == [scenario.TRADES]


def test_a_second_start_starts_nothing_and_brings_the_sink_back(demo):
    before = demo.pids()
    assert "running already" in demo.start()
    assert demo.pids() == before
    wait_for(lambda: seen_flows(demo.url) >= scenario.LOCAL_FLOWS, "the sink's flow")


@pytest.mark.long
def test_under_a_tenth_of_the_audit_events_are_ours(demo):
    def ours(checks):
        return [check for check in checks if check.principal == f"User:{scenario.LINEAGE_USER}"]

    # One whole minute, as our repeats are sent when theirs ends. Making our topics and joining come before it.
    start = demo.ready_at
    time.sleep(max(0, start / 1000 + 66 - time.time()))
    checks = [check for check in demo.audit_log() if start <= check.time < start + 60_000]
    assert any(check.count > 1 for check in ours(checks))
    assert len(ours(checks)) < len(checks) / 10


@pytest.mark.long
def test_a_start_after_a_crash_starts_afresh_on_the_same_data(demo):
    before, first_seen = demo.pids(), {node["id"]: node["first_seen"] for node in demo.graph()["nodes"]}
    os.kill(before["kafka"], signal.SIGKILL)
    wait_for(lambda: not start_time(before["kafka"]), "the broker to end")
    assert "Stopped an earlier run's" in demo.start()
    assert not any(map(start_time, before.values()))
    assert {node["id"]: node["first_seen"] for node in demo.graph()["nodes"]} == first_seen


def test_stop_ends_all_that_was_started_and_clean_removes_the_data(demo):
    def groups_with_members():
        listing = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", "state="], text=True)
        return {int(line.split()[0]) for line in listing.splitlines() if not line.split()[1].startswith("Z")}

    pids = set(demo.pids().values())
    assert pids <= groups_with_members()
    assert demo.run("stop.sh").returncode == 0
    assert not pids & groups_with_members()
    assert (demo.folder / "kafka/data").is_dir()
    assert demo.run("stop.sh", "--clean").returncode == 0
    assert not demo.folder.exists()
