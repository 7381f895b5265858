"""From settings to what the core takes."""

from datetime import timedelta

from kafka_lineage.config import Config, Convention, GraphSettings, load_config
from kafka_lineage.settings import Settings
from kafka_lineage.sources.connect.own_rows import check_rows


def config_of(settings: Settings) -> Config:
    config = load_config(settings.config) if settings.config else Config()
    check_rows(config.connectors, str(settings.config))
    return config


def graph_settings_of(settings: Settings) -> GraphSettings:
    own = (settings.fetch_topic, settings.produce_topic, settings.dlq_topic, settings.facts_topic)
    relayed = (settings.openlineage_topic, settings.spline_topic, settings.trace_topic)
    return GraphSettings(
        window=settings.window // timedelta(milliseconds=1),
        internal_topics=settings.exclude_topic or "",
        own_topics=(*own, *relayed, *settings.audit_topics),
        connect_naming=_convention(settings.connect_naming_convention, settings.connect_name_index),
        ksqldb_naming=_convention(settings.ksqldb_naming_convention, settings.ksqldb_name_index),
    )


def _convention(pattern: str | None, group: int | None) -> Convention | None:
    return Convention(pattern, 1 if group is None else group) if pattern else None
