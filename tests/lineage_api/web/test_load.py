"""Many and heavy requests at once. Work is held until the test lets it go, so nothing here depends on speed."""

import gzip
import json
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kafka_lineage
from demo.local.process import wait_for
from kafka_lineage.cancelling import Cancelled
from kafka_lineage.errors import LineageError
from kafka_lineage.loading import remote
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.traces import database as trace_database
from kafka_lineage.traces import questions as trace_questions
from lineage_api.web import intake, question_queue, replies
from lineage_api.web.routes import openlineage
from testbed.openlineage import NOON, event, facts_from
from testbed.traffic import facts_of, shop

OVERVIEW = "/api/v1/overview"


class Held:
    """Makes a function wait at its start until `release` is set, and keeps how each call ended."""

    def __init__(self, monkeypatch, owner, name):
        self.release, self.begun, self.ended = threading.Event(), 0, []
        real = getattr(owner, name)

        def held(*arguments, **options):
            self.begun += 1
            assert self.release.wait(30)
            try:
                result = real(*arguments, **options)
            except BaseException as error:
                self.ended.append(type(error))
                raise
            self.ended.append(None)
            return result

        monkeypatch.setattr(owner, name, held)

    def wait_until_begun(self, count=1):
        wait_for(lambda: self.begun == count, "the work to begin")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(40) as threads:
        yield threads


@pytest.fixture
def overview(monkeypatch):
    return Held(monkeypatch, Lineage, "overview")


def wait_for_open(client, count, about="graph"):
    line = f'lineage_open_questions{{about="{about}"}} {count}.0'
    wait_for(lambda: line in client.get("/metrics").text, line)


def leaving_client(client, path):
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return connection


def test_equal_questions_share_work_and_different_ones_do_not(served, pool, overview):
    client = served()
    first = pool.submit(client.get, OVERVIEW)
    overview.wait_until_begun()
    equal = [pool.submit(client.get, OVERVIEW) for _ in range(30)]
    other = pool.submit(client.get, f"{OVERVIEW}?at=30s")
    wait_for_open(client, 32)
    overview.release.set()
    assert {each.result().content for each in equal} == {first.result().raise_for_status().content}
    assert other.result().json()["at"] != first.result().json()["at"]
    assert overview.begun == 3


def test_no_answer_is_older_than_its_request(served, pool, monkeypatch):
    client = served(clock=lambda: NOON)
    client.post("/api/v1/lineage", json=event(inputs=["a"], job="early")).raise_for_status()
    real, worked_out, release = Lineage.impact, threading.Event(), threading.Event()

    def slow_to_return(*arguments, **options):
        answer = real(*arguments, **options)
        worked_out.set()
        assert release.wait(30)
        return answer

    monkeypatch.setattr(Lineage, "impact", slow_to_return)
    gate = "/api/v1/impact?node=dataset:a&fail_if_used=true"
    before = pool.submit(client.get, gate)
    assert worked_out.wait(30)
    client.post("/api/v1/lineage", json=event(inputs=["a"], job="latecomer", run=2)).raise_for_status()
    after = pool.submit(client.get, gate)
    wait_for_open(client, 2, "node")
    release.set()
    assert "latecomer" not in before.result().raise_for_status().text
    assert "latecomer" in after.result().text


def test_all_who_share_a_question_get_its_error(served, pool, overview):
    client = served()
    asked = [pool.submit(client.get, f"{OVERVIEW}?at=soon") for _ in range(5)]
    wait_for_open(client, 5)
    overview.release.set()
    assert {(each.result().status_code, "not a time" in each.result().text) for each in asked} == {(400, True)}


def test_work_for_clients_that_left_is_cancelled_or_never_begun(served, overview):
    client = served()
    with leaving_client(client, OVERVIEW):
        overview.wait_until_begun()
        with leaving_client(client, OVERVIEW):
            wait_for_open(client, 2)
    wait_for_open(client, 0)
    overview.release.set()
    assert client.get(OVERVIEW).status_code == 200
    assert overview.ended == [Cancelled, None]


def test_a_search_of_traces_is_cancelled_too(served, monkeypatch):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    monkeypatch.setattr(trace_questions, "search", lambda database, _: database.execute(endless).fetchone())
    monkeypatch.setattr(trace_database, "QUESTION_SECONDS", 600)
    search, client = Held(monkeypatch, trace_questions, "search"), served()
    search.release.set()
    with leaving_client(client, "/api/v1/flink/records?job=etl&value=x"):
        search.wait_until_begun()
    wait_for(lambda: search.ended == [sqlite3.OperationalError], "the query to be interrupted")


