"""Writes a small audit log, and asks questions of it."""

import json
from dataclasses import dataclass

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History, Statement
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.admin.statements import Acl, acl_subject
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.times import DAY, MINUTE, format_time, parse_moment

START = parse_moment("2026-01-05T00:00:00Z", 0)
NOW = START + 500 * DAY
CLUSTER = "c1"


def event(time, principal, client_id, method, operation, kind, name, granted=True, cluster=CLUSTER, **request):
    address = request.pop("address", "192.0.2.1")
    return {
        "specversion": "1.0",
        "type": "io.confluent.kafka.server/authorization",
        "source": f"crn:///kafka={cluster}",
        "time": format_time(time),
        "data": {
            "serviceName": f"crn:///kafka={cluster}",
            "methodName": f"kafka.{method}",
            "authenticationInfo": {"principal": principal},
            "authorizationInfo": {
                "granted": granted,
                "operation": operation,
                "resourceType": kind,
                "resourceName": name,
            },
            "request": {"client_id": client_id, **request},
            "requestMetadata": {"client_address": f"/{address}"},
        },
    }


def fold(lines, origin="log"):
    folder = AuditDeduplicator()
    assert folder.add(origin, range(len(lines)), lines, NOW) == []
    return folder.take_all()


@dataclass
class Client:
    """Times count from START. Each may be one, or a range."""

    log: "Log"
    principal: str
    client_id: str
    options: dict

    def does(self, method, operation, kind, name, at=0, **more):
        for time in [at] if isinstance(at, int) else at:
            made = event(
                START + time, self.principal, self.client_id, method, operation, kind, name, **self.options | more
            )
            self.log.lines.append(json.dumps(made).encode())
        return self

    def reads(self, topic, at=0, **more):
        return self.does("FetchConsumer", "Read", "Topic", topic, at, **more)

    def writes(self, topic, at=0, **more):
        return self.does("Produce", "Write", "Topic", topic, at, **more)

    def joins(self, group, at=0):
        return self.does("Heartbeat", "Read", "Group", group, at)

    def leaves(self, group, at=0):
        return self.does("LeaveGroup", "Read", "Group", group, at)

    def commits(self, group, topic, at=0, correlation=1, method="OffsetCommit"):
        self.does(method, "Read", "Group", group, at, correlation_id=str(correlation))
        return self.does(method, "Read", "Topic", topic, at + 1, correlation_id=str(correlation))

    def creates(self, topic, at=0):
        return self.does("CreateTopics", "Create", "Topic", topic, at)

    def deletes(self, topic, at=0):
        return self.does("DeleteTopics", "Delete", "Topic", topic, at)


class Log:
    def __init__(self):
        self.lines = []
        self.facts = []

    def client(self, user, client_id="rdkafka", **options):
        return Client(self, f"User:{user}", client_id, options)

    def watched(self, start, end, cluster=CLUSTER):
        """As if the audit plugin had sent its heartbeat all that while, from the one broker that a poll has listed."""
        self.lists("broker", "1", {"address": f"{cluster}-broker:9092"}, start, cluster)
        history = History.of([*range(START + start, START + end, MINUTE), START + end])
        for action, resource in ((Action.HEARTBEAT, "1"), (Action.FEED, "confluent")):
            self.facts.append(Activity(ActivityKey(cluster, "", "", action, resource), history))

    def polled(self, *times, cluster=CLUSTER):
        history = History.of([START + time for time in times])
        self.facts.append(Activity(ActivityKey(cluster, "", "", Action.FEED, "admin"), history))

    def lists(self, aspect, subject, value, at=0, cluster=CLUSTER):
        self.facts.append(Statement.of(f"kafka:{cluster}", subject, aspect, START + at, value))

    def allows(self, user, operation, kind, name, pattern="LITERAL", permission="ALLOW", at=0, until=None):
        acl = Acl(f"User:{user}", "*", kind, pattern, name, operation, permission)
        self.lists("acl", acl_subject(acl), {field: getattr(acl, field) for field in acl.__struct_fields__}, at)
        if until is not None:
            self.lists("acl", acl_subject(acl), None, until)

    def ask(self, config=None, **graph_settings):
        return Asker(
            Lineage(FactSet([*fold(self.lines), *self.facts]), config or Config(), GraphSettings(**graph_settings))
        )


def scope(at=None, now=None, **options):
    return QueryScope(
        now=NOW if now is None else START + now, at=None if at is None else format_time(START + at), **options
    )


@dataclass
class Asker:
    lineage: Lineage

    def graph(self, **options):
        return self.lineage.graph(scope(**options))

    def nodes(self, **options):
        return {node["name"]: node for node in self.graph(**options)["nodes"]}

    def edges(self, **options):
        return edges_of(self.graph(**options))

    def flows(self, **options):
        return set(self.edges(**options))

    def affected(self, node, upstream=False, column=None, depth=None, **options):
        """Whether each is certain, by name."""
        answer = self.lineage.impact(scope(**options), node, upstream, column, depth)
        return {hit["node"]["name"]: hit["certain"] for hit in answer["affected"]}

    def rows(self, report, column=None, **options):
        return self.lineage.report(scope(**options), report, **({"column": column} if column else {}))["rows"]

    def warnings(self, **options):
        return {warning["code"] for warning in self.graph(**options)["warnings"]}


def edges_of(graph):
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {(names[edge["source"]], names[edge["target"]]): edge for edge in graph["edges"]}
