"""The client of our own HTTP API."""

import math
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import sleep
from typing import cast

import httpx
import msgspec

from kafka_lineage.errors import LineageError
from kafka_lineage.facts import Json
from kafka_lineage.questions.parameters import parameters_of
from kafka_lineage.questions.requests import AnyAnswer, Request
from kafka_lineage.sources.http import public_url

DEFAULT_URL = "http://localhost:8080"
BUSY_SECONDS = 120.0
"""How long a question waits, in all, for a server that asks it to come back."""
_TIMEOUT = httpx.Timeout(120, connect=5)

QueryValues = Mapping[str, str | int | bool | Sequence[str] | None]


class Refused(LineageError):
    """A server's refusal. `problem` is its body, as in RFC 9457."""

    def __init__(self, problem: Json) -> None:
        super().__init__(str(problem["detail"]))
        self.problem = problem


class Server:
    """A running kafka-lineage server, reached with the token in LINEAGE_TOKEN."""

    def __init__(self, url: str | None = None, headers: Mapping[str, str] | None = None) -> None:
        self._headers = dict(headers or {})
        self._chosen = url or os.environ.get("LINEAGE_URL")
        self._address = (self._chosen or DEFAULT_URL).rstrip("/")
        self.url = public_url(self._address)

    def answer(self, request: Request[AnyAnswer]) -> AnyAnswer:
        values = {}
        for each in parameters_of(type(request)):
            value = getattr(request, each.field)
            if each.spec.http in ("query", "commas"):
                values[each.name] = ",".join(value) if each.spec.http == "commas" else value
        answer = self.get(request.route.format_map(vars(request)), values)
        if not (isinstance(answer, dict) and "coverage" in answer):
            raise LineageError(f"{self.url} gave no answer that we know; is it a kafka-lineage server?")
        if values.get("fail_if_used") and answer.get("gate") is None:
            raise LineageError("the server gave no verdict")
        if values.get("group_by") and any(node["type"] != "owner" for node in answer["nodes"]):
            raise LineageError("the server is too old to group by owner")
        return cast(AnyAnswer, answer)

    def get(self, path: str, parameters: QueryValues | None = None) -> Json:
        """Parameters that are None, false or empty are left out. Every failure is a `LineageError`."""
        return self._json("GET", path, parameters or {})

    def delete(self, path: str) -> Json:
        return self._json("DELETE", path, {})

    def patch(self, path: str, parameters: QueryValues, body: Json) -> Json:
        return self._json("PATCH", path, parameters, body)

    def _json(self, method: str, path: str, parameters: QueryValues, body: Json = None) -> Json:
        with self._request(path, parameters, method, body) as response:
            try:
                return msgspec.json.decode(response.read())
            except (ValueError, RecursionError):
                raise LineageError(f"{self.url} did not answer in JSON; is it a kafka-lineage server?") from None

    def stream(self, path: str) -> Iterator[bytes]:
        with self._request(path, {}) as response:
            yield from response.iter_bytes()

    @contextmanager
    def _request(
        self, path: str, parameters: QueryValues, method: str = "GET", body: Json = None
    ) -> Iterator[httpx.Response]:
        given = {name: value for name, value in parameters.items() if value is not None and value is not False}
        token = os.environ.get("LINEAGE_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise LineageError("LINEAGE_TOKEN may hold only printable ASCII")
        try:
            wait_left = BUSY_SECONDS if method == "GET" else 0.0
            while True:
                with httpx.stream(
                    method,
                    self._address + path,
                    params={name: value for name, value in given.items() if value != ""},
                    headers=self._headers | ({"Authorization": f"Bearer {token}"} if token else {}),
                    json=body,
                    timeout=_TIMEOUT,
                    # Loading the trusted certificates is slow, and only plain HTTP can do without them.
                    verify=httpx.URL(self._address).scheme != "http",
                ) as response:
                    if response.is_success:
                        yield response
                        return
                    if (pause := _pause_asked_for(response)) > wait_left:
                        raise self._problem(response)
                wait_left -= pause
                sleep(pause)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise LineageError(f"{self.url} is not a URL such as {DEFAULT_URL}") from None
        except httpx.HTTPError as error:
            hint = "" if self._chosen else "; start `kafka-lineage serve`, set LINEAGE_URL, or name a SOURCE"
            raise LineageError(f"no answer from {self.url} ({error or type(error).__name__}){hint}") from None

    def _problem(self, response: httpx.Response) -> LineageError:
        try:
            return Refused(msgspec.json.decode(response.read()))
        except (ValueError, TypeError, KeyError):
            status = f"{response.status_code} {response.reason_phrase}"
            return LineageError(f"{self.url} answered {status}; is it a kafka-lineage server?")


def _pause_asked_for(response: httpx.Response) -> float:
    """Somewhat longer than asked, so that those who were turned away together do not come back together."""
    seconds = response.headers.get("retry-after", "")
    if response.status_code not in (429, 503) or not seconds.isdecimal():
        return math.inf
    return max(1.0, float(seconds)) * random.uniform(1, 1.5)
