"""`kafka-lineage api`."""

from kafka_lineage.cli import options


def api(
    bootstrap_server: options.BootstrapServer = None,
    command_config: options.CommandConfig = None,
    config: options.ConfigFile = None,
    host: options.Host = None,
    port: options.Port = None,
    window: options.Window = None,
    connect: options.Connect = None,
    ksqldb: options.Ksqldb = None,
    schema_registry: options.SchemaRegistry = None,
    flink: options.Flink = None,
) -> None:
    """Run the API, the page and the collectors, following the aggregator's changelog. Any number may run."""
    from kafka_lineage.graph_settings import config_of
    from kafka_lineage.loading.client import collectors_for, configured_clusters
    from kafka_lineage.logs import configure_logs
    from kafka_lineage.settings import Settings
    from kafka_lineage.stores.changelog import ChangelogStore
    from lineage_api.web.server import run_server
    from lineage_api.web.service import Service

    settings = Settings.load(
        bootstrap_server=bootstrap_server,
        command_config=command_config,
        config=config,
        host=host,
        port=port,
        window=window,
        connect=connect,
        ksqldb=ksqldb,
        schema_registry=schema_registry,
        flink=flink,
    )
    configure_logs(settings, "api")
    known = config_of(settings)
    collectors = collectors_for([settings.connection().bootstrap_servers, *configured_clusters(known)], settings, known)
    run_server(Service(ChangelogStore(settings), settings, known, collectors=collectors))
