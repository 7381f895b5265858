"""Keeps a graph of the store's facts up to date, and tells listeners when to fetch again."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable

from kafka_lineage import pacing
from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.stores.base import Store
from kafka_lineage.times import SECOND
from lineage_api.web.priority import Priority

CHECK_INTERVAL = 0.05
"""Between checks of the store. This and the times below are in seconds."""
QUICK_BUILD = 0.25
"""A graph that builds within this is worth waiting for, so that an answer shows all that was sent before it."""
LONGEST_REST = 0.5
REPEAT_SIGNAL = 2.0
REPEAT_REBUILD = 60.0
LONGEST_QUIET = 30.0


class GraphCache:
    """Holds the newest graph of the store's facts, and rebuilds it in a thread when they change."""

    def __init__(self, store: Store, config: Config, graph_settings: GraphSettings, live: bool) -> None:
        self._store = store
        self._config, self._graph_settings = config, graph_settings
        self.priority = Priority()
        # Time alone turns active into idle, and a silent feed into a warning.
        self._quiet = max(1.0, min(LONGEST_QUIET, graph_settings.window / SECOND / 10)) if live else float("inf")
        self._lineage: Lineage | None = None
        self._building: asyncio.Task[None] | None = None
        self._built_shape = self._built_revision = -1
        self._built_at = self._signalled_at = time.monotonic()
        self._signalled = asyncio.Event()
        self.complete = False
        """Whether the store had caught up when the graph was begun."""
        self.build_seconds = self._build_cpu_seconds = 0.0
        self.version = 0
        self.listeners = 0

    @property
    def newest(self) -> Lineage:
        """The graph as it is, without waiting for news. There is one once `complete` is set."""
        assert self._lineage
        return self._lineage

    async def lineage(self, fresh: bool = False) -> Lineage:
        """The newest graph. If `fresh`, one that holds every fact known now, however long that takes."""
        wanted, ready = self._store.facts.shape, self._store.status().ready
        wait = fresh or (ready and self.build_seconds < QUICK_BUILD)
        while self._lineage is None or (wait and (self._built_shape < wanted or ready > self.complete)):
            await self._rebuild()
        return self._lineage

    async def reconfigure(self, config: Config) -> None:
        """Returns once the graph follows the new configuration. Until then the old graph answers."""
        while self._building and not self._building.done():
            await self._rebuild()
        self._config = config
        await self._rebuild()

    async def follow(self, caveats: Callable[[], object]) -> None:
        """Runs for ever. A change in what `caveats` gives is signalled too."""
        facts = self._store.facts
        revision, said = facts.revision, caveats()
        while True:
            if self._rebuild_is_due():
                await self._rebuild()
            quiet = time.monotonic() - self._signalled_at
            if quiet >= self._quiet or (quiet >= REPEAT_SIGNAL and (facts.revision, caveats()) != (revision, said)):
                revision, said = facts.revision, caveats()
                self._signal()
            await asyncio.sleep(CHECK_INTERVAL)

    async def changes(self) -> AsyncGenerator[int]:
        """One at once, then one for any number of changes since the last: nothing piles up behind a slow reader."""
        self.listeners += 1
        try:
            while True:
                signalled = self._signalled
                yield self.version
                await signalled.wait()
        finally:
            self.listeners -= 1

    def _rebuild_is_due(self) -> bool:
        facts, ready = self._store.facts, self._store.status().ready
        age = time.monotonic() - self._built_at
        if self._lineage is None or ready > self.complete:
            return True
        if facts.shape != self._built_shape:
            # Building shares the interpreter with questions, intake and replay, so leave those their turn.
            # Questions have had theirs in the time that the last build spent giving way.
            took, worked = self.build_seconds, self._build_cpu_seconds
            return age >= (max(worked, min(10 * took, LONGEST_REST)) if ready else 1 + 4 * took)
        return facts.revision != self._built_revision and age >= REPEAT_REBUILD

    async def _rebuild(self) -> None:
        if self._building is None or self._building.done():
            self._building = asyncio.create_task(self._build_and_swap())
        # Shielded, as others may wait for the same build when this caller goes away.
        await asyncio.shield(self._building)

    def _build(self) -> Lineage:
        pacing.pause.set(self.priority.give_way)  # In this thread's own copy of the context.
        started = time.thread_time()
        lineage = Lineage(self._store.facts, self._config, self._graph_settings)
        self._build_cpu_seconds = time.thread_time() - started
        return lineage

    async def _build_and_swap(self) -> None:
        facts, started = self._store.facts, time.monotonic()
        begun = facts.shape, facts.revision, self._store.status().ready
        self._lineage = await asyncio.to_thread(self._build)
        self._built_shape, self._built_revision, self.complete = begun
        self._built_at = time.monotonic()
        self.build_seconds = self._built_at - started
        self._signal()

    def _signal(self) -> None:
        self.version += 1
        self._signalled_at = time.monotonic()
        self._signalled.set()
        self._signalled = asyncio.Event()
