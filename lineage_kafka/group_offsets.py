"""Reads the offsets that groups have committed.

Neither library's admin call will do. librdkafka 2.16's ends the process with a segmentation fault when it asks a broker
that is no longer, or not yet, the group's coordinator. aiokafka's passes that error, and a refusal, off as no offsets.
"""

import asyncio
from collections.abc import Collection

from aiokafka.client import AIOKafkaClient
from aiokafka.errors import KafkaError, for_code
from aiokafka.protocol.commit import OffsetFetchRequest

from lineage_kafka.security import Connection

Offsets = dict[str, dict[int, int]]
"""By topic and partition."""

_AT_ONCE = 20
_TRIES = 4
_PAUSE = 0.25


def committed_offsets(
    connection: Connection, client_id: str, groups: Collection[str], patience: float
) -> dict[str, Offsets | KafkaError]:
    """Blocks, and must not be called on an event loop's thread. A group that could not be read has its error."""
    return asyncio.run(_read_all(connection, client_id, groups, patience)) if groups else {}


async def _read_all(
    connection: Connection, client_id: str, groups: Collection[str], patience: float
) -> dict[str, Offsets | KafkaError]:
    client = AIOKafkaClient(client_id=client_id, request_timeout_ms=int(patience * 1000), **connection.aiokafka())
    found: dict[str, Offsets | KafkaError] = dict.fromkeys(groups, KafkaError("the broker did not answer in time"))
    waiting = iter(groups)

    async def read_some() -> None:
        for group in waiting:
            found[group] = await _read(client, group)

    try:
        async with asyncio.timeout(3 * patience):
            await client.bootstrap()
            await asyncio.gather(*(read_some() for _ in range(_AT_ONCE)))
    except KafkaError as error:
        return dict.fromkeys(groups, error)
    except TimeoutError:
        pass  # Those not reached keep their error.
    finally:
        await client.close()
    return found


async def _read(client: AIOKafkaClient, group: str, tries: int = _TRIES) -> Offsets | KafkaError:
    try:
        reply = await client.send(await client.coordinator_lookup(0, group), OffsetFetchRequest(group, None))
        offsets: Offsets = {}
        codes = [reply.error_code]
        for topic, partitions in reply.topics:
            for partition, offset, _, code in partitions:
                codes.append(code)
                if offset >= 0:
                    offsets.setdefault(topic, {})[partition] = offset
        if failure := next(filter(None, codes), None):
            raise for_code(failure)(group)
    except KafkaError as error:
        if not error.retriable or tries == 1:
            return error
        await asyncio.sleep(_PAUSE)
        return await _read(client, group, tries - 1)
    return offsets
