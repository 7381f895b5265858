"""Lists what a cluster holds. Every request here only describes."""

from collections.abc import Collection, Mapping
from concurrent.futures import Future, wait
from typing import Any

from confluent_kafka import IsolationLevel, KafkaError, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.admin import AclBindingFilter, AclOperation, OffsetSpec

from kafka_lineage.facts import FactSet
from kafka_lineage.kafka.leaders import ATTEMPT_TIMEOUT, renew_metadata
from kafka_lineage.kafka.security.preflight import DiagnosticClient
from kafka_lineage.kafka.security.remedies import missing_right
from kafka_lineage.sources.admin.groups import GroupReader
from kafka_lineage.sources.admin.listing import Listing, Topic, some
from kafka_lineage.sources.admin.newest import newest_records
from kafka_lineage.sources.admin.statements import GROUPS, SOURCE_PREFIX, Acl

TIMEOUT = 10.0
PARTITIONS_PER_REQUEST = 5000

_ACL_RESOURCES = {"TOPIC": "TOPIC", "GROUP": "GROUP", "BROKER": "CLUSTER", "TRANSACTIONAL_ID": "TRANSACTIONAL_ID"}
# Asking after a topic that does not exist shows whether every topic may be described.
_ABSENT_TOPIC = "_data-lineage-rights-check"


