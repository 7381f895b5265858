"""Confluent's Datagen, which makes its records up."""

from kafka_lineage.sources.connect.family import Connector, Family, Source, Stream


def source(connector: Connector) -> Source:
    return Source([Stream(None, connector.required("kafka.topic"))])


FAMILIES = (
    Family(
        classes=("io.confluent.kafka.connect.datagen.DatagenConnector",), keys="quickstart max.interval", source=source
    ),
)
