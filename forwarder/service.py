"""The forwarder: one Faust app for each cluster that holds audit topics."""

from forwarder.routing import Forwarder
from kafka_lineage.kafka.audit_sources import check_sources
from kafka_lineage.kafka.faust.app import BatchApp
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.kafka.service import run_service
from kafka_lineage.kafka.topics import client_name, prepare
from kafka_lineage.settings import Settings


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
