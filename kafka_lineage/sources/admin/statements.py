"""What Kafka's admin API says of a cluster. The source of these facts is `kafka:<cluster id>`.

Besides the types below, there are activities with no principal or client id: `FEED` of the dialect `admin` at each
poll, `GROW` for a topic whose end offsets moved, and `ADVANCE` for a group and topic whose committed offsets moved or
which a member is assigned.
"""

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect, Measure

SOURCE_PREFIX = "kafka:"
ADMIN_DIALECT = "admin"


class Acl(msgspec.Struct, frozen=True, order=True):
    """One Kafka ACL.

    Types, operations and permissions are spelled as in Kafka's enums: TOPIC, PREFIXED, DESCRIBE_CONFIGS, ALLOW.
    """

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


class ClusterInfo(msgspec.Struct, frozen=True):
    """A cluster's brokers, each as `host:port`. The subject is empty."""

    brokers: tuple[str, ...] = ()


class TopicInfo(msgspec.Struct, frozen=True, gc=False):
    """A topic as its cluster lists it. The subject is its name."""

    partitions: int | None = None
    internal: bool = False
    id: str = ""


class GroupInfo(msgspec.Struct, frozen=True):
    """A consumer group as its cluster lists it. The subject is its normalised id."""

    topics: tuple[str, ...] = ()
    """Those that it has committed offsets for, or is assigned."""
    client_ids: tuple[str, ...] = ()
    """Its members' normalised client ids."""
    type: str = ""


class TopicLag(msgspec.Struct, frozen=True, gc=False):
    """How far a group is behind on one topic, and how many messages it reads in a second."""

    lag: int | None = None
    rate: int | float | None = None


class GroupMember(msgspec.Struct, frozen=True, order=True):
    """One member of a consumer group, and the topics that it is assigned."""

    client_id: str = ""
    host: str = ""
    topics: tuple[str, ...] = ()


class GroupMembers(msgspec.Struct, frozen=True):
    """A consumer group's state and members at the last poll."""

    state: str = ""
    members: tuple[GroupMember, ...] = ()


def _rate(_: str, value: Json) -> float:
    rate: float = msgspec.convert(value, int | float)
    return rate


CLUSTERS = Aspect("cluster", ClusterInfo)
TOPICS = Aspect("topic", TopicInfo)
GROUPS = Aspect("group", GroupInfo)
ACLS = Aspect("acl", Acl)
"""By `acl_subject`."""
RATES = Measure("rate", _rate)
"""Messages per second, by topic."""
LAGS = Measure("lag", dict[str, TopicLag])
"""By group, and then by topic."""
MEMBERS = Measure("members", GroupMembers)

VALUE_TYPES = (CLUSTERS, TOPICS, GROUPS, ACLS)
"""No flow depends on the gauges, so a damaged one is only shown as not known."""


def acl_subject(acl: Acl) -> str:
    return msgspec.json.encode(msgspec.structs.astuple(acl)).decode()


def cluster_of(source: str) -> str:
    return source.removeprefix(SOURCE_PREFIX)
