"""A private authority and what it signs, in each kind of store that people have."""

import datetime
import ipaddress
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, pkcs12

PASSWORD = "store-CANARY"


@dataclass
class Identity:
    name: str
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate
    issuer: "Identity | None"

    @property
    def pem(self):
        return self.certificate.public_bytes(Encoding.PEM).decode()

    def key_pem(self, password=None):
        return self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, _encryption(password)).decode()

    def write_pkcs12(self, path: Path):
        chain = [self.issuer.certificate] if self.issuer else None
        store = pkcs12.serialize_key_and_certificates(b"key", self.key, self.certificate, chain, _encryption(PASSWORD))
        path.write_bytes(store)
        return path


def issue(name, issuer=None):
    """A certificate for the loopback address; with no issuer, an authority's own."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer.certificate.subject if issuer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=1))
        .not_valid_after(now + datetime.timedelta(days=1))
        .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), critical=False)
        .sign(issuer.key if issuer else key, hashes.SHA256())
    )
    return Identity(name, key, certificate, issuer)


def keytool(*arguments):
    subprocess.run(["keytool", "-J-XX:TieredStopAtLevel=1", "-noprompt", *arguments], check=True, capture_output=True)


def _encryption(password):
    return serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
