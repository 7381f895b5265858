"""Which node a dataset's namespace and name stand for."""

import re
from functools import lru_cache

from kafka_lineage.definitions import Ref
from kafka_lineage.identity import datasets

_KAFKA = re.compile(r"(?i)kafka(?:://|:/|:?$)|(?=(?:sasl_)?(?:ssl|plaintext)://)")
_ONE_SLASH = re.compile(r"^(?!file:)([A-Za-z][\w+]*):/(?!/)")


@lru_cache(maxsize=2**16)
def ref_of(namespace: str, name: str) -> Ref:
    if kafka := _KAFKA.match(namespace):
        return Ref("topic", f"kafka://{namespace[kafka.end() :]}", name)
    return datasets.dataset(_ONE_SLASH.sub(r"\1://", namespace), name)
