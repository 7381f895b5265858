"""What every request passes before it reaches a route. docs/security.md gives the reasons."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kafka_lineage.config import matches
from kafka_lineage.settings import Settings
from lineage_api.web.access import Access, is_loopback
from lineage_api.web.bodies import Body, Total, limit_for, too_large
from lineage_api.web.problems import problem_response

URL_LIMIT = 16 * 2**10
PROBES = ("/healthz", "/readyz")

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
# What holds no data. Any other path needs the right to read, so that a new route cannot be left open by mistake.
_PUBLIC = re.compile(r"/|/openapi\.json|/(assets|swagger-ui)/.*|/[\w-]+\.(html|svg|png|ico|txt|js|css|webmanifest)")
_READS = ("GET", "HEAD", "OPTIONS")


class Guard:
    """Middleware that checks each request's host, origin, rights and size."""

    def __init__(self, app: ASGIApp, settings: Settings, access: Access) -> None:
        self._app = app
        self._access = access
        self._prefix = settings.path_prefix.rstrip("/")
        self._hosts = tuple(host.lower() for host in settings.allowed_hosts)
        self._checks_host = bool(self._hosts) or is_loopback(settings.host)
        self._bodies = Total()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFETY_HEADERS]
            await send(message)

        limit = limit_for(scope["path"])
        answer = self._enter_prefix(scope) or self._refusal(scope, limit) or self._app
        if scope["method"] in _READS:
            await answer(scope, receive, send_safely)
            return
        body = scope.setdefault("state", {})["body"] = Body(receive, limit, self._bodies)
        try:
            await answer(scope, body.receive, send_safely)
        finally:
            body.release()

    def _enter_prefix(self, scope: Scope) -> Response | None:
        if self._prefix and scope["path"] == self._prefix:
            # The page's links are relative, so its own address must end in a slash.
            query = scope["query_string"].decode("latin-1")
            return RedirectResponse(f"{self._prefix}/{'?' if query else ''}{query}")
        if self._prefix and scope["path"].startswith(self._prefix + "/"):
            scope["path"] = scope["path"].removeprefix(self._prefix)
        return None

    def _refusal(self, scope: Scope, limit: int) -> Response | None:
        path, is_read, headers = scope["path"], scope["method"] in _READS, Headers(scope=scope)
        if path in PROBES:
            return None
        if len(path) + len(scope["query_string"]) > URL_LIMIT:
            return problem_response(414, f"the URL is longer than {URL_LIMIT:,} bytes")
        if self._checks_host and not self._is_our_name(headers.get("host", "")):
            return problem_response(403, "this server does not answer to that name; add it to LINEAGE_ALLOWED_HOSTS")
        if is_read and _PUBLIC.fullmatch(path):
            return None
        if not is_read and _is_cross_site(headers):
            return problem_response(403, "another site's page may not write here")
        caller = self._access.caller(headers, (scope.get("client") or ("",))[0])
        if not (caller.may_read if is_read else caller.may_write):
            if not caller.known:
                detail = "this needs a bearer token; the command line takes it from LINEAGE_TOKEN"
                return problem_response(401, detail, {"WWW-Authenticate": "Bearer"})
            needs = "one of LINEAGE_READ_GROUPS" if is_read else "LINEAGE_WRITE_TOKEN, or one of LINEAGE_WRITE_GROUPS"
            return problem_response(403, f"you may not {'read' if is_read else 'write'} here; that takes {needs}")
        scope.setdefault("state", {})["caller"] = caller
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 18 or int(length) > limit):
            return problem_response(413, too_large(limit), {"Connection": "close"})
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
