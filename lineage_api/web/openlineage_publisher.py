"""Keeps an OpenLineage endpoint, such as Marquez or DataHub, up to date with what we observe."""

import asyncio
import logging

from prometheus_client import Counter

from kafka_lineage.facts import Json
from kafka_lineage.posting import NotDelivered, Poster
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import QueryOptions
from kafka_lineage.render.openlineage import events_of
from kafka_lineage.sources.openlineage.facts import without_openlineage
from kafka_lineage.times import HOUR, MINUTE, format_time
from lineage_api.web.service import Service

REFRESH = HOUR
"""Everything is sent again this often, which shows that it lives and restores an endpoint that lost it."""

POSTS = Counter("lineage_openlineage_posts", "Events posted to the OpenLineage endpoint.", ["outcome"])
_log = logging.getLogger(__name__)


class OpenLineagePublisher:
    """Posts our jobs to an OpenLineage endpoint, remembering what it sent so as to send only changes."""

    def __init__(self, url: str) -> None:
        self._poster = Poster(url)
        self._path = "" if self._poster.path else "/api/v1/lineage"
        self._sent: dict[tuple[str, str], tuple[int, Json]] = {}

    def update(self, events: list[Json], now: int) -> None:
        """Blocks. Sends what differs from the last time. After `NotDelivered`, the next call takes up the rest."""
        current = {(event["job"]["namespace"], event["job"]["name"]): event for event in events}
        for job, (_, sent) in list(self._sent.items()):
            if job not in current or current[job]["run"] != sent["run"]:
                self._post(sent | {"eventType": "COMPLETE", "eventTime": format_time(now)})
                del self._sent[job]
        for job, event in current.items():
            time, sent = self._sent.get(job, (0, {}))
            # Later than the end of the run before it, so that the endpoint takes this one as the job's newest.
            stamped = event | {"eventTime": format_time(now + 1)}
            if now - time >= REFRESH or stamped != sent | {"eventTime": stamped["eventTime"]}:
                self._post(stamped)
                self._sent[job] = (now, stamped)

    def close(self) -> None:
        self._poster.close()

    def _post(self, event: Json) -> None:
        taken = self._poster.post(self._path, event, f"the job {event['job']['name']}")
        POSTS.labels("accepted" if taken else "refused").inc()


async def publish_openlineage(service: Service) -> None:
    if not service.settings.openlineage_publish_url:
        return
    publisher, observer = OpenLineagePublisher(service.settings.openlineage_publish_url), _Observer(service)
    try:
        while True:
            try:
                if service.ready:
                    await asyncio.to_thread(lambda: publisher.update(observer.events(), service.clock()))
            except NotDelivered as error:
                POSTS.labels("failed").inc()
                _log.warning("OpenLineage events wait, and will be sent again: %s", error)
            await asyncio.sleep(service.settings.poll_interval.total_seconds())
    finally:
        publisher.close()


class _Observer:
    """Has a graph of its own, made without what OpenLineage told us, so that nothing of that can be echoed."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._events: list[Json] = []
        self._shape = self._made = -MINUTE

    def events(self) -> list[Json]:
        service, facts = self._service, self._service.store.facts
        if facts.shape != self._shape or service.clock() - self._made >= MINUTE:
            self._shape, self._made = facts.shape, service.clock()
            lineage = Lineage(without_openlineage(facts), service.config, service.graph_settings)
            self._events = events_of(lineage.graph(service.scope(QueryOptions(include=["columns"]))))
        return self._events
