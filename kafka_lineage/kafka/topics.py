"""Our topics and groups: their names, who needs which, and their creation."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.cimpl import NewTopic

from kafka_lineage.kafka.inspector import TIMEOUT, Inspector
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.preflight import preflight
from kafka_lineage.kafka.security.remedies import explain
from kafka_lineage.kafka.sender import MESSAGE_LIMIT
from kafka_lineage.settings import Settings

TABLE = "facts"

PLAIN_CONFIG = {"cleanup.policy": "delete", "max.message.bytes": str(MESSAGE_LIMIT)}
_DEAD_LETTERS = PLAIN_CONFIG | {"retention.ms": str(35 * 86_400_000), "retention.bytes": str(2**30)}
CHANGELOG_CONFIG = PLAIN_CONFIG | {
    "cleanup.policy": "compact",
    # The newest segment is never compacted, and every start replays it.
    "segment.bytes": str(50 * 2**20),
    "segment.ms": "600000",
    # Time for a partition's owner to fix a late write of its former owner.
    "min.compaction.lag.ms": "120000",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Needs:
    """The rights that a service needs on the cluster that holds our topics. Audit topics are apart."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()


def client_name(settings: Settings, role: str) -> str:
    """A service's client id, and its group if it has one."""
    return f"{settings.application_id}-{role}"


def changelog_topic(settings: Settings) -> str:
    return f"{client_name(settings, 'aggregator')}-{TABLE}-changelog"


def fact_topics(settings: Settings) -> tuple[str, str, str]:
    return settings.fetch_topic, settings.produce_topic, settings.facts_topic


def needs(settings: Settings) -> dict[str, Needs]:
    changelog = changelog_topic(settings)
    return {
        "forwarder": Needs(writes=(*fact_topics(settings), settings.dlq_topic)),
        "aggregator": Needs(
            reads=(*fact_topics(settings), changelog),
            writes=(changelog, settings.facts_topic, settings.dlq_topic),
            groups=(client_name(settings, "aggregator"),),
        ),
        "api": Needs(reads=(changelog,), writes=(settings.facts_topic,)),
    }


def prepare(settings: Settings, *roles: str) -> int:
    """Check the rights of these services, make our topics, and give their partition count. Raises SetupError."""
    wanted = [needs(settings)[role] for role in roles]
    rights = {part: [name for each in wanted for name in getattr(each, part)] for part in ("reads", "writes", "groups")}
    preflight(settings.connection(), **rights)
    partitions = ensure_topics(settings)
    preflight(settings.connection(), **rights)
    return partitions


def ensure_topics(settings: Settings) -> int:
    """Topics that exist set the partition count for the rest, as a fact must have one partition number in them all."""
    configs = dict.fromkeys(fact_topics(settings), PLAIN_CONFIG) | {changelog_topic(settings): CHANGELOG_CONFIG}
    if len({*configs, settings.dlq_topic}) < 5:
        raise SetupError("Two of our topics have the same name", "Give each of the *_TOPIC settings its own.")
    connection = settings.connection()
    inspector = Inspector(connection, settings.application_id)
    try:
        counts = {topic: count for topic in configs if (count := inspector.partition_count(topic))}
    except (KafkaException, TimeoutError) as error:
        raise explain(error, connection) from None
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{topic} has {count}" for topic, count in counts.items())
        raise SetupError(
            f"Our topics must have the same number of partitions, but {listed}",
            "Use new topic names, or see Changing the partition count in docs/operations.md.",
        )
    partitions = next(iter(counts.values()), settings.partitions)
    create_topics(connection, configs | {settings.dlq_topic: _DEAD_LETTERS}, partitions, settings.replication_factor)
    # This one lies outside our prefix, and all else works without it.
    with suppress(SetupError):
        create_topics(connection, {settings.openlineage_topic: PLAIN_CONFIG}, partitions, settings.replication_factor)
    return partitions


def create_topics(
    connection: Connection, configs: Mapping[str, Mapping[str, str]], partitions: int, replication: int = -1
) -> None:
    """Create those that do not exist, and wait until the broker lists them. Raises SetupError."""
    inspector = Inspector(connection, "data-lineage")
    try:
        missing = [topic for topic in configs if not inspector.partition_count(topic)]
        wanted = [NewTopic(topic, partitions, replication, config=dict(configs[topic])) for topic in missing]
        for topic, reply in (inspector.admin.create_topics(wanted, request_timeout=30) if wanted else {}).items():
            try:
                reply.result()
            except KafkaException as error:
                if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                    raise SetupError(
                        f"Cannot create the topic {topic}: {error.args[0].str()}",
                        "Create it as docs/topics.md describes, or check LINEAGE_REPLICATION_FACTOR.",
                    ) from None
        deadline = time.monotonic() + TIMEOUT
        while not all(map(inspector.partition_count, missing)) and time.monotonic() < deadline:
            time.sleep(0.1)
    except (KafkaException, TimeoutError) as error:
        raise explain(error, connection) from None
