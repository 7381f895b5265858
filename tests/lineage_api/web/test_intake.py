import asyncio
import gzip
import json
import shutil

import pytest
from fastapi.testclient import TestClient

from kafka_lineage.settings import Settings
from kafka_lineage.sources.openlineage import EVENT_LIMIT
from kafka_lineage.stores.base import StoreUnavailable
from kafka_lineage.stores.directory import DirectoryStore
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.intake import Intake
from lineage_api.web.service import Service
from testbed.openlineage import NOON, dataset, event, named_edges, parsed, run_id

PATH = "/api/v1/lineage"
GZIP = {"Content-Encoding": "gzip"}
BODY = json.dumps(event("START", ["a"], ["b"]), indent=1).encode()


class RecordingStore(MemoryStore):
    def __init__(self):
        super().__init__()
        self.writes, self.refusal = [], None

    async def accept(self, records, facts):
        await asyncio.sleep(0)
        if self.refusal:
            raise StoreUnavailable(self.refusal)
        self.writes.append(list(records))
        await super().accept(records, facts)


def serving(store):
    service = Service(store, Settings.load(), clock=lambda: NOON)
    return TestClient(create_app(service), base_url="http://localhost")


@pytest.fixture
def store():
    return RecordingStore()


@pytest.fixture
def client(store):
    with serving(store) as started:
        yield started


def edges(client):
    return named_edges(client.get("/api/v1/graph").json())


@pytest.mark.parametrize(
    "sent",
    [
        {"content": BODY},
        {"content": gzip.compress(BODY), "headers": GZIP},
        {"content": iter([gzip.compress(BODY[:9]), gzip.compress(BODY[9:])]), "headers": GZIP},
    ],
    ids=["plain", "gzip", "chunked"],
)
def test_the_body_is_stored_unchanged_under_its_run_id(client, store, sent):
    assert client.post(PATH, **sent).status_code == 200
    assert store.writes == [[("open-lineage-topic", run_id(1).encode(), BODY)]]
    assert edges(client) == {("a", "etl"), ("etl", "b")}


def test_job_and_dataset_events_are_taken(client, store):
    described = {"eventTime": event()["eventTime"], "producer": "urn:x", "dataset": dataset("t", "s3://b")}
    for each in (event(run=None, inputs=["a"]), described):
        assert client.post(PATH, json=each).status_code == 200
    assert [key for [(_, key, _)] in store.writes] == [b"job:batch/etl", b"dataset:s3://b/t"]


def test_a_batch_keeps_its_sound_events_and_lists_the_others(client):
    reply = client.post(f"{PATH}/batch", json=[event(inputs=["a"]), event() | {"run": {"runId": "7"}}, 5]).json()
    assert (reply["status"], reply["summary"]["successful"], reply["summary"]["failed"]) == ("partial_success", 1, 2)
    assert reply["failed_events"][0] == {"index": 1, "reason": "`run.runId` is not a UUID", "retriable": False}
    assert edges(client) == {("a", "etl")}


def test_bad_requests_are_refused_by_their_cause_and_store_nothing(client, store):
    refused = [
        (PATH, {"json": event() | {"eventTime": "soon"}}, 400, "eventTime"),
        (PATH, {"content": b"{"}, 400, "JSON"),
        (PATH, {"content": BODY, "headers": GZIP}, 400, "gzip"),
        (PATH, {"content": gzip.compress(BODY)[:-9], "headers": GZIP}, 400, "cut short"),
        (PATH, {"content": BODY, "headers": {"Content-Encoding": "br"}}, 415, "gzip"),
        (PATH, {"content": b" " * (EVENT_LIMIT + 1)}, 413, "larger"),
        (PATH, {"content": gzip.compress(b" " * 2**20) * 90, "headers": GZIP}, 413, "unpacked"),
        (f"{PATH}/batch", {"json": event()}, 400, "array"),
        (f"{PATH}/batch", {"json": [{}]}, 400, "eventTime"),
        (f"{PATH}/batch", {"json": [{}] * 5001}, 413, "5,000"),
    ]
    for path, sent, status, cause in refused:
        reply = client.post(path, **sent)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    assert not store.writes


@pytest.mark.parametrize(("refusal", "status"), [("Kafka is down", 503), ("Broker: Message size too large", 413)])
def test_a_write_that_fails_is_not_answered_with_success(client, store, refusal, status):
    store.refusal = refusal
    assert client.post(PATH, content=BODY).status_code == status
    store.refusal = None
    assert client.post(PATH, content=BODY).status_code == 200


def test_requests_that_come_together_share_one_write(store):
    async def post_all():
        intake = Intake(store, "events")
        await asyncio.gather(*(intake.accept([(b"", each)]) for each in parsed(event(run=n) for n in range(20))))

    asyncio.run(post_all())
    assert [len(records) for records in store.writes] == [20]
    assert len(store.facts.statements("ol-runs")[0].versions) == 20


def test_with_no_broker_the_reply_waits_for_the_disk(tmp_path):
    with serving(DirectoryStore(tmp_path / "live")) as client:
        assert client.post(PATH, content=BODY).status_code == 200
        shutil.copytree(tmp_path / "live", tmp_path / "as-if-killed")
    with serving(DirectoryStore(tmp_path / "as-if-killed")) as client:
        assert edges(client) == {("a", "etl"), ("etl", "b")}
