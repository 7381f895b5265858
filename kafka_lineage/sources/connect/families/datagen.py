"""Confluent's Datagen, which makes its records up."""

from kafka_lineage.sources.connect.family import Connector, Family, SourcePlan, Stream


def source(connector: Connector) -> SourcePlan:
    return SourcePlan([Stream(None, connector.required("kafka.topic"))])


FAMILIES = (
    Family(
        classes=("io.confluent.kafka.connect.datagen.DatagenConnector",), keys="quickstart max.interval", source=source
    ),
)
