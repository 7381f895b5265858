"""The commands that `retire` prints, run by Kafka's own tools."""

import json
import shlex
import subprocess
import sys

import pytest
from confluent_kafka import Producer

from demo.local import java
from demo.local.process import wait_for
from tests.support.rights import DESCRIBE_ALL, grant

pytestmark = [pytest.mark.cluster, pytest.mark.broker]

TOOLS = {"kafka-acls": "org.apache.kafka.tools.AclCommand", "kafka-topics": "org.apache.kafka.tools.TopicCommand"}


def test_the_plan_denies_undoes_and_deletes_its_own_topic_only(start_broker):
    supers = {"super.users": "User:broker;User:admin;User:ops"}
    broker = start_broker(users=dict.fromkeys(["ops", "till", "lineage"], "secret"), authorizer=True, properties=supers)
    broker.create_topics("orders.v1", "orders-v1")
    grant(broker, "lineage", DESCRIBE_ALL)
    grant(broker, "till", [("Write", "topic", "orders.v1")])

    def retire():
        source = [f"kafka://{broker.bootstrap}", "--command-config", broker.command_config("lineage")]
        command = [sys.executable, "-m", "kafka_lineage", "retire", "orders.v1", *source, "--format", "json"]
        return json.loads(subprocess.check_output(command))

    def run(line):
        tool, *words = shlex.split(line.replace("$BOOTSTRAP", broker.bootstrap))
        subprocess.run(
            java.java_command(TOOLS[tool], *words, "--command-config", broker.command_config("ops")), check=True
        )

    def may_write():
        errors, producer = [], Producer(broker.client_config("till"))
        producer.produce(
            "orders.v1", b"{}", timestamp=1_700_000_000_000, on_delivery=lambda error, _: errors.append(error)
        )
        producer.flush(30)
        return errors[0] is None

    assert may_write()
    answer = retire()
    assert answer["newest_record"].startswith("2023-11-14T22:13:20")
    plan = {step["name"]: step["commands"] for step in answer["plan"]}
    run(*plan["deny"])
    wait_for(lambda: not may_write(), "the denial")
    assert retire()["denied_since"]
    run(*plan["undo"])
    wait_for(may_write, "the denial to be undone")
    run(plan["delete"][0])
    admin = broker.admin()
    wait_for(lambda: "orders.v1" not in admin.list_topics(timeout=30).topics, "the deletion")
    assert "orders-v1" in admin.list_topics(timeout=30).topics
