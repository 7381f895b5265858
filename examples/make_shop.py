"""Writes `shop/history.jsonl.gz`, the export that `--demo` shows: `python -m examples.make_shop`.

Forty days of audit events would fill gigabytes. So one event of each kind goes through the real reader, and its fact
is then stretched over the minutes that the story gives it.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from examples import shop_story as story
from examples.shop_story import CLUSTER, END, START, Client
from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, FactSet, Gauge, GaugeKey, History, Statement
from kafka_lineage.facts.client_ids import normalise_client_id
from kafka_lineage.facts.polls import Poll, differences, health
from kafka_lineage.files.export import export_chunks
from kafka_lineage.sources.admin.statements import ADMIN_DIALECT, Acl, acl_subject
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.sources.connect import statements as connect
from kafka_lineage.sources.ksqldb import statements as ksql
from kafka_lineage.sources.schema_registry import statements as schemas
from kafka_lineage.times import DAY, SECOND, format_time

HISTORY = Path(__file__).parent / "shop" / "history.jsonl.gz"
KAFKA = f"kafka:{CLUSTER}"
CONNECT = "connect:http://connect.shop.example:8083"
KSQLDB = "ksql:http://ksqldb.shop.example:8088"
REGISTRY = "schemas:http://registry.shop.example:8081"
REQUESTS_PER_MINUTE = 120
OFFSETS_RETENTION = 7 * DAY


def audit_facts(client: Client, number: int) -> Iterator[Fact]:
    checks = [("Produce", "Write", "Topic", topic) for topic in client.writes]
    checks += [("FetchConsumer", "Read", "Topic", topic) for topic in client.reads]
    if client.group:
        checks += [(method, "Read", "Group", client.group) for method in ("Heartbeat", "OffsetCommit")]
        checks += [("OffsetCommit", "Read", "Topic", topic) for topic in client.reads]
    minutes = [time for time in client.minutes if time not in story.FEED_GAP]
    events = [
        {
            "time": format_time(minutes[-1]),
            "data": {
                "serviceName": f"crn:///kafka={CLUSTER}",
                "methodName": f"kafka.{method}",
                "authenticationInfo": {"principal": f"User:{client.user}"},
                "authorizationInfo": {
                    "granted": client.granted,
                    "operation": operation,
                    "resourceType": kind,
                    "resourceName": name,
                },
                "request": {"client_id": client.client_id, "correlation_id": str(100 + number)},
                "requestMetadata": {"client_address": f"/192.0.2.{10 + number}"},
            },
        }
        for method, operation, kind, name in checks
    ]
    folder = AuditDeduplicator()
    if rejected := folder.add("shop", range(len(events)), [json.dumps(event).encode() for event in events], END):
        raise ValueError(rejected[0].reason)
    history = History.of(minutes)
    requests = len(minutes) * (REQUESTS_PER_MINUTE if client.granted else 1)
    for seen in folder.take_all():
        counts = {f"shop-{number}": (requests, requests)} if seen.offsets else {}
        yield Activity(seen.key, history, seen.instances, counts, seen.commit_samples)


def admin_facts() -> Iterator[Fact]:
    clients = [client for client in story.CLIENTS if client.granted]
    yield Activity(ActivityKey(CLUSTER, "", "", Action.FEED, ADMIN_DIALECT), History.of(story.between()))
    yield Statement.of(KAFKA, "", "cluster", START, {"brokers": story.BROKERS})
    for topic in {topic for client in clients for topic in client.reads + client.writes}:
        rate = story.RATES.get(topic, 1.0)
        yield Statement.of(KAFKA, topic, "topic", START, {"partitions": 24 if rate > 100 else 6, "internal": False})
        yield Gauge(GaugeKey(KAFKA, topic, "rate"), END, rate)
    for client in (client for client in clients if client.group):
        group = {
            "topics": sorted(client.reads),
            "client_ids": [normalise_client_id(client.client_id)],
            "type": "classic",
        }
        yield Statement.of(KAFKA, client.group, "group", client.minutes[0], group)
        if (expiry := client.minutes[-1] + OFFSETS_RETENTION) < END:
            yield Statement.of(KAFKA, client.group, "group", expiry, None)
        behind = (END - client.minutes[-1]) / SECOND
        rates = {topic: story.RATES.get(topic, 1.0) for topic in client.reads}
        lags = {
            topic: {"lag": int(rate * (behind + 0.3)), "rate": 0.0 if behind else rate} for topic, rate in rates.items()
        }
        yield Gauge(GaugeKey(KAFKA, client.group, "lag"), END, lags if expiry >= END else {})
        if client.user in story.WIDE_USERS:
            yield grant(client.user, "READ", "GROUP", client.group, START)
    for client in (client for client in clients if client.user not in story.WIDE_USERS):
        since = story.RISK_BEGINS if client.minutes[0] == story.RISK_BEGINS else START
        rights = [("READ", "TOPIC", topic) for topic in client.reads] + [("WRITE", "TOPIC", t) for t in client.writes]
        for right in rights + [("READ", "GROUP", client.group)] * bool(client.group):
            yield grant(client.user, *right, since)
    for user, operation, topic, since in story.EXTRA_ACLS:
        yield grant(user, operation, "TOPIC", topic, since)


def grant(user: str, operation: str, kind: str, name: str, since: int) -> Statement:
    pattern = "PREFIXED" if name.endswith(".*") else "LITERAL"
    resource = name.removesuffix("*") if pattern == "PREFIXED" else name
    acl = Acl(f"User:{user}", "*", kind, pattern, resource, operation, "ALLOW")
    return Statement.of(KAFKA, acl_subject(acl), "acl", since, msgspec.structs.asdict(acl))


def add_connectors(facts: FactSet) -> None:
    poll = Poll(complete={connect.CONFIG, connect.STATE})
    for time, name, settings, failure in story.CONNECTORS:
        poll.listing = {key: value for key, value in poll.listing.items() if key[0] != name}
        if settings:
            task = {"id": 0, "state": "FAILED" if failure else "RUNNING", "trace": failure}
            info = {"config": settings, "type": "sink" if "topics" in settings else "source"}
            aspects = connect.describe(name, info, {"connector": {"state": "RUNNING"}, "tasks": [task]}, CLUSTER)
            poll.listing |= {(name, aspect): value for aspect, value in aspects.items()}
        facts.add_all(differences(facts, CONNECT, poll, time))


def ksql_facts() -> Iterator[Fact]:
    sources = [
        {"name": name, "type": kind, "topic": topic, "fields": list(ksql_fields(columns))}
        for name, (kind, topic, columns) in story.KSQL_SOURCES.items()
    ]
    queries = []
    for id, sql in story.KSQL_QUERIES.items():
        made = sql.split()[2]
        read = re.findall(r"(?:FROM|JOIN) (\w+)", sql)
        ends = {"sources": read, "sinks": [made], "sinkKafkaTopics": [story.KSQL_SOURCES[made][1]]}
        queries.append({"id": id, "statementText": sql, "state": "RUNNING", "consumerGroupId": story.KSQL + id} | ends)
    said = [
        *ksql.read_reply({"@type": "source_descriptions", "sourceDescriptions": sources}),
        *ksql.read_reply({"@type": "query_descriptions", "queryDescriptions": queries}),
        ("", ksql.SERVER, {"service": "default_", "cluster_id": CLUSTER, "cluster": CLUSTER}),
    ]
    return (Statement.of(KSQLDB, subject, aspect, START, value) for subject, aspect, value in said)


def ksql_fields(columns: str) -> Iterator[dict[str, object]]:
    for number, (name, kind) in enumerate(column.split(":") for column in columns.split()):
        yield {"name": name, "schema": {"type": kind}, "type": None if number else "KEY"}


def schema_facts() -> Iterator[Fact]:
    versions: Counter[str] = Counter()
    for time, topic, columns in story.SCHEMAS:
        subject = f"{topic}-value"
        versions[subject] += 1
        fields = [{"name": name, "type": kind} for name, kind in (column.split(":") for column in columns.split())]
        text = json.dumps({"type": "record", "name": "Value", "fields": fields})
        one = schemas.Registered(subject, versions[subject], text)
        yield Statement.of(REGISTRY, subject, schemas.NEWEST, time, {"cluster": CLUSTER, "version": one.version})
        yield Statement.of(REGISTRY, schemas.text_key(subject, one.version), schemas.TEXT, time, one.stored())


def shop_export() -> bytes:
    facts = FactSet(admin_facts())
    for number, client in enumerate(story.CLIENTS):
        facts.add_all(audit_facts(client, number))
    add_connectors(facts)
    facts.add_all([*ksql_facts(), *schema_facts()])
    facts.add_all(health(source, END) for source in (KAFKA, CONNECT, KSQLDB, REGISTRY))
    return b"".join(export_chunks(facts))


if __name__ == "__main__":
    HISTORY.write_bytes(gzip.compress(shop_export(), mtime=0))
