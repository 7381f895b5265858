"""Takes a request's question through a queue, for as long as its client waits."""

import asyncio
import threading
from collections.abc import Callable

import msgspec
from anyio import to_thread
from fastapi import Request, Response

from kafka_lineage.cancelling import cancellation
from lineage_api.web.problems import Problem
from lineage_api.web.question_queue import QuestionQueue, Work
from lineage_api.web.replies import Reply, ReplyResponse


async def answer_in_turn(http: Request, queue: QuestionQueue, work: Work) -> Response:
    """Those who GET the same URL may share an answer, so `work` must not depend on who asks."""
    if http.method != "GET":
        return ReplyResponse(await queue.answer(object(), work))
    answering = asyncio.create_task(queue.answer((http.scope["path"], http.scope["query_string"]), work))
    leaving = asyncio.create_task(_disconnect(http))
    try:
        await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answering.done():
            raise Problem(408, "the client left before it was answered")
        return ReplyResponse(answering.result())
    finally:
        answering.cancel()
        leaving.cancel()


async def in_thread(ask: Callable[[], object], cancelled: threading.Event) -> Reply:
    """Not in one of asyncio's few threads, which the store and the graph need."""

    def reply() -> Reply:
        cancellation.set(cancelled)  # In this thread's own copy of the context.
        return Reply(msgspec.json.encode(ask()))

    return await to_thread.run_sync(reply)


async def _disconnect(http: Request) -> None:
    while (await http.receive())["type"] != "http.disconnect":
        pass
