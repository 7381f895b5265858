"""The offsets that groups have committed."""

from collections.abc import Collection

from aiokafka.errors import KafkaError

from kafka_lineage.kafka.faust.protocol import AIOKafkaClient, OffsetFetchRequest
from kafka_lineage.kafka.groups.coordinators import ask_each, raise_first, send
from kafka_lineage.kafka.security import Connection

Offsets = dict[str, dict[int, int]]
"""By topic and partition."""


def committed_offsets(
    connection: Connection, client_id: str, groups: Collection[str], timeout: float
) -> dict[str, Offsets | KafkaError]:
    return ask_each(connection, client_id, groups, timeout, _read)


async def _read(client: AIOKafkaClient, group: str) -> Offsets:
    reply = await send(client, group, OffsetFetchRequest(group, None))
    raise_first(group, reply.error_code)
    offsets: Offsets = {}
    for topic, partitions in reply.topics:
        for partition, offset, _, code in partitions:
            raise_first(group, code)
            if offset >= 0:
                offsets.setdefault(topic, {})[partition] = offset
    return offsets
