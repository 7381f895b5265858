"""How collectors talk to a REST API."""

import asyncio
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import unquote, urlsplit

import httpx
import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.gunzip import gunzip
from kafka_lineage.sources.collector import PollFailed

TIMEOUT = 10.0
REPLY_LIMIT = 64 * 2**20
CONNECTIONS = 8
DEFAULT_PAUSE = 30.0
LONGEST_PAUSE = 3600.0
"""Seconds without requests, for a server that asks for fewer."""
BEARER_USER = "bearer"
"""`https://bearer:TOKEN@host` sends a bearer token; any other user name means basic authentication."""


class PollRefused(PollFailed):
    """The server answered, but not with success. `body` may hold secrets, so it is not in the message."""

    def __init__(self, message: str, status: int, body: Json) -> None:
        super().__init__(message)
        self.status = status
        self.body = body


def public_url(url: str) -> str:
    """The URL less its credentials, query and final slash: fit to be stored and shown."""
    scheme, _, rest = url.partition("://")
    # From the last `@`, as people paste passwords that hold a `/`, `?` or `#` without escaping them.
    address = rest.rpartition("@")[2]
    return f"{scheme}://{address.partition('?')[0].partition('#')[0]}".rstrip("/")


def pause_asked(response: httpx.Response) -> float | None:
    """How many seconds a server that is overloaded wants us to wait. None if it is not overloaded."""
    retry_after = response.headers.get("retry-after", "")
    if response.status_code == 429 or (response.status_code == 503 and retry_after):
        return min(_seconds_in(retry_after), LONGEST_PAUSE)
    return None


def _seconds_in(retry_after: str) -> float:
    """The header holds seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date and date[0] < 10_000 else DEFAULT_PAUSE


class Endpoint:
    """A REST API that answers in JSON. Every failure is a `PollFailed` that names `system` and no secret."""

    def __init__(self, system: str, url: str, timeout: float = TIMEOUT, reply_limit: int = REPLY_LIMIT) -> None:
        self.url = public_url(url)
        self._title = f"{system} at {self.url}"
        self._timeout = timeout
        self._reply_limit = reply_limit
        self._turns = asyncio.Semaphore(CONNECTIONS)
        self._paused_until = 0.0
        try:
            urlsplit(self.url).port  # noqa: B018 (it raises)
            base = httpx.URL(self.url)
        except (ValueError, httpx.InvalidURL):
            raise BadInput(f"the address of {system} is not a valid URL: {self.url}") from None
        user, _, password = map(unquote, url.partition("://")[2].rpartition("@")[0].partition(":"))
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip"}
        if user == BEARER_USER:
            headers["Authorization"] = f"Bearer {password}"
        self._client = httpx.AsyncClient(
            base_url=base,
            auth=(user, password) if user and user != BEARER_USER else None,
            headers=headers,
            timeout=None,
            # Loading the trusted certificates takes longer than many a poll.
            verify=base.scheme != "http",
        )

    async def get(self, path: str, params: Mapping[str, str | list[str]] | None = None) -> Json:
        """Quote names in `path` with `urllib.parse.quote(name, safe="")`. Many calls may be gathered at once."""
        return await self._call(self._client.build_request("GET", path, params=params))

    async def post(self, path: str, body: Json, headers: Mapping[str, str] | None = None) -> Json:
        return await self._call(self._client.build_request("POST", path, json=body, headers=headers))

    async def close(self) -> None:
        await self._client.aclose()

    async def _call(self, request: httpx.Request) -> Json:
        try:
            # One deadline for the whole exchange: a server that drips its reply would reset a timeout per read.
            async with self._turns, asyncio.timeout(self._timeout):
                status, data = await self._exchange(request)
        except TimeoutError:
            raise PollFailed(f"{self._title} did not answer within {self._timeout:g} s") from None
        except httpx.ConnectError as error:
            raise PollFailed(f"cannot reach {self._title} ({error}); check that it runs, and its address") from None
        except httpx.HTTPError as error:
            raise PollFailed(f"{self._title} broke off its reply ({type(error).__name__})") from None
        try:
            body = msgspec.json.decode(data) if data else None
        except (ValueError, RecursionError):
            if status < 300:
                raise PollFailed(f"{self._title} did not answer in JSON; check its address") from None
            body = None
        if status >= 300:
            hint = "; give credentials in its URL, as user:password@ or bearer:TOKEN@" if status in (401, 403) else ""
            raise PollRefused(f"{self._title} answered {status} to {request.url.path}{hint}", status, body)
        return body

    async def _exchange(self, request: httpx.Request) -> tuple[int, bytes | bytearray]:
        slow_down = f"{self._title} has asked for fewer requests, so we pause; raise LINEAGE_POLL_INTERVAL if it recurs"
        if time.monotonic() < self._paused_until:
            raise PollFailed(slow_down)
        response = await self._client.send(request, stream=True)
        if (pause := pause_asked(response)) is not None:
            self._paused_until = time.monotonic() + pause
            await response.aclose()
            raise PollFailed(slow_down)
        data = bytearray()
        try:
            # Raw, as httpx would unpack each chunk whole, however large it became.
            async for chunk in response.aiter_raw():
                data += chunk
                self._check_size(data)
        finally:
            await response.aclose()
        if not data or "gzip" not in response.headers.get("content-encoding", "").lower():
            return response.status_code, data
        if (unpacked := gunzip(data, self._reply_limit)) is None:
            raise PollFailed(f"{self._title} sent damaged gzip")
        self._check_size(unpacked)
        return response.status_code, unpacked

    def _check_size(self, data: bytes | bytearray) -> None:
        if len(data) > self._reply_limit:
            raise PollFailed(f"{self._title} sent a reply of more than {self._reply_limit:,} bytes")
