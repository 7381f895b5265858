"""Kafka's own FileStream connectors."""

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets import location
from kafka_lineage.sources.connect.family import Connector, Family, SinkPlan, SourcePlan, Stream


def _file(connector: Connector) -> Ref | None:
    """With no `file`, they use the worker's standard input or output."""
    return location(path) if connector.get("file") and (path := connector.required("file")) else None


def source(connector: Connector) -> SourcePlan:
    return SourcePlan([Stream(_file(connector), connector.required("topic"), fields=None)])


def sink(connector: Connector) -> SinkPlan:
    file = _file(connector)
    return SinkPlan(lambda _: [file] if file else [])


FAMILIES = (
    Family(classes=("org.apache.kafka.connect.file.FileStreamSourceConnector",), keys="file", source=source),
    Family(classes=("org.apache.kafka.connect.file.FileStreamSinkConnector",), keys="file", sink=sink),
)
