"""Polls a ksqlDB server, with four requests whatever its size."""

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Json
from kafka_lineage.facts.polls import Poll
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.http import Endpoint, PollRefused
from kafka_lineage.sources.ksqldb.statements import (
    QUERY,
    SERVER,
    SOURCE,
    SOURCE_PREFIX,
    STATE,
    Said,
    is_reply,
    read_info,
    read_reply,
)

TIMEOUT = 20.0
"""The extended listings, which older servers need, ask the brokers for offsets. That is slow."""
_HEADERS = {"Accept": "application/vnd.ksql.v1+json"}


class KsqldbCollector:
    """Polls a ksqlDB server for its queries, streams and tables."""

    def __init__(self, url: str, cluster: str, interval: float, timeout: float = TIMEOUT) -> None:
        self._endpoint = Endpoint("ksqlDB", url, timeout)
        self._cluster = cluster
        self.source = SOURCE_PREFIX + self._endpoint.url
        self.interval = interval

    async def poll(self, known: FactSet, now: int) -> Poll:
        poll = Poll(complete={QUERY, STATE, SOURCE})
        try:
            poll.listing["", SERVER] = {**await self._info(), "cluster": self._cluster}
            # Queries first, so that every stream that one names is in the lists that follow.
            for subject, aspect, value in await self._list("QUERIES", poll):
                poll.listing[subject, aspect] = value
            for kind in ("STREAMS", "TABLES"):
                listed = await self._list(kind, poll)
                poll.listing |= {(name, SOURCE): value for name, aspect, value in listed if aspect == SOURCE}
        except BadInput as error:
            raise PollFailed(f"cannot read ksqlDB at {self._endpoint.url}: {error}") from None
        return poll

    async def close(self) -> None:
        await self._endpoint.close()

    async def _info(self) -> Json:
        """A proxy may pass on `/ksql` alone."""
        try:
            return read_info(await self._endpoint.get("/info"))
        except PollRefused as error:
            if error.status not in (403, 404):
                raise
            return {}

    async def _list(self, what: str, poll: Poll) -> list[Said]:
        """DESCRIBE gives the columns without asking the brokers for every offset. Older servers answer it with 400."""
        for statement in (*([] if what == "QUERIES" else [f"DESCRIBE {what};"]), f"SHOW {what} EXTENDED;"):
            try:
                reply = await self._run(statement)
                break
            except PollRefused as error:
                if error.status != 400:
                    raise
        else:
            reply = await self._run(f"SHOW {what};")
            poll.warnings.setdefault(
                "ksqldb-listing",
                f"ksqlDB at {self._endpoint.url} refused SHOW {what} EXTENDED, so columns and the topics that queries "
                "read may be missing. Its log says why.",
            )
        # An empty array is no listing: a server with nothing to list still answers with one entity.
        if not isinstance(reply, list) or not reply or not all(map(is_reply, reply)):
            raise BadInput(f"SHOW {what} gave no list; check the address")
        return [said for entity in reply for said in read_reply(entity)]

    async def _run(self, statement: str) -> Json:
        return await self._endpoint.post("/ksql", {"ksql": statement, "streamsProperties": {}}, _HEADERS)
