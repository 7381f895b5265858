"""Who sent a request, and what they may do."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass

from pydantic import SecretStr
from starlette.datastructures import Headers

from kafka_lineage.errors import BadInput
from kafka_lineage.settings import Settings

NAME_LIMIT = 200


@dataclass(frozen=True, slots=True)
class Caller:
    """The sender of a request, and their rights."""

    name: str
    """As it is recorded beside what they change."""
    known: bool
    may_read: bool
    may_write: bool


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    """Tells who sent a request, from a bearer token or a trusted proxy's headers."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        try:
            self._proxies = [ipaddress.ip_network(text, strict=False) for text in settings.trusted_proxies]
        except ValueError as error:
            raise BadInput(f"LINEAGE_TRUSTED_PROXIES takes addresses or networks such as 10.0.0.0/8: {error}") from None
        self.open_to_read = not (settings.read_token or self._proxies)
        self.open_to_write = self.open_to_read and not settings.write_token
        self._anonymous = Caller("anonymous", False, self.open_to_read, self.open_to_write)

    def caller(self, headers: Headers, address: str) -> Caller:
        if self.open_to_write:
            return self._anonymous
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if _is_token(token, self._settings.write_token):
                return Caller("write token", True, True, True)
            if _is_token(token, self._settings.read_token):
                return Caller("read token", True, True, False)
        return self._signed_on(headers, address) or self._anonymous

    def _signed_on(self, headers: Headers, address: str) -> Caller | None:
        users = headers.getlist(self._settings.user_header)
        listed = headers.getlist(self._settings.groups_header)
        # A header that comes twice was sent once by the client, through a proxy that adds and does not replace.
        if len(users) != 1 or len(listed) > 1 or not users[0].strip() or not self._is_proxy(address):
            return None
        groups = {"*", *(group.strip() for group in "".join(listed).split(","))}
        may_write = not groups.isdisjoint(self._settings.write_groups)
        may_read = may_write or not groups.isdisjoint(self._settings.read_groups or ("*",))
        name = users[0].encode("latin-1").decode(errors="replace").strip()[:NAME_LIMIT]
        return Caller(name, True, may_read, may_write)

    def _is_proxy(self, address: str) -> bool:
        try:
            peer = ipaddress.ip_address(address)
        except ValueError:
            return False
        peer = getattr(peer, "ipv4_mapped", None) or peer
        return any(peer in network for network in self._proxies)


def _is_token(given: str, wanted: SecretStr | None) -> bool:
    """Digests are compared, so that the time taken does not even tell the length."""
    if wanted is None:
        return False
    offered = hashlib.sha256(given.strip().encode("latin-1")).digest()
    return hmac.compare_digest(offered, hashlib.sha256(wanted.get_secret_value().strip().encode()).digest())
