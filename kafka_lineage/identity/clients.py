"""What a client id says of its owner. Names may hold dashes and digits, so patterns match from the right."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from kafka_lineage.facts.client_ids import proves_nothing


class ClientKind(IntEnum):
    """The sort of program that a client id points to."""

    CONNECTOR = auto()  # name: the connector
    MIRROR = auto()  # name: `source->target|connector`, for the clients that MirrorMaker 2 opens itself
    STREAMS = auto()  # name: what all its client ids start with
    FLINK = auto()  # name: the source's client id prefix
    JAVA_CONSUMER = auto()  # name: its group
    CONSOLE = auto()  # name: the tool
    INFRASTRUCTURE = auto()  # brokers, Connect workers, Schema Registry, ourselves
    CHOSEN = auto()  # name: the id less words such as `-producer`
    ANONYMOUS = auto()


class Client(NamedTuple):
    """A recognised client id: its kind, and the name that it carries."""

    kind: ClientKind
    name: str


_PATTERNS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (ClientKind.CONNECTOR, r"connector-(?:dlq-|worker-|offset-)?(?:consumer|producer|adminclient)-(.+?)(?:-#)?"),
        (ClientKind.MIRROR, r"(?:[^|]*\|)?([^|]+->[^|]+\|[^|]+?)(?:-#)?\|[a-z-]+"),
        (ClientKind.STREAMS, r"(.+?)-(?:StreamThread|StateUpdater)-#-(?:restore-consumer|consumer|producer)"),
        (ClientKind.STREAMS, r"(.+-\*)-global-consumer"),
        (ClientKind.FLINK, r"(.+)-enumerator-admin-client"),
        (ClientKind.CONSOLE, r"(?:consumer-)?(console-(?:share-)?(?:consumer|producer))(?:-#)*"),
        (ClientKind.CONSOLE, r"(perf-(?:producer|consumer)-client|kcat|kafkacat|rpk)"),
        (ClientKind.INFRASTRUCTURE, r"(data-lineage|spline-open-lineage-aggregator)\b.*"),
        (ClientKind.INFRASTRUCTURE, r"(KafkaStore)-reader-.*|(sr)-#|(broker)-\d+-.*|(connect)-(?:\*|\S+:\d+)"),
        (
            ClientKind.INFRASTRUCTURE,
            r"(_confluent|confluent\.monitoring|confluent-(?:audit|metrics|telemetry))(?!-ksql)\b.*",
        ),
        (ClientKind.JAVA_CONSUMER, r"consumer-(.+)-#"),
    )
]
_ROLE = re.compile(r"[-_.](?:consumer|producer|admin)$|^(?:consumer|producer)[-_.]", re.IGNORECASE)
_COUNTERS = re.compile(r"(?:[-_.](?:\d+|[#*]))+$")
_STOCK_NAME = re.compile(
    r"(?:(?:producer|consumer|client|kafka|app|application|service|my|default|test|id|tx|txn|trx|transaction(?:al)?"
    r"|logstash|benthos|telegraf|nestjs|server|pykafka)(?![a-z])|[-_.*#\d])+",
    re.IGNORECASE,
)
_RUNTIMES = [
    (runtime, re.compile(pattern))
    for runtime, pattern in (
        ("Java", r"(?:producer|consumer(?:-.+)?)-#|.+-StreamThread-#-.+"),
        ("librdkafka", r"rdkafka(?:#.*)?"),
        ("sarama", r"sarama"),
        ("franz-go", r"kgo"),
        ("kafka-go", r".*\(github\.com/segmentio/kafka-go\)"),
        ("Node.js", r"kafkajs"),
        ("aiokafka", r"(?:aiokafka|faust)-.*#"),
        ("kafka-python", r"kafka-python-.*#"),
    )
]
_CHANNEL = re.compile(r"kafka[-_.](?:consumer|producer)[-_.].+")
_NUMBERED_SIDE = re.compile(r"(.*[a-z].*\d)[-_.](?:in|out|input|output|reader|writer|source|sink)", re.IGNORECASE)
_INNER_COUNTER = re.compile(r"\d+(?=[-_.][A-Za-z])")
_KSQL = re.compile(r"_confluent-ksql-.*?(?:query_(.+)|(transient)_.*)")
_WORKER_STORE = re.compile(r"(.+)-(configs|configs-leader|offsets|statuses|shared-admin)")


@lru_cache(maxsize=32768)
def recognise(normalised_id: str) -> Client:
    if proves_nothing(normalised_id):
        return Client(ClientKind.ANONYMOUS, normalised_id)
    for kind, pattern in _PATTERNS:
        if found := pattern.fullmatch(normalised_id):
            return Client(kind, found[found.lastindex or 0])
    return Client(ClientKind.CHOSEN, normalised_id)


def recognise_together(normalised_ids: list[str]) -> dict[str, Client]:
    """Some ids, such as `shop-admin` or `shop-0`, mean something only beside the others of their principal."""
    clients = {normalised_id: recognise(normalised_id) for normalised_id in normalised_ids}
    named = set(clients.values())
    stores: dict[str, list[str]] = {}
    for normalised_id, client in clients.items():
        if client.kind is not ClientKind.CHOSEN:
            continue
        streams, flink, worker = _possible_owners(normalised_id)
        if streams in named or flink in named:
            clients[normalised_id] = streams if streams in named else flink
        elif worker:
            stores.setdefault(worker, []).append(normalised_id)
    for worker, siblings in stores.items():
        if len(siblings) > 1 and any(normalised_id.endswith("-statuses") for normalised_id in siblings):
            clients |= dict.fromkeys(siblings, Client(ClientKind.INFRASTRUCTURE, worker))
    return clients


@lru_cache(maxsize=2**13)
def _possible_owners(normalised_id: str) -> tuple[Client, Client, str]:
    """The Streams application, the Flink job and the Connect worker that would name a client so."""
    streams = Client(ClientKind.STREAMS, re.sub(r"-(admin|global-consumer)$", "", normalised_id))
    flink = Client(ClientKind.FLINK, re.sub(r"-\d+$", "", normalised_id))
    store = _WORKER_STORE.fullmatch(normalised_id)
    return streams, flink, store[1] if store else ""


def is_stock_name(normalised_id: str) -> bool:
    """Whether it is made of words, as `my-app` and `tx-*` are, that strangers copy from one manual."""
    return _STOCK_NAME.fullmatch(normalised_id) is not None


def names_a_channel(normalised_id: str) -> bool:
    """`kafka-producer-prices` says what the client is for, and not whose it is. Quarkus names its clients so."""
    return _CHANNEL.fullmatch(normalised_id) is not None


@lru_cache(maxsize=2**13)
def numbered_instance(normalised_id: str) -> str | None:
    """`orders-worker2-in` and `orders-worker2-out` are the two sides of `orders-worker2`."""
    found = _NUMBERED_SIDE.fullmatch(normalised_id)
    return found[1] if found else None


@lru_cache(maxsize=2**13)
def without_inner_counters(normalised_id: str) -> str:
    return _INNER_COUNTER.sub("#", normalised_id)


def runtime_of(normalised_id: str) -> str | None:
    """Known only from a default id."""
    return next((runtime for runtime, pattern in _RUNTIMES if pattern.fullmatch(normalised_id)), None)


def without_role(normalised_id: str) -> str:
    """`billing-consumer` and `billing-producer-2` are `billing`. A counter with no role before it stays."""
    bare = without_counters(normalised_id)
    stripped = _ROLE.sub("", bare, count=1)
    if stripped == bare or not stripped.strip("-_.*#"):
        return normalised_id
    # In `producer-shop-1`, the counter is part of a transactional id, which may be another application's than `shop-2`.
    return _ROLE.sub("", normalised_id, count=1) if bare.endswith(stripped) else stripped


@lru_cache(maxsize=2**13)
def without_counters(normalised_id: str) -> str:
    return _COUNTERS.sub("", normalised_id) or normalised_id


def ksql_query_in(application_id: str) -> str | None:
    found = _KSQL.fullmatch(application_id)
    return (found[1] or "transient query") if found else None
