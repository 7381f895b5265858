"""What a principal is called, and what its name says."""

import re
from functools import lru_cache

from kafka_lineage.facts.name_templates import SERIES_MARK

_ANONYMOUS = ("User:ANONYMOUS", "User:", "None:UNKNOWN_USER", "User:*", "")
_ACCOUNT_WORDS = {"svc", "sa", "service", "srv", "user", "account"}


def is_anonymous(principal: str) -> bool:
    return principal in _ANONYMOUS


def short_name(principal: str) -> str:
    """A certificate's common name, a Kerberos primary, or the last part of an AWS role or SPIFFE id."""
    name = principal.partition(":")[2] or principal
    if common := re.search(r'(?:^|,)\s*CN=("[^"]*"|(?:\\.|[^,+])+)', name, re.IGNORECASE):
        return re.sub(r"\\(.)", r"\1", common[1].strip('" '))
    if kerberos := re.fullmatch(r"([^/@]+)(?:/[^@]+)?@[A-Z0-9.-]+", name):
        return kerberos[1]
    if role := re.match(r"arn:.*?:assumed-role/([^/]+)", name):
        return role[1]
    return name.rpartition("/")[2] if name.startswith(("arn:", "spiffe://")) else name


@lru_cache(maxsize=2**16)
def account_of(principal: str) -> str:
    """The same for every instance: a Kerberos principal loses its host, and an assumed role its session."""
    principal = re.sub(r"^(\w+:[^/@=]+)/[^@]+(@[A-Z0-9.-]+)$", r"\1\2", principal)
    return re.sub(r"(:assumed-role/[^/]+)/.*", r"\1", principal)


def words(name: str) -> tuple[str, ...]:
    """The gap in a series' name is one, so that `etl-…` no more passes for `etl` than its runs did."""
    return tuple(re.findall(f"[a-z0-9]+|{SERIES_MARK}", name.lower()))


def named_after(principal: str) -> tuple[tuple[str, ...], bool]:
    """The words of its name, and whether others, as in `svc-billing`, mark it as one service's account."""
    spoken = words(short_name(principal))
    core = tuple(word for word in spoken if word not in _ACCOUNT_WORDS)
    return core, core != spoken
