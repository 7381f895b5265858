import json
import time

import pytest
from fastapi.testclient import TestClient

from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service
from tests.support.traces import START, checkout_trace, event_id

FLINK = "/api/v1/flink"
GUARDED = [
    "/records",
    "/state",
    "/hot-keys",
    *(f"/records/{event_id(9)}{end}" for end in ("", "/backward", "/forward", "/window")),
]


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in checkout_trace()))
    return path


def serving(*files, **settings):
    service = Service(
        MemoryStore(), Settings.load(**settings), set_aside={"flink-trace": [*files]}, clock=lambda: START + 1000
    )
    return TestClient(create_app(service), base_url="http://localhost")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_a_traced_job_is_a_node_whose_id_opens_it(trace):
    with serving(trace_folder=trace.parent) as client:
        [node] = wait_for(lambda: client.get("/api/v1/graph").json()["nodes"])
        graph = client.get(f"{FLINK}/operators", params={"job": node["id"]}).json()
        state = client.get(f"{FLINK}/state", params={"job": "checkout", "key": "ann"}).json()
    assert (node["type"], node["name"], graph["view"], len(graph["operators"])) == ("flink-job", "checkout", "trace", 4)
    assert [(event["before"], event["value"]) for event in state["events"]] == [(None, 20), (20, 65)]


def test_values_and_keys_need_the_records_token_and_counts_do_not(trace):
    asked = {"job": "checkout", "key": "ann"}
    with serving(trace, records_token="s3cret") as client:
        for path in GUARDED:
            tried = [
                client.get(FLINK + path, params=asked, headers={"X-Records-Token": t}) for t in ("", "no", "s3cret")
            ]
            assert [reply.status_code for reply in tried] == [403, 403, 200], path
        for path in ("/jobs", "/operators", "/slow-operators"):
            reply = client.get(FLINK + path, params=asked)
            assert (reply.status_code, "ann" in reply.text) == (200, False)
        paths = [path for path in client.get("/openapi.json").json()["paths"] if path.startswith(FLINK)]
        assert len(paths) == len(GUARDED) + 3


def test_bad_questions_name_their_cause(trace):
    cases = [
        ("/records?job=other", 404, "other"),
        ("/operators?job=other", 404, "other"),
        ("/operators?job=checkout&view=flink", 404, "--flink"),
        ("/hot-keys?job=checkout&run=r9", 404, "r9"),
        (f"/records/{event_id(99)}/backward", 404, "retention"),
        ("/records/ffffffffffffffff", 400, "hexadecimal"),
        ("/records?job=checkout&from=soon", 400, "soon"),
        ("/records?job=", 400, "topic"),
        ("/records?job=&topic=orders&offset=-1", 400, "offset"),
        ("/records?job=checkout&limit=0", 400, "limit"),
    ]
    with serving(trace) as client:
        for path, status, cause in cases:
            reply = client.get(FLINK + path)
            assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text


def test_traces_outlast_a_restart_with_a_data_folder(trace, tmp_path):
    with serving(trace, data_dir=tmp_path / "data") as client:
        assert client.get(f"{FLINK}/jobs").json()["jobs"]
    with serving(data_dir=tmp_path / "data") as client:
        assert client.get(f"{FLINK}/records/{event_id(10)}").json()["value"] == {"total": 65}


def test_a_trace_of_a_later_release_is_reported_and_not_skipped(trace):
    trace.write_text('{"v":2,"kind":"job","run":"r"}\n')
    with serving(trace_folder=trace.parent) as client:
        [warning] = wait_for(lambda: client.get(f"{FLINK}/jobs").json()["warnings"])
    assert "upgrade" in warning
