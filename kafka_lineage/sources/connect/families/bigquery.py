"""The BigQuery sink that WePay began, and that Confluent and Aiven each keep."""

import re

from kafka_lineage.definitions import Ref
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SinkPlan


def sink(connector: Connector) -> SinkPlan:
    project = connector.required("project")
    space = "bigquery" if project else connector.unresolved("bigquery")
    mapped = connector.pairs("topic2TableMap")

    def by_pattern(key: str, topic: str) -> str:
        """Before 2.0, `datasets` and `topicsToTables` were lists of `pattern=name`."""
        for pattern, _, name in (item.rpartition("=") for item in connector.items(key)):
            if java.pattern(pattern.strip()).matches(topic):
                return java.pattern(f"^(?:{pattern.strip()})$").replace_first(topic, name.strip())
        return ""

    def targets(topic: str) -> list[Ref]:
        # A router may name the dataset too, as `dataset:table`.
        dataset, _, table = topic.rpartition(":")
        if connector.flag("sanitizeTopics"):
            table = re.sub(r"^(?=\d)|[^a-zA-Z0-9_*]", "_", table)
        table = mapped.get(topic) or by_pattern("topicsToTables", topic) or table
        dataset = dataset or by_pattern("datasets", topic) or connector.required("defaultDataset")
        return [Ref("dataset", space, ".".join(filter(None, (project, dataset, table))))] if dataset else []

    return SinkPlan(targets)


FAMILIES = (
    ConnectorFamily(
        classes=("com.wepay.kafka.connect.bigquery.BigQuerySinkConnector",),
        keys="project defaultDataset autoCreateTables",
        naming="datasets topic2TableMap topicsToTables sanitizeTopics",
        sink=sink,
    ),
)
