"""Confluent's ActiveMQ and JMS connectors. OpenLineage has no names for their destinations, so these are ours."""

from kafka_lineage.definitions import Ref
from kafka_lineage.sources.connect.family import Connector, Family, SinkPlan, SourcePlan, Stream


def _destination(connector: Connector) -> Ref | None:
    if "activemq" in connector.get("connector.class").lower():
        server = connector.server("activemq", "activemq.url")
    else:
        server = connector.server("jms", "java.naming.provider.url")
    # A queue and a topic may have one name.
    is_topic = connector.get("jms.destination.type").lower() == "topic"
    name = connector.required("jms.destination.name")
    return Ref("dataset", f"{server}/topics" if is_topic else server, name) if name else None


def source(connector: Connector) -> SourcePlan:
    return SourcePlan([Stream(_destination(connector), connector.required("kafka.topic"), fields=None)])


def sink(connector: Connector) -> SinkPlan:
    destination = _destination(connector)
    return SinkPlan(lambda _: [destination] if destination else [])


_KEYS = "jms.destination.name jms.destination.type"
_URLS = "activemq.url java.naming.provider.url"

FAMILIES = (
    Family(
        classes=(
            "io.confluent.connect.activemq.ActiveMQSourceConnector",
            "io.confluent.connect.jms.JmsSourceConnector",
        ),
        keys=_KEYS,
        urls=_URLS,
        source=source,
    ),
    Family(
        classes=("io.confluent.connect.jms.ActiveMqSinkConnector", "io.confluent.connect.jms.JmsSinkConnector"),
        keys=_KEYS,
        urls=_URLS,
        sink=sink,
    ),
)
