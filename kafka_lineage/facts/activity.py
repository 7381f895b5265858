"""What an actor did to a resource, and when."""

from bisect import bisect_right
from enum import StrEnum
from sys import intern
from typing import NamedTuple

import msgspec

from kafka_lineage.facts.history import History
from kafka_lineage.facts.packed import Packed, packed

INSTANCES_KEPT = 8
SAMPLES_KEPT_AT_EACH_END = 12


class Action(StrEnum):
    """What a client or job did.

    What `resource` holds follows each name.
    """

    READ = "read"  # topic: a Fetch
    WRITE = "write"  # topic: a Produce
    MEMBER = "member"  # group: joined, or sent a heartbeat
    LEAVE = "leave"  # group
    COMMIT = "commit"  # group: committed its offsets
    TXN_COMMIT = "txn-commit"  # group: committed its offsets in a transaction
    LOOKUP = "lookup"  # group: asked for its offsets, as monitors do too
    POSITION = "position"  # topic: the other half of a commit or lookup, with `group` where the source tells it
    TRANSACT = "transact"  # transactional id
    DESCRIBE = "describe"  # nothing when granted, as monitors describe everything; the topic when refused
    CREATE = "create"  # topic; `group` is DescribeConfigs where only that check named it
    DELETE = "delete"  # topic, or nothing when a cluster-wide grant hid its name
    ALTER = "alter"  # nothing: the cluster's ACLs
    OTHER = "other"  # `Type:name`: any other use or refusal of a right, with the operation in `group`
    ADVANCE = "advance"  # topic: the committed offsets of `group` moved
    GROW = "grow"  # topic: its end offsets moved
    FEED = "feed"  # dialect: the source spoke; `group` is "", "reads" or "writes", for what it showed
    HEARTBEAT = "heartbeat"  # node id: the audit plugin is recording; `audit/heartbeats.py` explains `group`
    SWITCHED_OFF = "switched-off"  # broker id: the audit plugin runs, and records nothing
    DROPPED = "dropped"  # broker id: the audit plugin lost events
    SKIPPED = "skipped"  # origin: we could not understand some input
    JOB_RUN = "job-run"  # nothing; for these three, `cluster` is the job's namespace and `normalised_id` its name
    JOB_READ = "job-read"  # dataset name, with its namespace in `group`
    JOB_WRITE = "job-write"  # the same
    SCHEMA = "schema"  # which of its schemas an event gave the dataset `normalised_id`, whose namespace is `cluster`


class ActivityKey(NamedTuple):
    """Who did what to which resource.

    `cluster` is empty where the source does not name it. No part holds an address.
    """

    cluster: str
    principal: str
    normalised_id: str
    action: Action
    resource: str = ""
    group: str = ""
    granted: bool = True

    def right(self) -> tuple[str, str]:
        """The operation and the `Type:name` that the broker checked."""
        if self.action is Action.OTHER:
            return self.group, self.resource
        operation, resource_type = _RIGHTS[self.action]
        return operation, f"{resource_type}:{self.resource}"


_RIGHTS = {
    **dict.fromkeys((Action.READ, Action.POSITION), ("Read", "Topic")),
    **dict.fromkeys((Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT), ("Read", "Group")),
    Action.WRITE: ("Write", "Topic"),
    Action.LOOKUP: ("Describe", "Group"),
    Action.TRANSACT: ("Write", "TransactionalId"),
    Action.DESCRIBE: ("Describe", "Topic"),
    Action.CREATE: ("Create", "Topic"),
    Action.DELETE: ("Delete", "Topic"),
    Action.ALTER: ("Alter", "Cluster"),
}

Instance = tuple[str, str]
"""A client id and an address."""
CommitSample = tuple[int, str]
"""The time of a request, and its address and correlation id, which the halves of a commit share."""
OffsetCount = tuple[int, int]
"""The highest offset counted, and the total so far."""


