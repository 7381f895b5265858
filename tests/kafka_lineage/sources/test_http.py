import asyncio
import base64

import pytest

from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.http import Endpoint, PollRefused, public_url
from tests.support.rest import RestServer


def get(url, **options):
    async def once():
        endpoint = Endpoint("The system", url, **options)
        try:
            return await endpoint.get("/things")
        finally:
            await endpoint.close()

    return asyncio.run(once())


@pytest.mark.parametrize("secret", ["u:CANARY@", "u:CAN/A?R#Y@", "u:C@NARY@", ""])
def test_a_public_url_has_no_credentials(secret):
    assert public_url(f"https://{secret}host:8083/api/?token=CANARY") == "https://host:8083/api"


@pytest.mark.parametrize(
    ("credentials", "header"),
    [("u:p%40ss", "Basic " + base64.b64encode(b"u:p@ss").decode()), ("bearer:abc", "Bearer abc")],
)
def test_credentials_in_the_url_become_a_header(credentials, header):
    with RestServer(lambda *_: [1]) as server:
        assert get(server.url.replace("//", f"//{credentials}@") + "/base") == [1]
    assert (server.requests, server.headers[0]["Authorization"]) == (["/base/things"], header)


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        ((401, {"message": "CANARY"}), PollRefused, "answered 401"),
        ((302, b""), PollRefused, "answered 302"),
        (b"<html>CANARY", PollFailed, "did not answer in JSON"),
        (b"[" * 5000 + b"]" * 5000, PollFailed, "did not answer in JSON"),
        (b" " * 30_000, PollFailed, "more than 20,000 bytes"),
    ],
    ids=range(5),
)
def test_a_bad_reply_fails_with_its_cause_and_no_secret(reply, error, cause):
    with RestServer(lambda *_: reply) as server, pytest.raises(error, match=cause) as failure:
        get(server.url.replace("//", "//u:CANARY@"), reply_limit=20_000)
    assert "CANARY" not in str(failure.value)


def test_a_slow_server_and_a_stopped_one():
    with RestServer(lambda *_: server.released.wait()) as server, pytest.raises(PollFailed, match="within"):
        get(server.url, timeout=0.05)
    with pytest.raises(PollFailed, match="cannot reach The system"):
        get(server.url)
