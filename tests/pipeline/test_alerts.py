"""Alerts through a real broker, with two API processes. LINEAGE_TEST_OUTAGE sets the receiver's outage in seconds."""

import os
import time

import pytest

from kafka_lineage.clock import now
from kafka_lineage.times import HOUR
from testbed.audit_load import event
from tests.support.receiver import Receiver

pytestmark = pytest.mark.broker


def test_nothing_is_lost_or_sent_twice_through_an_outage_and_a_kill(pipeline, tmp_path):
    def reads(name, **options):
        pipeline.send([event(f"User:{name}", name, "FetchConsumer", "customers", **options)])

    def announced(api):
        return api.get("/api/v1/events", kind="flow-added", tag="pii").json()["events"]

    with Receiver() as receiver:
        (config := tmp_path / "lineage.toml").write_text(
            '[[labels]]\nmatch = "topic:customers"\ntags = ["pii"]\n'
            f'[[alerts]]\nname = "pii"\non = ["flow-added"]\ntag = "pii"\nwebhook = "{receiver.url}"\n'
        )
        reads("veteran", at=now() - HOUR)
        pipeline.start("forwarder")
        # Claims to the lease go through it, and two APIs that hear nothing of each other both deliver.
        pipeline.wait(pipeline.start("aggregator").passes)
        apis = [pipeline.start("api", config=config) for _ in range(2)]
        pipeline.wait(lambda: all(api.passes() for api in apis))
        reads("first")
        pipeline.wait(lambda: receiver.events)

        receiver.is_up, outage = False, time.monotonic()
        reads("in-the-outage")
        pipeline.wait(lambda: len(receiver.requests) > 2)
        [leader] = [api for api in apis if "will be sent again" in api.log.read_text()]
        leader.kill()
        reads("after-the-kill")
        [survivor] = [api for api in apis if api is not leader]
        pipeline.wait(lambda: len(announced(survivor)) == 3)
        time.sleep(max(0, outage + int(os.environ.get("LINEAGE_TEST_OUTAGE", "0")) - time.monotonic()))
        receiver.is_up = True
        pipeline.wait(lambda: len(receiver.events) >= 3)
        assert [each["name"] for each in receiver.events] == ["first", "in-the-outage", "after-the-kill"]
        assert receiver.events == announced(survivor)
