"""The forwarder: one Faust app for each cluster that holds audit topics."""

from forwarder.folding import Forwarder
from lineage_kafka.batching import BatchApp
from lineage_kafka.publisher import Publisher
from lineage_kafka.service import run_service
from lineage_kafka.settings import Settings
from lineage_kafka.sources import check_sources
from lineage_kafka.topics import client_name, prepare


def run(settings: Settings) -> int:
    name = client_name(settings, "forwarder")
    inputs = check_sources(settings)
    prepare(settings, "forwarder")
    apps = []
    for connection, clusters in inputs:
        publisher = Publisher(settings, "forwarder")
        publisher.codec.register()
        interval = settings.fold_interval.total_seconds()
        apps.append(BatchApp(name, connection, clusters, Forwarder(publisher, clusters), commit_interval=interval))
    return run_service("forwarder", settings, apps)
