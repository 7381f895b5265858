"""Counts stay exact whatever happens to a service."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from kafka_lineage.facts import Action
from testbed.audit_load import Load, send_all
from testbed.pipeline import flows

pytestmark = pytest.mark.broker


def test_kills_in_mid_stream_and_a_deleted_rocksdb_lose_and_double_nothing(pipeline):
    load = Load(100)
    # With repeats held for an hour, the kill is sure to come after new flows and before their commit.
    forwarder = pipeline.start("forwarder", fold_interval="1h", session_timeout="10s")
    aggregator = pipeline.start("aggregator")
    pipeline.send(load.events(30_000))
    pipeline.wait(lambda: flows(pipeline.stored()).keys() == load.truth.keys())
    assert flows(pipeline.stored()).total() < load.truth.total()
    forwarder.kill()
    aggregator.kill()
    pipeline.send(load.events(10_000))
    pipeline.start("forwarder")
    aggregator.start()
    pipeline.settle()

    assert aggregator.stop() == 0
    shutil.rmtree(aggregator.data)
    pipeline.send(load.events(10_000))
    aggregator.start()
    pipeline.settle()
    assert flows(pipeline.stored()) == load.truth


def test_an_independent_generator_s_truth_comes_through(pipeline, shared, tmp_path):
    log, truth = tmp_path / "audit.jsonl", tmp_path / "truth.json"
    events = os.environ.get("LINEAGE_TEST_EVENTS", "20000")
    tool = shared / "tools/make_audit_log.py"
    subprocess.run([sys.executable, tool, log, "--events", events, "--truth", truth], check=True)
    pipeline.start("forwarder")
    with log.open("rb") as lines:
        send_all(pipeline.producer, pipeline.audit_topic, lines, pipeline.audit_partitions)
    pipeline.producer.flush()
    log.unlink()
    pipeline.start("aggregator")
    expected = Counter({tuple(row[:3]): row[3] for row in json.loads(truth.read_text())})
    pipeline.wait(lambda: flows(pipeline.stored()) == expected, pause=1)
    assert not pipeline.stored().activities(Action.SKIPPED)
