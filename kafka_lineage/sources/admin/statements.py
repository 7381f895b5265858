"""What Kafka's admin API says of a cluster. The source of these facts is `kafka:<cluster id>`.

Besides the types below, there are activities with no principal or client id: `FEED` of the dialect `admin` at each
poll, `GROW` for a topic whose end offsets moved, and `ADVANCE` for a group and topic whose committed offsets moved or
which a member is assigned. Where they did move, there is a second `ADVANCE` with the client id `MOVED`.
"""

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect, Measure
from kafka_lineage.times import MINUTE

SOURCE_PREFIX = "kafka:"
ADMIN_DIALECT = "admin"
MOVED = "(moved)"
POLL_GAP = 2 * MINUTE
"""Between polls that are further apart than this, a broker could come and go unseen."""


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
    bootstrap: tuple[str, ...] = ()
    """The addresses that it was reached by, which may be a load balancer's."""


class BrokerInfo(msgspec.Struct, frozen=True):
    """A broker that is up. The subject is its node id."""

    address: str


class PollGap(msgspec.Struct, frozen=True):
    """The times of the two polls around the newest long gap. The subject is empty, and older gaps are versions."""

    after: int
    until: int


class EndOffsets(msgspec.Struct, frozen=True):
    """A topic's id, and the end offset that each partition last had."""

    id: str
    ends: dict[str, int]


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
BROKERS = Aspect("broker", BrokerInfo)
POLL_GAPS = Aspect("poll-gap", PollGap)
TOPICS = Aspect("topic", TopicInfo)
GROUPS = Aspect("group", GroupInfo)
ACLS = Aspect("acl", Acl)
"""By `acl_subject`."""
RATES = Measure("rate", _rate)
"""Messages per second, by topic."""
LAGS = Measure("lag", dict[str, TopicLag])
"""By group, and then by topic."""
MEMBERS = Measure("members", GroupMembers)
ENDS = Measure("ends", EndOffsets)
"""By topic. With `COMMITS`, it shows what moved while nothing polled."""
COMMITS = Measure("commits", dict[str, int])
"""By group, and then by topic: the sum of its committed offsets."""
AUTHORIZERS = Measure("authorizer", bool)
"""Whether the cluster has one. The subject is empty."""
NEWEST_RECORDS = Measure("newest-record", int)
"""By topic: the highest timestamp that it held when a collector first saw it. `GROW` tells of later records."""

VALUE_TYPES = (CLUSTERS, BROKERS, POLL_GAPS, TOPICS, GROUPS, ACLS)
"""No flow depends on the gauges, so a damaged one is only shown as not known."""


def acl_subject(acl: Acl) -> str:
    return msgspec.json.encode(msgspec.structs.astuple(acl)).decode()


def cluster_of(source: str) -> str:
    return source.removeprefix(SOURCE_PREFIX)
