"""What every request passes before it reaches a route. docs/security.md gives the reasons."""

import asyncio
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lineage_api.web.access import Access, is_loopback
from lineage_api.web.problems import Problem, problem_response
from lineage_core.config import matches
from lineage_kafka.settings import Settings

BODY_LIMIT = 16 * 2**20
LABELS_LIMIT = 64 * 2**10
URL_LIMIT = 16 * 2**10
BODY_SECONDS = 60.0

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; worker-src 'self' blob:; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)
_SAFETY_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_PROBES = ("/healthz", "/readyz")
# What holds no data. Any other path needs the right to read, so that a new route cannot be left open by mistake.
_PUBLIC = re.compile(r"/|/openapi\.json|/(assets|swagger-ui)/.*|/[\w-]+\.(html|svg|png|ico|txt|js|css|webmanifest)")
_READS = ("GET", "HEAD", "OPTIONS")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, access: Access) -> None:
        self._app = app
        self._access = access
        self._prefix = settings.path_prefix.rstrip("/")
        self._hosts = tuple(host.lower() for host in settings.allowed_hosts)
        self._checks_host = bool(self._hosts) or is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFETY_HEADERS]
            await send(message)

        limit = LABELS_LIMIT if scope["path"].endswith("/labels") else BODY_LIMIT
        answer = self._enter_prefix(scope) or self._refusal(scope, limit) or self._app
        await answer(scope, receive if scope["method"] in _READS else _bounded(receive, limit), send_safely)

    def _enter_prefix(self, scope: Scope) -> Response | None:
        if self._prefix and scope["path"] == self._prefix:
            # The page's links are relative, so its own address must end in a slash.
            query = scope["query_string"].decode("latin-1")
            return RedirectResponse(f"{self._prefix}/{'?' if query else ''}{query}")
        if self._prefix and scope["path"].startswith(self._prefix + "/"):
            scope["path"] = scope["path"].removeprefix(self._prefix)
        return None

    def _refusal(self, scope: Scope, limit: int) -> Response | None:
        path, reading, headers = scope["path"], scope["method"] in _READS, Headers(scope=scope)
        if path in _PROBES:
            return None
        if len(path) + len(scope["query_string"]) > URL_LIMIT:
            return problem_response(414, f"the URL is longer than {URL_LIMIT:,} bytes")
        if self._checks_host and not self._is_our_name(headers.get("host", "")):
            return problem_response(403, "this server does not answer to that name; add it to LINEAGE_ALLOWED_HOSTS")
        if reading and _PUBLIC.fullmatch(path):
            return None
        if not reading and _is_cross_site(headers):
            return problem_response(403, "another site's page may not write here")
        caller = self._access.caller(headers, (scope.get("client") or ("",))[0])
        if not (caller.may_read if reading else caller.may_write):
            if not caller.known:
                detail = "this needs a bearer token; the command line takes it from LINEAGE_TOKEN"
                return problem_response(401, detail, {"WWW-Authenticate": "Bearer"})
            needs = "one of LINEAGE_READ_GROUPS" if reading else "LINEAGE_WRITE_TOKEN, or one of LINEAGE_WRITE_GROUPS"
            return problem_response(403, f"you may not {'read' if reading else 'write'} here; that takes {needs}")
        scope.setdefault("state", {})["caller"] = caller
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 18 or int(length) > limit):
            return problem_response(413, _too_large(limit), {"Connection": "close"})
        return None

    def _is_our_name(self, host: str) -> bool:
        """A page can point a name of its own at our address (DNS rebinding), but cannot hide that name from us."""
        name = re.sub(r":\d*$", "", host.lower()).strip("[]").removesuffix(".")
        if name == "localhost" or name.endswith(".localhost") or matches(self._hosts, name):
            return True
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


def _is_cross_site(headers: Headers) -> bool:
    """Browsers set these headers and pages cannot. Other clients send neither."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()


def _bounded(receive: Receive, limit: int) -> Receive:
    """A chunked body states no length, and one that never ends would hold its connection for ever."""
    size = 0
    deadline: float | None = asyncio.get_running_loop().time() + BODY_SECONDS

    async def receive_within_limits() -> Message:
        nonlocal size, deadline
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise Problem(408, f"the body did not arrive within {BODY_SECONDS:g} s", {"Connection": "close"}) from None
        size += len(message.get("body", b""))
        if size > limit:
            raise Problem(413, _too_large(limit), {"Connection": "close"})
        if not message.get("more_body"):
            deadline = None
        return message

    return receive_within_limits


def _too_large(limit: int) -> str:
    return f"the body is larger than {limit:,} bytes"
