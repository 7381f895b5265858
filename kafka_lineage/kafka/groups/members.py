"""A group's state, its members with their partitions, and our rights on it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from aiokafka.errors import IncompatibleBrokerVersion, KafkaError
from confluent_kafka.admin import AclOperation

from kafka_lineage.kafka.faust.group_protocol import ConsumerGroupDescribe, ShareGroupDescribe, StreamsGroupDescribe
from kafka_lineage.kafka.faust.protocol import (
    AIOKafkaClient,
    ConsumerProtocolMemberAssignment,
    DescribeGroupsRequest,
    DescribeRights,
)
from kafka_lineage.kafka.groups.coordinators import ask_each, raise_first, send
from kafka_lineage.kafka.security import Connection


class AssignedMember(NamedTuple):
    """One consumer in a group, with the partitions assigned to it."""

    client_id: str
    host: str
    partitions: frozenset[tuple[str, int]]


class GroupDescription(NamedTuple):
    """A consumer group's state and members."""

    state: str
    """As Kafka spells it: Stable, PreparingRebalance."""
    members: list[AssignedMember]


def describe_groups(
    connection: Connection, client_id: str, types: Mapping[str, str], timeout: float
) -> dict[str, GroupDescription | KafkaError]:
    """`types` has each group's type. One that we do not know gives IncompatibleBrokerVersion."""
    describers = {
        "classic": describe_classic,
        "consumer": _describe_consumer,
        "share": _describe_share,
        "streams": _describe_streams,
    }

    async def describe(client: AIOKafkaClient, group: str) -> GroupDescription:
        if types[group] not in describers:
            raise IncompatibleBrokerVersion(f"{group} is of the type {types[group]}")
        return await describers[types[group]](client, group)

    return ask_each(connection, client_id, types, timeout, describe)


def group_rights(
    connection: Connection, client_id: str, groups: Collection[str], timeout: float
) -> dict[str, list[AclOperation] | KafkaError]:
    """Empty where the broker does not tell."""
    return ask_each(connection, client_id, groups, timeout, _rights)


async def describe_classic(client: AIOKafkaClient, group: str) -> GroupDescription:
    [(code, _, state, protocol, _, members)] = (await send(client, group, DescribeGroupsRequest([group]))).groups
    raise_first(group, code)
    reads = protocol == "consumer"
    return GroupDescription(
        state,
        [AssignedMember(name or "", host, _assigned(given if reads else None)) for _, name, host, _, given in members],
    )


async def _describe_consumer(client: AIOKafkaClient, group: str) -> GroupDescription:
    state, _, members = await _describe(client, group, ConsumerGroupDescribe(group))
    return GroupDescription(
        state, [AssignedMember(name or "", host, _held(held)) for *_, name, host, _, _, held, _, _ in members]
    )


async def _describe_share(client: AIOKafkaClient, group: str) -> GroupDescription:
    state, _, members = await _describe(client, group, ShareGroupDescribe(group))
    return GroupDescription(
        state, [AssignedMember(name or "", host, _held(held)) for *_, name, host, _, held, _ in members]
    )


async def _describe_streams(client: AIOKafkaClient, group: str) -> GroupDescription:
    """Its members are given tasks, and a task is one partition of each topic that its subtopology reads."""
    state, topology, members = await _describe(client, group, StreamsGroupDescribe(group))
    sources = {
        subtopology: [*topics, *(name for name, *_ in repartitioned)]
        for subtopology, topics, _, _, repartitioned, _ in (topology and topology[1]) or ()
    }
    found = []
    for _, _, _, _, name, host, *_, (tasks, *_), _, _, _ in members:
        read = ((topic, numbers) for subtopology, numbers, _ in tasks for topic in sources.get(subtopology, ()))
        found.append(AssignedMember(name or "", host, _partitions(read)))
    return GroupDescription(state, found)


async def _describe(client: AIOKafkaClient, group: str, request: object) -> tuple[str, Any, list[Any]]:
    """The state, the assignor or topology, and the members."""
    [(code, _, _, state, _, _, detail, members, _, _)] = (await send(client, group, request)).groups
    raise_first(group, code)
    return state, detail, members


def _held(assignment: Any) -> frozenset[tuple[str, int]]:
    return _partitions((topic, numbers) for _, _, topic, numbers, _ in assignment[0])


async def _rights(client: AIOKafkaClient, group: str) -> list[AclOperation]:
    try:
        [(code, *_, bits)] = (await send(client, group, DescribeRights(group))).groups
    except NotImplementedError:  # Before Kafka 2.3.
        return []
    raise_first(group, code)
    return [operation for operation in AclOperation if bits > 0 and bits >> operation.value & 1]


def _assigned(assignment: bytes | None) -> frozenset[tuple[str, int]]:
    """It is empty during a rebalance, and its bytes are whatever the group's leader chose to send."""
    try:
        return _partitions(ConsumerProtocolMemberAssignment.decode(assignment or b"").assignment or ())
    except ValueError:
        return frozenset()


def _partitions(topics: Iterable[tuple[str | None, list[int] | None]]) -> frozenset[tuple[str, int]]:
    return frozenset((topic, number) for topic, numbers in topics if topic for number in numbers or ())
