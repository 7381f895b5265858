# mypy: disable-error-code="misc"
"""aiokafka's undocumented client and requests, and two more: one that it lacks, and one whose reply it misreads."""

from typing import Any

from aiokafka.client import AIOKafkaClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment
from aiokafka.protocol import admin
from aiokafka.protocol.admin import DescribeGroupsRequest
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Int64, Schema, TaggedFields

__all__ = [
    "AIOKafkaClient",
    "ConsumerGroupDescribe",
    "ConsumerProtocolMemberAssignment",
    "DescribeGroupsRequest",
    "DescribeRights",
    "OffsetFetchRequest",
]

_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)
_TOPIC = (("id_high", Int64), ("id_low", Int64), ("name", _TEXT), ("partitions", CompactArray(Int32)), _TAGS)
_ASSIGNMENT = Schema(("topics", CompactArray(*_TOPIC)), _TAGS)
_MEMBER = (
    *((name, _TEXT) for name in ("member_id", "instance_id", "rack_id")),
    ("epoch", Int32),
    ("client_id", _TEXT),
    ("host", _TEXT),
    ("subscribed_topics", CompactArray(_TEXT)),
    ("subscribed_pattern", _TEXT),
    ("assignment", _ASSIGNMENT),
    ("target_assignment", _ASSIGNMENT),
    _TAGS,
)
_GROUP = (
    ("error_code", Int16),
    *((name, _TEXT) for name in ("error_message", "group_id", "state")),
    ("epoch", Int32),
    ("assignment_epoch", Int32),
    ("assignor", _TEXT),
    ("members", CompactArray(*_MEMBER)),
    ("authorized_operations", Int32),
    _TAGS,
)


class _ConsumerGroupReply(Response):
    API_KEY, API_VERSION = 69, 0
    SCHEMA = Schema(("throttle_time_ms", Int32), ("groups", CompactArray(*_GROUP)), _TAGS)


class _ConsumerGroupRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 69, 0, True
    RESPONSE_TYPE = _ConsumerGroupReply
    SCHEMA = Schema(("group_ids", CompactArray(_TEXT)), ("include_authorized_operations", Boolean), _TAGS)


class ConsumerGroupDescribe(Request[_ConsumerGroupRequest]):
    """The request that describes a group with `group.protocol=consumer`."""

    API_KEY = 69

    def __init__(self, group: str) -> None:
        self._group = group

    def build(self, version: Any) -> Any:
        return version([self._group], False, {})


class _RightsRequest(admin.DescribeGroupsRequest_v3):
    RESPONSE_TYPE = admin.DescribeGroupsResponse_v3


class DescribeRights(Request[_RightsRequest]):
    """A DescribeGroups request that also asks which operations we are allowed on the group."""

    API_KEY = 15

    def __init__(self, group: str) -> None:
        self._group = group

    def build(self, version: Any) -> Any:
        return version([self._group], True)
