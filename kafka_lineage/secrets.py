"""Takes credentials out of URLs and error messages.

A URL is rebuilt from the parts that are known to be harmless, so an option that nobody foresaw is dropped too.
"""

import re
from collections.abc import Iterable

from kafka_lineage.identity.datasets import jdbc_database
from kafka_lineage.identity.datasets.databases import SEARCH_PATH

MASK = "[hidden]"
PLACEHOLDER = "${}"
"""Stands in a URL for a part that a config provider fills in."""
LINE_LIMIT = 500
URL_LIMIT = 8192
_LONG_SECRET = 12

_HARMLESS_OPTIONS = "currentSchema|databaseName|database|db|instanceName|instance|portNumber|port|schema|serverName"
_OPTION = re.compile(rf"[?&;:,/]({_HARMLESS_OPTIONS})=([\w.${{}}-]+)", re.I)
_HOST = r"(?:\[[0-9a-fA-F:.]+\]|(?:[\w.-]|\$\{\})+(?:\\\w+)?)(?::(?:\d{1,5}|\$\{\}))?"
_ADDRESS = re.compile(rf"(?P<hosts>(?:{_HOST}(?:, ?{_HOST})*)?)(?P<path>(?:/[\w.%${{}}-]*+(?!=))*)(?=$|[?;:/#)])")
_SCHEME = re.compile(r"[a-zA-Z][\w+.:-]{0,60}://")
_FIRST_OPTION = re.compile(r"[?;&:,/(][\w.-]{1,60}=")
_URL_IN_TEXT = re.compile(r"jdbc:\S+|\b[a-zA-Z][\w+.-]{0,30}://\S+", re.I)
_SECRET_WORD = r"pass|pwd|secret|token|credential|jaas|(?:api|access|private|account)[._-]?key|user\.info|authorization"
_ASSIGNED_SECRET = re.compile(
    rf"""((?:{_SECRET_WORD})[\w.-]{{0,40}}["']?\s{{0,3}}[=:]\s{{0,3}})"""
    r"""(?:"[^"]*"?|'[^']*'?|(?:(?:basic|bearer) )?\S+)""",
    re.I,
)


def is_secret_name(key: str) -> bool:
    """Only for masking more of a message. What is stored is chosen by a list of harmless names."""
    return bool(re.search(_SECRET_WORD, key, re.I))


def strip_url(url: str) -> str:
    """Schemes, hosts, ports and the database. Also takes a list of URLs, or bare `host:port` pairs."""
    url = re.sub(r"\$\{[^}]{0,500}\}", lambda _: PLACEHOLDER, url.strip()[:URL_LIMIT])
    url = re.sub(r"^failover:(?://)?\(?", "", url)
    if re.match(r"jdbc:oracle:\w+:", url, re.I):
        return _strip_oracle(url)
    if embedded := re.match(r"jdbc:(?:sqlite|h2|derby|duckdb):(?:(?:file|mem):)?[\w./-]+(?=$|[;?])", url, re.I):
        return embedded[0]
    return ",".join(_strip_one(part.strip()) for part in re.split(r",(?=\s*\w{1,20}://)", url))


def first_line(text: str, secrets: Iterable[str] = ()) -> str:
    """The start of an error, which may quote a URL, a setting, or one of the given values."""
    text = text.strip()[: 20 * LINE_LIMIT]
    for secret in sorted(secrets, key=lambda value: (-len(value), value)):
        # A URL keeps its host, and is stripped below.
        if secret in text and not _URL_IN_TEXT.match(secret):
            # A short one is masked only as a word: `postgres` is also in `org.postgresql`.
            shape = rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])" if len(secret) < _LONG_SECRET else re.escape(secret)
            text = re.sub(shape, MASK, text)
    line = _URL_IN_TEXT.sub(lambda found: strip_url(found[0]), text.partition("\n")[0].strip())
    return _ASSIGNED_SECRET.sub(rf"\1{MASK}", line)[:LINE_LIMIT]


def _strip_one(url: str) -> str:
    scheme = found[0] if (found := _SCHEME.match(url)) else ""
    rest = _after_user(url[len(scheme) :])
    if not scheme and (replica_set := re.fullmatch(rf"[\w-]+/{_HOST}(?:, ?{_HOST})*", rest)):
        return replica_set[0]
    if described := re.match(r"(?:address=)?\((?:[^/]*?\W)?host=([\w.-]+)", rest):
        port = re.search(r"\Wport=(\d+)", rest)
        database = re.search(r"\)(/\w+)", rest)
        return f"{scheme}{described[1]}{f':{port[1]}' if port else ''}{database[1] if database else ''}"
    address = _ADDRESS.match(rest)
    # What follows `host:` and is no port may be a password.
    if not address or (rest[address.end() :].startswith(":") and not address["path"]):
        return scheme + MASK
    kind = scheme.lower()
    if not kind.startswith("jdbc:"):
        # The path of a web address may be a token, as with webhooks.
        return scheme + address["hosts"] + ("" if kind.startswith("http") else address["path"])
    unquoted = re.sub(r"=\{[^}]*(?:\}\}[^}]*)*\}", "=", rest[address.end() :])
    options = [f"{key}={value}" for key, value in _OPTION.findall(unquoted)]
    options += [f"options=--search_path={schema}" for schema in SEARCH_PATH.findall(unquoted)]
    first, between = (";", ";") if "sqlserver" in kind else ("?", "&")
    return scheme + address[0] + (first + between.join(options) if options else "")


def _after_user(rest: str) -> str:
    """People leave `@`, `/` and `?` unescaped in passwords, both before the host and in options after it."""
    option = _FIRST_OPTION.search(rest)
    head = rest[: option.start()] if option else rest
    if "@" not in rest or ("@" not in head and (_ADDRESS.fullmatch(head) or head in ("", "address="))):
        return rest
    option = _FIRST_OPTION.search(rest, rest.index("@"))
    return rest[rest.rindex("@", 0, option.start() if option else len(rest)) + 1 :]


def _strip_oracle(url: str) -> str:
    address = re.split(r"\?[\w.]+=", re.sub(r'"[^"]*"', "", url))[0]
    database = jdbc_database(address) if "@" in address and MASK not in address else None
    if database is None:
        return f"jdbc:oracle:thin:@{MASK}"
    service = re.split(r"[^\w.${}-]", database.name)[0]
    return f"jdbc:oracle:thin:@{database.namespace.partition('://')[2]}/{service}".rstrip("/")
