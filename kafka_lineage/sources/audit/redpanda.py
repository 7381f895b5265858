"""Redpanda's audit events (OCSF 1.0). They name no cluster."""

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.sources.audit.check import REDPANDA, Check, pascal_case, usual_operation
from kafka_lineage.sources.audit.confluent import Count
from kafka_lineage.sources.audit.dialect import Dialect

_API_CALL = 6003
_KAFKA = "kafka rpc protocol"
_RESOURCE_TYPES = ("Topic", "Group", "Cluster", "TransactionalId")


class _Named(msgspec.Struct):
    name: str = ""
    type: str = ""
    ip: str = ""


class _Decision(msgspec.Struct):
    decision: str = ""


class _Actor(msgspec.Struct):
    user: _Named
    authorizations: list[_Decision] = []


class _Api(msgspec.Struct):
    operation: str
    service: _Named


class _Event(msgspec.Struct):
    class_uid: int
    time: int
    api: _Api | None = None
    actor: _Actor | None = None
    src_endpoint: _Named | None = None
    resources: list[_Named] = []
    status_id: int = 1
    count: Count = 1
    start_time: int | None = None
    end_time: int | None = None


def checks_of(document: Json) -> list[Check]:
    event = msgspec.convert(document, _Event)
    base = Check(dialect=REDPANDA, cluster="", time=event.end_time or event.time)
    if event.class_uid != _API_CALL or not event.api or not event.actor or event.api.service.name != _KAFKA:
        return [base]
    base.method = pascal_case(event.api.operation)
    base.principal = f"User:{event.actor.user.name or 'ANONYMOUS'}"
    decisions = [entry.decision for entry in event.actor.authorizations]
    base.granted = "denied" not in decisions if decisions else event.status_id == 1
    base.count, base.since = event.count, event.start_time
    if event.src_endpoint:
        base.client_id, base.address = event.src_endpoint.name, event.src_endpoint.ip
    # To admit an idempotent producer, Redpanda tries Write on every topic until one is allowed, and logs each try.
    kinds = ("Cluster", "TransactionalId") if base.method == "InitProducerId" and not base.granted else _RESOURCE_TYPES
    return [
        msgspec.structs.replace(
            base, resource_type=kind, resource=resource.name, operation=usual_operation(base.method, kind)
        )
        for resource in event.resources
        if (kind := pascal_case(resource.type)) in kinds
    ] or [base]


def _read_json(event: dict[str, Json], _: bytes) -> list[Check] | None:
    return checks_of(event) if "class_uid" in event else None


DIALECT = Dialect(lambda value: b'"class_uid"' in value, _read_json)
