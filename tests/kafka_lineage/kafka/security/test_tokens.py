import base64
import http.server
import json
import sys
import threading
import time
import types

import pytest

from kafka_lineage.kafka.security import Connection, SetupError


def sasl(mechanism, options="", address="b:9092", **more):
    login = {"sasl.mechanism": mechanism, "sasl.jaas.config": f"LoginModule required {options};"}
    return Connection.of(address, {"security.protocol": "SASL_PLAINTEXT", **login, **more}).sasl


@pytest.fixture
def endpoint():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            forms.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            known = self.headers["Authorization"] == "Basic " + base64.b64encode(b"me:secret").decode()
            self.send_response(200 if known else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": "abc", "expires_in": 600}).encode())

    forms = []
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield {"sasl.oauthbearer.token.endpoint.url": f"http://127.0.0.1:{server.server_port}/token"}, forms
        server.shutdown()


def test_client_credentials_are_exchanged_once_for_many_connections(endpoint):
    url, forms = endpoint
    oauth = sasl("OAUTHBEARER", 'clientId="me" clientSecret="secret" scope="kafka" extension_pool="p1"', **url)
    for _ in range(3):
        token, expiry, _, extensions = oauth.confluent()["oauth_cb"]("")
    assert (token, extensions) == ("abc", {"pool": "p1"})
    assert expiry == pytest.approx(time.time() + 600, abs=120)
    assert forms == ["grant_type=client_credentials&scope=kafka"]


def test_a_refused_client_secret_is_explained(endpoint):
    with pytest.raises(SetupError, match=r"answered 401\. Check clientId, clientSecret"):
        sasl("OAUTHBEARER", 'clientId="me" clientSecret="wrong"', **endpoint[0]).tokens()


def test_a_token_file_is_read_again_as_it_rotates(tmp_path):
    oauth = sasl("OAUTHBEARER", **{"sasl.oauthbearer.token.endpoint.url": (tmp_path / "token").as_uri()})
    for expiry in (100, 200):
        token = "h." + base64.urlsafe_b64encode(json.dumps({"exp": expiry}).encode()).decode().rstrip("=") + ".s"
        (tmp_path / "token").write_text(token + "\n")
        assert oauth.tokens() == (token, expiry)


def test_msk_iam_signs_for_the_region_in_the_brokers_name(monkeypatch):
    signer = types.SimpleNamespace(generate_auth_token_from_profile=lambda *arguments: ("/".join(arguments), 9000))
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", types.SimpleNamespace(MSKAuthTokenProvider=signer))
    iam = sasl("AWS_MSK_IAM", 'awsProfileName="prod"', "b-1.shop.c2.kafka.eu-west-1.amazonaws.com:9098")
    assert iam.confluent()["sasl.mechanism"] == "OAUTHBEARER"
    assert iam.tokens() == ("eu-west-1/prod", 9)


def test_msk_iam_without_its_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", None)
    with pytest.raises(SetupError, match=r"pip install '\.\[msk\]'"):
        sasl("AWS_MSK_IAM")


def test_kerberos_options_reach_librdkafka():
    assert sasl("GSSAPI", 'useKeyTab=true keyTab="/k" principal="me@R" serviceName="kfk"').confluent() == {
        "sasl.mechanism": "GSSAPI",
        "sasl.kerberos.service.name": "kfk",
        "sasl.kerberos.principal": "me@R",
        "sasl.kerberos.keytab": "/k",
    }
