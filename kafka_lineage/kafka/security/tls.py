"""TLS material, held as PEM text whatever kind of store it came from."""

import secrets
import ssl
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Tls:
    """The TLS settings of a connection.

    With no `authorities`, the system's are trusted.
    """

    authorities: str = field(default="", repr=False)
    chain: str = field(default="", repr=False)
    key: str = field(default="", repr=False)
    check_hostname: bool = True

    def confluent(self) -> dict[str, Any]:
        material = {"ssl.ca.pem": self.authorities, "ssl.certificate.pem": self.chain, "ssl.key.pem": self.key}
        settings = {name: text for name, text in material.items() if text}
        return settings | {"ssl.endpoint.identification.algorithm": "https" if self.check_hostname else "none"}

    def context(self) -> ssl.SSLContext:
        # Not create_default_context: from Python 3.13 it refuses many private authorities that Java accepts.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = self.check_hostname
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        if self.authorities:
            context.load_verify_locations(cadata=self.authorities)
        else:
            context.load_default_certs()
        if self.key:
            from kafka_lineage.kafka.security.stores import encrypt_key

            # Python loads a key only from a file, so the key visits the disk under a password that is never kept.
            password = secrets.token_hex(32).encode()
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "client.pem")
                path.write_text(encrypt_key(self.key, password) + self.chain)
                context.load_cert_chain(path, password=password)
        return context


def read_tls(properties: Mapping[str, str]) -> Tls:
    # Imported here, so that only TLS users wait for the cryptography package to load.
    from kafka_lineage.kafka.security.stores import read_authorities, read_identity

    key, chain = read_identity(properties)
    identification = properties.get("ssl.endpoint.identification.algorithm", "https").lower()
    return Tls(
        authorities=read_authorities(properties),
        key=key,
        chain=chain,
        check_hostname=identification not in ("", "none"),
    )
