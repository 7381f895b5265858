"""The collectors that settings can name by URL."""

from collections.abc import Callable, Mapping

from kafka_lineage.config import Config
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import Collector
from kafka_lineage.sources.connect.collector import ConnectCollector
from kafka_lineage.sources.flink.collector import FlinkCollector
from kafka_lineage.sources.ksqldb.collector import KsqldbCollector
from kafka_lineage.sources.schema_registry.collector import SchemaRegistryCollector

Factory = Callable[[str, str, float], Collector]
"""Takes a URL that may hold credentials, its Kafka cluster as a topic's namespace (empty for the one in view), and the
poll interval that the user asked for, in seconds."""

FACTORIES: Mapping[str, Factory] = {
    "connect": ConnectCollector,
    "flink": FlinkCollector,
    "ksqldb": KsqldbCollector,
    "schema_registry": SchemaRegistryCollector,
}
"""By the field of `Settings`, and of a cluster in `lineage.toml`, that lists their URLs."""


def configured_collectors(settings: Settings, config: Config, cluster: str = "") -> list[Collector]:
    """`cluster` is the one that flags and variables speak of. Where `lineage.toml` lists the same URL, it wins."""
    interval = settings.poll_interval.total_seconds()
    collectors = []
    for field, factory in FACTORIES.items():
        clusters: dict[str, str] = dict.fromkeys(getattr(settings, field), cluster)
        for known in config.clusters:
            namespace = known.id or known.alias or (f"kafka://{','.join(known.brokers)}" if known.brokers else "")
            clusters |= {url.rstrip("/"): namespace for url in getattr(known, field)}
        collectors += [factory(url, namespace, interval) for url, namespace in clusters.items()]
    return collectors
