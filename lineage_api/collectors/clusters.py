"""The Kafka clusters to look at through the admin API."""

from collections.abc import Sequence
from pathlib import Path

from lineage_api.collectors.admin import AdminCollector
from lineage_api.collectors.base import Collector
from lineage_core.config import Cluster, Config
from lineage_kafka.security import Connection
from lineage_kafka.security.properties import read_properties
from lineage_kafka.settings import Settings


def cluster_collectors(addresses: Sequence[str], settings: Settings, config: Config) -> list[Collector]:
    """An address is bootstrap servers, or an alias from `lineage.toml`, whose client settings then apply."""
    connections = {}
    for address in addresses:
        named = (each for each in config.clusters if address == each.alias or set(address.split(",")) & {*each.brokers})
        cluster = next(named, Cluster())
        brokers = ",".join(cluster.brokers) or address
        if cluster.command_config or cluster.client:
            folder = settings.config.parent if settings.config else Path()
            properties = read_properties(folder / cluster.command_config) if cluster.command_config else {}
            connections[brokers] = Connection.of(brokers, properties | cluster.client)
        else:
            connections[brokers] = settings.connection(brokers)
    return [AdminCollector(each, settings.poll_interval.total_seconds()) for each in connections.values()]
