import json
import queue
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from kafka_lineage.config import Cluster, Config
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History
from kafka_lineage.posting import NotDelivered
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.render.openlineage import events_of
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web import openlineage_publisher
from lineage_api.web.app import create_app
from lineage_api.web.openlineage_publisher import REFRESH, OpenLineagePublisher
from lineage_api.web.service import Service
from testbed import large_estate
from testbed.openlineage import NOON, Asked, event, facts_from, schema, topic
from tests.support.rest import RestServer


def fetch(name, app="billing"):
    return Activity(ActivityKey("c1", f"User:{app}", app, Action.READ, name), History(NOON, NOON))


def events(*facts):
    return events_of(Asked(FactSet(facts)).graph())


class Endpoint(RestServer):
    def __init__(self, *statuses):
        self.taken, self._statuses = queue.Queue(), iter(statuses)
        super().__init__(self._answer)

    def _answer(self, _, body):
        if (status := next(self._statuses, 201)) == 201:
            self.taken.put(body)
        return status, b"not JSON"

    def news(self):
        taken = [self.taken.get() for _ in range(self.taken.qsize())]
        return [(each["job"]["name"], each["eventType"], len(each["inputs"])) for each in taken]


def test_only_changes_are_sent_and_all_again_each_hour():
    with Endpoint() as endpoint:
        publisher = OpenLineagePublisher(endpoint.url.replace("//", "//bearer:k3y@"))
        steps = [
            (events(fetch("a")), 0, [("billing", "RUNNING", 1)]),
            (events(fetch("a")), 1000, []),
            (events(fetch("a")), REFRESH, [("billing", "RUNNING", 1)]),
            (events(fetch("a"), fetch("b")), REFRESH, [("billing", "COMPLETE", 1), ("billing", "RUNNING", 2)]),
            ([], REFRESH, [("billing", "COMPLETE", 2)]),
        ]
        for current, later, expected in steps:
            publisher.update(current, NOON + later)
            assert endpoint.news() == expected
    assert set(endpoint.requests) == {"/api/v1/lineage"}
    assert endpoint.headers[0]["Authorization"] == "Bearer k3y"


def test_what_failed_is_sent_again_and_what_was_refused_is_not():
    current = events(*(fetch("t", app) for app in ("one", "two", "three")))
    with Endpoint(201, 422, 503) as endpoint:
        publisher = OpenLineagePublisher(f"{endpoint.url}/openapi/openlineage/api/v1/lineage")
        with pytest.raises(NotDelivered, match="503"):
            publisher.update(current, NOON)
        publisher.update(current, NOON)
    assert [name for name, *_ in endpoint.news()] == [current[0]["job"]["name"], current[2]["job"]["name"]]
    assert set(endpoint.requests) == {"/openapi/openlineage/api/v1/lineage"}


def test_the_server_publishes_what_it_observed_and_echoes_nothing():
    told = event(job="told-job", inputs=["told-table"], outputs=[topic("orders", schema=schema("told-column"))])
    config = Config(clusters=(Cluster(id="c1", brokers=("b1:9092",)),))
    with Endpoint(503) as endpoint:
        settings = Settings.load(openlineage_publish_url=endpoint.url, poll_interval="50ms")
        service = Service(MemoryStore(facts_from([told], fetch("orders"))), settings, config, clock=lambda: NOON)
        with TestClient(create_app(service), base_url="http://localhost"):
            first = endpoint.taken.get(timeout=60)
            service.store.facts.add(fetch("refunds", "support"))
            second = endpoint.taken.get(timeout=60)
    assert [first["job"]["name"], second["job"]["name"]] == ["billing", "support"]
    assert "told" not in json.dumps([first, second])


def test_a_few_jobs_at_a_time_give_the_events_of_the_whole_graph(monkeypatch):
    monkeypatch.setattr(openlineage_publisher, "JOBS_AT_ONCE", 3)
    namesakes = (ActivityKey("bench", f"User:{user}", "twin", Action.READ, "t") for user in "abcd")
    facts = FactSet([*large_estate.estate(500, NOON), *(Activity(key, History(NOON, NOON)) for key in namesakes)])
    facts.add_all(large_estate.sink("lake", NOON - 1, topics=large_estate.topic(1)))
    service = Service(MemoryStore(facts), Settings.load(), Config(), clock=lambda: NOON)
    observer, sent = openlineage_publisher._Observer(service), []
    publisher = SimpleNamespace(update=lambda events, _: sent.append(list(events)))
    for news in ([], [], large_estate.newcomer(1, NOON)):
        facts.add_all(news)
        observer.publish(publisher)
    whole = Lineage(facts).graph(QueryScope(now=NOON, live=True, include="columns"))
    assert [len(events) for events in sent] == [25, 26]
    assert sent[-1] == events_of(whole)
