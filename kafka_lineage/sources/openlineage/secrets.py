"""Takes credentials out of the free text that we keep: addresses, SQL and descriptions."""

import re

from kafka_lineage.secrets import MASK, strip_url

_USER_IN_URL = re.compile(r"(?<=:/)(/?)[^/\s'\"]{1,500}@")
_ORACLE_LOGIN = re.compile(r"(?i)(oracle:(?:thin|oci8?):)[^@\s]{1,500}@")
_QUOTED = r"""'(?:[^']|'')*+'?|"(?:[^"\\]|\\.)*+"?"""
_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credential|jaas|user[._-]?info|authorization|signature"
    r"|(?:api|access|account|private|encryption)[._-]?key|key[._-]id)[\w.-]{0,40}"
)
_ASSIGNED = re.compile(
    rf"(?i)((?:{_SECRET_WORD}|\bsig)['\"]?\s{{0,8}}(?:=>|[=:])\s{{0,8}})(?:{_QUOTED}|(?:bearer |basic )?[^\s;&,)]+)"
)
_FOLLOWING = re.compile(rf"(?i)((?:{_SECRET_WORD}['\"]?|identified\s+by)\s{{1,8}})(?:{_QUOTED})")
_MAY_HIDE = re.compile("[@?=]")
_MAY_BE_URL = re.compile("://|[?;@]")
_AZURE_CONTAINER = re.compile(r"(?i)(?:abfss?|wasbs?)://[a-z0-9$-]+@[^@]*")


def scrub(text: str, limit: int) -> str:
    """Masks what is assigned to a secret's name, and logins in URLs. Cuts the text at `limit`."""
    # What lies just past the limit may be what shows that the text before it is a login.
    kept = _USER_IN_URL.sub(_without_login, _ORACLE_LOGIN.sub(r"\1@", text[: limit + 1000]))
    kept = _FOLLOWING.sub(rf"\1'{MASK}'", _ASSIGNED.sub(_masked, kept))
    return kept if len(kept) <= limit and len(text) <= limit + 1000 else kept[:limit] + "…"


def bare_address(address: str) -> str:
    """A namespace with no login and no parameters."""
    may_hold_secret = ":" in address and _MAY_HIDE.search(address) and not _AZURE_CONTAINER.fullmatch(address)
    return strip_url(address) if may_hold_secret else address


def bare_name(name: str) -> str:
    """A dataset's name, which some producers fill with a URL. Paths such as `token=7/part-0` stay as they are."""
    return scrub(name, len(name) + 100) if _MAY_BE_URL.search(name) else name


def _without_login(match: re.Match[str]) -> str:
    is_container = match.string[: match.start()].lower().endswith(("abfs:/", "abfss:/", "wasb:/", "wasbs:/"))
    return match[0] if is_container and ":" not in match[0] else match[1]


def _masked(match: re.Match[str]) -> str:
    quote = match[0][len(match[1])]
    return f"{match[1]}{quote}{MASK}{quote}" if quote in "'\"" else match[1] + MASK
