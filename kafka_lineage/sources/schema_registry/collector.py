"""Polls a Schema Registry for the newest version of every subject, and the versions that those refer to."""

import asyncio
from urllib.parse import quote

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Json
from kafka_lineage.facts.polls import Poll
from kafka_lineage.facts.typed import to_json
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.http import TIMEOUT, Endpoint, PollRefused
from kafka_lineage.sources.schema_registry.statements import (
    NEWEST,
    SOURCE_PREFIX,
    TEXT,
    TEXTS,
    Registered,
    registered,
    text_key,
)

PAGE = 1000
_NO_ROUTE = (403, 404, 405, 501)
"""Older registries, and some of other makers, lack a route or keep it to administrators."""


class SchemaRegistryCollector:
    """Polls a Schema Registry for the newest schema of each subject."""

    def __init__(self, url: str, cluster: str, interval: float, timeout: float = TIMEOUT) -> None:
        self._endpoint = Endpoint("Schema Registry", url, timeout)
        self._cluster = cluster
        self.source = SOURCE_PREFIX + self._endpoint.url
        self.interval = interval

    async def poll(self, known: FactSet, now: int) -> Poll:
        poll = Poll(complete={NEWEST, TEXT})
        try:
            for one in await self._newest():
                poll.listing[one.subject, NEWEST] = {"cluster": self._cluster, "version": one.version}
                poll.listing[text_key(one.subject, one.version), TEXT] = one.stored()
            await self._add_references(known, poll)
        except BadInput as error:
            raise PollFailed(f"cannot read Schema Registry at {self._endpoint.url}: {error}") from None
        return poll

    async def close(self) -> None:
        await self._endpoint.close()

    async def _newest(self) -> list[Registered]:
        listed = await self._all_at_once()
        if listed is None:
            listed = await self._latest(await self._subjects())
        elif listed and all(one.deleted is None for one in listed):
            doubted = await self._maybe_deleted(listed)
            listed = [one for one in listed if one.subject not in doubted] + await self._latest(doubted)
        return list(
            {one.subject: one for one in sorted(listed, key=lambda one: one.version) if not one.deleted}.values()
        )

    async def _subjects(self) -> set[str]:
        return set(map(str, _listed(await self._endpoint.get("/subjects"))))

    async def _latest(self, subjects: set[str]) -> list[Registered]:
        fetched = await asyncio.gather(*(self._version(subject, "latest") for subject in sorted(subjects)))
        return [one for one in fetched if one]

    async def _maybe_deleted(self, listed: list[Registered]) -> set[str]:
        """Some versions of Karapace list soft-deleted versions unmarked, and leave them out when asked for them."""
        doubted: set[str] = set()
        if (inverted := await self._all_at_once(deleted="true")) is not None:
            both = {(one.subject, one.version) for one in inverted}
            doubted = {one.subject for one in listed if (one.subject, one.version) not in both}
        try:
            return doubted | ({one.subject for one in listed} - await self._subjects())
        except PollRefused as error:
            if error.status not in _NO_ROUTE:
                raise
            return doubted

    async def _all_at_once(self, **options: str) -> list[Registered] | None:
        """None if the registry cannot list its subjects' schemas.

        A server may cut pages shorter than asked, or ignore the offset, so only a page with no news is the end.
        """
        found: dict[tuple[str, int], Registered] = {}
        while True:
            before = len(found)
            query = {"latestOnly": "true", "offset": str(before), "limit": str(PAGE), **options}
            try:
                page = _listed(await self._endpoint.get("/schemas", query))
            except PollRefused as error:
                if error.status not in _NO_ROUTE:
                    raise
                return None
            # Apicurio lists schemas without saying whose they are.
            if any(isinstance(entry, dict) and "schema" in entry and not entry.get("subject") for entry in page):
                return None
            found |= {(one.subject, one.version): one for one in map(registered, page)}
            if len(found) == before:
                return list(found.values())

    async def _version(self, subject: str, version: int | str) -> Registered | None:
        """None if it has just been deleted."""
        try:
            return registered(await self._endpoint.get(f"/subjects/{quote(subject, safe='')}/versions/{version}"))
        except PollRefused as error:
            if error.status == 404:
                return None
            raise

    async def _add_references(self, known: FactSet, poll: Poll) -> None:
        """A version never changes, so one that is stored is not fetched again."""
        texts = [value for (_, aspect), value in poll.listing.items() if aspect == TEXT]
        asked: set[tuple[str, int]] = set()
        while wanted := {(ref["subject"], ref["version"]) for text in texts for ref in text["references"]} - asked:
            asked |= wanted
            lacking = [each for each in sorted(wanted) if (text_key(*each), TEXT) not in poll.listing]
            fetched = await asyncio.gather(*(self._text(known, *each) for each in lacking))
            poll.listing |= {(text_key(*each), TEXT): text for each, text in zip(lacking, fetched, strict=True) if text}
            texts = [text for text in fetched if text]

    async def _text(self, known: FactSet, subject: str, version: int) -> Json:
        stored = TEXTS.get(known, self.source, text_key(subject, version))
        if stored and stored.value:
            return to_json(stored.value)
        one = await self._version(subject, version)
        return one.stored() if one else None


def _listed(reply: Json) -> list[Json]:
    if not isinstance(reply, list):
        raise BadInput("it gave no list; check the address")
    return reply
