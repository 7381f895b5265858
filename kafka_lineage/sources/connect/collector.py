"""Polls a Kafka Connect cluster: its connectors' names often, and all else seldom or when those change."""

import asyncio
import hashlib
from collections.abc import Sequence
from urllib.parse import quote

import msgspec

from kafka_lineage.config import ConnectorRow
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Json
from kafka_lineage.facts.polls import Poll
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.connect.statements import CONFIG, SOURCE_PREFIX, STATE, TOPICS, active_topics, describe
from kafka_lineage.sources.http import TIMEOUT, Endpoint, PollRefused
from kafka_lineage.times import SECOND

NAMES_INTERVAL = 1.0
"""A deleted connector must leave the page within two seconds."""
TOPIC_REQUESTS = 10
NEW_TOPIC_REQUESTS = 50
"""In one poll, for connectors that were never asked."""
TOPICS_WAIT = 0.3
FIRST_TOPICS_WAIT = 5.0
_ABSENT_CONNECTOR = "data-lineage-start-check"


class ConnectCollector:
    """Polls a Kafka Connect cluster for its connectors' settings, states and active topics."""

    def __init__(
        self,
        url: str,
        cluster: str = "",
        interval: float = NAMES_INTERVAL,
        timeout: float = TIMEOUT,
        own_rows: Sequence[ConnectorRow] = (),
    ) -> None:
        self._endpoint = Endpoint("Kafka Connect", url, timeout)
        self._cluster = cluster
        self.source = SOURCE_PREFIX + self._endpoint.url
        self.interval = min(interval, NAMES_INTERVAL)
        self._details_interval = interval * SECOND
        self._details_due = 0
        self._last: Poll | None = None
        self._names: set[str] = set()
        self._described: dict[bytes, dict[str, Json]] = {}
        self._own_rows = own_rows
        self._topics: dict[str, list[str]] = {}
        self._topic_faults: dict[str, PollFailed] = {}
        self._asked: dict[str, None] = {}
        """Connectors whose topics were asked for, the longest ago first."""
        self._asking: dict[str, asyncio.Task[None]] = {}

    async def poll(self, known: FactSet, now: int) -> Poll:
        last, self._last = self._last, None
        if last and now < self._details_due and (await self._list()).keys() == self._names:
            self._last = last
            return last
        poll = Poll(complete={CONFIG, STATE, TOPICS})
        entries = await self._entries(known, poll)
        await self._add_details(entries, known, poll)
        # A connector that has just come has no tasks yet, so it is looked at once more.
        settled = entries.keys() <= self._names and entries.keys() <= self._asked.keys()
        self._details_due = now + int(self._details_interval * 0.95) if settled else now
        self._last, self._names = poll, set(entries)
        return poll

    async def _add_details(self, entries: dict[str, dict[str, Json]], known: FactSet, poll: Poll) -> None:
        described, self._described = self._described, {}
        for name, entry in entries.items():
            # Finding the harmless settings is most of a poll's work, and they seldom change.
            digest = hashlib.blake2b(msgspec.json.encode([name, entry])).digest()
            try:
                aspects = described.get(digest) or describe(
                    name, entry.get("info"), entry.get("status"), self._cluster, self._own_rows
                )
            except BadInput as error:
                poll.warnings["connector-unreadable"] = f"Kafka Connect at {self._endpoint.url}: {error}."
                aspects = {}
            self._described[digest] = aspects
            poll.listing |= {(name, aspect): value for aspect, value in aspects.items()}
        await self._ask_for_topics(list(entries), poll)
        for name in entries:
            for aspect in poll.complete:
                stored = known.statement(self.source, name, aspect)
                if (name, aspect) not in poll.listing and stored and stored.value is not None:
                    poll.listing[name, aspect] = stored.value
            poll.listing.setdefault((name, CONFIG), {"cluster": self._cluster, "kind": "", "settings": {}})

    async def close(self) -> None:
        for task in self._asking.values():
            task.cancel()
        await asyncio.gather(*self._asking.values(), return_exceptions=True)
        await self._endpoint.close()

    async def _entries(self, known: FactSet, poll: Poll) -> dict[str, dict[str, Json]]:
        entries = await self._list("info", "status")
        if not entries:
            await self._wait_for_start()
            entries = await self._list("info", "status")
        stored = {s.key.subject for s in known.statements(CONFIG) if s.key.source == self.source and s.value}
        # The list leaves out a connector that has no status, or that a starting worker has not read yet.
        entries |= {name: {} for name in sorted(stored - entries.keys())}
        bare = [name for name, entry in entries.items() if not entry.get("info")]
        for name, fetched in zip(bare, await asyncio.gather(*(self._fetch(name, poll) for name in bare)), strict=True):
            if fetched is None:
                del entries[name]
            else:
                entries[name] |= fetched
        return entries

    async def _wait_for_start(self) -> None:
        """A starting worker lists no connectors, but answers for a single one only once it has read its topics."""
        try:
            await self._endpoint.get(_path(_ABSENT_CONNECTOR))
        except PollFailed as error:
            if not (isinstance(error, PollRefused) and error.status in (403, 404)):
                raise PollFailed(f"it lists no connectors, and may still be starting: {error}") from None

    async def _list(self, *expand: str) -> dict[str, dict[str, Json]]:
        """Before Kafka 2.3 the reply is a list of names, whatever was asked."""
        reply = await self._endpoint.get("/connectors", {"expand": list(expand)} if expand else None)
        if isinstance(reply, list) and all(isinstance(name, str) for name in reply):
            return {name: {} for name in reply}
        if isinstance(reply, dict) and all(entry is None or isinstance(entry, dict) for entry in reply.values()):
            return {name: entry or {} for name, entry in reply.items()}
        raise PollFailed(f"{self._endpoint.url} did not answer with a list of connectors; check its address")

    async def _fetch(self, name: str, poll: Poll) -> dict[str, Json] | None:
        """None if it was deleted after being listed."""
        entry: dict[str, Json] = {}
        try:
            entry["info"] = await self._endpoint.get(_path(name))
            entry["status"] = await self._endpoint.get(f"{_path(name)}/status")
        except PollFailed as error:
            if isinstance(error, PollRefused) and error.status == 404:
                return entry or None
            poll.warnings["connector-unreadable"] = f"Some connectors are shown as they were last seen: {error}."
        return entry

    async def _ask_for_topics(self, names: list[str], poll: Poll) -> None:
        """A slow answer is left for a later poll to find, so that it delays no deletion."""
        for memory in (self._topics, self._topic_faults, self._asked):
            for name in memory.keys() - names:
                del memory[name]
        wait = TOPICS_WAIT if self._asked else FIRST_TOPICS_WAIT
        self._asking = {name: task for name, task in self._asking.items() if not task.done()}
        if not self._asking:
            new = [name for name in names if name not in self._asked][:NEW_TOPIC_REQUESTS]
            for name in new or list(self._asked)[:TOPIC_REQUESTS]:
                self._asked.pop(name, None)
                self._asked[name] = None
                self._asking[name] = asyncio.create_task(self._fetch_topics(name))
            if self._asking:
                await asyncio.wait(self._asking.values(), timeout=wait)
        poll.listing |= {(name, TOPICS): self._topics[name] for name in names if name in self._topics}
        if self._topic_faults:
            fault = self._topic_faults[min(self._topic_faults)]
            why = "set topic.tracking.enable=true on its workers" if _is_forbidden(fault) else str(fault)
            poll.warnings["connect-topics-unknown"] = (
                f"Kafka Connect at {self._endpoint.url} does not list connectors' active topics, so a topic that no "
                f"setting names shows only once it is seen in use; {why}."
            )

    async def _fetch_topics(self, name: str) -> None:
        try:
            listed = active_topics(await self._endpoint.get(f"{_path(name)}/topics")) or {}
        except PollFailed as error:
            # Not found is a connector that was just deleted, or a worker older than the route.
            if not (isinstance(error, PollRefused) and error.status == 404):
                self._topic_faults[name] = error
            return
        self._topic_faults.pop(name, None)
        if name in listed:
            self._topics[name] = listed[name]


def _path(name: str) -> str:
    return f"/connectors/{quote(name, safe='')}"


def _is_forbidden(error: PollFailed) -> bool:
    return isinstance(error, PollRefused) and error.status == 403
