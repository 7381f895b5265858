"""Gets the facts for one command: from files, from one look at live systems, or by asking a server."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

from kafka_lineage import clock
from kafka_lineage.answers import Answer, Caveat
from kafka_lineage.cli.remote import Parameters, Server
from kafka_lineage.cli.sources import Sources, demo_config, read_files
from kafka_lineage.config import Config
from kafka_lineage.errors import BadQuestion, LineageError
from kafka_lineage.facts.polls import Poll, differences, health
from kafka_lineage.files.loader import Loaded
from kafka_lineage.graph_settings import config_of, graph_settings_of
from kafka_lineage.polling.collectors import configured_collectors
from kafka_lineage.polling.runner import look, name_of
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import Scope
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import Collector, PollFailed
from kafka_lineage.sources.registry import COLLECTORS

AnyAnswer = TypeVar("AnyAnswer", bound=Answer)


@dataclass(frozen=True, slots=True)
class Gathering:
    sources: Sources
    settings: Settings
    server: Server | None
    """Set where it alone is to be asked."""
    polls: bool

    def ask(
        self,
        path: str,
        parameters: Parameters,
        question: Callable[[Lineage, Scope], AnyAnswer],
        at: str | None,
        since: str | None,
        include: Sequence[str] | None,
    ) -> AnyAnswer:
        """`path` and `parameters` put the same question to a server."""
        included = ",".join(include or ())
        if self.server:
            answer = self.server.get(path, {**parameters, "at": at, "since": since, "include": included})
            if not (isinstance(answer, dict) and "coverage" in answer):
                raise LineageError(f"{self.server.url} gave no answer that we know; is it a kafka-lineage server?")
            return cast(AnyAnswer, answer)
        config = config_of(self.settings)
        loaded = self.load(config)
        live = self.polls or bool(self.sources.servers)
        scope = Scope(now=clock.now(), live=live, at=at, since=since, include=included, warnings=(*loaded.warnings,))
        return question(Lineage(loaded.facts, config, graph_settings_of(self.settings)), scope)

    def load(self, config: Config) -> Loaded:
        loaded = read_sources(self.sources)
        if self.polls:
            collectors = collectors_for(self.sources.clusters, self.settings, config)
            needed = len(self.sources.clusters) if self.sources.files or self.sources.clusters else len(collectors)
            asyncio.run(_look_once(collectors, needed, loaded))
        return loaded


def gather(given: Sequence[str] | None, demo: bool, **flags: Any) -> Gathering:
    """`flags` are fields of `Settings`."""
    sources = Sources.parse(given or (), demo)
    settings = load_settings(demo, **flags)
    # Variables and lineage.toml describe the running services. Alone, they do not turn a question about files live.
    polls = bool(sources.clusters) or any(flags.get(name) for name in COLLECTORS)
    if sources.files or polls or len(sources.servers) > 1:
        return Gathering(sources, settings, None, polls)
    if own := next((name for name in ("config", "window") if flags.get(name)), None):
        raise BadQuestion(f"--{own} has no effect on a server, which has its own; to apply it, ask of an export")
    return Gathering(sources, settings, Server(next(iter(sources.servers), None)), polls)


def load_settings(demo: bool, **flags: Any) -> Settings:
    return Settings.load(**flags | {"config": flags.get("config") or (demo_config() if demo else None)})


def read_sources(sources: Sources) -> Loaded:
    """The files, and each server's export."""
    with TemporaryDirectory() as folder:
        exports = [Path(folder, f"export-{number}") for number in range(len(sources.servers))]
        for url, path in zip(sources.servers, exports, strict=True):
            with path.open("wb") as file:
                file.writelines(Server(url).stream("/api/v1/export"))
        return read_files([*sources.files, *exports])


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


async def _look_once(collectors: Sequence[Collector], needed: int, loaded: Loaded) -> None:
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
