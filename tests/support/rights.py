"""ACLs for a test's user, as (operation, kind, name). A name that ends in `*` is a prefix."""

from confluent_kafka.admin import AclBinding, AclBindingFilter

from demo.local.process import wait_for

DESCRIBE_ALL = [("Describe", "topic", "*"), ("Describe", "group", "*"), ("Describe", "cluster", "kafka-cluster")]
_OPERATIONS = {"DescribeConfigs": "DESCRIBE_CONFIGS"}


def grant(broker, user, rights):
    admin = broker.admin()
    for creation in admin.create_acls([AclBinding(*_fields(user, right)) for right in rights]).values():
        creation.result()
    wait_for(lambda: all(_held(admin, user, right) for right in rights), "the ACLs to apply")


def revoke(broker, user, rights):
    admin = broker.admin()
    for deletion in admin.delete_acls([AclBindingFilter(*_fields(user, right)) for right in rights]).values():
        deletion.result()
    wait_for(lambda: not any(_held(admin, user, right) for right in rights), "the ACLs to go")


def _held(admin, user, right):
    return admin.describe_acls(AclBindingFilter(*_fields(user, right))).result()


def _fields(user, right):
    operation, kind, name = right
    pattern = "PREFIXED" if name.endswith("*") and name != "*" else "LITERAL"
    kind = "BROKER" if kind == "cluster" else kind
    name = name.removesuffix("*") or "*"
    return kind.upper(), name, pattern, f"User:{user}", "*", _OPERATIONS.get(operation, operation.upper()), "ALLOW"