class ClusterReader:
    """Lists a cluster's topics, groups, offsets and ACLs through the admin API."""

    def __init__(self, probe: DiagnosticClient) -> None:
        self._probe = probe
        self._admin = probe.admin
        self._groups = GroupReader(probe.connection, probe.client_id)
        self._sees_every_topic = False

    def read(self, now: int, known: FactSet, last: Listing | None = None) -> Listing:
        """Raises SetupError or KafkaException if not even the topics can be listed; all else becomes a warning."""
        cluster = self._probe.cluster()
        nodes = {node.id: f"{node.host}:{node.port}" for node in cluster.nodes}
        listing = Listing(cluster=str(cluster.cluster_id), time=now, brokers=sorted(nodes.values()), nodes=nodes)
        source = SOURCE_PREFIX + listing.cluster
        stored = [each.key.subject for each in known.statements("topic") if each.key.source == source and each.value]
        led = self._read_topics(listing, stored)
        types = {
            each.key.subject: each.value.type for each in GROUPS.all(known) if each.key.source == source and each.value
        }
        self._groups.read(listing, last.groups if last and last.cluster == listing.cluster else {}, types)
        # After the groups, so that no committed offset is ahead of its end.
        self._read_ends(listing, led)
        listing.newest_records = newest_records(self._admin, listing, last, TIMEOUT)
        # Asked beforehand, because the client passes off a refused listing of ACLs as an empty one.
        if AclOperation.DESCRIBE in (cluster.authorized_operations or ()):
            self._read_acls(listing)
        else:
            self._lacks_cluster_describe(listing)
        return listing

    def _read_topics(self, listing: Listing, known: Collection[str]) -> list[TopicPartition]:
        """Gives the partitions that have a leader."""
        listed = self._admin.list_topics(timeout=TIMEOUT).topics
        # A topic that leaves the listing may only have been hidden from us, so it is asked for by name.
        names = {*listed, *known, *([] if self._sees_every_topic else [_ABSENT_TOPIC])}
        replies = self._admin.describe_topics(TopicCollection(list(names)), request_timeout=TIMEOUT) if names else {}
        found, failed = self._ask_controller(replies)
        absent = {name for name, error in failed.items() if _code(error) == KafkaError.UNKNOWN_TOPIC_OR_PART}
        self._sees_every_topic |= _ABSENT_TOPIC in absent
        if _code(failed.pop(_ABSENT_TOPIC, None)) == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            remedy = missing_right(self._probe.connection, "Describe", "topic", "'*'").remedy
            listing.warnings["topics-hidden"] = f"Topics that we may not describe are left out. {remedy}"
        elif unread := failed.keys() - absent:
            listing.warnings["topics-hidden"] = f"These topics could not be described: {some(unread)}."
        listing.unread |= {(name, "topic") for name in failed.keys() - absent}
        listing.complete.add("topic")
        for name, topic in found.items():
            identity = str(topic.topic_id) if str(topic.topic_id).strip("A") else ""
            listing.topics[name] = Topic(id=identity, partitions=len(topic.partitions), internal=topic.is_internal)
        return [
            TopicPartition(name, partition.id)
            for name, topic in found.items()
            for partition in topic.partitions
            if partition.leader is not None and partition.leader.id >= 0
        ]

    def _read_ends(self, listing: Listing, partitions: list[TopicPartition]) -> None:
        replies: dict[TopicPartition, Future[Any]] = {}
        latest: Any = OffsetSpec.latest()  # type: ignore[no-untyped-call]
        for start in range(0, len(partitions), PARTITIONS_PER_REQUEST):
            wanted = dict.fromkeys(partitions[start : start + PARTITIONS_PER_REQUEST], latest)
            level = IsolationLevel.READ_UNCOMMITTED
            replies |= self._admin.list_offsets(wanted, isolation_level=level, request_timeout=TIMEOUT)
        for partition, end in _gather(replies)[0].items():
            if end.offset >= 0:  # Otherwise its leader did not answer, which the client reports as no error.
                listing.ends.setdefault(partition.topic, {})[partition.partition] = end.offset

    def _read_acls(self, listing: Listing) -> None:
        # By type, because the client fails on a listing that holds a type it does not know, such as a token's.
        anything: Any = (None, "ANY", None, None, "ANY", "ANY")
        filters = {kind: AclBindingFilter(kind, *anything) for kind in _ACL_RESOURCES}
        found, failed = self._ask_controller(
            {kind: self._admin.describe_acls(each, request_timeout=TIMEOUT) for kind, each in filters.items()}
        )
        listing.acls = [_acl(_ACL_RESOURCES[kind], each) for kind, bindings in found.items() for each in bindings]
        errors = [error for error in failed.values() if _code(error) != KafkaError.SECURITY_DISABLED]
        if not errors:
            listing.complete.add("acl")
            listing.authorizer = not failed
        else:
            listing.warnings["acls-unread"] = f"ACLs could not be listed: {errors[0]}"

    def _ask_controller(self, replies: Mapping[Any, "Future[Any]"]) -> tuple[dict[Any, Any], dict[Any, BaseException]]:
        for _ in range(int(TIMEOUT / ATTEMPT_TIMEOUT)):
            if not wait(replies.values(), ATTEMPT_TIMEOUT).not_done:
                break
            renew_metadata(self._admin)
        return _gather(replies)

    def _lacks_cluster_describe(self, listing: Listing) -> None:
        # Without this right, a broker silently lists only the groups that we may describe.
        listing.complete.discard("group")
        remedy = missing_right(self._probe.connection, "Describe", "cluster").remedy
        listing.warnings["groups-hidden"] = f"ACLs, and groups that we may not describe, are left out. {remedy}"


def _gather(replies: Mapping[Any, "Future[Any]"]) -> tuple[dict[Any, Any], dict[Any, BaseException]]:
    found, failed = {}, {}
    for key, reply in replies.items():
        if error := reply.exception(TIMEOUT * 3):
            failed[key] = error
        else:
            found[key] = reply.result()
    return found, failed


def _acl(resource_type: str, binding: Any) -> Acl:
    return Acl(
        principal=binding.principal,
        host=binding.host,
        resource_type=resource_type,
        pattern_type=binding.resource_pattern_type.name,
        resource=binding.name,
        operation=binding.operation.name,
        permission=binding.permission_type.name,
    )


def _code(error: BaseException | None) -> int | None:
    return error.args[0].code() if isinstance(error, KafkaException) else None
