"""The ends that the settings of a connector of an unknown class plainly name. They are only ever uncertain."""

import re
from collections.abc import Mapping

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import jdbc_database, location
from kafka_lineage.sources.connect.family import Connector, is_topic_name, is_unresolved

_TOPIC_KEY = re.compile(r"(?:(?:.+\.)?(?:kafka|target|destination|output)[._])?topics?(?:[._]?name)?", re.I)
_DATASET_KEY = re.compile(
    r"(?:.+[._])?(table|collection|index|queue|bucket|stream|container|exchange)s?(?:[._]?name)?(?:\.format)?", re.I
)
# These are about the connector's own workings, and not about its data.
_NOT_AN_END = re.compile(
    r"^(transforms|predicates|errors|reporter|confluent|topic\.creation)\.|converter|"
    r"offset|history|dead.?letter|dlq|error|status|heartbeat|signal|staging|temp|create|exclude|max|size|enable",
    re.I,
)
_NAME = re.compile(r"(?!(?:true|false|\d+)$)(?:[\w./-]|\$\{topic\}){1,255}", re.I)


def names_an_end(key: str, value: str) -> bool:
    if _NOT_AN_END.search(key) or not (_TOPIC_KEY.fullmatch(key) or _DATASET_KEY.fullmatch(key)):
        return False
    return all(_NAME.fullmatch(item.strip()) for item in value.split(","))


def topics_named(connector: Connector) -> list[str]:
    return [topic for _, topic in _named(connector.settings, _TOPIC_KEY) if is_topic_name(topic)]


def datasets_named(connector: Connector, topic: str = "${topic}") -> list[Ref]:
    url = connector.get("connection.url")
    database = jdbc_database(url) if url.startswith("jdbc:") and not is_unresolved(url) else None
    found = []
    for key, written in _named(connector.settings, _DATASET_KEY):
        name, kind = written.replace("${topic}", topic), key[1].lower()
        store = re.search(r"\b(s3|gcs)\b", key[0])
        if is_unresolved(name):
            continue
        if kind == "table" and database:
            found.append(database.table(name))
        elif kind == "bucket" and store:
            found.append(location(f"{store[1]}://{name}"))
        else:
            found.append(Ref("dataset", connector.unresolved(kind), name))
    return found


def _named(settings: Mapping[str, str], keys: re.Pattern[str]) -> list[tuple[re.Match[str], str]]:
    return [
        (found, item.strip())
        for key, value in sorted(settings.items())
        if (found := keys.fullmatch(key))
        for item in value.split(",")
        if names_an_end(key, item)
    ]
