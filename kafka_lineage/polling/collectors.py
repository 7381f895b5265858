"""The collectors that settings can name by URL."""

import pkgutil
from collections.abc import Callable
from functools import partial
from typing import cast

from kafka_lineage.config import Config
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import Collector
from kafka_lineage.sources.registry import COLLECTORS

Factory = Callable[[str, str, float], Collector]
"""Takes a URL that may hold credentials, its Kafka cluster as a topic's namespace (empty for the one in view), and the
poll interval that the user asked for, in seconds."""


def configured_collectors(settings: Settings, config: Config, cluster: str = "") -> list[Collector]:
    """`cluster` is the one that flags and variables speak of. Where `lineage.toml` lists the same URL, it wins."""
    interval = settings.poll_interval.total_seconds()
    collectors = []
    for field, name in COLLECTORS.items():
        factory: Factory = pkgutil.resolve_name(f"kafka_lineage.sources.{name}")
        if field == "connect":
            factory = partial(cast(Callable[..., Collector], factory), own_rows=config.connectors)
        clusters: dict[str, str] = dict.fromkeys(getattr(settings, field), cluster)
        for known in config.clusters:
            namespace = known.id or known.alias or (f"kafka://{','.join(known.brokers)}" if known.brokers else "")
            clusters |= {url.rstrip("/"): namespace for url in getattr(known, field)}
        collectors += [factory(url, namespace, interval) for url, namespace in clusters.items()]
    if "poll_interval" in settings.model_fields_set:
        # A collector may look more often than the default, but not more often than the user says.
        for collector in collectors:
            collector.interval = interval
    return collectors
