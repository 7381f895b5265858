"""Bounds each request's body in size and time, and all bodies together in size."""

import asyncio
from dataclasses import dataclass

from starlette.types import Message, Receive

from lineage_api.web.problems import Problem

BODY_LIMIT = 16 * 2**20
LABELS_LIMIT = 64 * 2**10
TOTAL_LIMIT = 128 * 2**20
SMALL = 64 * 2**10
"""A body up to this size is always taken, so that large ones cannot crowd out ordinary events and labels."""
BODY_SECONDS = 60.0

_CLOSE = {"Connection": "close"}


@dataclass(slots=True)
class Total:
    """Bytes that the requests now being served hold."""

    size: int = 0


class Body:
    """Receives one request's body, and refuses it once it is too large or too slow."""

    def __init__(self, receive: Receive, limit: int, total: Total) -> None:
        self._receive = receive
        self._limit = limit
        self._total = total
        self._size = self._held = 0
        self._deadline: float | None = asyncio.get_running_loop().time() + BODY_SECONDS

    async def receive(self) -> Message:
        """A chunked body states no length, and one that never ends would hold its connection for ever."""
        try:
            async with asyncio.timeout_at(self._deadline):
                message = await self._receive()
        except TimeoutError:
            raise Problem(408, f"the body did not arrive within {BODY_SECONDS:g} s", _CLOSE) from None
        size = len(message.get("body", b""))
        self._size += size
        if self._size > self._limit:
            raise Problem(413, too_large(self._limit), _CLOSE)
        self.hold(size)
        if not message.get("more_body"):
            self._deadline = None
        return message

    def hold(self, size: int) -> None:
        """Counts more bytes against the total, until `release`."""
        self._held += size
        self._total.size += size
        if self._total.size > TOTAL_LIMIT and self._held > SMALL:
            detail = f"bodies of {TOTAL_LIMIT // 2**20} MB in all are being handled already"
            raise Problem(503, detail, _CLOSE | {"Retry-After": "5"})

    def release(self) -> None:
        self._total.size -= self._held


def limit_for(path: str) -> int:
    return LABELS_LIMIT if path.endswith("/labels") and "/api/v1/nodes/" in path else BODY_LIMIT


def too_large(limit: int) -> str:
    return f"the body is larger than {limit:,} bytes"
