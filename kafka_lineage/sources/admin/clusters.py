"""The Kafka clusters to look at through the admin API."""

from collections.abc import Sequence
from pathlib import Path

from kafka_lineage.config import Cluster, Config
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.preflight import preflight
from kafka_lineage.kafka.security.properties import read_properties
from kafka_lineage.settings import Settings
from kafka_lineage.sources.admin.collector import AdminCollector
from kafka_lineage.sources.collector import Collector


def cluster_collectors(addresses: Sequence[str], settings: Settings, config: Config) -> list[Collector]:
    """An address is bootstrap servers, or an alias from `lineage.toml`."""
    connections = {each.bootstrap_servers: each for each in (_connection(a, settings, config) for a in addresses)}
    return [AdminCollector(each, settings.poll_interval.total_seconds()) for each in connections.values()]


def cluster_id(address: str, settings: Settings, config: Config) -> str:
    """Asked for, as the brokers may go by other names than `address`. Empty, for the one in view, if none answers."""
    try:
        return preflight(_connection(address, settings, config))
    except SetupError:
        return ""


def _connection(address: str, settings: Settings, config: Config) -> Connection:
    """With the client settings that `lineage.toml` gives for it, if any."""
    named = (each for each in config.clusters if address == each.alias or {*address.split(",")} & {*each.brokers})
    cluster = next(named, Cluster())
    brokers = ",".join(cluster.brokers) or address
    if not (cluster.command_config or cluster.client):
        return settings.connection(brokers)
    folder = settings.config.parent if settings.config else Path()
    properties = read_properties(folder / cluster.command_config) if cluster.command_config else {}
    return Connection.of(brokers, properties | cluster.client)
