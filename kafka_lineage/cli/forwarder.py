from pathlib import Path
from typing import Annotated

import typer

from kafka_lineage.cli.options import BootstrapServer, CommandConfig, MetricsPort


def forwarder(
    bootstrap_server: BootstrapServer = None,
    command_config: CommandConfig = None,
    audit_topics: Annotated[
        list[str] | None,
        typer.Option("--audit-topic", metavar="NAME", help="May be repeated. [default: confluent-audit-log-events]"),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="A lineage.toml that lists clusters.")] = None,
    metrics_port: MetricsPort = None,
) -> None:
    """Fold audit events into the fetch, produce and facts topics. Several forwarders share the audit partitions."""
    from forwarder.service import run
    from kafka_lineage.settings import Settings

    settings = Settings.load(
        bootstrap_server=bootstrap_server,
        command_config=command_config,
        audit_topics=audit_topics,
        config=config,
        metrics_port=metrics_port,
    )
    raise typer.Exit(run(settings))
