"""The topics of a Kafka source or sink, read from the connector's Java objects while the job is built."""

import logging
import re
from typing import Any

from pyflink.util.java_utils import get_field_value

_MADE_UP_ID = re.compile(r"kafka-sink|KafkaSource--?\d+")
"""Many jobs share the ids that Flink makes up."""


def kafka_topics(transformation: Any, type_: str) -> list[dict[str, str]]:
    """For each topic, the keys that its `operator` line adds. Other client settings can be secrets."""
    kind = transformation.getClass().getSimpleName() if type_ in ("source", "sink") else ""
    if kind not in ("SourceTransformation", "SinkTransformation"):
        return []
    connector = transformation.getSource() if type_ == "source" else transformation.getSink()
    if not connector.getClass().getName().startswith("org.apache.flink.connector.kafka."):
        return []
    try:
        client = {
            key: text for key, text in _client(connector, type_).items() if text and not _MADE_UP_ID.fullmatch(text)
        }
        facets = (dataset.facets().get("kafka") for dataset in connector.getLineageVertex().datasets())
        return [
            {"topic": topic, **client} for facet in facets for topic in facet.getTopicIdentifier().getTopics() or ()
        ]
    except Exception as error:
        logging.getLogger("flink_trace").warning("The topics of %s are not known: %s", transformation.getName(), error)
        return [{"warning": "Its connector does not say which topics it uses, so they are not on the graph."}]


def _client(connector: Any, type_: str) -> dict[str, str | None]:
    if type_ == "source":
        given = get_field_value(connector, "props")
        own = {"group_id": given.get("group.id"), "client_id": given.get("client.id.prefix")}
    else:
        given = get_field_value(connector, "kafkaProducerConfig")
        own = {"client_id": given.get("client.id") or get_field_value(connector, "transactionalIdPrefix")}
    return {"servers": given.get("bootstrap.servers"), **own}
