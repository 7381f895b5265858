"""Every metric of the API. docs/http.md explains each."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kafka_lineage.facts import Action
from lineage_api.web.service import Service

_BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 5)


def registry_for(service: Service) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_State(service))
    return registry


class _State(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service = self._service
        store, graph_cache = service.store.status(), service.graph_cache
        yield GaugeMetricFamily("lineage_ready", "1 once replay has caught up.", service.ready)
        yield GaugeMetricFamily("lineage_facts", "Facts held in memory.", len(service.store.facts))
        yield GaugeMetricFamily("lineage_replay_remaining", "Stored records not yet read.", store.remaining)
        yield GaugeMetricFamily(
            "lineage_graph_build_seconds", "How long the last build took.", graph_cache.build_seconds
        )
        yield GaugeMetricFamily("lineage_event_streams", "Open streams of changes.", graph_cache.listeners)
        if store.dead_letters is not None:
            yield GaugeMetricFamily("lineage_dead_letter_records", "In the dead-letter topic.", store.dead_letters)

        asking = GaugeMetricFamily("lineage_open_questions", "Requests that wait for an answer.", labels=["about"])
        asking.add_metric(["graph"], service.whole_graph_questions.clients)
        asking.add_metric(["node"], service.node_questions.clients)
        asking.add_metric(["traces"], service.trace_questions.clients)
        backlog = GaugeMetricFamily("lineage_backlog", "Records that wait for a stage.", labels=["stage"])
        for stage, records in store.backlog.items():
            backlog.add_metric([stage], records)
        labels = ["source", "kind"]
        age = GaugeMetricFamily("lineage_source_age_seconds", "Time since a source last spoke.", labels=labels)
        up = GaugeMetricFamily("lineage_source_up", "0 while a source is silent or failing.", labels=labels)
        for source in service.sources():
            age.add_metric([source["name"], source["kind"]], source["age_seconds"])
            up.add_metric([source["name"], source["kind"]], source["state"] == "ok")
        dropped = CounterMetricFamily(
            "lineage_audit_dropped", "Events that a broker's audit plugin lost.", labels=["cluster", "broker"]
        )
        for activity in service.store.facts.activities(Action.DROPPED):
            dropped.add_metric([activity.key.cluster, activity.key.resource], activity.count)
        yield from (asking, backlog, age, up, dropped)


class Timing:
    """Times each request up to the start of its reply, as a stream of changes has no end."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "lineage_http_request_seconds", "Time to answer.", ["route", "status"], buckets=_BUCKETS, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._seconds.labels(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_timed)
