"""The ways into Spline. Each sends a plan before its event, as Spline refuses an event whose plan it lacks."""

import logging
import time
from typing import Protocol

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.kafka.sender import Sender
from kafka_lineage.kafka.topics import PLAIN_CONFIG, create_topics
from kafka_lineage.posting import NotDelivered, Poster
from kafka_lineage.settings import Settings
from kafka_lineage.spline.plans import ApiVersion, Execution

RETRY_PAUSES = (0.5, 1, 2, 4, 8, 15)
_log = logging.getLogger(__name__)


class SplineSender(Protocol):
    """Delivers executions to Spline."""

    def send(self, execution: Execution) -> None: ...

    def flush(self) -> None:
        """Returns once Spline's side has everything that was sent."""


def sender_for(settings: Settings) -> SplineSender:
    if settings.spline_url:
        return RestSender(settings.spline_url, settings.spline_api_version)
    connection = settings.connection()
    create_topics(connection, {settings.spline_topic: PLAIN_CONFIG}, settings.partitions, settings.replication_factor)
    sender = Sender(connection, settings.spline_application_id)
    return KafkaSender(sender, settings.spline_topic, settings.spline_api_version)


class KafkaSender:
    """Delivers executions through Spline's Kafka topic."""

    def __init__(self, sender: Sender, topic: str, version: ApiVersion) -> None:
        self._sender, self._topic, self._version = sender, topic, version

    def send(self, execution: Execution) -> None:
        """One key puts both in one partition, and so in order."""
        for entity, body in (("ExecutionPlan", execution.plan), ("ExecutionEvent", execution.event)):
            # Only `__TypeId__` selects the model. Every gateway reads the bare name as 1.1; older ones refuse a suffix.
            headers = {
                "__TypeId__": entity if self._version == "1.1" else f"{entity}_{self._version}",
                "ABSA-Spline-API-Version": self._version,
                "ABSA-Spline-Entity-Type": entity,
            }
            listed = [(name, value.encode()) for name, value in headers.items()]
            self._sender.send(self._topic, execution.plan["id"].encode(), msgspec.json.encode(body), listed)

    def flush(self) -> None:
        self._sender.flush()


class RestSender:
    """Delivers executions through Spline's REST API."""

    def __init__(self, url: str, version: ApiVersion) -> None:
        self._poster = Poster(url)
        self._prefix = "" if self._poster.path.endswith("/producer") else "/producer"
        self._media_type = f"application/vnd.absa.spline.producer.v{version}+json"
        self.refused = 0

    def send(self, execution: Execution) -> None:
        subject = f"a run of {execution.plan['name']}"
        if not (self._post("plans", execution.plan, subject) and self._post("events", [execution.event], subject)):
            self.refused += 1

    def flush(self) -> None:
        pass

    def _post(self, kind: str, body: Json, subject: str) -> bool:
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return self._poster.post(f"{self._prefix}/execution-{kind}", body, subject, self._media_type)
            except NotDelivered as error:
                if (pause := next(pauses, None)) is None:
                    raise
                _log.warning("%s; trying again in %g s", error, pause)
                time.sleep(pause)
