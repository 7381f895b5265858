"""Each kind of resource that we read, as statements. Only the fields named here are looked at, so no secret is."""

import re
from collections.abc import Callable, Iterator

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json, Statement
from kafka_lineage.sources.admin.statements import ACLS, SOURCE_PREFIX, Acl, acl_subject
from kafka_lineage.sources.connect import files as connect
from kafka_lineage.sources.kubernetes.statements import SAVED, TOPICS
from kafka_lineage.sources.recogniser import FileContext, saved_statement
from kafka_lineage.times import ALWAYS

STRIMZI, CONFLUENT = "kafka.strimzi.io", "platform.confluent.io"
_TEMPLATE = "it is a template; give what it renders"
_MIRROR_SETTINGS = {
    "topicsPattern": "topics",
    "topicsBlacklistPattern": "topics.exclude",
    "topicsExcludePattern": "topics.exclude",
    "groupsPattern": "groups",
    "groupsBlacklistPattern": "groups.exclude",
    "groupsExcludePattern": "groups.exclude",
}


def _part(parent: Json, *path: str) -> dict[str, Json]:
    for key in path:
        parent = parent.get(key) or {}
        if not isinstance(parent, dict):
            raise BadInput(f"its `{key}` is not a mapping")
    return dict(parent)


def _name(resource: Json, field: str = "") -> str:
    name = _part(resource, "spec").get(field) or _part(resource, "metadata").get("name")
    if not isinstance(name, str | int) or not str(name).strip():
        raise BadInput("it has no metadata.name")
    if "{{" in str(name):
        raise BadInput(_TEMPLATE)
    return str(name).strip()


def _settings(spec: Json, key: str) -> dict[str, Json]:
    settings = _part(spec, key)
    for name, value in settings.items():
        if any(isinstance(each, dict | list) for each in (value if isinstance(value, list) else [value])):
            raise BadInput(f"the setting {name[:100]} is nested; write its whole key on one line, with dots")
        # Other settings have templates of their own, such as a file name's `{{topic}}`.
        if name in ("topics", "topics.regex", "topic", "topic.prefix", "kafka.topic") and "{{" in str(value):
            raise BadInput(_TEMPLATE)
    return settings


def _connector(resource: Json, context: FileContext) -> list[Statement]:
    spec = _part(resource, "spec")
    config = _settings(spec, "config") | _settings(spec, "configs")
    if not (connector_class := spec.get("class") or config.get("connector.class")):
        raise BadInput("it has no spec.class; if it is a patch, give the output of `kustomize build`")
    if not config:
        raise BadInput("it has no settings under spec.config or spec.configs")
    config["connector.class"] = connector_class
    if tasks := spec.get("tasksMax") or spec.get("taskMax"):
        config["tasks.max"] = tasks
    status = _part(resource, "status", "connectorStatus") or _state(spec, _part(resource, "status"))
    return connect.saved(_name(resource, "name"), {"config": config}, status, rows=context.connector_rows)


def _state(spec: Json, status: Json) -> Json:
    """Confluent's operator reports it, and Strimzi's is told it."""
    state = status.get("connectorState") or (
        "paused" if str(spec.get("pause")).lower() == "true" else spec.get("state")
    )
    is_known = state and (status.get("connectorState") or state != "running")
    return {"connector": {"state": str(state).upper()}} if is_known else None


def _mirror_maker(resource: Json, context: FileContext) -> Iterator[Statement]:
    """Before Strimzi's v1, a mirror named its clusters by alias. Since, it holds its source, and all share a target."""
    spec = _part(resource, "spec")
    listed = {cluster["alias"]: cluster for cluster in spec.get("clusters") or ()}
    statuses = {each.get("name"): each for each in _part(resource, "status").get("connectors") or ()}
    if not spec.get("mirrors"):
        raise BadInput("it has no spec.mirrors; if it is a patch, give the output of `kustomize build`")
    for mirror in spec["mirrors"]:
        source = mirror.get("source") or listed.get(mirror.get("sourceCluster"))
        target = spec.get("target") or listed.get(mirror.get("targetCluster") or spec.get("connectCluster"))
        if not (source and target):
            raise BadInput("a mirror names a cluster that is not in spec.clusters")
        ends = connect.mirror_ends(*((end["alias"], end["bootstrapServers"]) for end in (source, target)))
        patterns = {setting: mirror[field] for field, setting in _MIRROR_SETTINGS.items() if mirror.get(field)}
        for role in ("Source", "Checkpoint", "Heartbeat"):
            if (connector := mirror.get(f"{role.lower()}Connector")) is not None:
                name = f"{source['alias']}->{target['alias']}.Mirror{role}Connector"
                config = _settings(connector, "config") | patterns | ends
                config["connector.class"] = connect.MIRROR_CLASS.format(role)
                yield from connect.saved(
                    name, {"config": config}, statuses.get(name) or _state(connector, {}), rows=context.connector_rows
                )


def _topic(resource: Json, _: FileContext) -> list[Statement]:
    spec = _part(resource, "spec")
    name = _name(resource, "topicName" if "topicName" in spec else "name")
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
        raise BadInput("no topic can have its name; if it is a template, give what it renders")
    cluster = _part(resource, "metadata", "labels").get("strimzi.io/cluster") or _part(spec, "kafkaClusterRef").get(
        "name"
    )
    count = str(spec.get("partitions") or spec.get("partitionCount"))
    value = {"cluster": str(cluster or ""), "partitions": int(count) if re.fullmatch("[0-9]{1,9}", count) else None}
    return [saved_statement(SAVED, name, TOPICS.name, value)]


def _user(resource: Json, _: FileContext) -> Iterator[Statement]:
    has_certificate = str(_part(resource, "spec", "authentication").get("type")).startswith("tls")
    principal = f"User:{'CN=' if has_certificate else ''}{_name(resource)}"
    for rule in _part(resource, "spec", "authorization").get("acls") or ():
        target = _part(rule, "resource")
        name = "kafka-cluster" if target["type"] == "cluster" else str(target["name"])
        if "{{" in name or "${" in name:
            raise BadInput(_TEMPLATE)
        for operation in rule.get("operations") or [rule["operation"]]:
            acl = Acl(
                principal=principal,
                host=str(rule.get("host") or "*"),
                resource_type=_as_enum(target["type"]),
                pattern_type="PREFIXED" if target.get("patternType") == "prefix" else "LITERAL",
                resource=name,
                operation=_as_enum(operation),
                permission=_as_enum(rule.get("type") or "allow"),
            )
            yield Statement.of(SOURCE_PREFIX, acl_subject(acl), ACLS.name, ALWAYS, msgspec.structs.asdict(acl))


def _as_enum(word: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", word).upper()


READERS: dict[tuple[str, str], Callable[[Json, FileContext], Iterator[Statement] | list[Statement]]] = {
    (STRIMZI, "KafkaConnector"): _connector,
    (STRIMZI, "KafkaMirrorMaker2"): _mirror_maker,
    (STRIMZI, "KafkaTopic"): _topic,
    (STRIMZI, "KafkaUser"): _user,
    (CONFLUENT, "Connector"): _connector,
    (CONFLUENT, "KafkaTopic"): _topic,
}
"""By API group and kind."""
