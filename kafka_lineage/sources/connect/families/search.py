"""Confluent's Elasticsearch sink and Aiven's OpenSearch sink. OpenLineage has no names for indices."""

import functools

from kafka_lineage.definitions import Ref
from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SinkPlan


def sink(connector: Connector, scheme: str) -> SinkPlan:
    server = connector.server(scheme, "connection.url")
    mapped = connector.pairs("topic.to.external.resource.mapping", "topic.index.map")
    stream_type = connector.get("data.stream.type", default="none").lower()

    def index(topic: str) -> str:
        if topic in mapped:
            return mapped[topic]
        if stream_type != "none" and (dataset := connector.get("data.stream.dataset")):
            space = connector.get("data.stream.namespace", default="${topic}").replace("${topic}", topic.lower())
            return f"{stream_type}-{dataset}-{space[:100]}"
        if connector.flag("data.stream.enabled"):
            return "-".join(filter(None, (connector.get("data.stream.prefix"), topic)))
        name = topic.lower()[:255]
        name = name[1:] if name.startswith(("-", "_")) else name
        return name.replace(".", "dot") if name in (".", "..") else name

    return SinkPlan(lambda topic: [Ref("dataset", server, index(topic))] if connector.get("connection.url") else [])


_KEYS = "key.ignore schema.ignore write.method"
_NAMING = """
    topic.to.external.resource.mapping topic.index.map data.stream.type data.stream.dataset data.stream.namespace
    data.stream.enabled data.stream.prefix
"""

FAMILIES = (
    ConnectorFamily(
        classes=("io.confluent.connect.elasticsearch.ElasticsearchSinkConnector",),
        keys=_KEYS,
        naming=_NAMING,
        sink=functools.partial(sink, scheme="elasticsearch"),
    ),
    ConnectorFamily(
        classes=(
            "io.aiven.kafka.connect.opensearch.OpensearchSinkConnector",
            "io.aiven.kafka.connect.opensearch.OpenSearchSinkConnector",
        ),
        keys=_KEYS,
        naming=_NAMING,
        sink=functools.partial(sink, scheme="opensearch"),
    ),
)
