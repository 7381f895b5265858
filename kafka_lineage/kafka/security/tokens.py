"""Bearer tokens for OAUTHBEARER. Both client libraries draw on the same source."""

import base64
import json
import math
import os
import re
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.kafka.security.properties import read_file
from kafka_lineage.kafka.security.tls import read_tls
from kafka_lineage.text import decode_file

_ENDPOINT = "sasl.oauthbearer.token.endpoint.url"
_ASSUMED_LIFETIME = 300


class Token(NamedTuple):
    """An OAuth bearer token, and when it expires."""

    value: str
    expires_at: float

    def __repr__(self) -> str:
        return f"Token(expires_at={self.expires_at})"


TokenSource = Callable[[], Token]


def oauth_tokens(options: Mapping[str, str], properties: Mapping[str, str]) -> TokenSource:
    """The source that the JAAS `options` describe, in Apache Kafka's words or Strimzi's."""

    def first(*keys: str) -> str:
        return next((value for key in keys if (value := options.get(key) or properties.get(key))), "")

    url = first(_ENDPOINT, "oauth.token.endpoint.uri")
    if url.lower().startswith("file:"):
        return partial(_from_file, Path(url2pathname(urlsplit(url).path)))
    if subject := not url and options.get("unsecuredLoginStringClaim_sub"):
        return partial(_unsecured, subject)
    client = first("sasl.oauthbearer.client.credentials.client.id", "clientId", "oauth.client.id")
    secret = first("sasl.oauthbearer.client.credentials.client.secret", "clientSecret", "oauth.client.secret")
    if not (url.lower().startswith(("https://", "http://")) and client and secret):
        raise SetupError(
            "OAUTHBEARER needs a token endpoint and a client's id and secret",
            f"Set {_ENDPOINT}, and clientId and clientSecret in sasl.jaas.config.",
        )
    scope = first("sasl.oauthbearer.scope", "scope", "oauth.scope")
    # As in Java, the endpoint's trust store is named among the JAAS options, apart from the broker's.
    tls = read_tls({key.removeprefix("oauth."): value for key, value in options.items()})
    return _reused(lambda: _from_endpoint(url, (client, secret), scope, tls.context()))


def aws_tokens(options: Mapping[str, str], bootstrap_servers: str) -> TokenSource:
    """MSK takes IAM signatures as bearer tokens, on the same port as Java's AWS_MSK_IAM."""
    try:
        from aws_msk_iam_sasl_signer import MSKAuthTokenProvider as signer
    except ImportError:
        raise SetupError("AWS MSK IAM needs an extra", "In the checkout, run: pip install '.[msk]'") from None
    in_host = re.search(r"\.([a-z]{2}(?:-[a-z]+)+-\d+)\.amazonaws\.com", bootstrap_servers)
    region = in_host[1] if in_host else os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if not region:
        raise SetupError("The brokers' names do not tell their AWS region", "Set AWS_REGION.")

    def sign() -> Token:
        try:
            if role := options.get("awsRoleArn"):
                session = options.get("awsRoleSessionName", "data-lineage")
                value, expiry_ms = signer.generate_auth_token_from_role_arn(region, role, session)
            elif profile := options.get("awsProfileName"):
                value, expiry_ms = signer.generate_auth_token_from_profile(region, profile)
            else:
                value, expiry_ms = signer.generate_auth_token(region)
        except Exception as error:  # botocore's errors share no base with the signer's
            raise SetupError(
                f"AWS gave no token ({type(error).__name__})", "Check that `aws sts get-caller-identity` works here."
            ) from None
        return Token(value, expiry_ms / 1000)

    return _reused(sign)


def _reused(fetch: TokenSource) -> TokenSource:
    """aiokafka asks once per connection. Half a lifetime, because librdkafka asks again at four fifths."""
    lock, token, renew_at = threading.Lock(), Token("", 0), 0.0

    def current() -> Token:
        nonlocal token, renew_at
        with lock:
            if time.time() >= renew_at:
                token = fetch()
                renew_at = (time.time() + token.expires_at) / 2
            return token

    return current


def _from_endpoint(url: str, client: tuple[str, str], scope: str, tls: ssl.SSLContext) -> Token:
    import httpx

    form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
    where = f"The token endpoint at {urlsplit(url).hostname}"
    try:
        reply = httpx.post(url, data=form, auth=client, verify=tls, timeout=5)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SetupError(f"{where} cannot be reached ({type(error).__name__})", f"Check {_ENDPOINT}.") from None
    if not reply.is_success:
        raise SetupError(f"{where} answered {reply.status_code}", "Check clientId, clientSecret and scope.")
    try:
        body = reply.json()
        value = str(body["access_token"])
        return Token(value, time.time() + float(body["expires_in"]) if "expires_in" in body else _expiry(value))
    except (ValueError, KeyError, TypeError):
        raise SetupError(f"{where} sent no access token", f"Check {_ENDPOINT}.") from None


def _from_file(path: Path) -> Token:
    value = decode_file(read_file(path, "the token")).strip()
    return Token(value, _expiry(value))


def _expiry(jwt: str) -> float:
    try:
        return float(json.loads(base64.urlsafe_b64decode(jwt.split(".")[1] + "=="))["exp"])
    except (IndexError, KeyError, TypeError, ValueError):
        return time.time() + _ASSUMED_LIFETIME


def _unsecured(subject: str) -> Token:
    """The unsigned token that Kafka's default login module makes, for development clusters."""
    now = math.floor(time.time())
    parts = ({"alg": "none"}, {"sub": subject, "iat": now, "exp": now + 3600})
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=").decode() for part in parts)
    return Token(".".join(encoded) + ".", now + 3600)
