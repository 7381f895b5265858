"""The SASL mechanisms, from their Java properties."""

import asyncio
import importlib.util
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.kafka.security.jaas import Login, parse_jaas
from kafka_lineage.kafka.security.tokens import TokenSource, aws_tokens, oauth_tokens

_PASSWORD_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_MECHANISM_OF_MODULE = {
    "PlainLoginModule": "PLAIN",
    "OAuthBearerLoginModule": "OAUTHBEARER",
    "Krb5LoginModule": "GSSAPI",
    "IAMLoginModule": "AWS_MSK_IAM",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Password:
    """A SASL login with a user name and password: PLAIN or SCRAM."""

    mechanism: str
    username: str
    password: str = field(repr=False)

    def confluent(self) -> dict[str, Any]:
        return {"sasl.mechanism": self.mechanism, "sasl.username": self.username, "sasl.password": self.password}


@dataclass(frozen=True, slots=True, kw_only=True)
class OAuth:
    """A SASL login with OAUTHBEARER tokens."""

    tokens: TokenSource = field(repr=False)
    extensions: Mapping[str, str] = field(default_factory=dict)

    def confluent(self) -> dict[str, Any]:
        return {"sasl.mechanism": "OAUTHBEARER", "oauth_cb": lambda _: (*self.tokens(), "", dict(self.extensions))}

    def aiokafka_provider(self) -> Any:
        from aiokafka.abc import AbstractTokenProvider

        oauth = self

        class Provider(AbstractTokenProvider):  # type: ignore[misc]
            async def token(self) -> str:
                return (await asyncio.to_thread(oauth.tokens)).value

            def extensions(self) -> dict[str, str]:
                return dict(oauth.extensions)

        return Provider()


@dataclass(frozen=True, slots=True, kw_only=True)
class Kerberos:
    """A SASL login with GSSAPI."""

    service: str
    principal: str | None
    keytab: str | None

    def confluent(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"sasl.mechanism": "GSSAPI", "sasl.kerberos.service.name": self.service}
        if self.principal:
            settings["sasl.kerberos.principal"] = self.principal
        if self.keytab:
            return settings | {"sasl.kerberos.keytab": self.keytab}
        # The ticket cache is someone else's to renew.
        return settings | {"sasl.kerberos.min.time.before.relogin": 0}

    def prepare_gssapi(self) -> None:
        """aiokafka takes no keytab, but the system's Kerberos library reads one from the environment."""
        if importlib.util.find_spec("gssapi") is None:
            raise SetupError("Kerberos needs an extra", "In the checkout, run: pip install '.[kerberos]'")
        if self.keytab:
            os.environ.setdefault("KRB5_CLIENT_KTNAME", self.keytab)


Sasl = Password | OAuth | Kerberos


def read_sasl(properties: Mapping[str, str], bootstrap_servers: str) -> Sasl:
    login = parse_jaas(properties.get("sasl.jaas.config", ""))
    named = properties.get("sasl.mechanism") or properties.get("sasl.mechanisms")
    mechanism = (named or _MECHANISM_OF_MODULE.get(login.module, "")).upper()
    if mechanism in _PASSWORD_MECHANISMS:
        return _password(mechanism, login, properties)
    if mechanism == "AWS_MSK_IAM" or "IAMOAuthBearer" in properties.get("sasl.login.callback.handler.class", ""):
        return OAuth(tokens=aws_tokens(login.options, bootstrap_servers))
    if mechanism == "OAUTHBEARER":
        prefix = "extension_"
        extensions = {key.removeprefix(prefix): value for key, value in login.options.items() if key.startswith(prefix)}
        return OAuth(tokens=oauth_tokens(login.options, properties), extensions=extensions)
    if mechanism == "GSSAPI":
        service = properties.get("sasl.kerberos.service.name") or login.options.get("serviceName", "kafka")
        return Kerberos(service=service, principal=login.options.get("principal"), keytab=login.options.get("keyTab"))
    raise SetupError(
        f"sasl.mechanism is {'not one that we know' if named else 'not set'}",
        f"Set it to {', '.join(_PASSWORD_MECHANISMS)}, OAUTHBEARER, GSSAPI or AWS_MSK_IAM.",
    )


def _password(mechanism: str, login: Login, properties: Mapping[str, str]) -> Password:
    username = login.options.get("username") or properties.get("sasl.username")
    password = login.options.get("password") or properties.get("sasl.password")
    if not username or not password:
        raise SetupError(
            f"{mechanism} needs a username and a password",
            'Set sasl.jaas.config to: <login module> required username="…" password="…";',
        )
    return Password(mechanism=mechanism, username=username, password=password)
