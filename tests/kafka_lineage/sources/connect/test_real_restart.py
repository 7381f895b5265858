"""A real worker that restarts lists no connectors until it has read its topics."""

import contextlib
import json

import httpx
import pytest
from confluent_kafka import Producer

from demo import scenario
from demo.local import java
from demo.local.connect import answers
from demo.local.process import wait_for
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.connect.collector import ConnectCollector
from tests.support.rest import Polling

pytestmark = pytest.mark.broker


@pytest.mark.long
def test_a_restart_deletes_no_connector_and_a_deletion_does(start_broker, start_connect):
    broker = start_broker()
    worker = start_connect(broker, classpath=[java.build("demo") / "kafka-lineage-demo.jar"])
    worker.put_connector("archive", scenario.CONNECTORS[scenario.SINK.name])
    # So many stored offsets keep it starting for long after its REST API has opened.
    producer = Producer(broker.admin_config() | {"queue.buffering.max.messages": 0})
    for number in range(300_000):
        producer.produce(f"{worker.group}-offsets", b'{"at":1}', json.dumps(["old", {"file": number % 999}]))
    assert producer.flush(60) == 0
    listings = []
    with Polling(ConnectCollector(worker.url, timeout=0.3)) as polling:

        def poll():
            with contextlib.suppress(PollFailed):
                polling.poll()
            return list(polling.current("connector"))

        def has_started():
            with contextlib.suppress(httpx.HTTPError):
                listings.append(httpx.get(f"{worker.url}/connectors", trust_env=False).text)
            assert poll() == ["archive"]
            return '["archive"]' in listings and answers(f"{worker.url}/health")

        wait_for(poll, "the connector")
        worker.stop()
        worker.launch()
        wait_for(has_started, "the worker", interval=0.05)
        assert "[]" in listings
        url = f"{worker.url}/connectors/archive"
        wait_for(lambda: httpx.delete(url, timeout=100, trust_env=False).is_success, "the deletion")
        wait_for(lambda: not poll(), "the connector to go")
