"""Today's code opens whole what release 0.1.0 stored."""

import gzip
import json

import pytest

from tests.compatibility import cluster, recorded, stored
from tests.compatibility.product import run


@pytest.mark.parametrize("name", stored.SAMPLES)
def test_sample_gives_the_recorded_answers(name, tmp_path):
    recorded.check(name, stored.SAMPLES[name](tmp_path))


def test_an_export_loses_no_fact():
    status, again, _ = run("export", "stored/export.jsonl.gz")
    original = gzip.decompress((stored.STORED / "export.jsonl.gz").read_bytes())
    assert status == 0
    old, new = ([json.loads(line) for line in text.splitlines()[1:]] for text in (original, again))
    assert list(recorded.differences(old, new)) == []


def _orders_written(api):
    graph = stored.graph(api)
    [writer] = [node["id"] for node in graph["nodes"] if "User:storefront" in node["principals"]]
    [edge] = [e for e in graph["edges"] if e["source"] == writer]
    return edge["requests"]


@pytest.mark.broker
@pytest.mark.parametrize(
    "rewound", [False, pytest.param(True, marks=pytest.mark.long)], ids=["in-place", "all-read-again"]
)
def test_an_upgraded_cluster_counts_each_event_once(start_broker, tmp_path, rewound):
    broker, dump = start_broker(), cluster.load()
    with cluster.upgraded(broker, tmp_path, rewound=rewound) as today:
        recorded.check("stored-cluster", today.answers())
        # Two were merged, one waited for the aggregator and one for the forwarder.
        assert _orders_written(today.services["api"]) == 4
        cluster.send_events(broker, 40)
        assert _orders_written(today.api()) == 5

        assert "Rebuilding" not in today.services["aggregator"].log()
        assert set(cluster.committed(broker)) == set(dump["groups"])
        admin = broker.admin()
        assert set(admin.list_topics(timeout=30).topics) == {*dump["topics"], "__consumer_offsets"}
        status, letters, _ = run("dead-letters", "--bootstrap-server", broker.bootstrap, "--format", "json")
        assert status == 0
        assert "not an event" in letters
