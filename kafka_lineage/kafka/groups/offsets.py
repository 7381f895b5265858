"""The offsets that groups have committed."""

from collections.abc import Collection, Iterable
from typing import Any

from aiokafka.errors import KafkaError

from kafka_lineage.kafka.faust.group_protocol import DescribeShareGroupOffsets
from kafka_lineage.kafka.faust.protocol import AIOKafkaClient, OffsetFetchRequest
from kafka_lineage.kafka.groups.coordinators import ask_each, raise_first, send
from kafka_lineage.kafka.security import Connection

Offsets = dict[str, dict[int, int]]
"""By topic and partition."""


def committed_offsets(
    connection: Connection, client_id: str, groups: Collection[str], timeout: float, *, shares: Collection[str] = ()
) -> dict[str, Offsets | KafkaError]:
    """Those in `shares` are share groups, whose offset is that of the first record that they have not finished with."""

    async def read(client: AIOKafkaClient, group: str) -> Offsets:
        return await (_read_share if group in shares else _read)(client, group)

    return ask_each(connection, client_id, groups, timeout, read)


async def _read(client: AIOKafkaClient, group: str) -> Offsets:
    reply = await send(client, group, OffsetFetchRequest(group, None))
    raise_first(group, reply.error_code)
    return _offsets(group, reply.topics)


async def _read_share(client: AIOKafkaClient, group: str) -> Offsets:
    [(_, topics, code, _, _)] = (await send(client, group, DescribeShareGroupOffsets(group))).groups
    raise_first(group, code)
    return _offsets(group, ((topic, partitions) for topic, _, _, partitions, _ in topics))


def _offsets(group: str, topics: Iterable[tuple[str, list[Any]]]) -> Offsets:
    offsets: Offsets = {}
    for topic, partitions in topics:
        for partition, offset, _, code, *_ in partitions:
            raise_first(group, code)
            if offset >= 0:
                offsets.setdefault(topic, {})[partition] = offset
    return offsets
