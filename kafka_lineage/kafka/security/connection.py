"""One cluster's address and credentials, in the terms of each client library that we use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.kafka.security.properties import SHARED_PROPERTIES
from kafka_lineage.kafka.security.sasl import Kerberos, OAuth, Password, Sasl, read_sasl
from kafka_lineage.kafka.security.tls import Tls, read_tls

if TYPE_CHECKING:
    from faust.types.auth import CredentialsT

_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_ADDRESS = re.compile(r"(?:\w+://)?(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?/?")
_discovered: dict[str, list[str]] = {}
"""The brokers last found through each bootstrap server."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Connection:
    """A cluster's address, with the TLS and SASL settings to reach it.

    Safe to print: no repr below holds a secret. What the methods return does.
    """

    bootstrap_servers: str
    tls: Tls | None = None
    sasl: Sasl | None = None
    graph_settings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, bootstrap_servers: str | None, properties: Mapping[str, str] | None = None) -> Self:
        """Opens the key stores that the Java client `properties` name, but no socket. Raises SetupError."""
        properties = {key: _unquoted(key, value) for key, value in (properties or {}).items()}
        servers = _addresses(bootstrap_servers or properties.get("bootstrap.servers", ""))
        protocol = properties.get("security.protocol", "PLAINTEXT").upper()
        if protocol not in _PROTOCOLS:
            raise SetupError("security.protocol is not valid", f"Use one of {', '.join(_PROTOCOLS)}.")
        return cls(
            bootstrap_servers=servers,
            tls=read_tls(properties) if protocol.endswith("SSL") else None,
            sasl=read_sasl(properties, servers) if protocol.startswith("SASL") else None,
            graph_settings={key: properties[key] for key in SHARED_PROPERTIES if key in properties},
        )

    @property
    def protocol(self) -> str:
        return ("SASL_" if self.sasl else "") + ("SSL" if self.tls else "PLAINTEXT")

    @property
    def principal(self) -> str:
        """Who we are to the broker, as far as the settings tell; for messages only."""
        if isinstance(self.sasl, Password):
            return f"User:{self.sasl.username}"
        return "our principal" if self.sasl or (self.tls and self.tls.key) else "User:ANONYMOUS"

    def remember(self, brokers: Iterable[tuple[str, int]]) -> None:
        """Clients that this process makes later will try these too, so that the bootstrap server may be down."""
        addresses = [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in brokers]
        _discovered[self.bootstrap_servers] = addresses

    def confluent(self, client_id: str = "data-lineage") -> dict[str, Any]:
        """Settings for confluent-kafka's Producer, Consumer and AdminClient."""
        return {
            **self.graph_settings,
            "bootstrap.servers": ",".join(self._servers()),
            "client.id": client_id,
            "security.protocol": self.protocol,
            **(self.tls.confluent() if self.tls else {}),
            **(self.sasl.confluent() if self.sasl else {}),
        }

    def faust(self) -> dict[str, Any]:
        """The `broker` and `broker_credentials` arguments of `faust.App`."""
        brokers = [f"kafka://{address}" for address in self._servers()]
        return {"broker": brokers, "broker_credentials": self._faust_credentials()}

    def aiokafka(self) -> dict[str, Any]:
        """The arguments of aiokafka's clients."""
        from kafka_lineage.kafka.faust.credentials import credentials_to_aiokafka_auth

        return {"bootstrap_servers": self._servers(), **credentials_to_aiokafka_auth(self._faust_credentials())}

    def _servers(self) -> list[str]:
        return list(dict.fromkeys([*self.bootstrap_servers.split(","), *_discovered.get(self.bootstrap_servers, ())]))

    def _faust_credentials(self) -> "CredentialsT | None":
        from faust import auth

        context = self.tls.context() if self.tls else None
        match self.sasl:
            case Password(mechanism=mechanism, username=username, password=password):
                return auth.SASLCredentials(
                    username=username, password=password, mechanism=mechanism, ssl_context=context
                )
            case OAuth():
                return auth.OAuthCredentials(oauth_cb=self.sasl.aiokafka_provider(), ssl_context=context)
            case Kerberos():
                self.sasl.prepare_gssapi()
                return auth.GSSAPICredentials(
                    kerberos_service_name=self.sasl.service, mechanism="GSSAPI", ssl_context=context
                )
        return auth.SSLCredentials(context) if context else None


def _unquoted(key: str, value: str) -> str:
    """An env file keeps the quotes that a shell would have taken off. A secret's quotes may be part of it."""
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if quoted and not key.endswith(("password", "secret")) else value


def _addresses(text: str) -> str:
    parts = [_ADDRESS.fullmatch(part) for part in re.split(r"[,\s]+", text) if part]
    if not parts:
        raise SetupError("No broker is named", "Give --bootstrap-server HOST:PORT, or set LINEAGE_BOOTSTRAP_SERVER.")
    if not all(part and 0 < int(part[2] or 9092) < 65536 for part in parts):
        # The text is not quoted, as it may be user:password@host.
        raise SetupError("The bootstrap server is not valid", "Write it as HOST:PORT, with commas between several.")
    return ",".join(f"{part[1]}:{part[2] or 9092}" for part in parts if part)
