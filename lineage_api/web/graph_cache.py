"""Keeps a graph of the store's facts up to date, and tells listeners when to fetch again."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import nullcontext, suppress

from kafka_lineage import pacing
from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.garbage import lasting
from kafka_lineage.graph.build import NeedsRebuild
from kafka_lineage.graph.editor import Patch
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.stores.base import Store
from kafka_lineage.times import SECOND
from lineage_api.web.priority import Priority

CHECK_INTERVAL = 0.05
"""Between checks of the store. This and the times below are in seconds."""
QUICK_BUILD = 0.25
"""A graph that builds within this is worth waiting for, so that an answer shows all that was sent before it."""
LONGEST_REST = 0.3
REPEAT_SIGNAL = 2.0
LONGEST_REPEAT_WAIT = 60.0
LONGEST_QUIET = 30.0
MANY_FACTS = 50_000
LARGE_NEWS = 5_000
"""More facts than this, if they are also a tenth of all, are taken in by building a new graph."""


class GraphCache:
    """Holds the newest graph of the store's facts, and patches it in a thread when they change."""

    def __init__(self, store: Store, config: Config, graph_settings: GraphSettings, live: bool) -> None:
        self._store = store
        self._config, self._graph_settings = config, graph_settings
        self.priority = Priority()
        # Time alone turns active into idle, and a silent feed into a warning.
        self._quiet = max(1.0, min(LONGEST_QUIET, graph_settings.window / SECOND / 10)) if live else float("inf")
        self._lineage: Lineage | None = None
        self._updating: asyncio.Task[None] | None = None
        self._revision = -1
        """Of the facts, when the graph last took in every change."""
        self._built_with: Config | None = None
        self._has_failed = False
        self._took = self._worked = 0.0
        self._updated_at = self._signalled_at = self._repeats_due_at = time.monotonic()
        self._signalled = asyncio.Event()
        self.complete = False
        """Whether the store had caught up when the graph was begun."""
        self.build_seconds = 0.0
        """Of the last build from nothing."""
        self.patch_listeners: list[Callable[[Lineage, Patch | None], None]] = []
        """Called on the event loop after each update, and before the next begins. None stands for a new graph."""
        self.version = 0
        self.listeners = 0

    @property
    def newest(self) -> Lineage:
        """The graph as it is, without waiting for news. There is one once `complete` is set."""
        assert self._lineage
        return self._lineage

    async def lineage(self, fresh: bool = False) -> Lineage:
        """The newest graph. If `fresh`, one that holds every fact known now, however long that takes."""
        wanted, ready = self._store.facts.revision, self._store.status().ready
        wait = fresh or (ready and self.build_seconds < QUICK_BUILD and self._took < QUICK_BUILD)
        while self._lineage is None or (wait and (self._revision < wanted or ready > self.complete)):
            await self._update(repeats=True)
        return self._lineage

    async def reconfigure(self, config: Config) -> None:
        """Returns once the graph follows the new configuration. Until then the old graph answers."""
        self._config = config
        while self._built_with is not self._config:
            await self._update(repeats=True)

    async def follow(self, caveats: Callable[[], object]) -> None:
        """Runs for ever. A change in what `caveats` gives is signalled too."""
        facts = self._store.facts
        revision, said = facts.revision, caveats()
        while True:
            if self._update_is_due():
                await self._update(self._repeats_are_due())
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

    def _update_is_due(self) -> bool:
        ready = self._store.status().ready
        if self._lineage is None or ready > self.complete or self._has_failed:
            return True
        journal = self._lineage.journal
        if not (journal.news or (journal.repeats and self._repeats_are_due())):
            return False
        # Patching shares the interpreter with questions, intake and replay, so leave those their turn.
        # Questions have had theirs in the time that the last update spent giving way.
        rest = min(2 * self._worked, LONGEST_REST) if ready else 1 + 4 * self._took
        return time.monotonic() - self._updated_at >= rest

    def _repeats_are_due(self) -> bool:
        return time.monotonic() >= self._repeats_due_at

    async def _update(self, repeats: bool) -> None:
        if self._updating is None or self._updating.done():
            self._updating = asyncio.create_task(self._update_in_thread(repeats))
        # Shielded, as others may wait for the same update when this caller goes away.
        await asyncio.shield(self._updating)

    async def _update_in_thread(self, repeats: bool) -> None:
        started, revision, ready = time.monotonic(), self._store.facts.revision, self._store.status().ready
        config = self._config
        try:
            self._lineage, patch = await asyncio.to_thread(self._patch_or_build, config, repeats)
        except Exception:
            self._has_failed = True
            raise
        self._updated_at, self._has_failed, self._built_with = time.monotonic(), False, config
        self._took = self._updated_at - started
        if patch is None:
            self.build_seconds = self._took
        if repeats or patch is None:
            self._revision = revision
            # A build's time says nothing of what repeats cost, and one of them may bring a forgotten client back.
            wait = 0 if patch is None else 10 * self._worked
            self._repeats_due_at = self._updated_at + min(max(REPEAT_SIGNAL, wait), LONGEST_REPEAT_WAIT)
        for listener in self.patch_listeners:
            listener(self._lineage, patch)
        if patch is None or patch or ready != self.complete:
            self._signal()
        self.complete = ready

    def _patch_or_build(self, config: Config, repeats: bool) -> tuple[Lineage, Patch | None]:
        pacing.pause.set(self.priority.give_way)  # In this thread's own copy of the context.
        lineage, facts, started = self._lineage, self._store.facts, time.thread_time()
        patch = None
        # Questions wait while a patch is applied, but go on being answered during a build.
        if lineage and config is self._built_with and len(lineage.journal.news) <= max(LARGE_NEWS, len(facts) // 10):
            with suppress(NeedsRebuild):
                patch = lineage.patch(repeats)
        if lineage is None or patch is None:
            with lasting() if len(facts) > MANY_FACTS else nullcontext():
                lineage = Lineage(facts, config, self._graph_settings)
        self._worked = time.thread_time() - started
        return lineage, patch

    def _signal(self) -> None:
        self.version += 1
        self._signalled_at = time.monotonic()
        self._signalled.set()
        self._signalled = asyncio.Event()
