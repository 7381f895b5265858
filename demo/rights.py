"""Turns the scenario's grants into ACLs."""

from collections.abc import Iterable

from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    ResourcePatternType,
    ResourceType,
)

from demo.scenario import Grant


def binding(grant: Grant, permission: AclPermissionType = AclPermissionType.ALLOW) -> AclBinding:
    return AclBinding(
        # librdkafka calls the cluster resource BROKER.
        ResourceType.BROKER if grant.resource == "CLUSTER" else ResourceType[grant.resource],
        grant.name,
        ResourcePatternType.PREFIXED if grant.prefixed else ResourcePatternType.LITERAL,
        f"User:{grant.user}",
        "*",
        AclOperation[grant.operation],
        permission,
    )


def create_acls(
    admin: AdminClient, grants: Iterable[Grant], permission: AclPermissionType = AclPermissionType.ALLOW
) -> None:
    """Creating one that exists changes nothing."""
    for creation in admin.create_acls([binding(grant, permission) for grant in dict.fromkeys(grants)]).values():
        creation.result()
