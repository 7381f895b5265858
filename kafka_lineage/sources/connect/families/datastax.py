"""DataStax's Cassandra sink, which names its tables in the keys of its settings."""

import re

from kafka_lineage.definitions import Ref
from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SinkPlan

_MAPPING = re.compile(r'topic\.([\w.-]+)\."?([^."]+)"?\."?([^."]+)"?\.mapping')


def sink(connector: Connector) -> SinkPlan:
    server = connector.server("cassandra", "contactPoints", port=connector.get("port", default="9042"))
    tables: dict[str, list[Ref]] = {}
    for found in filter(None, map(_MAPPING.fullmatch, sorted(connector.settings))):
        tables.setdefault(found[1], []).append(Ref("dataset", server, f"{found[2]}.{found[3]}"))

    def targets(topic: str) -> list[Ref]:
        if topic not in tables:
            connector.note(f"No setting maps {topic} to a table, so where it goes is not known.")
        return tables.get(topic, [])

    return SinkPlan(targets, lambda _: None)


FAMILIES = (
    ConnectorFamily(
        classes=("com.datastax.oss.kafka.sink.CassandraSinkConnector", "com.datastax.kafkaconnector.DseSinkConnector"),
        keys="port topic.*.mapping",
        urls="contactPoints",
        sink=sink,
    ),
)
