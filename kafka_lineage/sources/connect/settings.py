"""Which of a connector's settings may be kept. One that is not known to be harmless is dropped."""

import fnmatch
import functools
import re
from collections.abc import Iterator, Mapping

from kafka_lineage.facts import Json
from kafka_lineage.secrets import is_secret_name, strip_url
from kafka_lineage.sources.connect.family import family_of
from kafka_lineage.sources.connect.transforms import harmless_keys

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
_SHORTEST_SECRET = 3
_SHORTEST_UNKNOWN = 6


def as_text(config: Mapping[str, Json]) -> dict[str, str]:
    """Connect takes numbers and booleans in JSON, and people write lists."""

    def text(value: Json) -> str:
        if isinstance(value, list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value).strip()

    return {key.strip(): text(value) for key, value in config.items() if value is not None}


def harmless(config: Mapping[str, str]) -> dict[str, str]:
    family = family_of(config.get("connector.class", ""))
    keys = _matcher(_KEYS + (family.keys if family else ""))
    urls = _matcher(_URLS + (family.urls if family else ""))
    queries = family.queries.split() if family else []
    also_kept = set(harmless_keys(config))
    if config.get("connection.url", "").lower().startswith(("jdbc:oracle:", "jdbc:db2:")):
        also_kept.update(key for key in USER_KEYS if "/" not in config.get(key, "") and key in config)
    kept = {}
    for key, value in sorted(config.items()):
        if urls.match(key):
            kept[key] = strip_url(value)
        elif key in queries:
            kept[key] = _SQL_TEXT.sub(lambda found: " " if found[0][0] in "-/" else "'?'", value)
        elif keys.match(key) or key in also_kept:
            kept[key] = strip_url(value) if "://" in value else value
    return kept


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
    return re.compile("|".join(map(fnmatch.translate, keys.split())))
