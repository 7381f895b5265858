"""One hourly job, in each of the forms in which its names change from run to run."""

import json
import random
import string
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, History, Statement
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.times import DAY, HOUR, MINUTE, SECOND, format_time
from testbed import openlineage as ol

START = ol.NOON
CLUSTER = "c1"
POD_LETTERS = "bcdfghjklmnpqrstvwxz2456789"

Form = Callable[[int, random.Random], list[Fact]]
"""The facts of the run that starts at a time."""


def audit_lines(time, requests, user, life):
    """Each request is a client id, a method, and a topic or group. All are made at the start and at the end."""
    lines = []
    for number, when in enumerate(sorted({time, time + life})):
        for client_id, method, name, *kind in requests:
            kind = kind[0] if kind else "Topic" if method in ("Produce", "FetchConsumer") else "Group"
            check = {"granted": True, "resourceType": kind, "resourceName": name}
            data = {
                "serviceName": f"crn:///kafka={CLUSTER}",
                "methodName": f"kafka.{method}",
                "authenticationInfo": {"principal": f"User:{user}"},
                "authorizationInfo": check | {"operation": "Write" if method == "Produce" else "Read"},
                "request": {"client_id": client_id, "correlation_id": str(number)},
                "requestMetadata": {"client_address": "/192.0.2.1"},
            }
            made = {"type": "io.confluent.kafka.server/authorization", "time": format_time(when), "data": data}
            lines.append(json.dumps(made).encode())
    return lines


def audited(time, *requests, user="etl", life=5 * MINUTE):
    lines, deduplicator = audit_lines(time, requests, user, life), AuditDeduplicator()
    assert deduplicator.add(f"log {time}", range(len(lines)), lines, time + life + DAY) == []
    return [Activity.of(delta) for delta in deduplicator.take_all()]


def consumes(client_id, group, topic="orders"):
    commit = [(client_id, "OffsetCommit", group), (client_id, "OffsetCommit", topic, "Topic")]
    return [(client_id, "Heartbeat", group), (client_id, "FetchConsumer", topic), *commit]


def job_run(time, job, inputs, outputs):
    second = (time - ol.NOON) // SECOND
    steps = (("START", second), ("COMPLETE", second + 300))
    return list(ol.facts_from(ol.event(s, inputs, outputs, job=job, run=time, second=at) for s, at in steps))


def listed(time, group, topic="orders"):
    """A group that one poll finds at work, and whose offsets expire after a week."""
    key = (f"kafka:{CLUSTER}", group, "group")
    return [
        Statement.of(*key, time, {"topics": [topic], "client_ids": ["rdkafka"]}),
        Statement.of(*key, time + 7 * DAY, None),
        Activity(ActivityKey(CLUSTER, "", "", Action.ADVANCE, topic, group), History.of([time])),
    ]


def stamp(time, layout):
    return datetime.fromtimestamp(time / SECOND, UTC).strftime(layout)


def path(time, folder="sales"):
    return ol.dataset(stamp(time, f"{folder}/%Y/%m/%d/%H"), "s3://lake", schema=ol.schema("id"))


def airflow(time, dice):
    pod = "etl-load-orders-" + "".join(dice.choices(string.ascii_lowercase + string.digits, k=8))
    return audited(time, (pod, "FetchConsumer", "orders"), (pod, "Produce", "totals"))


def daemon_set(time, dice):
    pod = "log-shipper-" + "".join(dice.choices(POD_LETTERS, k=5))
    return audited(time, (f"{pod}-consumer", "FetchConsumer", "orders"), (f"{pod}-producer", "Produce", "totals"))


def epoch_group(time, _):
    group = f"report-{time // SECOND}"
    requests = consumes(f"consumer-{group}-1", group)
    return [*audited(time, *requests, ("producer-1", "Produce", "totals")), *listed(time, group)]


def hex_group(time, dice):
    return audited(time, *consumes("rdkafka", f"report-{dice.randbytes(4).hex()}"), ("rdkafka", "Produce", "totals"))


def listed_group(time, dice):
    return listed(time, f"report-{dice.randbytes(3).hex()}")


def spark(time, dice):
    base = f"spark-kafka-source-{uuid.UUID(int=dice.getrandbits(128))}-{dice.randint(-(2**31), 2**31)}"
    driver = (f"consumer-{base}-driver-0-1", "Heartbeat", f"{base}-driver-0")
    executor = (f"consumer-{base}-executor-2", "FetchConsumer", "orders")
    return audited(time, driver, executor, ("producer-1", "Produce", "totals"))


def job_names(time, _):
    return job_run(time, stamp(time, "etl.load_%Y-%m-%dT%H:%M:%S+00:00"), [ol.topic("orders")], [ol.topic("totals")])


def numbered_jobs(time, _):
    return job_run(time, f"etl-run-{(time - START) // HOUR}", [ol.topic("orders")], [ol.topic("totals")])


def dated_paths(time, _):
    first = job_run(time, "dump", [ol.topic("orders")], [path(time)])
    return [*first, *job_run(time + 10 * MINUTE, "sum", [path(time)], [ol.topic("totals")])]


def jobs_and_paths(time, dice):
    run = uuid.UUID(int=dice.getrandbits(128))
    return [
        *job_run(time, f"dump_{run}", [ol.topic("orders")], [path(time)]),
        *job_run(time + 10 * MINUTE, f"clean_{run}", [path(time)], [path(time, "clean")]),
        *job_run(time + 20 * MINUTE, f"sum_{run}", [path(time, "clean")], [ol.topic("totals")]),
    ]


FORMS: dict[str, Form] = {
    "Airflow's pods": airflow,
    "A DaemonSet's pods": daemon_set,
    "Groups with an epoch": epoch_group,
    "Groups with a hex suffix": hex_group,
    "Groups that only a poll lists": listed_group,
    "Spark's checkpoint groups": spark,
    "A job name with a time": job_names,
    "A job name with a counter": numbered_jobs,
    "Dated paths": dated_paths,
    "Job names and dated paths": jobs_and_paths,
}


def hourly(form: Form, hours: int, seed: int = 1) -> Iterator[list[Fact]]:
    dice = random.Random(seed)
    return (form(START + hour * HOUR, dice) for hour in range(hours))
