import json
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from demo.local.process import wait_for
from kafka_lineage.alerts import delivery
from kafka_lineage.alerts.feed import FIRST_POLLS
from kafka_lineage.config import Alert, Config, Label
from kafka_lineage.facts import Statement
from kafka_lineage.facts.polls import health
from kafka_lineage.settings import Settings
from kafka_lineage.stores.directory import DirectoryStore
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.times import DAY, MINUTE
from lineage_api.web.app import create_app
from lineage_api.web.service import Service
from testbed.traffic import START, deltas, facts_of, read, shop
from tests.support.receiver import Receiver

LABELS = (Label("topic:orders", tags=("pii",), owner="shop"),)


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_RETRY", 0.02)
    monkeypatch.setattr(delivery, "REST", 0.02)


@contextmanager
def server(store, now, receiver=None, live=True, **settings):
    alerts = (Alert("pii", "flow-added", tag="pii", webhook=f"{receiver.url}/CANARY"),) if receiver else ()
    time = [now]
    service = Service(
        store, Settings.load(**settings), Config(labels=LABELS, alerts=alerts), live=live, clock=lambda: time[0]
    )
    with TestClient(create_app(service), "http://localhost", client=("127.0.0.1", 1)) as client:

        def happens(*events):
            time[0] += MINUTE
            client.portal.call(store.publish, deltas(events, origin=f"log{time[0]}"))

        client.happens = happens
        wait_for(lambda: not live or service.feed.checkpoint, "the feed to start")
        yield client


def names(client, **parameters):
    return [event["name"] for event in client.get("/api/v1/events", params=parameters).json()["events"]]


def test_news_is_delivered_once_across_an_outage_and_a_restart_and_history_never(tmp_path):
    with Receiver() as receiver, server(DirectoryStore(tmp_path), START + MINUTE, receiver) as client:
        client.happens(*shop(), read("imported", "orders", START - DAY), read("a", "orders", START + 2 * MINUTE))
        wait_for(lambda: receiver.events, "the first event")
        receiver.is_up = False
        client.happens(*(read(f"b{n:02}", "orders", START + 3 * MINUTE) for n in range(30)))
        wait_for(lambda: len(receiver.requests) > 3, "retries")
        served = client.get("/api/v1/export").text + client.get("/metrics").text + client.get("/api/v1/events").text
        assert "CANARY" not in served
        assert "event-feed" not in served
    # Another receiver, as the first may yet handle a retry that was under way.
    with Receiver() as later, server(DirectoryStore(tmp_path), START + 4 * MINUTE, later) as client:
        wait_for(lambda: later.bodies, "the burst")
        assert [len(body["events"]) for body in (*receiver.bodies, *later.bodies)] == [1, 30]
        assert receiver.events + later.events == client.get("/api/v1/events").json()["events"]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"CANARY" in path.read_bytes()]


def test_the_feed_is_paged_and_filtered():
    with server(MemoryStore(facts_of(shop())), START + MINUTE) as client:
        later = START + MINUTE
        client.happens(read("a", "orders", later + 1), read("b", "weather", later + 2), read("c", "orders", later + 3))
        wait_for(lambda: names(client) == ["a", "b", "c"], "the events")
        first = client.get("/api/v1/events?limit=2").json()
        assert names(client, after=first["next"]) == ["c"]
        assert client.get("/api/v1/events?after=3").json() == {"events": [], "next": "3"}
        assert names(client, tag="pii") == names(client, owner="shop", kind="flow-added") == ["a", "c"]
        newest = client.get("/api/v1/events?order=newest&limit=1").json()
        assert names(client, order="newest", after=newest["next"]) == ["b", "a"]
        assert client.get("/api/v1/events?after=yesterday").status_code in (400, 422)
        [event] = newest["events"]
        added = client.get("/api/v1/diff", params={"from": event["from"], "to": event["to"]}).json()["added"]
        assert [(edge["source"], edge["target"]) for edge in added["edges"]] == [(event["other"], event["node"])]


def test_saved_files_list_their_history_and_call_nobody():
    store = MemoryStore(facts_of([*shop(), read("late", "orders", START + MINUTE)]))
    with Receiver() as receiver, server(store, START + DAY, receiver, live=False) as client:
        assert names(client) == names(client, order="newest") == ["late"]
        assert receiver.requests == []


def test_flow_metrics_are_off_by_default_and_bounded():
    def lines(**settings):
        with server(MemoryStore(facts_of(shop())), START + MINUTE, **settings) as client:
            return [line for line in client.get("/metrics").text.splitlines() if line.startswith("lineage_flow")]

    assert lines() == []
    series, omitted = lines(flow_metrics=1)
    labels = 'application="checkout",cluster="prod",direction="write",owner="",topic="orders"'
    assert series.startswith(f"lineage_flow_last_seen_timestamp_seconds{{{labels}}} ")
    assert (json.loads(series.split()[1]), omitted) == (START / 1000, "lineage_flows_omitted 2.0")


def test_the_first_connector_of_a_worker_that_had_none_is_news():
    def listed(source, name):
        settings = {"connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector", "topics": "orders"}
        value = {"cluster": "", "kind": "sink", "settings": settings}
        return [Statement.of(source, name, "connector", later, value), health(source, later)]

    empty, unreachable, later = "connect:http://empty:8083", "connect:http://unreachable:8083", START + 2 * MINUTE
    store = MemoryStore(facts_of(shop()))
    with server(store, START + MINUTE) as client:
        client.portal.call(store.publish, [health(empty, START + MINUTE), health(unreachable, START, "No answer.")])
        wait_for(lambda: FIRST_POLLS.all(store.facts), "the first poll to be noted")
        client.happens()
        client.portal.call(store.publish, [*listed(empty, "new"), *listed(unreachable, "old")])
        assert wait_for(lambda: names(client, kind="flow-added"), "the event") == ["new"]
