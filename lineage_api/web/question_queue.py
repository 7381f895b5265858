"""Bounds how many questions are worked on and how many wait, and works out equal ones once."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Hashable

from lineage_api.web.problems import Problem
from lineage_api.web.replies import Reply

LONGEST_WAIT = 10.0
"""Seconds. Once a question has waited so long for its turn, new ones are refused."""

Work = Callable[[threading.Event], Awaitable[Reply]]
"""Works out an answer, and may give up once the event is set."""


class _Question:
    task: asyncio.Task[Reply]

    def __init__(self) -> None:
        self.asked = time.monotonic()
        self.clients = 0
        self.cancellation = threading.Event()


class QuestionQueue:
    """Questions of like cost, in the order that they came.

    A client shares an answer only if work on it has not begun, so no answer is older than its request. Those who come
    while it is being worked out share the next: any number of equal questions at once cost two.
    """

    def __init__(self, at_once: int, waiting_limit: int) -> None:
        self._turns = asyncio.Semaphore(at_once)
        self._waiting_limit = waiting_limit
        self.waiting: dict[Hashable, _Question] = {}
        self.running: dict[Hashable, _Question] = {}

    @property
    def clients(self) -> int:
        return sum(each.clients for each in [*self.waiting.values(), *self.running.values()])

    async def answer(self, key: Hashable, work: Work) -> Reply:
        """Questions with equal keys are equal. When all who asked one are cancelled, so is its work."""
        question = self.waiting.get(key) or self._enqueue(key, work)
        question.clients += 1
        try:
            return await asyncio.shield(question.task)
        finally:
            question.clients -= 1
            if not question.clients:
                # One that runs keeps its turn until its thread has ended.
                question.cancellation.set()
                if self.waiting.get(key) is question:
                    self.waiting.pop(key).task.cancel()

    def _enqueue(self, key: Hashable, work: Work) -> _Question:
        question = _Question()
        oldest = next(iter(self.waiting.values()), question)
        is_slow = self._turns.locked() and question.asked - oldest.asked > LONGEST_WAIT
        if is_slow or len(self.waiting) >= self._waiting_limit:
            raise Problem(503, "the server is busy with other questions; ask again shortly", {"Retry-After": "5"})
        self.waiting[key] = question
        question.task = asyncio.create_task(self._work_in_turn(key, work))
        # Or asyncio would log the failure of a question that nobody waited for.
        question.task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return question

    async def _work_in_turn(self, key: Hashable, work: Work) -> Reply:
        if earlier := self.running.get(key):
            await asyncio.wait([earlier.task])
        async with self._turns:
            question = self.running[key] = self.waiting.pop(key)
            try:
                return await work(question.cancellation)
            finally:
                del self.running[key]
