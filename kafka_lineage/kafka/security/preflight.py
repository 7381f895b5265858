"""What every service checks on start, so that a mistake is one line now and not a silent retry for ever."""

import logging
import time
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from aiokafka.errors import GroupAuthorizationFailedError
from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AclOperation, AdminClient, DescribeClusterResult, NewTopic

from kafka_lineage.kafka.groups import group_rights
from kafka_lineage.kafka.leaders import ATTEMPT_TIMEOUT, renew_metadata
from kafka_lineage.kafka.security.connection import Connection
from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.kafka.security.remedies import explain, missing_right
from kafka_lineage.kafka.security.sasl import OAuth

T = TypeVar("T")

TIMEOUT = 8.0

_FINAL_ERRORS = (KafkaError._AUTHENTICATION, KafkaError._SSL)
_log = logging.getLogger(__name__)


def preflight(
    connection: Connection,
    *,
    audit_topics: Collection[str] = (),
    reads: Collection[str] = (),
    writes: Collection[str] = (),
    groups: Collection[str] = (),
) -> str:
    """Return the cluster's id, or raise SetupError within 10 seconds. Changes nothing in the cluster.

    Audit topics must exist. One of our own (`reads`, `writes`) that does not yet must be ours to create;
    its other rights show only once it exists, so call this again after creating it.
    """
    with DiagnosticClient(connection) as probe:
        cluster = probe.cluster()
        for problem in probe.problems(audit_topics=audit_topics, reads=reads, writes=writes, groups=groups):
            raise problem
        return str(cluster.cluster_id)


class _HangUps:
    """Takes librdkafka's log: a broker that hangs up on the wrong protocol is told of there, and as no error."""

    last: str | None = None

    def log(self, _level: int, template: str, *arguments: str) -> None:
        _log.debug(template, *arguments)
        if "Disconnected" in arguments[-1]:
            self.last = arguments[-1]


class DiagnosticClient:
    """An admin client that knows why a request failed: librdkafka itself only says that it timed out."""

    def __init__(self, connection: Connection, *, client_id: str = "data-lineage") -> None:
        self.connection = connection
        self.client_id = client_id
        self._errors: list[KafkaError] = []
        self._hang_ups = _HangUps()
        if isinstance(connection.sasl, OAuth):
            connection.sasl.tokens()
        quiet: dict[str, Any] = {"error_cb": self._errors.append, "logger": self._hang_ups}
        try:
            # An admin client is a producer underneath, which would bring back a topic deleted in mid-request.
            self.admin = AdminClient(connection.confluent(client_id) | quiet | {"allow.auto.create.topics": False})
        except KafkaException as error:
            raise explain(error, connection) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # The client has no close; dropping it ends its threads.
        del self.admin

    def result(self, future: "Future[T]", timeout: float | None = None) -> T:
        """Raises KafkaException for the broker's own refusal, and SetupError when no broker answers."""
        deadline = time.monotonic() + (timeout or TIMEOUT) + 1
        renewed = time.monotonic()
        while True:
            try:
                value = future.result(timeout=0.05)
            except TimeoutError:
                self.admin.poll(0)
                if final := next((each for each in self._errors if each.code() in _FINAL_ERRORS), None):
                    self._errors.clear()
                    raise explain(final, self.connection) from None
                if time.monotonic() > deadline:
                    raise self._unreachable(TimeoutError("no answer in time")) from None
                if renewed + ATTEMPT_TIMEOUT < time.monotonic() < deadline - ATTEMPT_TIMEOUT:
                    renew_metadata(self.admin)
                    renewed = time.monotonic()
            except KafkaException as error:
                if error.args[0].code() in (KafkaError._TIMED_OUT, KafkaError._TRANSPORT):
                    raise self._unreachable(error) from None
                raise
            else:
                self.admin.poll(0)
                self._errors.clear()
                self._hang_ups.last = None
                return value

    def cluster(self) -> DescribeClusterResult:
        request = self.admin.describe_cluster(request_timeout=TIMEOUT, include_authorized_operations=True)
        try:
            described: DescribeClusterResult = self.result(request)
        except KafkaException as error:
            raise explain(error, self.connection) from None
        self.connection.remember((node.host, node.port) for node in described.nodes)
        return described

    def problems(
        self,
        *,
        audit_topics: Collection[str] = (),
        reads: Collection[str] = (),
        writes: Collection[str] = (),
        groups: Collection[str] = (),
    ) -> Iterator[SetupError]:
        """Every missing topic and right."""
        options: dict[str, Any] = {"request_timeout": TIMEOUT, "include_authorized_operations": True}
        names = list(dict.fromkeys((*audit_topics, *reads, *writes)))
        topic_replies = self.admin.describe_topics(TopicCollection(names), **options) if names else {}
        for name in names:
            needed = ["Read"] * (name in audit_topics or name in reads) + ["Write"] * (name in writes)
            try:
                yield from self._lacking(self.result(topic_replies[name]).authorized_operations, needed, "topic", name)
            except KafkaException as error:
                if error.args[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                    yield from (missing_right(self.connection, each, "topic", name) for each in needed)
                elif error.args[0].code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                    yield explain(error, self.connection)
                elif name in audit_topics:
                    yield self._no_audit_topic(name)
                else:
                    yield from self._cannot_create(name)
        for name, reply in group_rights(self.connection, self.client_id, groups, TIMEOUT).items():
            if isinstance(reply, list):
                yield from self._lacking(reply, ["Read"], "group", name)
            elif isinstance(reply, GroupAuthorizationFailedError):
                yield missing_right(self.connection, "Read", "group", name)
            else:
                # A new cluster elects its first group coordinator only now, which is no fault.
                _log.debug("Rights on the group %s were not checked: %s", name, reply)

    def _lacking(self, granted: list[AclOperation], needed: list[str], kind: str, name: str) -> Iterator[SetupError]:
        # Whoever can describe has at least that right, so an empty list means that the broker does not tell.
        for operation in needed if granted else ():
            if AclOperation[operation.upper()] not in granted and AclOperation.ALL not in granted:
                yield missing_right(self.connection, operation, kind, name)

    def _cannot_create(self, name: str) -> Iterator[SetupError]:
        trial = self.admin.create_topics([NewTopic(name, 1)], validate_only=True, request_timeout=TIMEOUT)
        try:
            self.result(trial[name])
        except KafkaException as error:
            if error.args[0].code() in (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.CLUSTER_AUTHORIZATION_FAILED):
                yield missing_right(self.connection, "Create", "topic", name)

    def _no_audit_topic(self, name: str) -> SetupError:
        address = self.connection.bootstrap_servers
        return SetupError(
            f"The audit topic {name} does not exist at {address}",
            "Turn on the brokers' audit log, or name its topic in LINEAGE_AUDIT_TOPICS; "
            f"with no audit log, run `kafka-lineage serve kafka://{address}`.",
        )

    def _unreachable(self, fallback: object) -> SetupError:
        self.admin.poll(0)
        specific = [each for each in self._errors if each.code() != KafkaError._ALL_BROKERS_DOWN]
        self._errors.clear()
        return explain(specific[-1] if specific else self._hang_ups.last or fallback, self.connection)
