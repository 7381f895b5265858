# mypy: disable-error-code="misc"
"""The requests about groups that Kafka has added since 2.6, and that aiokafka lacks."""

from io import BytesIO
from typing import Any, TypeVar

from aiokafka.protocol import admin
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int8,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
)

_Version = TypeVar("_Version", bound=RequestStruct)

_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)
_TOPIC_ID = (("id_high", Int64), ("id_low", Int64))
_PARTITIONS = ("partitions", CompactArray(Int32))


class _Nullable(Schema):
    """A structure that may be absent. A byte before it says which."""

    def decode(self, data: BytesIO) -> Any:
        return None if Int8.decode(data) < 0 else super().decode(data)


def _texts(*names: str) -> list[tuple[str, Any]]:
    return [(name, _TEXT) for name in names]


def _reply(*fields: tuple[str, Any]) -> Any:
    return Schema(("throttle_time_ms", Int32), *fields, _TAGS)


def _described(detail: tuple[str, Any], *member: tuple[str, Any]) -> Any:
    group = (("error_code", Int16), *_texts("error_message", "group_id", "state"), ("epoch", Int32))
    rest = (("assignment_epoch", Int32), detail, ("members", CompactArray(*member, _TAGS)), ("operations", Int32))
    return _reply(("groups", CompactArray(*group, *rest, _TAGS)))


_DESCRIBE = Schema(("group_ids", CompactArray(_TEXT)), ("include_authorized_operations", Boolean), _TAGS)
_ASSIGNMENT = Schema(("topics", CompactArray(*_TOPIC_ID, ("name", _TEXT), _PARTITIONS, _TAGS)), _TAGS)


class _ConsumerGroupReply(Response):
    API_KEY, API_VERSION = 69, 0
    SCHEMA = _described(
        ("assignor", _TEXT),
        *_texts("member_id", "instance_id", "rack_id"),
        ("epoch", Int32),
        *_texts("client_id", "host"),
        ("subscribed_topics", CompactArray(_TEXT)),
        ("subscribed_pattern", _TEXT),
        ("assignment", _ASSIGNMENT),
        ("target_assignment", _ASSIGNMENT),
    )


class _ConsumerGroupRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 69, 0, True
    SCHEMA, RESPONSE_TYPE = _DESCRIBE, _ConsumerGroupReply


class _ShareGroupReply(Response):
    API_KEY, API_VERSION = 77, 1
    SCHEMA = _described(
        ("assignor", _TEXT),
        *_texts("member_id", "rack_id"),
        ("epoch", Int32),
        *_texts("client_id", "host"),
        ("subscribed_topics", CompactArray(_TEXT)),
        ("assignment", _ASSIGNMENT),
    )


class _ShareGroupRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 77, 1, True
    SCHEMA, RESPONSE_TYPE = _DESCRIBE, _ShareGroupReply


_PAIRS = CompactArray(*_texts("key", "value"), _TAGS)
_INTERNAL_TOPICS = CompactArray(("name", _TEXT), ("count", Int32), ("replicas", Int16), ("configs", _PAIRS), _TAGS)
_SUBTOPOLOGIES = CompactArray(
    ("id", _TEXT),
    *((name, CompactArray(_TEXT)) for name in ("sources", "repartition_sinks")),
    *((name, _INTERNAL_TOPICS) for name in ("changelogs", "repartition_sources")),
    _TAGS,
)
_TASK_OFFSETS = CompactArray(("subtopology", _TEXT), ("partition", Int32), ("offset", Int64), _TAGS)
_TASK_IDS = CompactArray(("subtopology", _TEXT), _PARTITIONS, _TAGS)
_TASKS = Schema(*((name, _TASK_IDS) for name in ("active", "standby", "warmup")), _TAGS)