def test_one_that_leaves_does_not_cancel_a_shared_answer(served, pool, overview):
    client = served()
    pool.submit(client.get, OVERVIEW)
    overview.wait_until_begun()
    with leaving_client(client, OVERVIEW):
        wait_for_open(client, 2)
        stays = pool.submit(client.get, OVERVIEW)
        wait_for_open(client, 3)
    wait_for_open(client, 2)
    overview.release.set()
    assert stays.result().status_code == 200
    assert overview.ended == [None, None]


def test_overload_is_refused_while_health_and_questions_about_a_node_are_answered(served, pool, overview, monkeypatch):
    monkeypatch.setattr(question_queue, "LONGEST_WAIT", 600)
    client = served()
    taken = []
    for number in range(1, 19):
        taken.append(pool.submit(client.get, f"{OVERVIEW}?at={number}s"))
        wait_for_open(client, number)
    overview.wait_until_begun(2)
    refused = client.get(OVERVIEW)
    assert (refused.status_code, refused.headers["retry-after"], overview.begun) == (503, "5", 2)
    for path in ("/healthz", "/api/v1/nodes?q=orders", "/api/v1/impact?node=topic:orders&fail_if_used=true"):
        assert client.get(path).status_code == 200
    taken.append(pool.submit(client.get, f"{OVERVIEW}?at=18s"))
    wait_for_open(client, 19)
    overview.release.set()
    assert {each.result().status_code for each in taken} == {200}


def test_a_short_queue_that_does_not_move_refuses_too(served, pool, overview, monkeypatch):
    client = served()
    taken = [pool.submit(client.get, f"{OVERVIEW}?at={number}s") for number in (1, 2, 3)]
    wait_for_open(client, 3)
    monkeypatch.setattr(question_queue, "LONGEST_WAIT", 0)
    assert client.get(OVERVIEW).status_code == 503
    overview.release.set()
    assert {each.result().status_code for each in taken} == {200}


@pytest.mark.parametrize("refusals", [2, 1000])
def test_our_client_comes_back_when_it_is_told_to_but_not_for_ever(served, monkeypatch, refusals):
    real, pauses = question_queue.QuestionQueue._enqueue, []

    def enqueue(queue, *arguments):
        queue._waiting_limit = int(len(pauses) >= refusals)
        return real(queue, *arguments)

    monkeypatch.setattr(question_queue.QuestionQueue, "_enqueue", enqueue)
    monkeypatch.setattr(remote, "sleep", pauses.append)
    lineage = kafka_lineage.load(str(served().base_url))
    if refusals == 2:
        assert lineage.graph()["nodes"]
        assert len(pauses) == 2
    else:
        with pytest.raises(LineageError, match="busy"):
            lineage.graph()
        assert remote.BUSY_SECONDS - 7.5 <= sum(pauses) <= remote.BUSY_SECONDS
    assert all(5 <= pause <= 7.5 for pause in pauses)


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_an_answer_in_chunks_arrives_whole_and_is_gzipped_once(api, monkeypatch, encoding):
    plain = api().get("/api/v1/graph").content
    monkeypatch.setattr(replies, "_CHUNK", 100)
    monkeypatch.setattr(replies, "SMALLEST", 100)
    reply = api(peer="192.0.2.1").get("/api/v1/graph", headers={"Accept-Encoding": encoding})
    assert (reply.content, reply.headers.get("content-encoding", "identity")) == (plain, encoding)
    assert int(reply.headers["content-length"]) == reply.num_bytes_downloaded


WIDE = event(inputs=[f"table{number}" for number in range(3000)])
MANY = [event(inputs=[f"table{number}"], job=f"job{number}", run=number + 1) for number in range(1000)]


@pytest.mark.parametrize(("path", "sent"), [("", WIDE), ("/batch", MANY)], ids=["event", "batch"])
@pytest.mark.parametrize("step", ["gunzip", "parse_event", "facts_of"])
def test_a_large_openlineage_body_holds_up_no_other_request(served, pool, monkeypatch, path, sent, step):
    class Store(MemoryStore):
        async def accept(self, records, facts):
            assert len(facts) <= 2000
            await super().accept(records, facts)

    store = Store(facts_of(shop()))
    expected = {fact.key for fact in [*store.facts, *facts_from(sent if path else [sent])]}
    client = served(store=store, clock=lambda: NOON)
    held = Held(monkeypatch, intake if step == "facts_of" else openlineage, step)
    if step == "gunzip":
        monkeypatch.setattr(openlineage, "SMALL", 0)
    body, headers = gzip.compress(json.dumps(sent).encode()), {"Content-Encoding": "gzip"}
    posted = pool.submit(client.post, f"/api/v1/lineage{path}", content=body, headers=headers)
    held.wait_until_begun()
    assert client.get("/healthz").status_code == 200
    held.release.set()
    assert posted.result().status_code == 200
    assert {fact.key for fact in store.facts if fact.key[0] != "event-feed"} == expected
