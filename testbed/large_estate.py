"""An estate of any number of flows, in teams of 20 applications and 100 topics, and news of it."""

import random
from collections.abc import Iterator

import msgspec

from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, History, Statement
from kafka_lineage.facts.codec import decode_fact, encode_fact
from kafka_lineage.sources.admin.statements import Acl, acl_subject
from kafka_lineage.sources.connect.statements import describe
from kafka_lineage.times import DAY, MINUTE
from testbed import openlineage

CLUSTER = "bench"
READS, WRITES = 20, 5
TEAM = 20
JOBS = 1000


def topic(number: int) -> str:
    return f"team{number // (TEAM * WRITES)}.events.t{number}"


def feeds(now: int) -> list[Fact]:
    keys = (ActivityKey(CLUSTER, "", "", Action.FEED, "confluent", shows) for shows in ("reads", "writes"))
    return [Activity(key, History.of(range(now - 10 * MINUTE, now + 1, MINUTE))) for key in keys]


def use(user: str, client_id: str, action: Action, resource: str, now: int, host: int = 0) -> Activity:
    """By three instances. It goes through the stored form, so that it shares no object with another fact."""
    instances = {(client_id.replace("#", "1"), f"10.{host // 256}.{host % 256}.{n}"): now - n for n in range(3)}
    key = ActivityKey(CLUSTER, f"User:{user}", client_id, action, resource)
    fact = decode_fact(encode_fact(Activity(key, History(now - MINUTE, now, 3), instances, {"audit/0": (900, 900)})))
    assert isinstance(fact, Activity)
    return fact


def estate(flows: int, now: int, user: str = "") -> Iterator[Fact]:
    """Each application reads and commits 20 topics, a fifth of them of earlier teams, and writes 5 of its own.

    Half have Java's default client ids, a quarter librdkafka's and a quarter their own. `user` is shared by all.
    """
    chance = random.Random(1)
    yield from feeds(now)
    for number in range(flows // (READS + WRITES)):
        name, first = f"app{number}", number // TEAM * TEAM * WRITES
        java = f"consumer-{name}-#", "producer-#"
        consumer, producer = (java, java, ("rdkafka", "rdkafka"), (f"{name}-consumer", f"{name}-producer"))[number % 4]
        own = range(number * WRITES, (number + 1) * WRITES)
        reads = chance.sample([n for n in range(first, first + TEAM * WRITES) if n not in own], READS)
        if first:
            reads[: READS // 5] = chance.sample(range(first), READS // 5)
        deeds = [(consumer, action, topic(n)) for n in reads for action in (Action.READ, Action.POSITION)]
        deeds += [(consumer, Action.MEMBER, name), (consumer, Action.COMMIT, name)]
        deeds += [(producer, Action.WRITE, topic(n)) for n in own]
        yield from (use(user or f"svc-{name}", *deed, now, number) for deed in deeds)


def acls(flows: int, now: int) -> Iterator[Fact]:
    """Each user has its team's prefix, and one in 200 may read every topic."""
    for number in range(flows // (READS + WRITES)):
        granted = [("PREFIXED", f"team{number // TEAM}.", "ALL"), *[("LITERAL", "*", "READ")] * (number % 200 == 0)]
        for grant in granted:
            acl = Acl(f"User:svc-app{number}", "*", "TOPIC", *grant, "ALLOW")
            yield Statement.of(f"kafka:{CLUSTER}", acl_subject(acl), "acl", now - DAY, msgspec.to_builtins(acl))


def newcomer(number: int, now: int, user: str = "", client_id: str = "") -> list[Fact]:
    name = f"newcomer{number}x"
    deeds = (Action.READ, topic(number)), (Action.MEMBER, name)
    return [use(user or name, client_id or f"consumer-{name}-#", *deed, now) for deed in deeds]


def sink(name: str, now: int, **settings: str) -> list[Fact]:
    config = {"connector.class": "io.confluent.connect.s3.S3SinkConnector", "s3.bucket.name": name, **settings}
    aspects = describe(name, {"config": config}, None)
    return [Statement.of("connect:bench", name, aspect, now, value) for aspect, value in aspects.items()]


def run(number: int, now: int) -> list[dict[str, object]]:
    """The start and the end of a run of one of `JOBS` jobs, which reads a topic and a table, and writes a table."""
    job, columns = number % JOBS, openlineage.schema("id", "email", "total", "made")
    inputs = [openlineage.topic(topic(job), f"kafka://{CLUSTER}"), openlineage.dataset(f"dw.jobs.t{job // 2}")]
    outputs = [openlineage.dataset(f"dw.jobs.t{job + 1}", schema=columns)]
    return [
        openlineage.event(
            stage, inputs, outputs, job=f"job{job}", run=number + 1, second=(at - openlineage.NOON) / 1000
        )
        for stage, at in (("START", now - 20), ("COMPLETE", now - 10))
    ]
