"""Masks the parts of a name that differ between instances: `*` for a random part, `#` for a counter.

Masking is cautious, because only the normalised id is stored: `shop-1` and `shop-2` could never be parted again.
"""

import hashlib
import re
from functools import lru_cache

NAMES_PER_PRINCIPAL = 5000
OVERFLOW = "(too many names)"
"""The client id, group or transactional id shared by all after a principal's first `NAMES_PER_PRINCIPAL`."""
LENGTH_LIMIT = 300

_POD = "[bcdfghjklmnpqrstvwxz2456789]"
_RANDOM = re.compile(
    r"[0-9a-fA-F]{8}(?:[-_][0-9a-fA-F]{4}){3}[-_][0-9a-fA-F]{12}"
    r"|(?<![0-9A-Za-z])(?:"
    r"\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?"  # an address
    r"|(?<=ip-)\d{1,3}(?:-\d{1,3}){3}"  # an EC2 host name
    rf"|(?<=-){_POD}{{8,10}}-{_POD}{{5}}"  # the end of a Kubernetes pod's name
    r"|1[5-9]\d{11}|\d{15,}"  # a time in milliseconds, or a random long
    r"|(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{12,64}"  # a container id or a hash
    r")(?![0-9A-Za-z])"
)
_MAY_BE_RANDOM = re.compile(rf"\d[.-]\d{{1,3}}[.-]\d|[\da-fA-F]{{8}}|-{_POD}{{8}}")
"""All of those have this, which is five times quicker to rule out."""
_THREAD = re.compile(r"-(StreamThread|StateUpdater)-\d+-(?:\d+_\d+-)?")
_COUNTED = re.compile(
    r"(?:producer|adminclient|sr|(?:aiokafka|kafka-python)-producer|rdkafka#\w+|consumer(?:-.+)?|_confluent-.+"
    r"|producer-.+-\d+"  # Flink counts checkpoints in its transactional ids
    r")-(\d+)$"
)
_VERSIONED = re.compile(r"(?:aiokafka|kafka-python|faust)-(\d[\w.+]*)$")
_KAFKA_GO = re.compile(r"@\S+ (\(github\.com/segmentio/kafka-go\))$")
_MIRROR_TASK = re.compile(r"(->[^|]+\|[^|]+)-\d+\|")
_GROUP_COUNTERS = re.compile(r"\b(console-(?:share-)?consumer-|perf-consumer-|KafkaSource-)-?[\d*]+|(?<=-driver-)\d+")
_ANONYMOUS = re.compile(
    r"|rdkafka(#\w+-#)?|sarama|kgo|kafkajs|ruby-kafka|karafka|waterdrop|kafka-node-client|connect-worker-producer"
    r"|(producer|consumer|consumer-null|adminclient|aiokafka|kafka-python|faust|(aiokafka|kafka-python)-producer)-#"
    r"|(client|consumer|producer|kafka|app)?[-_.]?\*[-_.*#]*|KafkaSource-#.*",
)
_ANONYMOUS_GROUP = re.compile(
    r"(anonymous|group|consumer)?[-_.]?\*|(console-(share-)?consumer|perf-consumer)-#|spark-kafka-relation-.*|null"
)


@lru_cache(maxsize=16384)
def normalise_client_id(client_id: str) -> str:
    # A connector's name is kept whole, as its REST API gives the same one.
    if client_id.startswith("connector-"):
        return _shorten(re.sub(r"-\d+$", "-#", client_id))
    normalised_id = _masked(client_id)
    # A `sub` is slow even where it finds nothing.
    if "-St" in normalised_id:
        normalised_id = _THREAD.sub(r"-\1-#-", normalised_id)
    if found := _COUNTED.match(normalised_id) or _VERSIONED.match(normalised_id):
        normalised_id = f"{normalised_id[: found.start(1)]}#{normalised_id[found.end(1) :]}"
    if "@" in normalised_id:
        normalised_id = _KAFKA_GO.sub(r"@* \1", normalised_id)
    return _MIRROR_TASK.sub(r"\1-#|", normalised_id) if "|" in normalised_id else normalised_id


@lru_cache(maxsize=16384)
def normalise_group(group: str) -> str:
    return _masked(group)


def normalise_transactional_id(transactional_id: str) -> str:
    return re.sub(r"(-\d+|\*)-\d+$", r"\1-#", normalise_group(transactional_id))


@lru_cache(maxsize=16384)
def proves_nothing(normalised_id: str) -> bool:
    """Whether unrelated applications go by this client id: a library's default, or nothing but a random part."""
    return normalised_id == OVERFLOW or _ANONYMOUS.fullmatch(normalised_id) is not None


def group_proves_nothing(normalised_id: str) -> bool:
    return normalised_id in ("", OVERFLOW) or _ANONYMOUS_GROUP.fullmatch(normalised_id) is not None


def _masked(name: str) -> str:
    name = _shorten(name)
    if _MAY_BE_RANDOM.search(name):
        name = _RANDOM.sub("*", name)
    if "-consumer-" in name or "KafkaSource-" in name or "-driver-" in name:
        name = _GROUP_COUNTERS.sub(lambda found: f"{found[1] or ''}#", name)
    return name


def _shorten(name: str) -> str:
    if len(name) <= LENGTH_LIMIT:
        return name
    return f"{name[: LENGTH_LIMIT - 9]}~{hashlib.sha256(name.encode()).hexdigest()[:8]}"
