"""Small audit logs, for tests of what lies between the facts and the user."""

import json

from kafka_lineage.facts import FactSet
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.times import SECOND, format_time

START = 1_767_600_000_000  # 2026-01-05T08:00:00Z


def request(user, method, topic, time=START, granted=True, client=None):
    return {
        "specversion": "1.0",
        "type": "io.confluent.kafka.server/authorization",
        "time": format_time(time),
        "data": {
            "serviceName": "crn:///kafka=prod",
            "methodName": f"kafka.{method}",
            "authenticationInfo": {"principal": f"User:{user}"},
            "authorizationInfo": {
                "granted": granted,
                "operation": "Write" if method == "Produce" else "Read",
                "resourceType": "Topic",
                "resourceName": topic,
            },
            "request": {"client_id": client or user, "correlation_id": "1"},
            "requestMetadata": {"client_address": "/192.0.2.1"},
        },
    }


def write(user, topic, time=START, **options):
    return request(user, "Produce", topic, time, **options)


def read(user, topic, time=START, **options):
    return request(user, "FetchConsumer", topic, time, **options)


def shop(time=START):
    """checkout → orders → billing → invoices, and an intern who is refused."""
    return [
        write("checkout", "orders", time),
        read("billing", "orders", time + SECOND),
        read("billing", "orders", time + 2 * SECOND),
        write("intern", "invoices", time + 3 * SECOND, granted=False),
        write("billing", "invoices", time + 4 * SECOND),
    ]


def json_lines(events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def deltas(events, origin="test"):
    deduplicator = AuditDeduplicator()
    assert deduplicator.add(origin, range(len(events)), [json.dumps(event).encode() for event in events], 2**42) == []
    return deduplicator.take_all()


def facts_of(events):
    return FactSet(deltas(events))


def flows(graph):
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {(names[edge["source"]], names[edge["target"]]) for edge in graph["edges"]}
