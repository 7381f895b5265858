"""One client's connection. It is closed once it stalls, so that no client keeps a place that it does not use."""

import asyncio
from http import HTTPStatus

import h11
from starlette.types import Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from lineage_api.web.guard import PROBES
from lineage_api.web.problems import problem_response

CONNECTION_LIMIT = 1000
HEAD_LIMIT = 64 * 2**10
"""Of a request's URL and headers."""
HEAD_SECONDS = 10.0
STALL_SECONDS = 30.0
_CHECKS = 5
"""How often a connection is checked within `HEAD_SECONDS`."""


class HttpConnection(H11Protocol):
    """An HTTP connection that is closed when it stalls, and refused when too many are open.

    uvicorn's own limit would also refuse clients that came in time, and it waits for ever on a silent one.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > CONNECTION_LIMIT:
            self.app = self._turn_away
        self._seen: tuple[object, int] = (None, 0)
        self._moved_at = self.loop.time()
        self._next_check = self.loop.call_later(HEAD_SECONDS / _CHECKS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        if self.conn.our_state is h11.IDLE and len(self.conn.trailing_data[0]) > HEAD_LIMIT:
            self._refuse(431, f"the URL and headers are longer than {HEAD_LIMIT:,} bytes")
        elif self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            self._refuse(400, "this is not valid HTTP/1.1")
        else:
            self.transport.close()

    async def _turn_away(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A server that is only busy passes its probes, or it would be restarted."""
        self.cycle.keep_alive = False
        refusal = problem_response(503, f"{CONNECTION_LIMIT:,} connections are open already", {"Retry-After": "5"})
        await (self.config.loaded_app if scope["path"] in PROBES else refusal)(scope, receive, send)

    def _check(self) -> None:
        self._next_check = self.loop.call_later(HEAD_SECONDS / _CHECKS, self._check)
        unsent = self.transport.get_write_buffer_size()
        answering = self.cycle is not None and not self.cycle.response_complete
        if self._seen != (self.cycle, unsent) or (answering and not unsent):
            self._seen, self._moved_at = (self.cycle, unsent), self.loop.time()
        elif self.loop.time() - self._moved_at >= (STALL_SECONDS if unsent else HEAD_SECONDS):
            # Closing would wait for the client to take what is unsent.
            self.transport.abort()

    def _refuse(self, status: int, detail: str) -> None:
        problem = problem_response(status, detail, {"Connection": "close"})
        head = h11.Response(status_code=status, headers=problem.raw_headers, reason=HTTPStatus(status).phrase)
        self.transport.write(self.conn.send(head) + bytes(problem.body))
        self.transport.close()
