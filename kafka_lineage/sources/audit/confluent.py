"""Confluent's authorization and authentication events, which our audit plugin writes too.

`Data` leaves out whatever differs between repeats, so that it can itself be the key under which they are folded.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Literal
from urllib.parse import unquote

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.sources.audit.check import (
    CLOUD,
    DROPPED_METHOD,
    HEARTBEAT_METHOD,
    PLATFORM,
    SWITCHED_OFF_METHOD,
    Check,
    pascal_case,
)
from kafka_lineage.sources.audit.dialect import Dialect
from kafka_lineage.sources.audit.heartbeats import label
from kafka_lineage.times import to_millis

Count = Annotated[int, msgspec.Meta(ge=0, le=2**48)]


class _Part(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    pass


class _Authentication(_Part, frozen=True):
    principal: str = ""
    resource_id: str | None = msgspec.field(default=None, name="principalResourceId")


class _Authorization(_Part, frozen=True, rename="camel"):
    granted: bool
    operation: str
    resource_type: str
    resource_name: str


class _Request(_Part, frozen=True):
    client_id: str | None = None
    cloud_client_id: str | None = msgspec.field(default=None, name="clientId")
    group_id: str = ""
    transactional_id: str = ""


class _Metadata(_Part, frozen=True):
    client_address: str | None = None


class _Folded(_Part, frozen=True):
    count: Count
    since: datetime


class _Heartbeat(_Part, frozen=True):
    node: str
    dropped: Count = 0
    role: Literal["broker", "controller"] | None = None
    since: datetime | None = None


class Data(_Part, frozen=True, rename="camel"):
    """The `data` object of a Confluent audit event, less the parts that differ between repeats."""

    method_name: str
    service_name: str = ""
    authentication_info: _Authentication = _Authentication()
    authorization_info: _Authorization | None = None
    request: _Request | None = None
    request_metadata: _Metadata | None = None
    folded: _Folded | None = None
    heartbeat: _Heartbeat | None = None
    switched_off: _Heartbeat | None = None


class AuditEvent(_Part, frozen=True):
    """A Confluent audit event, reduced to its time and the parts that its repeats share."""

    time: datetime
    data: Data


class _RarelyNeeded(_Part, frozen=True):
    class Data(_Part, frozen=True):
        class Request(_Part, frozen=True):
            correlation_id: str | int | None = None
            cloud_correlation_id: str | int | None = msgspec.field(default=None, name="correlationId")

        resource_name: str | None = msgspec.field(default=None, name="resourceName")
        request: Request | None = None

    data: Data
    source: str | None = None
    subject: str | None = None


decode_event = msgspec.json.Decoder(AuditEvent).decode
_decode_rest = msgspec.json.Decoder(_RarelyNeeded).decode
_CLUSTER = re.compile(r"/(?:kafka|cloud-cluster)=([^/]+)")


@lru_cache(maxsize=256)
def cluster_in(crn: str) -> str:
    found = _CLUSTER.findall(crn)
    return unquote(found[-1]) if found else ""


def checks_of(event: AuditEvent, value: bytes) -> list[Check]:
    """None for the other services that share an audit topic."""
    data = event.data
    beat = data.heartbeat or data.switched_off
    if not (beat or data.method_name.startswith("kafka.")):
        return []
    dialect, cluster, method = _where_and_what(data.service_name, data.method_name)
    if not cluster:
        rest = _decode_rest(value)
        crn = next((c for c in (rest.source, rest.subject, rest.data.resource_name) if c and cluster_in(c)), "")
        dialect, cluster, method = _where_and_what(crn, data.method_name)
    check = Check(dialect=dialect, cluster=cluster, time=to_millis(event.time), method=method)
    if beat:
        check.method, check.resource = HEARTBEAT_METHOD if data.heartbeat else SWITCHED_OFF_METHOD, beat.node
        loss = msgspec.structs.replace(check, method=DROPPED_METHOD, count=beat.dropped)
        if beat.role and beat.since:
            check.group = label(beat.role, to_millis(beat.since))
        return [check, loss] if beat.dropped else [check]
    if (right := data.authorization_info) is None:
        if data.method_name != "kafka.Authentication":
            raise BadInput(f"a {data.method_name} event has no authorizationInfo")
        return [check]
    who = data.authentication_info
    check.principal = account_principal(who.principal, who.resource_id) if who.resource_id else who.principal
    check.granted, check.resource = right.granted, right.resource_name
    check.operation, check.resource_type = _right(right.operation, right.resource_type)
    if request := data.request:
        check.client_id, check.group = request.client_id or request.cloud_client_id or "", request.group_id
        check.transaction = request.transactional_id
    if data.request_metadata and data.request_metadata.client_address:
        check.address = data.request_metadata.client_address.rpartition("/")[2]
    if data.folded:
        check.count, check.since = data.folded.count, to_millis(data.folded.since)
    return [check]


# These two recur in nearly every event. Each spares several calls, and new flows share their strings.
@lru_cache(maxsize=256)
def _where_and_what(crn: str, method_name: str) -> tuple[str, str, str]:
    dialect = CLOUD if crn.startswith("crn://confluent.cloud") else PLATFORM
    return dialect, cluster_in(crn), pascal_case(method_name.removeprefix("kafka."))


@lru_cache(maxsize=64)
def _right(operation: str, resource_type: str) -> tuple[str, str]:
    return pascal_case(operation), pascal_case(resource_type)


def account_principal(principal: str, resource_id: str | None) -> str:
    """Confluent Cloud gives an account's number here, and its id, such as `sa-abc123`, in its request events."""
    return f"User:{resource_id}" if resource_id and principal.removeprefix("User:").isdecimal() else principal


def correlation_id(value: bytes) -> str | None:
    try:
        request = _decode_rest(value).data.request
    except ValueError:
        return None
    found = request and (request.cloud_correlation_id if request.correlation_id is None else request.correlation_id)
    return None if found is None else str(found)[:20]


def unwrap_binary(headers: Mapping[str, bytes], value: bytes) -> bytes:
    """Put a CloudEvent in binary mode, whose attributes are headers, back in one piece. Others pass unchanged."""
    if "ce_time" not in headers or (headers.get("content-type") or b"").startswith(b"application/cloudevents"):
        return value
    attributes = {
        name.removeprefix("ce_"): (text or b"").decode(errors="replace")
        for name, text in headers.items()
        if name.startswith("ce_")
    }
    return msgspec.json.encode({**attributes, "data": msgspec.Raw(value or b"null")})


def _read_json(event: dict[str, Json], value: bytes) -> list[Check] | None:
    return checks_of(decode_event(value), value) if isinstance(event.get("data"), dict) else None


DIALECT = Dialect(lambda value: b'"methodName"' in value, _read_json)
