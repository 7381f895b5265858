"""`kafka-lineage serve`."""

from typing import Annotated

from typer import Exit, Option

from kafka_lineage.cli import options
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.errors import BadQuestion


@with_shared_options
def serve(
    given: SourceOptions,
    bootstrap_server: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Follow this cluster's audit topic, and keep our facts in it.")
    ] = None,
    host: options.Host = None,
    port: options.Port = None,
    data_dir: options.DataDir = None,
    window: options.Window = None,
) -> None:
    """Run the API and the page.

    With sources or --demo, it writes nothing to Kafka: files are read once, and kafka://HOST:PORT is polled.
    With --bootstrap-server, it runs the forwarder, the aggregator and the API as child processes.
    """
    from kafka_lineage.cli.progress import read_files
    from kafka_lineage.graph_settings import config_of
    from kafka_lineage.loading.client import collectors_for, configured_clusters, load_settings, read_sources
    from kafka_lineage.loading.sources import Sources
    from kafka_lineage.logs import configure_logs
    from kafka_lineage.stores.directory import DirectoryStore
    from kafka_lineage.stores.memory import MemoryStore
    from lineage_api.web.server import run_server
    from lineage_api.web.service import Service

    flags = {"bootstrap_server": bootstrap_server, "host": host, "port": port, "data_dir": data_dir, "window": window}
    settings = load_settings(given.demo, **given.flags(), **flags)
    has_sources = bool(given.sources or given.demo)
    if bootstrap_server and has_sources:
        raise BadQuestion("--bootstrap-server takes no SOURCE; load files into the cluster with `kafka-lineage import`")
    if not has_sources and (settings.bootstrap_server or settings.command_config):
        from kafka_lineage.cli.supervisor import supervise

        raise Exit(supervise(settings))

    configure_logs(settings, "api")
    config = config_of(settings)
    sources = Sources.parse(given.sources or (), given.demo)
    loaded = read_sources(sources, read_files, config)
    collectors = collectors_for(sources.clusters if has_sources else configured_clusters(config), settings, config)
    service = Service(
        DirectoryStore(settings.data_dir, loaded.facts) if settings.data_dir else MemoryStore(loaded.facts),
        settings,
        config,
        live=bool(collectors) or not has_sources,
        collectors=collectors,
        warnings=loaded.warnings,
        set_aside=loaded.set_aside,
    )
    run_server(service)
