"""`serve --bootstrap-server`: one command, three processes."""

import os
import re
import signal
from pathlib import Path

import pytest

from demo.local.process import free_port
from testbed.audit_load import event

pytestmark = pytest.mark.broker


def children(serve):
    return {name: int(pid) for name, pid in re.findall(r"Started the (\w+) as process (\d+)", serve.log.read_text())}


def topics(serve):
    reply = serve.passes() and serve.get("/lineage/topics")
    return {each["topic"]: each["producers"] for each in reply.json()} if reply else {}


def test_it_serves_restarts_a_child_and_stops_cleanly(pipeline):
    # An hour's hold on repeats shows that a new flow does not wait for it.
    serve = pipeline.start("serve", "--bootstrap-server", pipeline.broker.bootstrap, fold_interval="1h")
    pipeline.send([event("User:shop", "shop", "Produce", "orders")])
    pipeline.wait(lambda: topics(serve).get("orders") == ["shop"])

    before = children(serve)
    os.kill(before["api"], signal.SIGKILL)
    pipeline.wait(lambda: children(serve)["api"] != before["api"] and topics(serve).get("orders") == ["shop"])

    assert serve.stop() == 0
    assert not [pid for pid in children(serve).values() if Path(f"/proc/{pid}").exists()]
    assert "Traceback" not in serve.log.read_text()
    assert serve.log.read_text().count(": Stopped") >= 2


def test_a_missing_audit_topic_is_one_line(pipeline):
    done = pipeline.run(
        "serve", "--bootstrap-server", pipeline.broker.bootstrap, audit_topics=["nil"], port=free_port()
    )
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert "The audit topic nil does not exist" in line
