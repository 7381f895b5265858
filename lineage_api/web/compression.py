"""Compresses large answers, unless they stay on this machine, where that only delays them."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from lineage_api.web.access import is_loopback


class Compression:
    """Middleware that gzips large answers for clients on other machines."""

    def __init__(self, app: ASGIApp) -> None:
        self._plain = app
        self._compressing = GZipMiddleware(app, minimum_size=16 * 2**10, compresslevel=1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        worth_it = scope.get("method") == "GET" and not is_loopback((scope.get("client") or ("",))[0])
        await (self._compressing if worth_it else self._plain)(scope, receive, send)
