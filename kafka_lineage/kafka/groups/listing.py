"""The groups of every type that a cluster has."""

from typing import NamedTuple

from aiokafka.errors import KafkaError

from kafka_lineage.kafka.faust.group_protocol import ListGroups
from kafka_lineage.kafka.faust.protocol import AIOKafkaClient
from kafka_lineage.kafka.groups.coordinators import ask_each, raise_first
from kafka_lineage.kafka.security import Connection


class GroupEntry(NamedTuple):
    """A group as its coordinator lists it."""

    protocol: str
    """What a classic group's members speak: `consumer`, `connect`, or nothing if it only holds offsets."""
    state: str = ""
    """Not told before Kafka 2.6."""
    type: str = "classic"
    """Or consumer, share or streams."""


def list_groups(
    connection: Connection, client_id: str, brokers: list[int], timeout: float
) -> dict[int, dict[str, GroupEntry] | KafkaError]:
    """By broker, and then by name."""
    return ask_each(connection, client_id, brokers, timeout, _list)


async def _list(client: AIOKafkaClient, broker: int) -> dict[str, GroupEntry]:
    reply = await client.send(broker, ListGroups())
    raise_first(f"broker {broker}", reply.error_code)
    listed = {name: GroupEntry(*(each for each in rest if isinstance(each, str))) for name, *rest in reply.groups}
    return {name: group._replace(type=group.type.lower()) for name, group in listed.items() if name}
