"""Which node a dataset's namespace and name stand for."""

import re
from functools import lru_cache

from kafka_lineage.definitions import Ref
from kafka_lineage.identity import datasets
from kafka_lineage.sources.openlineage.statements import Name

_KAFKA = re.compile(r"(?i)kafka(?:://|:/|:?$)|(?=(?:sasl_)?(?:ssl|plaintext)://)")
_ONE_SLASH = re.compile(r"^(?!file:)([A-Za-z][\w+]*):/(?!/)")


def one_by_one(name: Name) -> list[Name]:
    """Flink SQL sends a table's `'topic' = 'a;b'` as one name. No topic's name can hold either separator."""
    namespace, listed = name
    if (";" not in listed and "," not in listed) or not _KAFKA.match(namespace):
        return [name]
    return [(namespace, topic.strip()) for topic in re.split("[;,]", listed) if topic.strip()] or [name]


@lru_cache(maxsize=2**16)
def ref_of(namespace: str, name: str) -> Ref:
    if kafka := _KAFKA.match(namespace):
        return Ref("topic", f"kafka://{namespace[kafka.end() :]}", name)
    return datasets.dataset(_ONE_SLASH.sub(r"\1://", namespace), name)