class ActivityDelta(msgspec.Struct, gc=False):
    """New audit events of one key, deduplicated. For each origin, the deltas of a key must be absorbed in order."""

    key: ActivityKey
    history: History
    instances: dict[Instance, int] = {}
    offsets: dict[str, list[int]] = {}
    """The events' places in each origin (an audit partition or a file), ascending. Only for what is counted."""
    weights: dict[str, dict[int, int]] = {}
    """By origin and offset, how many requests an event stands for, where that is not one."""
    commit_samples: tuple[CommitSample, ...] = ()
    method: str = ""
    operation: str = ""


class Activity(msgspec.Struct, gc=False):
    """When and how often one client did one thing to one resource.

    Updated in place, by replacing whole fields, so that a graph and other threads may hold on to it.
    """

    key: ActivityKey
    history: History
    instances: dict[Instance, int] | Packed[Instance, int] = {}
    counts: dict[str, OffsetCount] | Packed[str, OffsetCount] = {}
    commit_samples: tuple[CommitSample, ...] = ()

    @classmethod
    def of(cls, delta: ActivityDelta) -> "Activity":
        instances = newest_instances(dict(delta.instances))
        commit_samples = delta.commit_samples and outer_samples(set(delta.commit_samples))
        return cls(delta.key, delta.history, instances, _counted({}, delta), commit_samples)

    @property
    def count(self) -> int:
        return sum(total for _, total in self.counts.values())

    def share_names(self) -> None:
        """Its names are those of many other facts, and a copy of each in each would be half of a server's memory."""
        cluster, principal, normalised_id, action, resource, group, granted = self.key
        names = intern(cluster), intern(principal), intern(normalised_id), action, intern(resource), intern(group)
        self.key = ActivityKey(*names, granted)
        self.history = self.history.compact()

    def pack(self) -> None:
        """For a fact that is kept in memory. Any change unpacks it."""
        self.instances, self.counts = packed(self.instances), packed(self.counts)

    def absorb(self, delta: ActivityDelta) -> bool:
        """Take in a delta, counting only offsets above those counted. Says whether anything changed."""
        counts = self.counts.copy()
        return self._update(delta, counts, _counted(counts.copy(), delta))

    def merge(self, other: "Activity") -> bool:
        """Take in another copy of this fact. Says whether anything changed."""
        before = self.counts.copy()
        counts = before.copy()
        for origin, count in other.counts.items():
            counts[origin] = max(count, counts.get(origin, count))
        return self._update(other, before, counts)

    def _update(
        self, other: "Activity | ActivityDelta", old_counts: dict[str, OffsetCount], counts: dict[str, OffsetCount]
    ) -> bool:
        history, samples = self.history.merge(other.history).compact(), self.commit_samples
        instances = old_instances = self.instances.copy()
        if other.instances:
            instances = instances.copy()
            for instance, time in other.instances.items():
                instances[instance] = max(time, instances.get(instance, time))
            instances = newest_instances(instances)
        if other.commit_samples:
            samples = outer_samples({*samples, *other.commit_samples})
        if (history, instances, counts, samples) == (self.history, old_instances, old_counts, self.commit_samples):
            return False
        self.history, self.counts, self.instances, self.commit_samples = history, counts, instances, samples
        return True


def _counted(counts: dict[str, OffsetCount], delta: ActivityDelta) -> dict[str, OffsetCount]:
    for origin, offsets in delta.offsets.items():
        highest, total = counts.get(origin, (-1, 0))
        if fresh := len(offsets) - bisect_right(offsets, highest):
            if weights := delta.weights.get(origin):
                fresh += sum(weight - 1 for offset, weight in weights.items() if offset > highest)
            counts[origin] = (offsets[-1], total + fresh)
    return counts


def newest_instances(instances: dict[Instance, int]) -> dict[Instance, int]:
    if len(instances) <= INSTANCES_KEPT:
        return instances
    return dict(sorted(instances.items(), key=lambda item: (item[1], item[0]))[-INSTANCES_KEPT:])


def outer_samples(commit_samples: set[CommitSample]) -> tuple[CommitSample, ...]:
    """The oldest samples keep a pairing steady, and the newest find a new one."""
    ordered = sorted(commit_samples)
    del ordered[SAMPLES_KEPT_AT_EACH_END:-SAMPLES_KEPT_AT_EACH_END]
    return tuple(ordered)
