import base64
import contextlib
from urllib.parse import unquote

import pytest

from kafka_lineage.config import Config
from kafka_lineage.polling.collectors import configured_collectors
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.connect.collector import TOPIC_REQUESTS, ConnectCollector
from tests.support.rest import Polling, RestServer

NOT_FOUND = 404, {"error_code": 404, "message": "not found"}


class Connect:
    """Answers as a worker does. `faults` holds other answers, by the end of their path."""

    def __init__(self, names, expands=True):
        self.configs = {name: {"connector.class": "FileStreamSink", "topics": "orders"} for name in names}
        self.expands = expands
        self.faults = {}
        self.tasks = [{"id": 0, "state": "RUNNING", "worker_id": "w:8083"}]

    def entry(self, name):
        return {
            "info": {"name": name, "config": self.configs[name], "tasks": [], "type": "sink"},
            "status": {"name": name, "connector": {"state": "RUNNING"}, "tasks": self.tasks, "type": "sink"},
        }

    def __call__(self, path, _):
        for end, fault in self.faults.items():
            if path.endswith(end):
                return fault() if callable(fault) else fault
        match [unquote(part) for part in path.partition("?")[0].split("/")[2:]]:
            case [] if self.expands and "expand" in path:
                return {name: self.entry(name) for name in self.configs}
            case []:
                return list(self.configs)
            case [name, *_] if name not in self.configs:
                return NOT_FOUND
            case [name, "topics"]:
                return {name: {"topics": ["orders"]}}
            case [name, "status"]:
                return self.entry(name)["status"]
            case [name]:
                return self.entry(name)["info"]


@contextlib.contextmanager
def watching(connect, user="", **options):
    with (
        RestServer(connect) as server,
        Polling(ConnectCollector(server.url.replace("//", f"//{user}"), **options)) as polling,
    ):
        yield server, polling


@pytest.mark.parametrize("expands", [True, False])
def test_a_deleted_connector_is_gone_after_one_poll(expands):
    connect = Connect(["a/b c?", "gone"], expands)
    with watching(connect) as (_, polling):
        polling.poll()
        assert polling.current("connector-topics") == {"a/b c?": ["orders"], "gone": ["orders"]}
        del connect.configs["gone"]
        assert {(fact.key.subject, fact.value) for fact in polling.poll()} == {("gone", None)}
        assert polling.poll() == []


def test_500_connectors_cost_a_fixed_number_of_requests():
    with watching(Connect(map(str, range(500)))) as (server, polling):
        while len(polling.current("connector-topics")) < 500:
            polling.poll()
        server.requests.clear()
        assert [polling.poll() for _ in range(3)] == [[], [], []]
        assert 3 < len(server.requests) <= 3 * (1 + TOPIC_REQUESTS)


@pytest.mark.parametrize("reply", [(500, {}), (401, {}), b"<html>", b"", {"error_code": 409, "message": "rebalance"}])
def test_a_failed_poll_deletes_nothing(reply):
    connect = Connect(["a"])
    with watching(connect) as (_, polling):
        polling.poll()
        connect.faults["expand=status"] = reply
        with pytest.raises(PollFailed):
            polling.poll()


def test_a_connector_that_only_the_expanded_list_leaves_out_stays():
    connect = Connect(["a"])
    with watching(connect) as (_, polling):
        polling.poll()
        connect.faults |= {"expand=status": {}, "/a/status": NOT_FOUND}
        assert polling.poll() == []
        connect.faults["/a"] = 500, {}
        assert polling.poll() == []
        assert list(polling.warnings) == ["connector-unreadable"]


def test_a_slow_server_fails_the_poll_but_slow_topics_do_not():
    connect = Connect(["a", "b"])
    with watching(connect) as (server, polling):
        polling.poll()
        connect.faults["/topics"] = server.released.wait
        del connect.configs["b"]
        polling.poll()
        assert list(polling.current("connector")) == ["a"]
    with watching(connect, timeout=0.05) as (server, polling):
        connect.faults["expand=status"] = server.released.wait
        with pytest.raises(PollFailed, match="did not answer"):
            polling.poll()


def test_one_that_vanishes_and_topic_tracking_that_is_off():
    connect = Connect(["a", "b", "vanished"], expands=False)
    connect.faults = {"/vanished": NOT_FOUND, "/topics": (403, {"message": "Topic tracking is disabled."})}
    with watching(connect) as (_, polling):
        polling.poll()
        assert sorted(polling.current("connector")) == ["a", "b"]
        assert ["topic.tracking.enable" in warning for warning in polling.warnings.values()] == [True]


def test_credentials_are_sent_and_never_kept():
    connect = Connect(["a"])
    connect.configs["a"]["odd.key"] = "CANARY"
    connect.tasks = [{"id": 0, "state": "FAILED", "trace": "Refused: CANARY is wrong\n\tat somewhere"}]
    with watching(connect, user="me:CANARY@") as (server, polling):
        polling.poll()
        assert server.headers[0]["Authorization"] == f"Basic {base64.b64encode(b'me:CANARY').decode()}"
        assert polling.current("connector-state")["a"]["error"] == "Refused: [hidden] is wrong"
        assert "CANARY" not in repr(list(polling.facts))


def test_a_starting_worker_deletes_nothing_and_is_no_empty_cluster():
    connect = Connect(["a", "b"])
    with watching(connect) as (_, polling):
        polling.poll()
        connect.faults = {"expand=status": {"a": connect.entry("a")}, "/b": (500, {})}
        assert polling.poll() == []
    connect.faults = {"expand=status": {}, "-check": (500, {"message": "Request timed out"})}
    with watching(connect) as (_, polling), pytest.raises(PollFailed, match="may still be starting"):
        polling.poll()


def test_between_changes_a_poll_asks_only_for_names(monkeypatch):
    monkeypatch.setattr("kafka_lineage.sources.connect.collector.TOPICS_WAIT", 60)
    connect = Connect(["a", "b"])
    with watching(connect, interval=10) as (server, polling):
        polling.poll()
        polling.poll()
        server.requests.clear()
        assert [polling.poll() for _ in range(5)] == [[]] * 5
        assert server.requests == ["/connectors"] * 5
        connect.configs.clear()
        polling.poll()
        assert polling.current("connector") == {}


@pytest.mark.parametrize(("given", "interval"), [({}, 1), ({"poll_interval": "30s"}, 30)])
def test_the_users_interval_wins(given, interval):
    [collector] = configured_collectors(Settings.load(connect=["http://127.0.0.1:1"], **given), Config())
    assert collector.interval == interval


@pytest.mark.parametrize(
    ("status", "retry_after", "requests"),
    [(429, None, 1), (429, "60", 1), (503, "Fri, 01 Jan 2100 00:00:00 GMT", 1), (429, "0", 2), (503, None, 2)],
)
def test_a_server_that_asks_for_a_pause_gets_one(status, retry_after, requests):
    with watching(lambda *_: (status, {})) as (server, polling):
        server.reply_headers = {"Retry-After": retry_after} if retry_after else {}
        for _ in range(2):
            with pytest.raises(PollFailed):
                polling.poll()
        assert len(server.requests) == requests
