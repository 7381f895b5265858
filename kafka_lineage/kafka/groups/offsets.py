"""The offsets that groups have committed."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from aiokafka.errors import KafkaError

from kafka_lineage.kafka.faust.group_protocol import DescribeShareGroupOffsets
from kafka_lineage.kafka.faust.protocol import AIOKafkaClient, OffsetFetchRequest
from kafka_lineage.kafka.groups.coordinators import ask_each, raise_first, send
from kafka_lineage.kafka.security import Connection

Offsets = dict[str, dict[int, int]]
"""By topic and partition."""

_METADATA_PREFIX = "v=1 topic-id="


def offset_metadata(topic_id: str) -> str:
    """What we commit with an offset. A commit names its topic, so a late one can land on a new topic of that name."""
    # confluent-kafka ends its own so. Without that it reads past the end, in anyone's script that lists offsets.
    return f"{_METADATA_PREFIX}{topic_id}\0"


def is_of_deleted_topic(metadata: str | None, topic_id: str) -> bool:
    """An offset that names no id, as one that an operator has set, is taken to be of the present topic."""
    return metadata is not None and metadata.startswith(_METADATA_PREFIX) and metadata != offset_metadata(topic_id)


def committed_offsets(
    connection: Connection,
    client_id: str,
    groups: Collection[str],
    timeout: float,
    *,
    shares: Collection[str] = (),
    topic_ids: Mapping[str, str] | None = None,
) -> dict[str, Offsets | KafkaError]:
    """Those in `shares` are share groups, whose offset is that of the first record that they have not finished with.

    For the topics in `topic_ids`, our offsets of a deleted topic of the same name are left out.
    """

    async def read(client: AIOKafkaClient, group: str) -> Offsets:
        return await (_read_share(client, group) if group in shares else _read(client, group, topic_ids or {}))

    return ask_each(connection, client_id, groups, timeout, read)


async def _read(client: AIOKafkaClient, group: str, topic_ids: Mapping[str, str]) -> Offsets:
    reply = await send(client, group, OffsetFetchRequest(group, None))
    raise_first(group, reply.error_code)
    return _offsets(group, reply.topics, topic_ids)


async def _read_share(client: AIOKafkaClient, group: str) -> Offsets:
    [(_, topics, code, _, _)] = (await send(client, group, DescribeShareGroupOffsets(group))).groups
    raise_first(group, code)
    return _offsets(group, ((topic, partitions) for topic, _, _, partitions, _ in topics), {})


def _offsets(group: str, topics: Iterable[tuple[str, list[Any]]], topic_ids: Mapping[str, str]) -> Offsets:
    offsets: Offsets = {}
    for topic, partitions in topics:
        for partition, offset, metadata, code, *_ in partitions:
            raise_first(group, code)
            if offset >= 0 and not (topic in topic_ids and is_of_deleted_topic(metadata, topic_ids[topic])):
                offsets.setdefault(topic, {})[partition] = offset
    return offsets
