"""The fraud example on a real Flink and a real broker, tracing to a topic; and its recording."""

import json

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from demo.flink import ALERTS_TOPIC, GROUP, PAYMENTS_TOPIC
from demo.flink.install import fraud_command, pyflink_variables
from demo.local.process import ROOT, Process, free_port, wait_until_ready
from tests.support.flink import Trace, read_lines

TRACES_TOPIC = "fraud-traces"


def payments_behind(trace, card):
    """The payments that an alert leads back to, or None while some of the way has not arrived."""
    for sink in trace.find("sink"):
        sources, gaps = trace.walk_back(sink)
        if json.loads(sink["value"])["card"] == card and not gaps:
            return {payment["id"]: payment for payment in (json.loads(source["value"]) for source in sources)}
    return None


def check_the_wrong_alert(trace):
    payments = payments_behind(trace, "card-7")
    assert [(name, p["till"], p["amount"]) for name, p in payments.items() if p["amount"] > 60] == [
        ("pay-0041", "till-9", 4250)
    ]
    assert {(payment["card"], payment["cvc"]) for payment in payments.values()} == {("card-7", "***")}


def test_the_recording_leads_from_the_wrong_alert_to_the_planted_payment():
    check_the_wrong_alert(Trace(read_lines(ROOT / "examples/flink/trace")))


@pytest.mark.long
@pytest.mark.flink
@pytest.mark.broker
def test_the_running_job_does_too(broker, tmp_path):
    broker.create_topics(PAYMENTS_TOPIC, ALERTS_TOPIC, TRACES_TOPIC)
    command = fraud_command(broker.bootstrap, f"kafka://{broker.bootstrap}/{TRACES_TOPIC}", free_port())
    consumer = Consumer({**broker.client_config(), "group.id": "fraud-test"})
    lines = {PAYMENTS_TOPIC: [], ALERTS_TOPIC: [], TRACES_TOPIC: []}
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING) for topic in lines])

    def alerts_are_traced():
        for message in consumer.consume(100, 0.5):
            lines[message.topic()] += map(json.loads, message.value().splitlines())
        return len(lines[ALERTS_TOPIC]) >= 2 and payments_behind(Trace(lines[TRACES_TOPIC]), "card-7")

    job = Process("the fraud job", command, tmp_path / "flink.log", env=pyflink_variables())
    try:
        wait_until_ready(job.name, alerts_are_traced, lambda: job.running, job.output)
    finally:
        job.stop()
        consumer.close()
    assert [alert["card"] for alert in lines[ALERTS_TOPIC]] == ["card-3", "card-7"]
    trace = Trace(lines[TRACES_TOPIC])
    assert ("format", ALERTS_TOPIC, None) in {(a, b.removesuffix(": Writer"), tag) for a, b, tag in trace.edges()}
    check_the_wrong_alert(trace)
    topics = {
        (line["type"], line["topic"], line["servers"], line.get("group_id"))
        for line in trace.lines
        if line["kind"] == "operator" and "topic" in line
    }
    assert topics == {
        ("source", PAYMENTS_TOPIC, broker.bootstrap, GROUP),
        ("sink", ALERTS_TOPIC, broker.bootstrap, None),
    }
    offsets = {json.loads(source["value"])["id"]: source["offset"] for source in trace.find("source")}
    assert offsets["pay-0041"] == [payment["id"] for payment in lines[PAYMENTS_TOPIC]].index("pay-0041")
    assert {(event["topic"], event.get("partition")) for event in trace.events.values() if "topic" in event} == {
        (PAYMENTS_TOPIC, 0),
        (ALERTS_TOPIC, None),
    }
