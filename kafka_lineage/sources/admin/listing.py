"""What one look through Kafka's admin API found."""

from collections.abc import Collection
from dataclasses import dataclass, field

from kafka_lineage.kafka.groups import Offsets
from kafka_lineage.sources.admin.statements import Acl, GroupMember


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    """A topic as one poll found it."""

    id: str
    partitions: int
    internal: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Group:
    """A consumer group as one poll found it, with its members and committed offsets."""

    type: str
    state: str
    members: tuple[GroupMember, ...]
    offsets: Offsets
    time: int
    """When its offsets were read, which for a group with no members may be some polls ago."""


@dataclass(slots=True, kw_only=True)
class Listing:
    """Everything that one poll of a Kafka cluster found."""

    cluster: str
    time: int
    brokers: list[str]
    nodes: dict[int, str] = field(default_factory=dict)
    """The `host:port` of each broker that is up, by node id. Kafka lists no controller here, nor a fenced broker."""
    topics: dict[str, Topic] = field(default_factory=dict)
    ends: Offsets = field(default_factory=dict)
    newest_records: dict[str, int] = field(default_factory=dict)
    """The highest timestamp in each topic that the poll before did not list, where the brokers can tell."""
    groups: dict[str, Group] = field(default_factory=dict)
    acls: list[Acl] = field(default_factory=list)
    authorizer: bool | None = None
    """Whether the cluster has one. None if the ACLs could not be listed."""
    complete: set[str] = field(default_factory=set)
    """The aspects that were listed in full, but for what `unread` holds."""
    unread: set[tuple[str, str]] = field(default_factory=set)
    """Subjects and aspects that may well exist, but that we could not read."""
    warnings: dict[str, str] = field(default_factory=dict)


def some(names: Collection[str]) -> str:
    shown = sorted(names)[:5]
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")
