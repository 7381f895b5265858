"""The JSON of `coverage`, `retire` and `forget`. Times are ISO 8601, in UTC."""

from typing import Literal

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from kafka_lineage.answers import Answer, Gate, GateCheck, Node, Period

BrokerState = Literal["watched", "down", "unwatched", "unknown"]
StepName = Literal["deny", "keep-visible", "wait", "delete", "undo"]


class BrokerSpan(Period):
    """A time in which a broker was recording, was down, ran unrecorded, or was neither heard nor polled."""

    state: BrokerState


class BrokerTimeline(TypedDict):
    """One broker over the period."""

    id: str | None
    """Its node id. Null where only release 0.1.0 listed it."""
    address: str | None
    spans: list[BrokerSpan]
    """In order, and together the whole period."""
    last_heard: str | None
    switched_off: bool
    """Whether the plugin said so at some time in the period."""
    exact: bool
    """False if it rests on the heartbeats of an older plugin, which cannot show a short lapse."""


class UnauditedMove(TypedDict):
    """A topic that grew, or a group that moved on it, with no audit event to explain it."""

    topic: str
    group: str | None
    times: list[Period]
    """The newest 200."""


class OffsetFindings(TypedDict):
    """What the second witness found: the polled offsets, compared with the audit log."""

    polled: list[Period]
    topics_grown: int
    groups_moved: int
    unaudited: list[UnauditedMove]


class ClusterTimeline(TypedDict):
    """When one cluster, and each of its brokers, was watched."""

    cluster: str
    alias: str | None
    audit_log: list[Period]
    """When its audit log ran."""
    names_brokers: bool
    """Only our plugin's log does. With any other, a broker counts as watched while it is up and the log runs."""
    brokers: list[BrokerTimeline]
    controllers: list[str]
    """The node ids of the other nodes that sent heartbeats."""
    offsets: OffsetFindings
    checks: list[GateCheck]
    """The three checks of the gate that do not depend on a topic."""


class CoverageReport(Answer):
    """For each cluster and broker: when it was watched, and what the second witness found."""

    period: Period
    clusters: list[ClusterTimeline]


class GroupPosition(TypedDict):
    """A consumer group that holds offsets for a topic, or was seen to read it."""

    group: str
    last_commit: str | None
    """Kafka does not tell, so this is the last that the audit log or the polls saw."""
    lag: int | None
    members: int | None


class TopicAcl(TypedDict):
    """An ACL that covers a topic."""

    principal: str
    host: str
    operation: str
    permission: str
    pattern_type: str
    resource: str


class Refusal(TypedDict):
    """A client that was refused the topic in the period."""

    node: Node
    last_seen: str


class PlanStep(TypedDict):
    """One step of retiring a topic. Its commands are for a POSIX shell, with `BOOTSTRAP` set."""

    name: StepName
    text: str
    commands: list[str]


class Retirement(Answer):
    """What is known of a topic's use today, and a plan to retire it that can be undone until it is deleted."""

    node: Node
    gate: Gate
    newest_record: str | None
    """The highest timestamp that it held when it was first polled."""
    last_write: str | None
    """The last time that it was seen to grow, or to be written."""
    never_written: bool
    groups: list[GroupPosition]
    authorizer: bool | None
    """Whether the cluster has one. Null if its ACLs could not be listed."""
    acls: list[TopicAcl]
    denied_since: str | None
    """Since when everyone has been denied Read and Write."""
    refusals: list[Refusal]
    plan: list[PlanStep]


class Forgotten(TypedDict):
    """The node or flow whose evidence was withdrawn, when, and by whom."""

    id: str
    name: str
    at: str
    by: str
    topics: list[str]
    """Those for which the gate now has the blocker `forgotten`."""
    notes: list[str]
    """Why it may come back."""
