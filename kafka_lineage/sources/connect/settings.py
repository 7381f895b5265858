"""Which of a connector's settings may be kept. One that is not known to be harmless is dropped."""

import fnmatch
import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from kafka_lineage.config import ConnectorRow
from kafka_lineage.facts import Json
from kafka_lineage.secrets import MASK, URL_LIMIT, is_secret_name, strip_url
from kafka_lineage.sources.connect.lookup import family_of
from kafka_lineage.sources.connect.transforms import harmless_keys
from kafka_lineage.sources.connect.unknown import names_an_end

_KEYS = """
    connector.class tasks.max topics topics.regex topic kafka.topic transforms predicates
    key.converter value.converter header.converter key.converter.schemas.enable value.converter.schemas.enable
    errors.tolerance errors.deadletterqueue.topic.name offsets.storage.topic exactly.once.support
    consumer.override.group.id consumer.override.client.id producer.override.client.id
    reporter.result.topic.name reporter.error.topic.name database.port database.dbname
"""
_URLS = """
    connection.url database.hostname consumer.override.bootstrap.servers producer.override.bootstrap.servers
    key.converter.schema.registry.url value.converter.schema.registry.url
"""
USER_KEYS = ("connection.user", "connection.username")
"""Kept for Oracle and Db2 alone, where the user's name is that of the schema."""
_SQL_TEXT = re.compile(r"'(?:[^'\\]|\\.|'')*+'?|\$(\w*)\$.*?(?:\$\1\$|\Z)|--[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_SECRET_KEY = re.compile(r"(?:^|[._-])(?:(?<!routing.)key|auth|headers?|signature|sas|pem|cert)$|(?-i:[a-z]Key)$", re.I)
_CREDENTIALS = re.compile(
    r":[^@\s]*@|(?:pass|pwd|secret|token|key|sig)\w{0,20}\s{0,3}=|^(?:bearer|basic)\s|-----BEGIN", re.I
)
# The one web address whose path is known to be a name, and no token.
_SQS_QUEUE = re.compile(r"https://sqs\.[a-z0-9-]+\.amazonaws\.com/\d{12}/[\w.-]+")
_SHORTEST_SECRET = 3
_SHORTEST_UNKNOWN = 6


def as_text(config: Mapping[str, Json]) -> dict[str, str]:
    """Connect takes numbers and booleans in JSON, and people write lists."""

    def text(value: Json) -> str:
        if isinstance(value, list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value).strip()

    return {key.strip(): text(value) for key, value in config.items() if value is not None}


def may_be_secret(key: str) -> bool:
    return is_secret_name(key) or bool(_SECRET_KEY.search(key))


def harmless(config: Mapping[str, str], own_rows: Sequence[ConnectorRow] = ()) -> dict[str, str]:
    family = family_of(config.get("connector.class", ""), own_rows)
    keys = _matcher(_KEYS + (f"{family.keys} {family.naming}" if family else ""))
    names, presence = _matcher(family.names if family else ""), _matcher(family.presence if family else "")
    urls = _matcher(_URLS + (family.urls if family else ""))
    queries = family.queries.split() if family else []
    also_kept = set(harmless_keys(config))
    if config.get("connection.url", "").lower().startswith(("jdbc:oracle:", "jdbc:db2:")) or config.get(
        "connector.class", ""
    ).startswith(("OracleDatabase", "IbmDb2")):
        also_kept.update(key for key in USER_KEYS if "/" not in config.get(key, "") and key in config)
    kept = {}
    for key, value in sorted(config.items()):
        if urls.match(key):
            # A connection string that is no URL may be anything.
            kept[key] = MASK if key.endswith("connection.string") and "://" not in value else _address(value)
        elif key in queries:
            kept[key] = _SQL_TEXT.sub(lambda found: " " if found[0][0] in "-/" else "'?'", value)
        elif names.match(key):
            kept[key] = _name(value)
        elif keys.match(key) or key in also_kept:
            kept[key] = strip_url(value) if "://" in value else value
        elif may_be_secret(key):
            continue
        elif not family and names_an_end(key, value):
            kept[key] = _name(value)
        elif presence.match(key):
            kept[key] = ""
    return kept


def _address(value: str) -> str:
    # IBM MQ writes `host(1414)`.
    return value if _SQS_QUEUE.fullmatch(value) else strip_url(re.sub(r"(?<=\w)\((\d{1,5})\)(?=,|$)", r":\1", value))


def _name(value: str) -> str:
    if "://" in value or value.lower().startswith("jdbc:"):
        return strip_url(value)
    return MASK if len(value) > URL_LIMIT or _CREDENTIALS.search(value) else value


def secrets_in(config: Mapping[str, str], kept: Mapping[str, str]) -> Iterator[str]:
    """What an error must not quote: the values that were dropped, and the credentials inside longer ones."""
    public = {*kept.values(), config.get("name")}
    for key, value in config.items():
        if value in public:
            continue
        if len(value) >= (_SHORTEST_SECRET if is_secret_name(key) else _SHORTEST_UNKNOWN):
            yield value
        inner = re.findall(r"""["']([^"']+)["']|=([^\s&;"']+)|[:/]([^\s:/@]{1,200})@""", value[:10_000])
        pieces = [*map("".join, inner), value.partition(":")[2] if key.endswith("user.info") else ""]
        for piece in pieces:
            if len(piece) >= _SHORTEST_SECRET and piece not in kept.get(key, "") and piece not in ("true", "false"):
                yield piece


@functools.cache
def _matcher(keys: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, keys.split())) or "(?!)")
