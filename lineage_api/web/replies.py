"""Sends one answer to many clients, without a copy or a compression for each."""

import asyncio
import gzip
from functools import cached_property

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from lineage_api.web.compression import LEVEL, SMALLEST, is_worth_compressing

_CHUNK = 64 * 2**10
"""Every client is sent one in each round of the event loop, and a health check takes several rounds."""


class Reply:
    """The JSON of an answer."""

    def __init__(self, body: bytes) -> None:
        self.body = body

    @cached_property
    def gzipped(self) -> asyncio.Task[bytes]:
        return asyncio.create_task(to_thread.run_sync(gzip.compress, self.body, LEVEL))


class ReplyResponse(Response):
    """Sends a `Reply` to one client, in chunks, as whatever is written at once is copied until the client reads it."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.body, media_type="application/json", headers={"Cache-Control": "no-store"})
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = self._reply.body
        takes_gzip = "gzip" in Headers(scope=scope).get("accept-encoding", "")
        if len(body) >= SMALLEST and takes_gzip and is_worth_compressing(scope):
            body = await asyncio.shield(self._reply.gzipped)
            self.headers.update({"Content-Encoding": "gzip", "Content-Length": str(len(body))})
            self.headers.add_vary_header("Accept-Encoding")
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        for start in range(0, len(body), _CHUNK):
            if start:
                await asyncio.sleep(0)  # `send` waits only for a slow client.
            end = start + _CHUNK
            await send({"type": "http.response.body", "body": body[start:end], "more_body": end < len(body)})
