"""Topics, groups, lag, rates and ACLs from Kafka's admin API, with rights to describe and no more."""

import asyncio
import threading

from confluent_kafka import KafkaException

from kafka_lineage.facts import FactSet
from kafka_lineage.facts.polls import Poll
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.preflight import DiagnosticClient
from kafka_lineage.kafka.security.remedies import explain
from kafka_lineage.sources.admin.facts import to_poll
from kafka_lineage.sources.admin.listing import Listing
from kafka_lineage.sources.admin.reader import ClusterReader
from kafka_lineage.sources.admin.statements import SOURCE_PREFIX
from kafka_lineage.sources.collector import PollFailed


class AdminCollector:
    """Polls a Kafka cluster. `source` is empty until the first poll has learned the cluster's id."""

    def __init__(self, connection: Connection, interval: float = 10) -> None:
        self.source = ""
        self.interval = interval
        self._connection = connection
        self._reader: ClusterReader | None = None
        self._last: Listing | None = None
        # A poll that was given up on goes on in its thread.
        self._turn = threading.Lock()

    async def poll(self, known: FactSet, now: int) -> Poll:
        return await asyncio.to_thread(self._poll, known, now)

    async def close(self) -> None:
        self._reader = None

    def _poll(self, known: FactSet, now: int) -> Poll:
        with self._turn:
            try:
                reader = self._reader or ClusterReader(
                    DiagnosticClient(self._connection, client_id="data-lineage-admin")
                )
                self._reader = reader
                listing = reader.read(now, known, self._last)
            except (KafkaException, SetupError, TimeoutError) as error:
                # librdkafka reports a repeated error only once, so the next poll starts with a new client.
                self._reader = None
                raise PollFailed(str(explain(error, self._connection))) from None
            before = self._last if self._last and self._last.cluster == listing.cluster else None
            self._last, self.source = listing, SOURCE_PREFIX + listing.cluster
            poll = to_poll(listing, before, known)
            poll.listing["", "cluster"]["bootstrap"] = self._connection.bootstrap_servers.split(",")
            return poll
