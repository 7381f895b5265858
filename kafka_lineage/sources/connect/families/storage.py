"""Sinks that write files to S3, GCS, Azure or HDFS. A dataset is the folder that holds one topic's files."""

import re
from collections.abc import Callable

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import location
from kafka_lineage.sources.connect.family import Connector, Family, SinkPlan


def _confluent(root: Callable[[Connector], str]) -> Callable[[Connector], SinkPlan]:
    def sink(connector: Connector) -> SinkPlan:
        url = root(connector)
        folder = connector.settings.get("topics.dir", "topics")
        if not connector.get("partitioner.class", default="io.confluent.").startswith("io.confluent."):
            connector.note("Its partitioner is its own, and may put files elsewhere than in the folders shown.")
        return SinkPlan(lambda topic: [location(url, folder.replace("${topic}", topic), topic)] if url else [])

    return sink


def _aiven(scheme: str, key: str) -> Callable[[Connector], SinkPlan]:
    def sink(connector: Connector) -> SinkPlan:
        url = _bucket(scheme, key)(connector)
        template = connector.get("file.name.prefix", "aws.s3.prefix") + connector.get("file.name.template")

        def targets(topic: str) -> list[Ref]:
            fixed = re.sub(r"\{\{\s*topic\s*\}\}", lambda _: topic, template).partition("{{")[0]
            return [location(url, fixed.rpartition("/")[0])] if url else []

        return SinkPlan(targets)

    return sink


def _bucket(scheme: str, key: str) -> Callable[[Connector], str]:
    return lambda connector: (name := connector.required(key)) and f"{scheme}://{name}"


def _azure(connector: Connector) -> str:
    account, container = connector.required("azblob.account.name"), connector.required("azblob.container.name")
    return account and container and f"wasbs://{container}@{account}.blob.core.windows.net"


_CONFLUENT = "topics.dir partitioner.class path.format format.class flush.size "
_AIVEN = "file.name.prefix file.name.template aws.s3.prefix "

FAMILIES = (
    Family(
        classes=("io.confluent.connect.s3.S3SinkConnector",),
        keys=_CONFLUENT + "s3.bucket.name s3.region",
        sink=_confluent(_bucket("s3", "s3.bucket.name")),
    ),
    Family(
        classes=("io.confluent.connect.gcs.GcsSinkConnector",),
        keys=_CONFLUENT + "gcs.bucket.name",
        sink=_confluent(_bucket("gs", "gcs.bucket.name")),
    ),
    Family(
        classes=("io.confluent.connect.azure.blob.AzureBlobStorageSinkConnector",),
        keys=_CONFLUENT + "azblob.account.name azblob.container.name",
        sink=_confluent(_azure),
    ),
    Family(
        classes=("io.confluent.connect.hdfs.HdfsSinkConnector", "io.confluent.connect.hdfs3.Hdfs3SinkConnector"),
        keys=_CONFLUENT,
        urls="store.url hdfs.url",
        sink=_confluent(lambda connector: connector.required("store.url", "hdfs.url")),
    ),
    Family(
        classes=("io.aiven.kafka.connect.s3.AivenKafkaConnectS3SinkConnector",),
        keys=_AIVEN + "aws.s3.bucket.name",
        sink=_aiven("s3", "aws.s3.bucket.name"),
    ),
    Family(
        classes=("io.aiven.kafka.connect.gcs.GcsSinkConnector",),
        keys=_AIVEN + "gcs.bucket.name",
        sink=_aiven("gs", "gcs.bucket.name"),
    ),
)
