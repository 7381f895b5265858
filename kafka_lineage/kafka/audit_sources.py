"""The clusters whose audit topics we read."""

from dataclasses import dataclass
from pathlib import Path

from kafka_lineage.config import Cluster, Config, load_config
from kafka_lineage.kafka.security import Connection
from kafka_lineage.kafka.security.preflight import preflight
from kafka_lineage.kafka.security.properties import read_properties
from kafka_lineage.kafka.topics import client_name
from kafka_lineage.settings import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditSource:
    """The audit topics on one cluster, and the connection to it."""

    connection: Connection
    topics: tuple[str, ...]
    cluster: str = ""
    """The id of the cluster that its events speak of, where they name none and the user has."""
    describes_itself: bool = True
    """False for a cluster that only keeps the audit logs of others."""


def audit_sources(settings: Settings) -> list[AuditSource]:
    """Those of `lineage.toml`, and that of the flags and variables unless only the file names any."""
    config = load_config(settings.config) if settings.config else Config()
    sources = [_configured(settings, cluster) for cluster in config.clusters if cluster.audit_topics]
    if not sources or settings.model_fields_set & {"audit_topics", "audit_bootstrap_server", "audit_command_config"}:
        connection = settings.audit_connection()
        is_ours = connection.bootstrap_servers == settings.connection().bootstrap_servers
        sources.append(AuditSource(connection=connection, topics=settings.audit_topics, describes_itself=is_ours))
    return sources


def _configured(settings: Settings, cluster: Cluster) -> AuditSource:
    folder = settings.config.parent if settings.config else Path()
    own = (read_properties(folder / cluster.command_config) if cluster.command_config else {}) | cluster.client
    if not cluster.brokers and "bootstrap.servers" not in own:
        connection = settings.audit_connection()
    else:
        connection = Connection.of(",".join(cluster.brokers), own or settings.client_properties())
    return AuditSource(connection=connection, topics=cluster.audit_topics, cluster=cluster.id)


def check_sources(settings: Settings) -> list[tuple[Connection, dict[str, str]]]:
    """For each cluster to read from, its audit topics with the cluster of their unnamed events. Raises SetupError."""
    found: dict[str, tuple[Connection, dict[str, str]]] = {}
    for source in audit_sources(settings):
        host = preflight(source.connection, audit_topics=source.topics, groups=[client_name(settings, "forwarder")])
        _, clusters = found.setdefault(host, (source.connection, {}))
        for topic in source.topics:
            clusters.setdefault(topic, source.cluster or (host if source.describes_itself else ""))
    return list(found.values())
