"""Asks about many groups at once, over connections that last no longer than the question."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from aiokafka.errors import KafkaError, for_code

from kafka_lineage.kafka.faust.protocol import AIOKafkaClient
from kafka_lineage.kafka.security import Connection

Answer = TypeVar("Answer")
Question = Callable[[AIOKafkaClient, str], Awaitable[Answer]]

_AT_ONCE = 20
_TRIES = 4
_PAUSE = 0.25


def ask_each(
    connection: Connection, client_id: str, groups: Collection[str], seconds: float, question: Question[Answer]
) -> dict[str, Answer | KafkaError]:
    """Blocks, and must not be called on an event loop's thread. A group that could not be read has its error."""
    return asyncio.run(_ask_all(connection, client_id, groups, seconds, question)) if groups else {}


async def send(client: AIOKafkaClient, group: str, request: object) -> Any:
    return await client.send(await client.coordinator_lookup(0, group), request)


def raise_first(group: str, *codes: int) -> None:
    if failure := next(filter(None, codes), None):
        raise for_code(failure)(group)


async def _ask_all(
    connection: Connection, client_id: str, groups: Collection[str], seconds: float, question: Question[Answer]
) -> dict[str, Answer | KafkaError]:
    client = AIOKafkaClient(client_id=client_id, request_timeout_ms=int(seconds * 1000), **connection.aiokafka())
    found: dict[str, Answer | KafkaError] = dict.fromkeys(groups, KafkaError("the broker did not answer in time"))
    waiting = iter(groups)

    async def ask_some() -> None:
        for group in waiting:
            found[group] = await _ask(client, group, question)

    try:
        async with asyncio.timeout(3 * seconds):
            await client.bootstrap()
            await asyncio.gather(*(ask_some() for _ in range(_AT_ONCE)))
    except KafkaError as error:
        return dict.fromkeys(groups, error)
    except TimeoutError:
        pass  # Those not reached keep their error.
    finally:
        await client.close()
    return found


async def _ask(
    client: AIOKafkaClient, group: str, question: Question[Answer], tries: int = _TRIES
) -> Answer | KafkaError:
    try:
        return await question(client, group)
    except KafkaError as error:
        if not error.retriable or tries == 1:
            return error
    await asyncio.sleep(_PAUSE)
    return await _ask(client, group, question, tries - 1)
