"""Keeps the server's trace store filled, within its limits, and its jobs on the graph."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from confluent_kafka import KafkaException

from kafka_lineage.errors import LineageError
from kafka_lineage.facts import Fact, Statement
from kafka_lineage.facts.typed import to_json
from kafka_lineage.kafka.topics import client_name
from kafka_lineage.sources.flink import statements as flink_statements
from kafka_lineage.sources.flink.files import TRACE_FILES
from kafka_lineage.stores.base import StoreUnavailable
from kafka_lineage.times import ALWAYS
from kafka_lineage.traces.database import FILE_NAME
from kafka_lineage.traces.feeds import DirectoryFeed, TopicFeed, load_saved
from kafka_lineage.traces.store import TraceStore
from lineage_api.web.service import Service
from lineage_api.web.trace_status import TraceIndexStatus

PAUSE = 0.5
EXPIRY_INTERVAL = 10.0
Result = TypeVar("Result")
_FAULTS = (LineageError, OSError, sqlite3.Error, KafkaException)
_log = logging.getLogger(__name__)


async def index_traces(service: Service) -> None:
    traces = service.traces
    with TemporaryDirectory(prefix="kafka-lineage-") as scratch, ExitStack() as stack:
        try:
            store = TraceStore((service.settings.data_dir or Path(scratch)) / FILE_NAME)
            stack.callback(store.close)
            await _to_its_end(lambda: load_saved(store, service.set_aside.get(TRACE_FILES, ())))
            await _announce(service, store, set())
            traces.path = store.path
        except _FAULTS as error:
            _report(traces, error)
            return
        finally:
            traces.opened.set()
        while True:
            try:
                await _follow(service, store, traces)
            except _FAULTS as error:
                _report(traces, error)
                await asyncio.sleep(EXPIRY_INTERVAL)


def _report(traces: TraceIndexStatus, error: Exception) -> None:
    problem = f"Flink traces are not being read: {error}"
    if problem != traces.problem:
        _log.error("%s", problem)
    traces.problem = problem


async def _follow(service: Service, store: TraceStore, traces: TraceIndexStatus) -> None:
    settings = service.settings
    feeds: list[DirectoryFeed | TopicFeed] = (
        [DirectoryFeed(store, settings.trace_folder)] if settings.trace_folder else []
    )
    if service.store.kind == "changelog":
        feeds.append(TopicFeed(store, settings.connection(), settings.trace_topic, client_name(settings, "api")))
    retention, next_expiry = round(settings.trace_retention.total_seconds() * 1000), 0.0
    try:
        while True:
            if time.monotonic() >= next_expiry:
                next_expiry, jobs = time.monotonic() + EXPIRY_INTERVAL, set(store.jobs())
                await _to_its_end(lambda: store.expire(service.clock() - retention, settings.trace_max_events))
                await _announce(service, store, jobs)
            took = any(await _to_its_end(lambda: [feed.read() for feed in feeds]))
            if took:
                await _announce(service, store, set())
            else:
                traces.problem = None
                await asyncio.sleep(PAUSE if feeds else EXPIRY_INTERVAL)
    finally:
        for feed in feeds:
            feed.close()


async def _announce(service: Service, store: TraceStore, before_expiry: set[str]) -> None:
    jobs, known = store.jobs(), service.store.facts
    facts: list[Fact] = []
    for name in jobs.keys() | before_expiry:
        stored = known.statement(flink_statements.SOURCE_PREFIX, name, flink_statements.TRACED_ASPECT)
        started, value = (jobs[name][0], to_json(jobs[name][1])) if name in jobs else (0, None)
        if value != (stored and stored.value):
            when = (service.clock() if stored else started) if service.live else ALWAYS
            facts.append(
                Statement.of(flink_statements.SOURCE_PREFIX, name, flink_statements.TRACED_ASPECT, when, value)
            )
    with suppress(StoreUnavailable):  # The next round finds the same differences.
        await service.store.publish(facts)


async def _to_its_end(work: Callable[[], Result]) -> Result:
    """In a thread. If we are cancelled it is waited for, so that nothing is closed under it."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(running)
    finally:
        await asyncio.wait([running])
