"""What Kafka's admin API says of a cluster. The source of these facts is `kafka:<cluster id>`.

Statements, by aspect and subject:

    cluster   ""          {"brokers": ["host:port"]}
    topic     its name    {"partitions": 3, "internal": false, "id": "<topic id, if known>"}
    group     its id      {"topics": [committed or assigned], "client_ids": [stems of members], "type": "classic"}
    acl       `acl_subject`   the fields of `Acl`

Readings, by measure and subject:

    rate      a topic     messages per second
    lag       a group     {"<topic>": {"lag": 12, "rate": 3.5 or null}}
    members   a group     {"state": "Stable", "members": [{"client_id", "host", "topics"}]}

Activities, with no principal or stem: `FEED` of the dialect `admin` at each poll, `GROW` for a topic whose end offsets
moved, and `ADVANCE` for a group and topic whose committed offsets moved or which a member is assigned.
"""

from collections.abc import Iterator

import msgspec

from kafka_lineage.definitions import Description, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet

SOURCE_PREFIX = "kafka:"
ADMIN_DIALECT = "admin"


class Acl(msgspec.Struct, frozen=True, order=True):
    """Types, operations and permissions are spelled as in Kafka's enums: TOPIC, PREFIXED, DESCRIBE_CONFIGS, ALLOW."""

    principal: str
    host: str
    resource_type: str
    pattern_type: str
    resource: str
    operation: str
    permission: str

    def __str__(self) -> str:
        name = f"{self.resource}*" if self.pattern_type == "PREFIXED" else self.resource
        host = "" if self.host == "*" else f" from {self.host}"
        return f"{self.permission} {self.principal}{host} {self.operation} on {self.resource_type} {name}"

    def covers(self, name: str) -> bool:
        if self.pattern_type == "PREFIXED":
            return name.startswith(self.resource)
        return self.resource in (name, "*")


def acl_subject(acl: Acl) -> str:
    return msgspec.json.encode(msgspec.structs.astuple(acl)).decode()


def cluster_of(source: str) -> str:
    return source.removeprefix(SOURCE_PREFIX)


def interpret(facts: FactSet, _: GraphContext) -> Iterator[Finding]:
    for statement in facts.statements("topic"):
        ref = Ref("topic", cluster_of(statement.key.source), statement.key.subject)
        for since, until, value in statement.periods():
            details = {"partitions": value.get("partitions")}
            internal = bool(value.get("internal"))
            yield Description(ref=ref, since=since, until=until, exists=True, internal=internal, details=details)
