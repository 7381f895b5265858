"""All that one API process holds, as routes and background jobs see it."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request

from kafka_lineage import clock
from kafka_lineage.alerts.feed import Feed
from kafka_lineage.answers import Caveat
from kafka_lineage.config import Config
from kafka_lineage.graph_settings import config_of, graph_settings_of
from kafka_lineage.polling.runner import Runner
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import QueryOptions
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import Collector
from kafka_lineage.stores.base import Store
from lineage_api.web.freshness import SourceStatus, source_statuses
from lineage_api.web.graph_cache import GraphCache
from lineage_api.web.intake import Intake
from lineage_api.web.question_queue import QuestionQueue
from lineage_api.web.trace_status import TraceIndexStatus


class Service:
    """The store, graph, collectors and settings of one API process."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        config: Config | None = None,
        *,
        live: bool = True,
        collectors: Sequence[Collector] = (),
        warnings: Sequence[Caveat] = (),
        set_aside: Mapping[str, list[Path]] | None = None,
        clock: Callable[[], int] = clock.now,
    ) -> None:
        """`live` is false where saved files are served: then `at` defaults to their newest event, and none expire."""
        self.store = store
        self.settings = settings
        self.config = config_of(settings) if config is None else config
        """Replaced when the file changes, so read it each time."""
        self.first_config = self.config
        self.config_warnings: tuple[Caveat, ...] = ()
        self.live = live
        self.clock = clock
        self.set_aside = set_aside or {}
        """Files that hold no facts, by kind."""
        self.feed = Feed(store.facts)
        self.intake = Intake(store, settings.openlineage_topic)
        self.traces = TraceIndexStatus()
        self.runners = [Runner(collector, store, clock) for collector in collectors]
        self.graph_settings = graph_settings_of(settings)
        self.graph_cache = GraphCache(store, self.config, self.graph_settings, live)
        self.labelling = asyncio.Lock()
        """Held from reading the labels of nodes until the new ones are stored."""
        # Threads share one interpreter, so more at once would answer no sooner, and would crowd out health checks.
        self.whole_graph_questions = QuestionQueue(at_once=2, waiting_limit=16)
        self.node_questions = QuestionQueue(at_once=3, waiting_limit=200)
        self.trace_questions = QuestionQueue(at_once=3, waiting_limit=50)
        self.exporting = CapacityLimiter(1)
        self.failing_jobs: set[str] = set()
        self.input_warnings = tuple(warnings)

    @property
    def ready(self) -> bool:
        return self.graph_cache.complete and self.store.status().ready

    async def lineage(self, fresh: bool = False) -> Lineage:
        return await self.graph_cache.lineage(fresh)

    def scope(self, options: QueryOptions | None = None) -> QueryScope:
        """Take it just after `lineage()`, so that its warnings speak of that graph."""
        scope = (options or QueryOptions()).scope(self.clock(), self.live, self.warnings())
        return replace(scope, progress=self.store.status().progress)

    def sources(self) -> list[SourceStatus]:
        failures = self._unrecorded_failures()
        return source_statuses(self.store.facts, failures, self.clock(), self.graph_settings.window, self.live)

    def warnings(self) -> tuple[Caveat, ...]:
        """What the facts themselves cannot tell."""
        found = [*self.input_warnings, *self.config_warnings, *self.store.status().warnings]
        if not self.ready:
            found.append(Caveat(code="not-ready", message="The server is still reading its stored facts."))
        elif not all(runner.polled for runner in self.runners):
            found.append(Caveat(code="not-ready", message="A collector has not finished its first poll."))
        for source, error in self._unrecorded_failures():
            found.append(Caveat(code="collector-down", message=f"{source} has never answered: {error}"))
        for job in sorted(self.failing_jobs):
            found.append(Caveat(code="server-fault", message=f"The server's job {job} is failing; see its log."))
        return tuple(found)

    def _unrecorded_failures(self) -> list[tuple[str, str]]:
        return [(each.name, each.error) for each in self.runners if each.error and not each.on_record]


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _service(request: Request) -> Service:
    # FastAPI would run a plain function in a thread.
    return service_of(request)


ServiceDep = Annotated[Service, Depends(_service)]
