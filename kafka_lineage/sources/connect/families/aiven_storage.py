"""Aiven's sinks for S3 and GCS. A dataset is the fixed folders at the start of their files' names."""

import functools
import re

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import location
from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SinkPlan

_NAMING = "file.name.prefix file.name.template aws.s3.prefix"


def sink(connector: Connector, scheme: str, key: str) -> SinkPlan:
    bucket = connector.required(key)
    template = connector.get("file.name.prefix", "aws.s3.prefix") + connector.get("file.name.template")

    def targets(topic: str) -> list[Ref]:
        fixed = re.sub(r"\{\{\s*topic\s*\}\}", lambda _: topic, template).partition("{{")[0]
        return [location(f"{scheme}://{bucket}", fixed.rpartition("/")[0])] if bucket else []

    return SinkPlan(targets)


FAMILIES = tuple(
    ConnectorFamily(
        classes=(f"io.aiven.kafka.connect.{name}",),
        keys=key,
        naming=_NAMING,
        sink=functools.partial(sink, scheme=scheme, key=key),
    )
    for name, scheme, key in (
        ("s3.AivenKafkaConnectS3SinkConnector", "s3", "aws.s3.bucket.name"),
        ("gcs.GcsSinkConnector", "gs", "gcs.bucket.name"),
    )
)
