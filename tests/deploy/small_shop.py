"""The least traffic that shows a whole path at work: a writer, a reader in a group, and a refusal."""

import contextlib

from confluent_kafka import Consumer, KafkaError, Producer

from demo.local.process import wait_for
from demo.scenario import AUDIT_TOPIC
from testbed.pipeline import Pipeline
from tests.support.rights import grant

USERS = {name: f"{name}-secret" for name in ("lineage", "shop", "billing", "intern")}


def trade(broker):
    broker.create_topics("orders")
    grant(broker, "shop", [("Write", "topic", "orders")])
    grant(broker, "billing", [("Read", "topic", "orders"), ("Read", "group", "billing")])
    grant(broker, "intern", [("Describe", "topic", "orders")])
    assert (_send(broker, "shop"), _send(broker, "intern")) == (None, KafkaError.TOPIC_AUTHORIZATION_FAILED)
    options = {"group.id": "billing", "auto.offset.reset": "earliest"}
    with contextlib.closing(Consumer(broker.client_config("billing") | options)) as consumer:
        consumer.subscribe(["orders"])
        wait_for(lambda: (message := consumer.poll(0.5)) is not None and not message.error(), "the order", 60)
        consumer.commit(asynchronous=False)


def _send(broker, user):
    errors = []
    producer = Producer(broker.client_config(user))
    producer.produce("orders", b"1", on_delivery=lambda error, _: errors.append(error and error.code()))
    assert producer.flush(60) == 0
    return errors[0]


def check_whole_path(broker, folder, **settings):
    """From the plugin, through a forwarder, an aggregator and an API that sign in as `settings` say, to answers."""
    trade(broker)
    wait_for(lambda: AUDIT_TOPIC in broker.admin().list_topics(timeout=60).topics, "the audit topic", 60, 0.5)
    with Pipeline(broker, folder, audit_topics=[AUDIT_TOPIC], partitions=1, poll_interval="2s", **settings) as pipeline:
        *_, api = [pipeline.start(role) for role in ("forwarder", "aggregator", "api")]
        pipeline.wait(api.passes, 60)

        def answers():
            graph = api.get("/api/v1/graph", include="denied").json()
            names = {node["id"]: node["name"] for node in graph["nodes"]}
            return {
                "evidence": {
                    (names[edge["source"]], names[edge["target"]]): sorted({"seen", "denied"} & set(edge["evidence"]))
                    for edge in graph["edges"]
                },
                "coverage": [(each["readers"], each["writers"]) for each in graph["coverage"]],
                "sources": {(each["kind"], each["state"]) for each in api.get("/api/v1/status").json()["sources"]},
            }

        expected = {
            "evidence": {
                ("shop", "orders"): ["seen"],
                ("orders", "billing"): ["seen"],
                ("intern", "orders"): ["denied"],
            },
            "coverage": [("all", "all")],
            "sources": {("audit", "ok"), ("collector", "ok")},
        }
        pipeline.wait(lambda: answers() == expected, 40, lambda: f"the answers are {answers()}")
        refused = {row["principal"] for row in api.get("/api/v1/reports/denied", include="internal").json()["rows"]}
        assert refused & {"User:intern", "User:lineage"} == {"User:intern"}
