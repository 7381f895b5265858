from pathlib import Path
from typing import Annotated

import typer

from kafka_lineage.cli.options import BootstrapServer, CommandConfig, MetricsPort


def aggregator(
    bootstrap_server: BootstrapServer = None,
    command_config: CommandConfig = None,
    data_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For RocksDB. [default: ~/.cache/kafka-lineage]")
    ] = None,
    metrics_port: MetricsPort = None,
) -> None:
    """Merge facts into the changelog that the API follows. Several aggregators share the partitions."""
    from kafka_lineage.settings import Settings
    from lineage_api.aggregator.service import run

    settings = Settings.load(
        bootstrap_server=bootstrap_server, command_config=command_config, data_dir=data_dir, metrics_port=metrics_port
    )
    raise typer.Exit(run(settings))
