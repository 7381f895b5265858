import pytest
from confluent_kafka.admin import NewPartitions

from testbed.audit_load import Load
from testbed.pipeline import Pipeline

pytestmark = pytest.mark.broker

# The first assignment is made as by a leader whose request for metadata met a broker that was restarting.
BLIND_AT_FIRST = """
from faust.assignor import PartitionAssignor
from kafka_lineage.cli.main import main

assign = PartitionAssignor.assign

def blindly(self, cluster, members):
    PartitionAssignor.assign = assign
    cluster._partitions = {topic: each for topic, each in cluster._partitions.items() if "-fetch" not in topic}
    return assign(self, cluster, members)

PartitionAssignor.assign = blindly
main()
"""


def test_spare_members_are_ready_and_added_partitions_are_read(broker, tmp_path):
    with Pipeline(broker, tmp_path, audit_partitions=1, partitions=1) as pipeline:
        services = [pipeline.start(role) for role in ("forwarder", "aggregator") * 2]
        for role in ("forwarder", "aggregator"):
            pipeline.wait(lambda role=role: len(members(pipeline, role)) == 2)
        pipeline.wait(lambda: all(service.passes() for service in services))
        (added,) = pipeline.inspector.admin.create_partitions([NewPartitions(pipeline.audit_topic, 3)]).values()
        added.result()
        pipeline.audit_partitions = 3
        pipeline.send(Load(5).events(300), run=10)
        pipeline.settle(timeout=60)


def test_topics_that_the_leader_overlooked_are_assigned_in_a_rebalance(broker, tmp_path):
    with Pipeline(broker, tmp_path, session_timeout="30s") as pipeline:
        pipeline.start("forwarder")
        aggregator = pipeline.start("aggregator", program=("-c", BLIND_AT_FIRST))
        pipeline.send(Load(5).events(300), run=10)
        pipeline.settle(timeout=60)
        assert "forcing a rebalance" in aggregator.log.read_text()
        assert aggregator.running


def members(pipeline, role):
    group = f"{pipeline.settings.application_id}-{role}"
    reply = pipeline.inspector.admin.describe_consumer_groups([group])[group]
    return [] if reply.exception() else reply.result().members
