"""The commands that retire a topic: deny it, wait for refusals, and then delete it or undo the denial."""

import re
import shlex
from collections.abc import Collection

from kafka_lineage.errors import BadQuestion
from kafka_lineage.gate_answers import PlanStep, StepName

_TOPIC_NAME = re.compile(r"[a-zA-Z0-9._-]{1,249}")
_BOTH = ("Read", "Write")
_LOOKING = ("Describe", "DescribeConfigs")


def plan_for(
    topic: str, node: str, *, authorizer: bool | None, has_acls: bool, denied: Collection[str], audited: bool
) -> list[PlanStep]:
    """`node` names the topic to our own command. `denied` holds the operations that everyone is denied already."""
    # Any name can reach an audit log, and in an ACL `*` would mean every topic.
    if not _TOPIC_NAME.fullmatch(topic):
        raise BadQuestion(f"{topic!r} cannot be the name of a Kafka topic")
    again = shlex.join(["kafka-lineage", "retire", node])
    # kafka-topics takes a regular expression, in which `orders.v1` would delete `orders-v1` too.
    delete = _kafka("topics", "--delete", *_topic(topic.replace(".", r"\.")))
    if authorizer is False:
        wait = (
            "This cluster has no authorizer, so nothing can be denied, and there is no step that can be undone. Keep "
            "`kafka-lineage serve` running for as long as your rarest job takes to run again, and then ask again."
        )
        return [_step("wait", wait, again), _step("delete", "This cannot be undone.", delete)]

    # Where one of the two is denied already, someone else did that, and it must outlast the undoing.
    operations = [each for each in _BOTH if each.upper() not in denied] or list(_BOTH)
    deny = (
        "Refuse every reader and writer. Super users are not refused. A refused producer may drop its records, and "
        "retention goes on deleting old ones."
    )
    if authorizer is None:
        deny += " The cluster's ACLs are not known; if it has no authorizer, this fails and changes nothing."
    if {"READ", "WRITE"} <= {*denied}:
        deny = f"This has been done. {deny}"
    steps = [_step("deny", deny, _acls("--add", "deny", operations, topic))]
    undo = [_acls("--remove", "deny", operations, topic)]
    if not has_acls:
        visible = (
            "Only if the brokers set allow.everyone.if.no.acl.found=true: no known ACL allows anything on this topic, "
            "so the denial also hides it from monitors, and from us. This keeps it visible. To delete it, you must "
            "then be a super user, or undo the denial first."
        )
        steps.append(_step("keep-visible", visible, _acls("--add", "allow", _LOOKING, topic)))
        undo.append(_acls("--remove", "allow", _LOOKING, topic))
    wait = (
        "Wait for as long as your rarest job takes to run again, then repeat this with the same sources. Whoever still "
        "needs the topic shows as refused; a super user shows as a user."
    )
    looks = [again]
    if not audited:
        wait += " There is no audit log, but each broker writes its refusals to kafka-authorizer.log, which we read."
        looks.append("kafka-lineage report denied kafka-authorizer.log")
    return [
        *steps,
        _step("wait", wait, *looks),
        _step(
            "delete", "If nobody used it: delete it, which cannot be undone, and clear the ACLs above.", delete, *undo
        ),
        _step("undo", "If someone did: put everything back as it was.", *undo),
    ]


def _step(name: StepName, text: str, *commands: str) -> PlanStep:
    return {"name": name, "text": text, "commands": list(commands)}


def _acls(action: str, permission: str, operations: Collection[str], topic: str) -> str:
    named = [word for operation in operations for word in ("--operation", operation)]
    force = ["--force"] if action == "--remove" else []
    return _kafka("acls", action, *force, f"--{permission}-principal", "User:*", *named, *_topic(topic))


def _topic(name: str) -> list[str]:
    # A value that starts with a dash would be read as another option.
    return [f"--topic={name}"] if name.startswith("-") else ["--topic", name]


def _kafka(tool: str, *words: str) -> str:
    return f'kafka-{tool} --bootstrap-server "$BOOTSTRAP" {shlex.join(words)}'
