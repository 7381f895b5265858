"""Compresses large answers, unless they stay on this machine, where that only delays them."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from lineage_api.web.access import is_loopback

SMALLEST = 16 * 2**10
LEVEL = 1


def is_worth_compressing(scope: Scope) -> bool:
    return scope.get("method") == "GET" and not is_loopback((scope.get("client") or ("",))[0])


class Compression:
    """Middleware that gzips large answers for clients on other machines."""

    def __init__(self, app: ASGIApp) -> None:
        self._plain = app
        self._compressing = GZipMiddleware(app, minimum_size=SMALLEST, compresslevel=LEVEL)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._compressing if is_worth_compressing(scope) else self._plain)(scope, receive, send)
