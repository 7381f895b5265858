"""A group's state, its members with their partitions, and our rights on it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from aiokafka.errors import KafkaError
from confluent_kafka.admin import AclOperation

from kafka_lineage.kafka.faust.protocol import (
    AIOKafkaClient,
    ConsumerGroupDescribe,
    ConsumerProtocolMemberAssignment,
    DescribeGroupsRequest,
    DescribeRights,
)
from kafka_lineage.kafka.groups.coordinators import ask_each, raise_first, send
from kafka_lineage.kafka.security import Connection


class Member(NamedTuple):
    """One consumer in a group, with the partitions assigned to it."""

    client_id: str
    host: str
    partitions: frozenset[tuple[str, int]]


class GroupDescription(NamedTuple):
    """A consumer group's state and members."""

    state: str
    """As Kafka spells it: Stable, PreparingRebalance."""
    members: list[Member]


def describe_groups(
    connection: Connection, client_id: str, groups: Collection[str], timeout: float, *, classic: Collection[str]
) -> dict[str, GroupDescription | KafkaError]:
    """Those that are not `classic` use the protocol `consumer`."""

    async def describe(client: AIOKafkaClient, group: str) -> GroupDescription:
        return await (describe_classic if group in classic else _describe_consumer)(client, group)

    return ask_each(connection, client_id, groups, timeout, describe)


def group_rights(
    connection: Connection, client_id: str, groups: Collection[str], timeout: float
) -> dict[str, list[AclOperation] | KafkaError]:
    """Empty where the broker does not tell."""
    return ask_each(connection, client_id, groups, timeout, _rights)


async def describe_classic(client: AIOKafkaClient, group: str) -> GroupDescription:
    [(code, _, state, _, _, members)] = (await send(client, group, DescribeGroupsRequest([group]))).groups
    raise_first(group, code)
    return GroupDescription(state, [Member(name or "", host, _assigned(given)) for _, name, host, _, given in members])


async def _describe_consumer(client: AIOKafkaClient, group: str) -> GroupDescription:
    [(code, _, _, state, *_, members, _, _)] = (await send(client, group, ConsumerGroupDescribe(group))).groups
    raise_first(group, code)
    return GroupDescription(
        state,
        [
            Member(name or "", host, _partitions((topic, numbers) for _, _, topic, numbers, _ in topics))
            for *_, name, host, _, _, (topics, _), _, _ in members
        ],
    )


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
