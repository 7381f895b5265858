# mypy: disable-error-code="misc"
"""aiokafka's undocumented client and requests, and one whose reply it misreads."""

import logging
from typing import Any

from aiokafka.client import AIOKafkaClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment
from aiokafka.protocol import admin
from aiokafka.protocol.admin import DescribeGroupsRequest
from aiokafka.protocol.api import Request
from aiokafka.protocol.commit import OffsetFetchRequest

__all__ = [
    "AIOKafkaClient",
    "ConsumerProtocolMemberAssignment",
    "DescribeGroupsRequest",
    "DescribeRights",
    "OffsetFetchRequest",
]

# It says "Sending username and password in the clear" at each connection, and we make several for each question.
logging.getLogger("aiokafka.conn").addFilter(lambda record: "password in the clear" not in str(record.msg))
# With no handler at all, as in a command, Python would also print each failure that we report in our own words.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


class _RightsRequest(admin.DescribeGroupsRequest_v3):
    RESPONSE_TYPE = admin.DescribeGroupsResponse_v3


class DescribeRights(Request[_RightsRequest]):
    """A DescribeGroups request that also asks which operations we are allowed on the group."""

    API_KEY = 15

    def __init__(self, group: str) -> None:
        self._group = group

    def build(self, version: Any) -> Any:
        return version([self._group], True)
