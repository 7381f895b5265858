"""A URL's scheme means the same in any case, and HTTPS always checks the certificate before it sends a secret."""

import asyncio
import ssl
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import kafka_lineage
from kafka_lineage.errors import LineageError
from kafka_lineage.posting import Poster
from kafka_lineage.secrets import strip_url
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.http import Endpoint
from tests.support.certificates import issue


@pytest.fixture
def tls_server(tmp_path, monkeypatch):
    """Gives its address, and the credentials that reached it. Its authority is in `ca.pem`."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            received.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"coverage": []}')

        do_POST = do_GET

    authority = issue("authority")
    identity = issue("server", authority)
    (tmp_path / "ca.pem").write_text(authority.pem)
    (tmp_path / "server.pem").write_text(identity.pem + identity.key_pem())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    monkeypatch.setenv("LINEAGE_TOKEN", "secret")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}", received
        server.shutdown()


def question(scheme, address):
    kafka_lineage.load(f"{scheme}://{address}").graph()


def poll(scheme, address):
    async def get():
        endpoint = Endpoint("Connect", f"{scheme}://bearer:secret@{address}")
        try:
            await endpoint.get("/")
        finally:
            await endpoint.close()

    asyncio.run(get())


def post(scheme, address):
    with closing(Poster(f"{scheme}://bearer:secret@{address}")) as poster:
        poster.post("/", {}, "an event")


@pytest.mark.parametrize("scheme", ["https", "HTTPS"])
@pytest.mark.parametrize("call", [question, poll, post])
def test_a_token_goes_only_to_a_trusted_server(tls_server, tmp_path, monkeypatch, call, scheme):
    address, received = tls_server
    with pytest.raises((LineageError, PollFailed)):
        call(scheme, address)
    assert received == []

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    call(scheme, address)
    assert received == ["Bearer secret"]


def test_a_webhooks_path_is_never_stored():
    assert strip_url("HTTPS://hooks.example/T0/secret") == "HTTPS://hooks.example"


def test_a_jdbc_url_keeps_its_database_and_loses_its_password():
    url = "JDBC:SQLSERVER://db:1433;password=secret;databaseName=shop"
    assert strip_url(url) == "JDBC:SQLSERVER://db:1433;databaseName=shop"


def test_settings_take_a_scheme_in_capitals():
    assert list(Settings.load(connect=["HTTPS://connect:8083"]).connect) == ["https://connect:8083"]
