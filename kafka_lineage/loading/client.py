"""Answers requests from files, from one poll of live systems, or through a server."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kafka_lineage import clock
from kafka_lineage.answers import Caveat
from kafka_lineage.config import Config, ConnectorRow, GraphSettings
from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts.polls import Poll, differences, health
from kafka_lineage.files.loader import Loaded, load_files
from kafka_lineage.graph_settings import config_of, graph_settings_of
from kafka_lineage.loading.remote import Server
from kafka_lineage.loading.sources import Sources, demo_config
from kafka_lineage.polling.collectors import configured_collectors
from kafka_lineage.polling.runner import look, name_of
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import AnyAnswer, Request
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import Collector, PollFailed
from kafka_lineage.sources.registry import COLLECTORS

FileReader = Callable[[Sequence[Path], Sequence[ConnectorRow]], Loaded]


def read_quietly(files: Sequence[Path], connector_rows: Sequence[ConnectorRow]) -> Loaded:
    """In this process alone, as worker processes would run a caller's script again."""
    return load_files(files, clock.now(), connector_rows=connector_rows)


class LineageClient:
    """Answers requests about some SOURCEs: through a server if it is the only one, else from a graph built here."""

    def __init__(self, given: Sequence[str], demo: bool = False, read: FileReader = read_quietly, **flags: Any) -> None:
        """`flags` are fields of `Settings`."""
        self._sources = Sources.parse(given, demo)
        self._read = read
        self._load_settings = partial(load_settings, demo, **flags)
        self._settings = self._load_settings()
        # Variables and lineage.toml describe the running services. Alone, they do not turn a question about files live.
        self._polls = bool(self._sources.clusters) or any(flags.get(name) for name in COLLECTORS)
        self._loaded: Loaded | None = None
        self._loaded_at = 0
        self._built: tuple[GraphSettings, Lineage] | None = None
        self.server: Server | None = None
        if not (self._sources.files or self._polls or len(self._sources.servers) > 1):
            _refuse_for_a_server("config", flags.get("config"))
            self.server = Server(next(iter(self._sources.servers), None))

    def answer(self, request: Request[AnyAnswer]) -> AnyAnswer:
        request.refuse_unused_options()
        if self.server:
            _refuse_for_a_server("window", request.window)
            return self.server.answer(request)
        graph_settings = graph_settings_of(
            self._load_settings(window=request.window) if request.window else self._settings
        )
        loaded = self.load()
        if self._built is None or self._built[0] != graph_settings:
            self._built = graph_settings, Lineage(loaded.facts, self._config, graph_settings)
        live = self._polls or bool(self._sources.servers)
        return request.answer(self._built[1], request.scope(self._loaded_at, live, loaded.warnings))

    def load(self) -> Loaded:
        """Reads the files and polls the live systems, the first time only. Answers are as of that moment."""
        if self._loaded is None:
            config, sources = self._config, self._sources
            loaded = read_sources(sources, self._read, config)
            if self._polls:
                collectors = collectors_for(sources.clusters, self._settings, config)
                needed = len(sources.clusters) if sources.files or sources.clusters else len(collectors)
                _run(_poll_once(collectors, needed, loaded))
            self._loaded, self._loaded_at = loaded, clock.now()
        return self._loaded

    @cached_property
    def _config(self) -> Config:
        return config_of(self._settings)


def _refuse_for_a_server(flag: str, value: object) -> None:
    if value:
        raise BadQuestion(f"--{flag} has no effect on a server, which uses its own; give its export as the SOURCE")


def _run(work: Coroutine[None, None, None]) -> None:
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        loop = None
    if loop:
        # A notebook already runs an event loop on this thread.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, work).result()
    else:
        asyncio.run(work)


def load_settings(demo: bool, **flags: Any) -> Settings:
    return Settings.load(**flags | {"config": flags.get("config") or (demo_config() if demo else None)})


def read_sources(sources: Sources, read: FileReader, config: Config) -> Loaded:
    """The files, and each server's export."""
    with TemporaryDirectory() as folder:
        exports = [Path(folder, f"export-{number}") for number in range(len(sources.servers))]
        for url, path in zip(sources.servers, exports, strict=True):
            with path.open("wb") as file:
                file.writelines(Server(url).stream("/api/v1/export"))
        return read([*sources.files, *exports], config.connectors)


def configured_clusters(config: Config) -> list[str]:
    return [",".join(cluster.brokers) for cluster in config.clusters if cluster.brokers]


def collectors_for(addresses: Sequence[str], settings: Settings, config: Config) -> list[Collector]:
    """Those of the clusters come first. Systems named by flags belong to the first cluster."""
    if not addresses:
        return configured_collectors(settings, config)
    # Imported here, as loading librdkafka would slow every question about files.
    from kafka_lineage.sources.admin.clusters import cluster_collectors, cluster_id

    flagged = any(getattr(settings, name) for name in COLLECTORS)
    namespace = cluster_id(addresses[0], settings, config) if flagged else ""
    return [*cluster_collectors(addresses, settings, config), *configured_collectors(settings, config, namespace)]


async def _poll_once(collectors: Sequence[Collector], needed: int, loaded: Loaded) -> None:
    """The first `needed` are the sources themselves, so there is no answer without them. The rest only add to it."""
    now = clock.now()
    try:
        polls = await asyncio.gather(*(look(each, loaded.facts, now) for each in collectors), return_exceptions=True)
    finally:
        await asyncio.gather(*(each.close() for each in collectors))
    for index, (collector, poll) in enumerate(zip(collectors, polls, strict=True)):
        if isinstance(poll, Poll):
            loaded.facts.add_all(differences(loaded.facts, collector.source, poll, now))
            loaded.facts.add(health(collector.source, now, None, poll.warnings))
        elif index < needed or not isinstance(poll, PollFailed):
            raise poll
        else:
            loaded.warnings.append(Caveat(code="collector-down", message=f"{name_of(collector)}: {poll}"))
