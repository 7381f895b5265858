"""Requests past each limit that the manual states, to a real server under a memory cap."""

import gzip
import json
import resource
import socket
import threading
import uuid
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from demo.local.process import wait_for
from testbed.scaling_inputs.openlineage import run_event, table
from tests.support import capped

MB = 2**20
BOMB = gzip.compress(b" " * 20 * MB) * 90
EVENT, BATCH, LABELS = "/api/v1/lineage", "/api/v1/lineage/batch", "/api/v1/nodes/topic:invoices/labels"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with capped.served(tmp_path_factory.mktemp("server") / "log", "--demo") as client:
        yield client


@pytest.fixture
def connect(server):
    """Opens a connection and sends it some bytes."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, 2048), most))
    with ExitStack() as stack:

        def opened(data):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.base_url.port), 60))
            with suppress(ConnectionError):
                connection.sendall(data)
            return connection

        yield opened
    wait_for(lambda: server.get("/api/v1/overview").is_success, "the connections to be let go")


def head(method, path, *headers):
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def status(connection):
    return int(connection.recv(12, socket.MSG_WAITALL)[9:])


def posted(**changes):
    return json.dumps(run_event("j", [], []) | {"producer": "test", "run": {"runId": str(uuid.uuid4())}} | changes)


@pytest.mark.parametrize(
    ("path", "body", "expected", "cause"),
    [
        pytest.param(EVENT, lambda: posted(notes="x" * 8 * MB), 413, "7 MB", id="event"),
        pytest.param(EVENT, lambda: BOMB, 413, "once unpacked", id="event unpacked"),
        pytest.param(BATCH, lambda: BOMB, 413, "once unpacked", id="batch unpacked"),
        pytest.param(BATCH, lambda: "[" + "0," * 8_000_000 + "0]", 413, "5,000 events", id="events in a batch"),
        pytest.param(EVENT, lambda: posted(inputs=[table("a")] * 10_001), 400, "10000", id="datasets"),
        pytest.param(EVENT, lambda: posted(job={"namespace": "n", "name": "j" * MB}), 400, "2000", id="name"),
        pytest.param(EVENT, lambda: posted()[:-1] + ',"a":' + "[" * 6 * MB, 400, "nest", id="nesting"),
        pytest.param(BATCH, lambda: "[" * 15 * MB, 400, "JSON array", id="nesting of a batch"),
    ],
)
def test_events(server, path, body, expected, cause):
    content = body()
    reply = server.post(path, content=content, headers={"Content-Encoding": "gzip"} if content is BOMB else {})
    assert reply.status_code == expected
    assert cause in reply.text


@pytest.mark.parametrize(
    ("path", "parameters", "expected"),
    [
        ("graph", {"prefix": "x" * 17_000}, 414),
        ("nodes", {"q": "x" * 251}, 400),
        ("impact", {"node": "x" * 1001}, 400),
        ("impact", {"node": "invoices", "ignore": "*" * 251}, 400),
        ("graph", {"focus": ["invoices"] * 201}, 400),
    ],
    ids=["URL", "search text", "name", "pattern", "repeats"],
)
def test_questions(server, path, parameters, expected):
    assert server.get(f"/api/v1/{path}", params=parameters).status_code == expected


@pytest.mark.parametrize(("method", "path", "limit"), [("POST", BATCH, 16 * MB), ("PUT", LABELS, 64 * 1024)])
def test_bodies_of_a_stated_and_an_unstated_length(connect, method, path, limit):
    assert status(connect(head(method, path, f"Content-Length: {limit + 1}"))) == 413
    chunk = b"%x\r\n%b" % (4 * capped.CAP, b" " * (limit + 1))
    assert status(connect(head(method, path, "Transfer-Encoding: chunked") + chunk)) == 413


def test_headers(connect):
    assert status(connect(head("GET", "/", "X-Long: " + "x" * 66_000)[:-4])) == 431


def test_bodies_that_together_would_pass_the_cap(server, connect):
    unfinished = head("POST", BATCH, f"Content-Length: {16 * MB}") + b" " * 15 * MB
    for _ in range(capped.CAP // (15 * MB) + 1):
        connect(unfinished)
    assert status(connect(head("POST", BATCH, f"Content-Length: {16 * MB}") + b" " * 9 * MB)) == 503
    assert server.post(EVENT, content=posted()).status_code == 200


def test_streams_and_connections(connect):
    assert [status(connect(head("GET", "/api/v1/changes"))) for _ in range(501)] == [200] * 500 + [503]
    assert status(connect(head("GET", "/api/v1/overview", "Connection: close"))) == 200
    for _ in range(500):
        connect(b"GET")
    assert status(connect(head("GET", "/api/v1/overview"))) == 503
    assert status(connect(head("GET", "/healthz"))) == 200


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_a_collectors_reply(encoding, tmp_path):
    class Endless(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Encoding", encoding)
            self.end_headers()
            with suppress(ConnectionError):
                for part in [BOMB] if encoding == "gzip" else [b" " * MB] * 2000:
                    self.wfile.write(part)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Endless) as connect:
        threading.Thread(target=connect.serve_forever, daemon=True).start()
        with capped.served(tmp_path / "log", "--connect", f"http://127.0.0.1:{connect.server_port}") as client:
            wait_for(lambda: "more than 67,108,864 bytes" in client.get("/api/v1/graph").text, "the warning")
        connect.shutdown()
