import pytest

from tests.support.pipeline import Pipeline

pytestmark = pytest.mark.broker


def test_a_spare_member_is_healthy_and_a_topic_that_nobody_was_given_is_noticed(broker, tmp_path):
    with Pipeline(broker, tmp_path, audit_partitions=1, partitions=1) as pipeline:
        services = [pipeline.start(role) for role in ("forwarder", "aggregator") * 2]
        prefix, topics = pipeline.settings.application_id, [pipeline.audit_topic, pipeline.settings.fetch_topic]
        for role, unread in (("forwarder", topics[1]), ("aggregator", topics[0])):
            group = f"{prefix}-{role}"
            pipeline.wait(lambda: len(members(pipeline, group)) == 2)  # noqa: B023
            pipeline.wait(lambda: pipeline.inspector.unassigned(group, topics) == {unread})  # noqa: B023
        pipeline.wait(lambda: all(service.passes() for service in services))


def members(pipeline, group):
    reply = pipeline.inspector.admin.describe_consumer_groups([group])[group]
    return [] if reply.exception() else reply.result().members
