import re
import socket
import time

import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.settings import Settings
from lineage_api.web import bodies, connection
from lineage_api.web.server import exposure_warning

GRAPH, LABELS = "/api/v1/graph", "/api/v1/nodes/topic:orders/labels"
PROXY = {"trusted_proxies": "10.0.0.0/24", "write_groups": "stewards"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def rights(client, headers):
    return client.get(GRAPH, headers=headers).status_code, client.put(LABELS, json={}, headers=headers).status_code


def test_every_route_but_the_probes_needs_a_token(api):
    client = api(read_token="r", write_token="w")
    statuses = {
        (method, path): client.request(method, re.sub(r"\{\w+\}", "a.js", path)).status_code
        for path, operations in client.get("/openapi.json").json()["paths"].items()
        for method in operations
    }
    assert len(statuses) > 15
    assert {route for route, status in statuses.items() if status != 401} == {("get", "/healthz"), ("get", "/readyz")}


@pytest.mark.parametrize(
    ("settings", "token", "expected"),
    [
        ({}, None, (200, 200)),
        ({"read_token": "r", "write_token": "w"}, "r", (200, 403)),
        ({"read_token": "r", "write_token": "w"}, "w", (200, 200)),
        ({"read_token": "r", "write_token": "w"}, "rw", (401, 401)),
        ({"write_token": "w"}, None, (200, 401)),
        ({"read_token": "r"}, "r", (200, 403)),
        ({"read_token": "r"}, None, (401, 401)),
    ],
)
def test_what_each_token_may_do(api, settings, token, expected):
    assert rights(api(**settings), bearer(token)) == expected


@pytest.mark.parametrize(
    ("peer", "headers", "expected"),
    [
        ("10.0.0.5", [("X-Forwarded-User", "ana")], (200, 403)),
        ("::ffff:10.0.0.5", [("X-Forwarded-User", "ana"), ("X-Forwarded-Groups", "a, stewards")], (200, 200)),
        ("10.0.0.5", [], (401, 401)),
        ("10.0.0.5", [("X-Forwarded-User", "boss"), ("X-Forwarded-User", "ana")], (401, 401)),
        ("10.0.1.5", [("X-Forwarded-User", "ana"), ("X-Forwarded-For", "10.0.0.5")], (401, 401)),
    ],
)
def test_sign_on_headers_count_only_from_a_trusted_proxy(api, peer, headers, expected):
    assert rights(api(peer=peer, **PROXY), headers) == expected


def test_reading_can_be_kept_to_groups_and_changes_name_their_user(api):
    client = api(peer="10.0.0.5", read_groups="staff", **PROXY)
    assert rights(client, {"X-Forwarded-User": "guest"}) == (403, 403)
    changed = client.put(LABELS, json={}, headers={"X-Forwarded-User": "ana", "X-Forwarded-Groups": "stewards"})
    assert changed.json()["label_changes"][0]["by"] == "ana"


def test_a_proxy_must_be_named_by_address(api):
    with pytest.raises(BadInput, match="LINEAGE_TRUSTED_PROXIES"):
        api(trusted_proxies="proxy.example")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_sites_page_may_not_write(api, headers, status):
    response = api().put(LABELS, json={}, headers=headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize(
    ("settings", "host", "status"),
    [
        ({}, "127.0.0.1:8080", 200),
        ({}, "[::1]:8080", 200),
        ({}, "rebound.example:8080", 403),
        ({}, "localhost.rebound.example", 403),
        ({"allowed_hosts": "*.corp.example"}, "Lineage.corp.example", 200),
        ({"host": "0.0.0.0"}, "lineage.example", 200),
        ({"host": "0.0.0.0", "allowed_hosts": "api"}, "rebound.example", 403),
    ],
)
def test_a_foreign_name_for_our_address_is_refused(api, settings, host, status):
    assert api(**settings).get(GRAPH, headers={"Host": host}).status_code == status


def test_every_reply_carries_the_content_security_policy(api):
    client = api(read_token="r")
    for path in ("/", GRAPH, "/missing.js"):
        policy = client.get(path).headers["content-security-policy"]
        assert "default-src 'self'" in policy
        assert "script-src" not in policy


def test_bodies_past_a_limit_are_refused(served):
    client = served()
    large = b'{"owner": "' + b"a" * bodies.LABELS_LIMIT + b'"}'
    as_json = {"Content-Type": "application/json"}
    assert client.put(LABELS, content=large, headers=as_json).status_code == 413
    assert client.put(LABELS, content=iter([large]), headers=as_json).status_code == 413
    for body in (b"[" * 30_000, b'{"owner": "\\ud800"}', b'{"\\ud800": 1}', b"\xff"):
        assert client.put(LABELS, content=body, headers=as_json).status_code == 400


def test_a_body_that_never_ends_is_given_up(served, monkeypatch):
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", served().base_url.port), timeout=60) as client:
        client.sendall(f"PUT {LABELS} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{{".encode())
        assert client.recv(100).startswith(b"HTTP/1.1 408")


def test_a_client_that_never_finishes_its_headers_is_dropped_but_a_quiet_stream_is_not(served, monkeypatch):
    monkeypatch.setattr(connection, "HEAD_SECONDS", 3)
    api = served()
    with (
        api.stream("GET", "/api/v1/changes") as stream,
        socket.create_connection(("127.0.0.1", api.base_url.port), 60) as slow,
    ):
        events = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(events)
        slow.sendall(b"GET / HT")
        assert slow.recv(100) == b""
        api.put(LABELS, json={"owner": "sales"}).raise_for_status()
        api.get("/api/v1/graph").raise_for_status()
        assert next(events)


def test_a_client_that_stops_reading_is_dropped(served, monkeypatch):
    monkeypatch.setattr(connection, "HEAD_SECONDS", 0.5)
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.5)
    with socket.create_connection(("127.0.0.1", served().base_url.port), 60) as deaf:
        deaf.sendall(b"GET /swagger-ui/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 40)
        with pytest.raises(ConnectionError):  # noqa: PT012
            for _ in range(600):
                time.sleep(0.1)
                deaf.sendall(b"\r\n")


def test_listening_beyond_loopback_unprotected_is_warned_of():
    assert "read the whole graph and change it" in exposure_warning(Settings.load(host="0.0.0.0"))
    assert "change it" not in exposure_warning(Settings.load(host="0.0.0.0", write_token="w"))
    assert exposure_warning(Settings.load(host="0.0.0.0", read_token="r")) is None
    assert exposure_warning(Settings.load()) is None
