"""Keeps an OpenLineage endpoint, such as Marquez or DataHub, up to date with what we observe."""

import asyncio
import logging
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec
import prometheus_client

from kafka_lineage.facts import Json
from kafka_lineage.facts.filtered import FilteredFacts
from kafka_lineage.graph.build import NeedsRebuild
from kafka_lineage.posting import NotDelivered, Poster
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import QueryOptions
from kafka_lineage.render.openlineage import events_of
from kafka_lineage.sources.openlineage.facts import is_from_openlineage
from kafka_lineage.times import HOUR, MINUTE, format_time
from lineage_api.web.service import Service

REFRESH = HOUR
"""Everything is sent again this often, which shows that it lives and restores an endpoint that lost it."""
JOBS_AT_ONCE = 100
_REST = 4
"""On a large estate, it rests this many times as long as it has worked."""

POSTS = prometheus_client.Counter(
    "lineage_openlineage_posts", "Events posted to the OpenLineage endpoint.", ["outcome"]
)
_log = logging.getLogger(__name__)


class _Sent(NamedTuple):
    """A job's last event, with no time in it. It is compressed, as all of them together list every flow."""

    time: int
    run: Json
    event: bytes


class OpenLineagePublisher:
    """Posts our jobs to an OpenLineage endpoint, remembering what it sent so as to send only changes."""

    def __init__(self, url: str) -> None:
        self._poster = Poster(url)
        self._path = "" if self._poster.path else "/api/v1/lineage"
        self._sent: dict[tuple[str, str], _Sent] = {}

    def update(self, events: Iterable[Json], now: int) -> None:
        """Blocks. Sends what differs from the last time. After `NotDelivered`, the next call takes up the rest."""
        gone = dict.fromkeys(self._sent)
        for event in events:
            job = event["job"]["namespace"], event["job"]["name"]
            gone.pop(job, None)
            if job in self._sent and self._sent[job].run != event["run"]:
                self._complete(job, now)
            sent, packed = self._sent.get(job), zlib.compress(msgspec.json.encode(event | {"eventTime": None}))
            if sent is None or now - sent.time >= REFRESH or sent.event != packed:
                # Later than the end of the run before it, so that the endpoint takes this one as the job's newest.
                self._post(event | {"eventTime": format_time(now + 1)})
                self._sent[job] = _Sent(now, event["run"], packed)
        for job in gone:
            self._complete(job, now)

    def close(self) -> None:
        self._poster.close()

    def _complete(self, job: tuple[str, str], now: int) -> None:
        event = msgspec.json.decode(zlib.decompress(self._sent[job].event))
        self._post(event | {"eventType": "COMPLETE", "eventTime": format_time(now)})
        del self._sent[job]

    def _post(self, event: Json) -> None:
        taken = self._poster.post(self._path, event, f"the job {event['job']['name']}")
        POSTS.labels("accepted" if taken else "refused").inc()


async def publish_openlineage(service: Service) -> None:
    if not service.settings.openlineage_publish_url:
        return
    publisher, observer = OpenLineagePublisher(service.settings.openlineage_publish_url), _Observer(service)
    try:
        while True:
            worked = 0.0
            try:
                if service.ready:
                    worked = await asyncio.to_thread(observer.publish, publisher)
            except NotDelivered as error:
                POSTS.labels("failed").inc()
                _log.warning("OpenLineage events wait, and will be sent again: %s", error)
            await asyncio.sleep(max(service.settings.poll_interval.total_seconds(), _REST * worked))
    finally:
        publisher.close()


class _Observer:
    """Has a graph of its own, made without what OpenLineage told us, so that nothing of that can be echoed."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._lineage: Lineage | None = None
        self._config = service.config
        self._due = 0
        """Time alone turns active into idle, so the jobs are looked at each minute even with no news."""

    def publish(self, publisher: OpenLineagePublisher) -> float:
        """Gives the CPU-seconds that it took."""
        now, started = self._service.clock(), time.thread_time()
        lineage, has_changed = self._updated(repeats=now >= self._due)
        if has_changed or now >= self._due:
            self._due = 0
            publisher.update(self._events(lineage), now)
            self._due = now + MINUTE
        return time.thread_time() - started

    def _updated(self, repeats: bool) -> tuple[Lineage, bool]:
        service = self._service
        if self._lineage and self._config is service.config:
            with suppress(NeedsRebuild):
                return self._lineage, bool(self._lineage.patch(repeats))
        self._lineage, self._config = None, service.config  # The old graph's memory is free before the next is built.
        facts = FilteredFacts(service.store.facts, is_from_openlineage)
        self._lineage = Lineage(facts, self._config, service.graph_settings)
        return self._lineage, True

    def _events(self, lineage: Lineage) -> Iterator[Json]:
        scope = self._service.scope(QueryOptions(include=["columns"]))
        processes = lineage.processes(scope)
        ids, names = list(processes), Counter(processes.values())
        for start in range(0, len(ids), JOBS_AT_ONCE):
            yield from events_of(lineage.graph(scope, ids[start : start + JOBS_AT_ONCE], depth=1), names=names)
