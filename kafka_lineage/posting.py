"""Posts JSON to another lineage system."""

import logging
from itertools import islice
from urllib.parse import unquote

import httpx
import msgspec

from kafka_lineage.errors import BadInput, LineageError
from kafka_lineage.facts import Json
from kafka_lineage.sources.http import BEARER_USER, TIMEOUT, public_url

_ABOUT_THE_BODY = (400, 409, 413, 422)
_log = logging.getLogger(__name__)


class NotDelivered(LineageError):
    """A post failed for a reason that may pass, so the same body can be sent again."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Poster:
    """Posts JSON to one HTTP endpoint, with the credentials in its URL."""

    def __init__(self, url: str) -> None:
        """The URL may hold `user:password@` or `bearer:TOKEN@`."""
        self.url = public_url(url)
        try:
            self.path = httpx.URL(self.url).path.rstrip("/")
        except httpx.InvalidURL:
            raise BadInput(f"not a valid URL: {self.url}") from None
        user, _, password = map(unquote, url.partition("://")[2].rpartition("@")[0].partition(":"))
        self._client = httpx.Client(
            auth=(user, password) if user and user != BEARER_USER else None,
            headers={"Authorization": f"Bearer {password}"} if user == BEARER_USER else None,
            timeout=TIMEOUT,
        )

    def post(self, path: str, body: Json, subject: str, media_type: str = "application/json") -> bool:
        """Blocks. False, with a line in the log, if the body itself was refused: sending it again would not help."""
        address = self.url + path
        try:
            headers = {"Content-Type": media_type}
            with self._client.stream("POST", address, content=msgspec.json.encode(body), headers=headers) as reply:
                status = reply.status_code
                # A reply that is read to its end leaves the connection fit to use again. A long one is not worth it.
                for _ in islice(reply.iter_raw(), 4):
                    pass
        except httpx.HTTPError as error:
            raise NotDelivered(f"cannot reach {address} ({type(error).__name__})") from None
        if status in _ABOUT_THE_BODY:
            _log.warning("%s answered %d to %s, which is left out", address, status, subject)
        elif status >= 300:
            raise NotDelivered(f"{address} answered {status}")
        return status < 300

    def close(self) -> None:
        self._client.close()
