"""Asks about many groups at once, over connections that last no longer than the question."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from aiokafka.errors import GroupLoadInProgressError, IncompatibleBrokerVersion, KafkaError, for_code

from kafka_lineage.kafka.faust.protocol import AIOKafkaClient
from kafka_lineage.kafka.security import Connection

Subject = TypeVar("Subject")
Answer = TypeVar("Answer")
Question = Callable[[AIOKafkaClient, Subject], Awaitable[Answer]]

_AT_ONCE = 20
_TRIES = 4
_PAUSE = 0.25


def ask_each(
    connection: Connection,
    client_id: str,
    subjects: Collection[Subject],
    seconds: float,
    question: Question[Subject, Answer],
) -> dict[Subject, Answer | KafkaError]:
    """Blocks, and must not be called on an event loop's thread. A group or broker that failed has its error."""
    return asyncio.run(_ask_all(connection, client_id, subjects, seconds, question)) if subjects else {}


async def send(client: AIOKafkaClient, group: str, request: object) -> Any:
    return await client.send(await client.coordinator_lookup(0, group), request)


def raise_first(group: str, *codes: int) -> None:
    if failure := next(filter(None, codes), None):
        raise for_code(failure)(group)


async def _ask_all(
    connection: Connection,
    client_id: str,
    subjects: Collection[Subject],
    seconds: float,
    question: Question[Subject, Answer],
) -> dict[Subject, Answer | KafkaError]:
    client = AIOKafkaClient(client_id=client_id, request_timeout_ms=int(seconds * 1000), **connection.aiokafka())
    found: dict[Subject, Answer | KafkaError] = dict.fromkeys(subjects, KafkaError("the broker did not answer in time"))
    waiting = iter(subjects)

    async def ask_some() -> None:
        for subject in waiting:
            found[subject] = await _ask(client, subject, question)

    try:
        async with asyncio.timeout(3 * seconds):
            await client.bootstrap()
            connection.remember((broker.host, broker.port) for broker in client.cluster.brokers())
            await asyncio.gather(*(ask_some() for _ in range(_AT_ONCE)))
    except KafkaError as error:
        return dict.fromkeys(subjects, error)
    except TimeoutError:
        pass  # Those not reached keep their error.
    finally:
        await client.close()
    return found


async def _ask(
    client: AIOKafkaClient, subject: Subject, question: Question[Subject, Answer], tries: int = _TRIES
) -> Answer | KafkaError:
    try:
        return await question(client, subject)
    except NotImplementedError as error:
        return IncompatibleBrokerVersion(str(error))
    except KafkaError as error:
        if not (error.retriable or isinstance(error, GroupLoadInProgressError)) or tries == 1:
            return error
    await asyncio.sleep(_PAUSE)
    return await _ask(client, subject, question, tries - 1)
