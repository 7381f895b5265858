"""A broker's permission check, in no dialect, and the fact that it shows."""

from collections.abc import Callable

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Action, ActivityKey
from kafka_lineage.facts.client_ids import (
    normalise_client_id,
    normalise_group,
    normalise_transactional_id,
    proves_nothing,
)

NAME_LIMIT = 2048

PLATFORM = "confluent"
CLOUD = "confluent-cloud"
REDPANDA = "redpanda"
AUTHORIZER_LOG = "authorizer-log"


class Check(msgspec.Struct, gc=False, kw_only=True):
    """One permission check by a broker, whichever dialect logged it.

    Methods, operations and resource types are spelled as by Confluent, less `kafka.`: FetchConsumer, Read, Topic.
    """

    dialect: str
    cluster: str
    time: int
    method: str = ""
    principal: str = ""
    client_id: str = ""
    address: str = ""
    operation: str = ""
    resource_type: str = ""
    resource: str = ""
    granted: bool = True
    group: str = ""
    transaction: str = ""
    count: int = 1
    since: int | None = None
    """The time of the first, where the event stands for several."""


HEARTBEAT_METHOD = "lineage.Heartbeat"
DROPPED_METHOD = "lineage.Dropped"
SWITCHED_OFF_METHOD = "lineage.SwitchedOff"
_OF_THE_PLUGIN = {
    HEARTBEAT_METHOD: Action.HEARTBEAT,
    DROPPED_METHOD: Action.DROPPED,
    SWITCHED_OFF_METHOD: Action.SWITCHED_OFF,
}

_FETCHES = ("FetchConsumer", "Fetch", "ShareFetch")
_MEMBERSHIP = ("JoinGroup", "SyncGroup", "Heartbeat", "ShareFetch", "ShareAcknowledge")
_HEARTBEATS = ("ConsumerGroupHeartbeat", "ShareGroupHeartbeat", "StreamsGroupHeartbeat")

# By method and never by operation alone: InitProducerId logs a Write on a topic, `hardcode`, that does not exist.
_ACTIONS: dict[tuple[str, str], Action] = {
    **{(method, "Topic"): Action.READ for method in _FETCHES},
    ("Produce", "Topic"): Action.WRITE,
    **{(method, "Group"): Action.MEMBER for method in _MEMBERSHIP + _HEARTBEATS},
    ("LeaveGroup", "Group"): Action.LEAVE,
    ("OffsetCommit", "Group"): Action.COMMIT,
    ("TxnOffsetCommit", "Group"): Action.TXN_COMMIT,
    ("AddOffsetsToTxn", "Group"): Action.TXN_COMMIT,
    ("OffsetFetch", "Group"): Action.LOOKUP,
    **{(method, "Topic"): Action.POSITION for method in ("OffsetCommit", "TxnOffsetCommit")},
}
_MASKS: dict[str, Callable[[str], str]] = {"Group": normalise_group, "TransactionalId": normalise_transactional_id}
_DESCRIBING = ("Describe", "DescribeConfigs", "")


def key_of(check: Check) -> ActivityKey:
    """Unknown methods are tolerated. What shows nothing of a client still shows that the feed is alive."""
    if (
        len(check.cluster) > NAME_LIMIT
        or len(check.principal) > NAME_LIMIT
        or len(check.resource) > NAME_LIMIT
        or len(check.operation) > NAME_LIMIT
    ):
        raise BadInput(f"a name is longer than {NAME_LIMIT} characters")
    if check.method in _OF_THE_PLUGIN:
        return ActivityKey(check.cluster, "", "", _OF_THE_PLUGIN[check.method], check.resource, check.group)
    if not check.resource_type:
        return ActivityKey(check.cluster, "", "", Action.FEED, check.dialect)
    if not check.principal:
        raise BadInput("the event names no principal")
    if not check.resource and check.resource_type == "Topic":
        raise BadInput("the event names no topic")
    action, resource, group = _granted(check) if check.granted else _refused(check)
    normalised_id = normalise_client_id(check.client_id)
    if check.transaction and proves_nothing(normalised_id) and action is not Action.POSITION:
        # Java's producer names itself so. librdkafka's stay `rdkafka`, and would be lost among unattributed clients.
        # A position stays with the unattributed clients, where it ties their fetches of that topic to their group.
        normalised_id = normalise_client_id(f"producer-{check.transaction}")
    fields = check.cluster, check.principal, normalised_id, action, resource, group, check.granted
    return tuple.__new__(ActivityKey, fields)  # A named tuple's own constructor takes twice as long.


def _granted(check: Check) -> tuple[Action, str, str]:
    method, kind, operation = check.method, check.resource_type, check.operation
    if action := _ACTIONS.get((method, kind)):
        if kind == "Group":
            return action, normalise_group(check.resource), ""
        return action, check.resource, normalise_group(check.group) if check.group else ""
    if kind == "TransactionalId":
        return Action.TRANSACT, normalise_transactional_id(check.resource), ""
    if kind == "Topic":
        # An idle librdkafka consumer never commits. Admin clients are left out, as they look up every group.
        if method == "OffsetFetch" and not check.client_id.startswith("adminclient-"):
            return Action.POSITION, check.resource, normalise_group(check.group) if check.group else ""
        # Under a cluster-wide grant, only the DescribeConfigs check names the new topic.
        if method == "CreateTopics":
            return Action.CREATE, check.resource, operation if operation == "DescribeConfigs" else ""
        if method == "DeleteTopics" and operation != "Describe":
            return Action.DELETE, check.resource, ""
        if method in ("InitProducerId", "AddPartitionsToTxn", "AddPartitionToTxn"):
            return Action.DESCRIBE, "", ""
    if kind == "Cluster" and method == "DeleteTopics":
        return Action.DELETE, "", ""
    if method in ("CreateAcls", "DeleteAcls"):
        return Action.ALTER, "", ""
    return (Action.DESCRIBE, "", "") if operation in _DESCRIBING else _other(check)


def _refused(check: Check) -> tuple[Action, str, str]:
    if check.resource_type == "Topic":
        action = _ACTIONS.get((check.method, "Topic"))
        if action is Action.READ or action is Action.WRITE:
            return action, check.resource, ""
        if check.operation == "Describe":
            return Action.DESCRIBE, check.resource, ""
        if check.method == "InitProducerId":
            return Action.OTHER, "Cluster:kafka-cluster", "IdempotentWrite"
    return _other(check)


def _other(check: Check) -> tuple[Action, str, str]:
    mask = _MASKS.get(check.resource_type, str)
    return Action.OTHER, f"{check.resource_type[:40]}:{mask(check.resource)}", check.operation


def pascal_case(name: str) -> str:
    """`DESCRIBE_CONFIGS` and `describe_configs` become `DescribeConfigs`, which stays as it is."""
    return name.title().replace("_", "") if "_" in name or name.isupper() or name.islower() else name


def usual_operation(method: str, resource_type: str) -> str:
    """For the dialects that do not say which right was checked."""
    action = _ACTIONS.get((method, resource_type))
    if action is Action.WRITE or resource_type == "TransactionalId":
        return "Write"
    if action and action is not Action.LOOKUP:
        return "Read"
    if method.endswith("AlterConfigs"):
        return "AlterConfigs"
    if method.endswith("Acls") or method == "CreatePartitions":
        return "Describe" if method == "DescribeAcls" else "Alter"
    return next((operation for operation in ("Create", "Delete") if method.startswith(operation)), "Describe")
