"""What the browser tests and the page's benchmark look at. Times are counted back from when they are made."""

import random
import time

from kafka_lineage.facts import Action, Activity, ActivityKey, Gauge, GaugeKey, History, Statement
from kafka_lineage.sources.connect.statements import describe
from kafka_lineage.times import DAY, HOUR, MINUTE, format_time
from testbed.traffic import deltas, read, write

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"
WAREHOUSE = {
    "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
    "connection.url": "jdbc:postgresql://warehouse:5432/dwh",
    "topics": "invoices",
}
CAPTURE = {
    "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
    "database.hostname": "crm",
    "database.dbname": "crm",
    "topic.prefix": "crm",
    "table.include.list": "public.users,public.leads",
}


def now():
    return int(time.time() * 1000)


def connector_reply(name, config, state="RUNNING"):
    kind = "sink" if "topics" in config else "source"
    status = {"connector": {"state": state}, "tasks": [{"id": 0, "state": state}], "type": kind}
    return {"info": {"name": name, "config": config, "type": kind}, "status": status}


def connector(name, config, since, state="RUNNING", until=None):
    for aspect, value in describe(name, **connector_reply(name, config, state)).items():
        yield Statement.of("connect:test", name, aspect, since, value)
        if until:
            yield Statement.of("connect:test", name, aspect, until, None)


def shop(end):
    """Four hours of a shop. In the last two `archiver` stopped, `analytics` started and `old-sink` was deleted."""
    start = end - 4 * HOUR
    events = [write("intern", "invoices", end - HOUR, granted=False)]
    for moment in range(start, end + 1, 5 * MINUTE):
        events += [write("checkout", "orders", moment), write("registry", "_schemas", moment)]
        events += [act("billing", "orders.retry", moment) for act in (read, write)]
        events += [read("billing", "orders", moment), write("billing", "invoices", moment)]
        events += [write(FORMULA, "audit-trail", moment), write(MARKUP, "audit-trail", moment)]
        events.append(
            read("archiver", "invoices", moment) if moment < end - HOUR else read("analytics", "orders", moment)
        )
    yield from deltas(events)
    yield Activity(ActivityKey("prod", "User:billing", "billing", Action.MEMBER, "billing"), History.of([start, end]))
    yield from connector("warehouse", WAREHOUSE, start)
    yield from connector("crm-capture", CAPTURE, start, "FAILED")
    yield from connector(
        "old-sink", {"connector.class": "org.example.Sink", "topics": "orders"}, start, until=end - HOUR
    )
    yield Activity(ActivityKey("prod", "", "", Action.FEED, "admin"), History.of([end]))
    yield Statement.of("kafka:prod", "billing", "group", start, {"topics": ["orders"], "client_ids": ["billing"]})
    yield Gauge(GaugeKey("kafka:prod", "orders", "rate"), end, 1200.0)
    yield Gauge(GaugeKey("kafka:prod", "billing", "lag"), end, {"orders": {"lag": 345, "rate": 1100.0}})


def revenue_run(moment):
    """An OpenLineage event: `revenue.total` comes from `sales.amount`, and nothing from `sales.memo`."""

    def dataset(name, *fields, **facets):
        schema = {"fields": [{"name": field, "type": "text"} for field in fields]}
        return {"namespace": "postgres://mart:5432", "name": name, "facets": {"schema": schema, **facets}}

    def made_from(name, field):
        return {"inputFields": [{"namespace": "postgres://mart:5432", "name": name, "field": field}]}

    lineage = {"fields": {"total": made_from("sales", "amount"), "region": made_from("shops", "region")}}
    return {
        "eventType": "COMPLETE",
        "eventTime": format_time(moment),
        "producer": "https://example.org/scheduler",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": "0190a5a0-7c1e-7000-8000-000000000001"},
        "job": {
            "namespace": "nightly",
            "name": "sum-sales",
            "facets": {"sql": {"query": "SELECT sum(amount) FROM sales"}},
        },
        "inputs": [dataset("sales", "amount", "memo"), dataset("shops", "region")],
        "outputs": [dataset("revenue", "total", "region", columnLineage=lineage)],
    }


def many_readers(topics, readers, moment):
    """Audit events for so many topics, in pipelines of four, and for the readers of one of them, `clicks`."""
    events = [write("tracker", "clicks", moment)]
    events += [read(f"reader{number}x", "clicks", moment) for number in range(readers)]
    for number in range(topics - 1):
        team, step = divmod(number, 4)
        application = f"team{team % 20}-service{number}x"
        events.append(write(application, f"team{team % 20}.flow{team}.step{step}", moment))
        if step:
            events.append(read(application, f"team{team % 20}.flow{team}.step{step - 1}", moment))
    return events


def tangle(services, end):
    """Audit events for services that each write 5 topics and read 20 of their team's, and a backup that reads all.

    A team is 20 services. They started one after another over the last four hours.
    """
    chance = random.Random(1)
    topics = [f"team{number // 100}.t{number}" for number in range(5 * services)]
    events = [read("backup", topic, end) for topic in topics]
    for number in range(services):
        own, team = topics[5 * number : 5 * number + 5], topics[number // 20 * 100 :][:100]
        moment = end - 4 * HOUR + number % 20 * 10 * MINUTE
        events += [write(f"svc{number}x", topic, moment) for topic in own]
        events += [read(f"svc{number}x", t, moment) for t in chance.sample([t for t in team if t not in own], 20)]
    return events


def long_watched(end):
    """Seventy days of an unbroken audit log. `old.topic` was last written sixty days ago."""
    throughout = History.of(range(end - 70 * DAY, end + 1, MINUTE))
    for shows in ("", "reads", "writes"):
        yield Activity(ActivityKey("prod", "", "", Action.FEED, "confluent", shows), throughout)
    events = [write("importer", "old.topic", end - 60 * DAY), write("checkout", "orders", end)]
    yield from deltas([*events, read("tester", "orders", end - DAY)])