class _StreamsGroupReply(Response):
    API_KEY, API_VERSION = 89, 0
    SCHEMA = _described(
        ("topology", _Nullable(("epoch", Int32), ("subtopologies", _SUBTOPOLOGIES), _TAGS)),
        ("member_id", _TEXT),
        ("epoch", Int32),
        *_texts("instance_id", "rack_id", "client_id", "host"),
        ("topology_epoch", Int32),
        ("process_id", _TEXT),
        ("endpoint", _Nullable(("host", _TEXT), ("port", Int16), _TAGS)),
        ("client_tags", _PAIRS),
        *((name, _TASK_OFFSETS) for name in ("task_offsets", "task_end_offsets")),
        *((name, _TASKS) for name in ("assignment", "target_assignment")),
        ("is_classic", Boolean),
    )


class _StreamsGroupRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 89, 0, True
    SCHEMA, RESPONSE_TYPE = _DESCRIBE, _StreamsGroupReply


class _GroupRequest(Request[_Version]):
    API_KEY = -1

    def __init__(self, group: str) -> None:
        self._group = group

    def build(self, version: Any) -> Any:
        return version([self._group], False, {})


class ConsumerGroupDescribe(_GroupRequest[_ConsumerGroupRequest]):
    """The request that describes a group with `group.protocol=consumer`."""

    API_KEY = 69


class ShareGroupDescribe(_GroupRequest[_ShareGroupRequest]):
    """The request that describes a share group."""

    API_KEY = 77


class StreamsGroupDescribe(_GroupRequest[_StreamsGroupRequest]):
    """The request that describes a group with `group.protocol=streams`."""

    API_KEY = 89


_ERROR = (("error_code", Int16), ("error_message", _TEXT))
_START_OFFSETS = CompactArray(("partition", Int32), ("offset", Int64), ("leader_epoch", Int32), *_ERROR, _TAGS)


class _ShareOffsetsReply(Response):
    API_KEY, API_VERSION = 90, 0
    _TOPICS = CompactArray(("name", _TEXT), *_TOPIC_ID, ("partitions", _START_OFFSETS), _TAGS)
    SCHEMA = _reply(("groups", CompactArray(("group_id", _TEXT), ("topics", _TOPICS), *_ERROR, _TAGS)))


class _ShareOffsetsRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 90, 0, True
    RESPONSE_TYPE = _ShareOffsetsReply
    _TOPICS = CompactArray(("name", _TEXT), _PARTITIONS, _TAGS)
    SCHEMA = Schema(("groups", CompactArray(("group_id", _TEXT), ("topics", _TOPICS), _TAGS)), _TAGS)


class DescribeShareGroupOffsets(_GroupRequest[_ShareOffsetsRequest]):
    """The request for the first offset of each partition that a share group has not finished with."""

    API_KEY = 90

    def build(self, version: Any) -> Any:
        return version([(self._group, None, {})], {})


class _StatesReply(Response):
    API_KEY, API_VERSION = 16, 4
    SCHEMA = _reply(("error_code", Int16), ("groups", CompactArray(*_texts("id", "protocol", "state"), _TAGS)))


class _StatesRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 16, 4, True
    SCHEMA, RESPONSE_TYPE = Schema(("states", CompactArray(_TEXT)), _TAGS), _StatesReply


class _TypesReply(Response):
    API_KEY, API_VERSION = 16, 5
    SCHEMA = _reply(("error_code", Int16), ("groups", CompactArray(*_texts("id", "protocol", "state", "type"), _TAGS)))


class _TypesRequest(RequestStruct):
    API_KEY, API_VERSION, FLEXIBLE_VERSION = 16, 5, True
    SCHEMA = Schema(("states", CompactArray(_TEXT)), ("types", CompactArray(_TEXT)), _TAGS)
    RESPONSE_TYPE = _TypesReply


class ListGroups(Request[admin.ListGroupsRequest_v0 | _StatesRequest | _TypesRequest]):
    """The request for the groups that one broker coordinates, with their states and types where it tells them."""

    API_KEY = 16

    def build(self, version: Any) -> Any:
        return version(*({} if name == "tags" else [] for name in version.SCHEMA.names))
