"""Confluent Cloud's request events, the only ones that show its data traffic."""

from datetime import datetime

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.sources.audit.check import CLOUD, Check, pascal_case, usual_operation
from kafka_lineage.sources.audit.confluent import account_principal, cluster_in
from kafka_lineage.sources.audit.dialect import Dialect
from kafka_lineage.times import to_millis

_PRINCIPAL_KINDS = ("confluentServiceAccount", "confluentUser", "identityPool", "group", "externalAccount")


def checks_of(event: Json) -> list[Check]:
    data = event["data"]
    if not data["methodName"].startswith("kafka."):
        return []
    metadata = data.get("requestMetadata") or {}
    request = data.get("request") or {}
    refused = (data.get("authorizationInfo") or {}).get("result") == "DENY"
    resources = data.get("cloudResources") or []
    base = Check(
        dialect=CLOUD,
        cluster=_cluster(event, resources),
        time=to_millis(msgspec.convert(event["time"], datetime)),
        method=pascal_case(data["methodName"].removeprefix("kafka.")),
        principal=_principal(data.get("authenticationInfo") or {}),
        client_id=str(metadata.get("clientId") or request.get("clientId") or request.get("client_id") or ""),
        address=next((str(address.get("ip", "")) for address in metadata.get("clientAddress") or ()), ""),
        granted=not refused,
    )
    if not refused and (data.get("result") or {}).get("status") == "FAILURE":
        return [base]
    checks = []
    for entry in resources:
        kind = pascal_case(entry["resource"]["type"])
        if kind in ("Topic", "Group"):
            name, operation = str(entry["resource"]["resourceId"]), usual_operation(base.method, kind)
            checks.append(msgspec.structs.replace(base, resource_type=kind, resource=name, operation=operation))
    return checks or [base]


def _principal(authentication: Json) -> str:
    if isinstance(principal := authentication.get("principal"), str):
        return account_principal(principal, authentication.get("principalResourceId"))
    for kind in _PRINCIPAL_KINDS:
        if account := (principal or {}).get(kind):
            return f"User:{account.get('resourceId') or account['subject']}"
    return ""


def _cluster(event: Json, resources: Json) -> str:
    crns = (event.get("source"), event.get("subject"), event["data"].get("resourceName"))
    for crn in crns:
        if crn and cluster_in(crn):
            return cluster_in(crn)
    for entry in resources:
        for scope in (entry["resource"], *(entry.get("scope") or {}).get("resources", ())):
            if scope["type"] in ("KAFKA_CLUSTER", "CLOUD_CLUSTER"):
                return str(scope["resourceId"])
    return ""


def _read_json(event: dict[str, Json], _: bytes) -> list[Check] | None:
    if not isinstance(event.get("data"), dict):
        return None
    kind = str(event.get("type"))
    other_service = kind.startswith("io.confluent.") and not kind.startswith("io.confluent.kafka.")
    is_request = other_service or kind.endswith("/request") or "cloudResources" in event["data"]
    return checks_of(event) if is_request else None


DIALECT = Dialect(lambda value: b'"methodName"' in value, _read_json)
