"""Lists what a cluster holds. Every request here only describes."""

import warnings
from collections.abc import Collection, Mapping
from concurrent.futures import Future
from typing import Any

from aiokafka.errors import GroupAuthorizationFailedError
from confluent_kafka import (
    ConsumerGroupState,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import AclBindingFilter, AclOperation, OffsetSpec

from kafka_lineage.facts import FactSet
from kafka_lineage.kafka.groups import GroupDescription, Offsets, committed_offsets, describe_groups
from kafka_lineage.kafka.security import SetupError
from kafka_lineage.kafka.security.preflight import DiagnosticClient
from kafka_lineage.kafka.security.remedies import missing_right
from kafka_lineage.sources.admin.listing import Group, Listing, Topic
from kafka_lineage.sources.admin.newest import newest_records
from kafka_lineage.sources.admin.statements import SOURCE_PREFIX, Acl, GroupMember

TIMEOUT = 10.0
EMPTY_GROUPS_PER_POLL = 100
"""The client reads one group's offsets per request, so groups with no members take turns."""
PARTITIONS_PER_REQUEST = 5000

_ACL_RESOURCES = {"TOPIC": "TOPIC", "GROUP": "GROUP", "BROKER": "CLUSTER", "TRANSACTIONAL_ID": "TRANSACTIONAL_ID"}
# Connect's and Schema Registry's workers use these groups to elect a leader, not to read.
_ELECTION_PROTOCOLS = ("connect", "sr")
# Asking after a topic that does not exist shows whether every topic may be described.
_ABSENT_TOPIC = "_data-lineage-rights-check"


class ClusterReader:
    """Lists a cluster's topics, groups, offsets and ACLs through the admin API."""

    def __init__(self, probe: DiagnosticClient) -> None:
        self._probe = probe
        self._admin = probe.admin
        self._sees_every_topic = False

    def read(self, now: int, known: FactSet, last: Listing | None = None) -> Listing:
        """Raises SetupError or KafkaException if not even the topics can be listed; all else becomes a warning."""
        cluster = self._probe.cluster()
        nodes = {node.id: f"{node.host}:{node.port}" for node in cluster.nodes}
        listing = Listing(cluster=str(cluster.cluster_id), time=now, brokers=sorted(nodes.values()), nodes=nodes)
        source = SOURCE_PREFIX + listing.cluster
        stored = [each.key.subject for each in known.statements("topic") if each.key.source == source and each.value]
        led = self._read_topics(listing, stored)
        self._read_groups(listing, last.groups if last and last.cluster == listing.cluster else {})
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
        found, failed = _gather(replies)
        absent = {name for name, error in failed.items() if _code(error) == KafkaError.UNKNOWN_TOPIC_OR_PART}
        self._sees_every_topic |= _ABSENT_TOPIC in absent
        if _code(failed.pop(_ABSENT_TOPIC, None)) == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            remedy = missing_right(self._probe.connection, "Describe", "topic", "'*'").remedy
            listing.warnings["topics-hidden"] = f"Topics that we may not describe are left out. {remedy}"
        elif unread := failed.keys() - absent:
            listing.warnings["topics-hidden"] = f"These topics could not be described: {_some(unread)}."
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

    def _read_groups(self, listing: Listing, earlier: Mapping[str, Group]) -> None:
        try:
            found = self._probe.result(self._admin.list_consumer_groups(request_timeout=TIMEOUT), TIMEOUT)
            listed = {group.group_id: group for group in found.valid if group.group_id}
            others = self._other_groups(listed)
        except (KafkaException, SetupError) as error:
            listing.warnings["groups-unread"] = f"Groups could not be listed, so readers are missing: {error}"
            return
        if found.errors:
            listing.warnings["groups-unread"] = f"A broker did not list its groups: {found.errors[0]}"
        else:
            listing.complete.add("group")
        empty = {name for name, group in listed.items() if group.state == ConsumerGroupState.EMPTY}
        resting = [name for name in empty if name in earlier and not earlier[name].members]
        for name in sorted(resting, key=lambda name: earlier[name].time)[EMPTY_GROUPS_PER_POLL:]:
            listing.groups[name] = earlier[name]
        due = [name for name in (*listed, *others) if name not in listing.groups]
        busy = [name for name in listed if name not in empty]
        classic = {name for name in busy if _type(listed[name]) == "classic"}
        replies = describe_groups(self._probe.connection, self._probe.client_id, busy, TIMEOUT, classic=classic)
        described = {name: reply for name, reply in replies.items() if isinstance(reply, GroupDescription)}
        committed = committed_offsets(self._probe.connection, self._probe.client_id, due, TIMEOUT)
        opaque = []
        for name in due:
            reply = committed[name]
            offsets = None if isinstance(reply, Exception) else reply
            if name in others and not offsets and not isinstance(reply, GroupAuthorizationFailedError):
                opaque.append(name)
            elif offsets is None or (name in listed and name not in empty and name not in described):
                listing.unread.add((name, "group"))
            else:
                listing.groups[name] = _group(listed.get(name), described.get(name), offsets, listing.time)
        self._warn_of_groups(listing, opaque)

    def _other_groups(self, consumer_groups: Collection[str]) -> set[str]:
        """Share and streams groups, which only the client's oldest call lists, and then by name alone."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            groups: list[Any] = self._admin.list_groups(timeout=TIMEOUT)
        return {
            group.id
            for group in groups
            if group.id and group.id not in consumer_groups and group.protocol_type not in _ELECTION_PROTOCOLS
        }

    def _warn_of_groups(self, listing: Listing, opaque: list[str]) -> None:
        if unread := [name for name, aspect in listing.unread if aspect == "group"]:
            remedy = missing_right(self._probe.connection, "Describe", "group", "'*'").remedy
            listing.warnings["groups-unread"] = (
                f"These groups could not be read: {_some(unread)}. If no broker is down, a right is missing. {remedy}"
            )
        if opaque:
            listing.unread |= {(name, "group") for name in opaque}
            listing.warnings["groups-opaque"] = (
                "Our Kafka client cannot tell what a share group reads, or a streams group before it commits: "
                f"{_some(opaque)}. An audit log shows them."
            )

    def _read_ends(self, listing: Listing, partitions: list[TopicPartition]) -> None:
        replies: dict[TopicPartition, Future[Any]] = {}
        latest: Any = OffsetSpec.latest()  # type: ignore[no-untyped-call]
        for start in range(0, len(partitions), PARTITIONS_PER_REQUEST):
            wanted = dict.fromkeys(partitions[start : start + PARTITIONS_PER_REQUEST], latest)
            level = IsolationLevel.READ_UNCOMMITTED
            replies |= self._admin.list_offsets(wanted, isolation_level=level, request_timeout=TIMEOUT)
        for partition, end in _gather(replies)[0].items():
            listing.ends.setdefault(partition.topic, {})[partition.partition] = end.offset

    def _read_acls(self, listing: Listing) -> None:
        # By type, because the client fails on a listing that holds a type it does not know, such as a token's.
        anything: Any = (None, "ANY", None, None, "ANY", "ANY")
        filters = {kind: AclBindingFilter(kind, *anything) for kind in _ACL_RESOURCES}
        found, failed = _gather(
            {kind: self._admin.describe_acls(each, request_timeout=TIMEOUT) for kind, each in filters.items()}
        )
        listing.acls = [_acl(_ACL_RESOURCES[kind], each) for kind, bindings in found.items() for each in bindings]
        errors = [error for error in failed.values() if _code(error) != KafkaError.SECURITY_DISABLED]
        if not errors:
            listing.complete.add("acl")
            listing.authorizer = not failed
        else:
            listing.warnings["acls-unread"] = f"ACLs could not be listed: {errors[0]}"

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


def _group(listed: Any, described: GroupDescription | None, offsets: Offsets, time: int) -> Group:
    members = sorted(
        GroupMember(
            client_id=member.client_id,
            host=member.host.rpartition("/")[2],
            topics=tuple(sorted({topic for topic, _ in member.partitions})),
        )
        for member in (described.members if described else ())
    )
    if listed is None:
        return Group(type="streams", state="Unknown", members=(), offsets=offsets, time=time)
    state = described.state if described else "Empty"
    return Group(type=_type(listed), state=state, members=tuple(members), offsets=offsets, time=time)


def _type(listed: Any) -> str:
    return "consumer" if listed.type.name == "CONSUMER" else "classic"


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


def _some(names: Collection[str]) -> str:
    shown = sorted(names)[:5]
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")
