"""Sends facts to the aggregator, and what could not be understood to the dead-letter topic."""

import math
from collections.abc import Iterable

from kafka_lineage.clock import now
from kafka_lineage.facts import Action, Activity, ActivityDelta, ActivityKey, Fact, History
from kafka_lineage.kafka import dead_letters, metrics
from kafka_lineage.kafka.faust.batch import Batch
from kafka_lineage.kafka.records import RecordCodec
from kafka_lineage.kafka.sender import Sender
from kafka_lineage.kafka.topics import client_name
from kafka_lineage.settings import Settings

LOST = "lost"
"""The `group` of a `SKIPPED` activity whose input was deleted unread, and so is not among the dead letters."""


class Publisher:
    """Writes facts and dead letters to our topics.

    Nothing is durable until `flush` has returned.
    """

    def __init__(self, settings: Settings, role: str, *, timeout: float = math.inf) -> None:
        self.codec = RecordCodec(settings)
        self.sender = Sender(settings.connection(), client_name(settings, role), timeout=timeout)
        self._dead_letter_topic = settings.dlq_topic

    def publish(self, updates: Iterable[Fact | ActivityDelta]) -> None:
        encode, send = self.codec.encode, self.sender.send
        for update in updates:
            for record in encode(update):
                send(*record)

    def dead_letter(self, batch: Batch, offset: int, reason: str, *, cluster: str = "", withhold: bool = False) -> None:
        """`withhold` leaves out a record that may hold secrets, and keeps only where it was."""
        letter = dead_letters.letter_for(batch, offset, reason, cluster=cluster, withhold=withhold)
        self.sender.send(self._dead_letter_topic, *letter)
        metrics.DEAD_LETTERS.labels(batch.topic).inc()

    def report_skipped(self, topic: str, *, cluster: str = "", lost: bool = False) -> None:
        """Puts a warning on the graph."""
        key = ActivityKey(cluster, "", "", Action.SKIPPED, topic, LOST if lost else "")
        self.publish([Activity(key, History.of([now()]))])

    def flush(self) -> None:
        self.sender.flush()
