"""The aggregator's two Faust apps: one merges, and one reads OpenLineage events where their topic exists."""

from kafka_lineage.kafka.faust.app import BatchApp
from kafka_lineage.kafka.faust.table import FactTable
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.kafka.service import run_service
from kafka_lineage.kafka.state.directory import StateDirectory, default_directory
from kafka_lineage.kafka.topics import client_name, fact_topics, prepare
from kafka_lineage.logs import configure_logs
from kafka_lineage.settings import Settings
from lineage_api.aggregator.merging import Merger, OpenLineageReader


def run(settings: Settings) -> int:
    configure_logs(settings, "aggregator")
    name, connection = client_name(settings, "aggregator"), settings.connection()
    table = FactTable(settings, prepare(settings, "aggregator"))
    publisher = Publisher(settings, "aggregator")
    publisher.codec.register()
    changelog_id = Inspector(connection, name).topic_ids([table.changelog])[table.changelog]
    folder = StateDirectory((settings.data_dir or default_directory()) / "aggregator", changelog_id)
    merging = BatchApp(
        name,
        connection,
        fact_topics(settings),
        Merger(publisher, table),
        commit_interval=settings.fold_interval.total_seconds() / 2,
        folder=folder.path,
        declare_tables=table.declare,
    )
    openlineage = BatchApp(
        client_name(settings, "openlineage"),
        connection,
        [settings.openlineage_topic],
        OpenLineageReader(publisher),
        optional=True,
    )
    status = run_service("aggregator", settings, [merging, openlineage])
    table.close()
    folder.seal()
    return status
