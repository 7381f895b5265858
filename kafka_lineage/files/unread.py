"""Formats that people have and we do not read. Each is refused by name, with what to give instead."""

import re

from kafka_lineage.facts import Json
from kafka_lineage.sources.recogniser import NotRead

_CLUSTER = "give the cluster itself, as kafka://HOST:PORT"
_TERRAFORM = (
    "Terraform is not read; give each connector's JSON, as GET /connectors?expand=info returns it, "
    "and kafka://HOST:PORT for topics and ACLs"
)
_ASYNCAPI = f"AsyncAPI documents are not read; give an audit log, or {_CLUSTER.removeprefix('give ')}"
_DEBEZIUM_SERVER = (
    "Debezium Server's settings are not read; give those under debezium.source as a connector's properties, "
    "without that prefix"
)
_BY_TEXT = [
    (re.compile(pattern, re.M), message)
    for pattern, message in (
        (
            r'^(?:(?:resource|data) +"[\w-]+" +"[\w-]+"|(?:provider|module|variable) +"[\w-]+"|terraform) *\{',
            _TERRAFORM,
        ),
        (r"^[ \t]*(?:debezium\.source\.connector\.class|DEBEZIUM_SOURCE_CONNECTOR_CLASS) *[=:]", _DEBEZIUM_SERVER),
        (r"""^["']?asyncapi["']?: """, _ASYNCAPI),
        *(
            (pattern, f"the output of {tool} is not read; {_CLUSTER}")
            for tool, pattern in (
                ("kafka-consumer-groups", r"^(?:GROUP +)?TOPIC[ \t]+PARTITION[ \t]+CURRENT-OFFSET\b"),
                ("kafka-consumer-groups", r"^GROUP[ \t]+(?:TOPIC|CONSUMER-ID|COORDINATOR|STATE|TYPE)\b"),
                ("kafka-acls", r"^(?:Current ACLs for resource|ACLs for principal|Adding ACLs for resource) "),
                ("kafka-topics", r"^Topic: ?\S+[ \t]+(?:TopicId|PartitionCount):"),
                ("kafka-configs", r"^(?:Dynamic|All) configs for (?:topic|broker) "),
                ("kcat -L", r"^Metadata for .{1,300} \(from broker "),
                ("rpk acl list", r"^PRINCIPAL +HOST +RESOURCE-TYPE\b"),
                ("rpk topic list", r"^NAME +PARTITIONS +REPLICAS\b"),
            )
        ),
    )
]


def refuse_text(text: str) -> None:
    head = text[:100_000]
    for pattern, message in _BY_TEXT:
        if pattern.search(head):
            raise NotRead(message)


def refuse_object(document: dict[str, Json]) -> None:
    if "terraform_version" in document or any(isinstance(document.get(k), dict) for k in ("terraform", "resource")):
        raise NotRead(_TERRAFORM)
    if "asyncapi" in document:
        raise NotRead(_ASYNCAPI)
