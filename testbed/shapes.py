"""Estates of awkward shapes, each of about `size` topics or clients. All have the topic `t0` and the user `app0`."""

import json
from collections.abc import Callable, Iterator

import msgspec

from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, History, Statement
from kafka_lineage.sources.admin.statements import Acl, acl_subject
from kafka_lineage.sources.connect.statements import describe
from kafka_lineage.times import DAY

NOW = 20_000 * DAY
CLUSTER = "bench"
_STOPPED = History.of(range(NOW - 9 * DAY, NOW - 2 * DAY, DAY))


def feeds() -> Iterator[Fact]:
    for shows in ("reads", "writes"):
        yield Activity(ActivityKey(CLUSTER, "", "", Action.FEED, "confluent", shows), History(NOW, NOW))


def use(user: str, normalised_id: str, action: Action, resource: str, granted: bool = True) -> Activity:
    """A tenth have stopped, so that `diff` and `stale` have something to list."""
    history = _STOPPED if resource.endswith("7") else History(NOW - 40 * DAY, NOW)
    key = ActivityKey(CLUSTER, f"User:{user}", normalised_id, action, resource, granted=granted)
    return Activity(key, history, {(normalised_id.replace("#", "1"), "192.0.2.1"): history.last})


def application(number: int, reads: int | None, writes: int | None, user: str = "") -> Iterator[Fact]:
    name = f"app{number}"
    if reads is not None:
        yield use(user or name, f"consumer-{name}-#", Action.MEMBER, name)
        yield use(user or name, f"consumer-{name}-#", Action.READ, f"t{reads}")
    if writes is not None:
        yield use(user or name, f"{name}-producer", Action.WRITE, f"t{writes}")


def chain(size: int) -> Iterator[Fact]:
    for n in range(size):
        yield from application(n, n, n + 1)


def cycles(size: int) -> Iterator[Fact]:
    """One ring, in which each application also writes what it reads."""
    for n in range(size):
        yield from application(n, n, (n + 1) % size)
        yield from application(n, None, n)


def hub_topic(size: int) -> Iterator[Fact]:
    for n in range(size):
        yield from application(n, 0, 1)


def hub_application(size: int) -> Iterator[Fact]:
    for n in range(size):
        yield from application(0, n, n + 1)


def shared_user(size: int) -> Iterator[Fact]:
    for n in range(size):
        yield from application(n, n, n + 1, user="app0")


def default_client_ids(size: int) -> Iterator[Fact]:
    for n in range(size):
        yield use("app0", "rdkafka", Action.MEMBER, f"app{n}")
        yield use("app0", "rdkafka", Action.READ, f"t{n}")
        yield use("app0", "rdkafka", Action.WRITE, f"t{n + 1}")


def numbered_clients(size: int) -> Iterator[Fact]:
    """One application with very many client ids."""
    for n in range(size):
        yield use("app0", f"app0-{n}", Action.MEMBER, "app0")
        yield use("app0", f"app0-{n}", Action.READ, "t0")
        yield use("app0", f"app0-{n}", Action.WRITE, "t1")


def one_connector(size: int) -> Iterator[Fact]:
    """A sink that routes each topic, with its schema, to a table of its own."""
    jdbc = {"connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector", "connection.url": "jdbc:mysql://db/dw"}
    for aspect, value in describe("sink", {"config": jdbc | {"topics.regex": "t.*"}}, None).items():
        yield Statement.of("connect:bench", "sink", aspect, NOW - 30 * DAY, value)
    text = json.dumps({"type": "record", "name": "Row", "fields": [{"name": "email", "type": "string"}]})
    schema = {"type": "AVRO", "text": text, "references": []}
    for n in range(size):
        yield from application(0, None, n)
        yield Statement.of("schemas:saved", f"t{n}-value/1", "schema-text", 0, schema)


def acls(size: int) -> Iterator[Fact]:
    """Each user has an ACL, and is refused one topic."""
    for n in range(size):
        yield from application(n, n, n + 1)
        yield use(f"app{n}", f"consumer-app{n}-#", Action.READ, "t0", granted=False)
        acl = Acl(f"User:app{n}", "*", "TOPIC", "LITERAL", f"t{n}", "READ", "ALLOW")
        yield Statement.of(f"kafka:{CLUSTER}", acl_subject(acl), "acl", NOW - DAY, msgspec.to_builtins(acl))


SHAPES: dict[str, Callable[[int], Iterator[Fact]]] = {
    shape.__name__.replace("_", " "): shape
    for shape in (
        *(chain, cycles, hub_topic, hub_application, shared_user),
        *(default_client_ids, numbered_clients, one_connector, acls),
    )
}
