"""The tests' own broker as a container, which is how they get one wherever an engine runs."""

import pytest
from confluent_kafka import KafkaException, Producer

from demo.local.process import wait_for
from testbed.audit import AuditFeed
from testbed.brokers import ContainerBroker
from tests.deploy.docker_demo import docker
from tests.support.rights import grant

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("engine")]


def test_it_audits_freezes_restarts_and_leaves_no_container(tmp_path):
    def containers():
        return docker("ps", "--all", "--quiet", f"--filter=volume={tmp_path}").split()

    with ContainerBroker(folder=tmp_path, users={"shop": "secret"}, plugin=True) as broker:
        (container,) = containers()
        assert {line.split()[-1].rpartition(":")[0] for line in docker("port", container).splitlines()} == {"127.0.0.1"}
        broker.create_topics("orders")
        grant(broker, "shop", [("Write", "topic", "orders")])
        with AuditFeed(broker) as feed:
            producer = Producer(broker.client_config("shop"))
            producer.produce("orders", b"1")
            assert producer.flush(60) == 0
            del producer
            wait_for(lambda: any(each["data"]["methodName"] == "kafka.Produce" for each in feed.events()), "the event")

        broker.pause()
        with pytest.raises(KafkaException):
            broker.admin().list_topics(timeout=1)
        broker.resume()
        broker.restart()
        assert "orders" in broker.admin().list_topics(timeout=60).topics
    assert containers() == []
