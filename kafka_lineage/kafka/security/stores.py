"""Key stores and trust stores: PEM, PKCS12 and JKS, told apart by content, as `ssl.keystore.type` is often wrong."""

import re
import shlex
import textwrap
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes, PublicKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat, pkcs12

from kafka_lineage.kafka.security import jks
from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.kafka.security.properties import read_file

_JCEKS_MAGIC = b"\xce\xce\xce\xce"
_PEM_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \1-----", re.DOTALL)
_UNREADABLE = (ValueError, TypeError, UnsupportedAlgorithm)

_Contents = tuple[PrivateKeyTypes | None, list[x509.Certificate]]


def read_authorities(properties: Mapping[str, str]) -> str:
    source = _gather(properties, "ssl.truststore.certificates", "ssl.truststore.location", "ssl.ca.location")
    if source is None:
        return ""
    name, content = source
    _, certificates = _open(name, content, properties, "ssl.truststore.password", with_key=False)
    if not certificates:
        raise SetupError(f"{name} holds no certificate", "Name the store that holds the brokers' authority.")
    return _pem(certificates)


def read_identity(properties: Mapping[str, str]) -> tuple[str, str]:
    """Our private key and its certificate chain, or two empty texts."""
    source = _gather(properties, "ssl.keystore.key", "ssl.keystore.location", "ssl.key.location")
    if source is None:
        return "", ""
    name, content = source
    if chain := _gather(properties, "ssl.keystore.certificate.chain", "ssl.certificate.location"):
        content += b"\n" + chain[1]
    key, certificates = _open(name, content, properties, "ssl.keystore.password", with_key=True)
    own = [each for each in certificates if key and _public(each.public_key()) == _public(key.public_key())]
    if key is None or not own:
        raise SetupError(f"{name} holds no private key with its certificate", "Mutual TLS needs both.")
    text = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    return text, _pem([own[0], *(each for each in certificates if each not in own)])


def encrypt_key(key: str, password: bytes) -> str:
    encryption = serialization.BestAvailableEncryption(password)
    loaded = serialization.load_pem_private_key(key.encode(), None)
    return loaded.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption).decode()


def _gather(properties: Mapping[str, str], inline: str, *locations: str) -> tuple[str, bytes] | None:
    if properties.get(inline):
        return inline, properties[inline].encode()
    for key in locations:
        if properties.get(key):
            return properties[key], read_file(Path(properties[key]), key)
    return None


def _open(name: str, content: bytes, properties: Mapping[str, str], password_key: str, *, with_key: bool) -> _Contents:
    password = properties.get(password_key, "")
    key_password = (properties.get("ssl.key.password") or password) if with_key else None
    if content.startswith(_JCEKS_MAGIC):
        raise SetupError(f"{name} is a JCEKS store", f"Convert it: {_conversion(name)}")
    try:
        if content.startswith(jks.MAGIC):
            key, certificates = jks.read(content, password, key_password)
            loaded = serialization.load_der_private_key(key, None) if key else None
            return loaded, [x509.load_der_x509_certificate(each) for each in certificates]
        if b"-----BEGIN " in content:
            return _open_pem(content.decode("latin-1"), key_password)
        with warnings.catch_warnings():
            # Older keytools write BER, which is read with a warning.
            warnings.simplefilter("ignore")
            store = pkcs12.load_pkcs12(content, password.encode() or None)
        return store.key, [each.certificate for each in (store.cert, *store.additional_certs) if each]
    except _UNREADABLE:
        passwords = f"{password_key} and ssl.key.password" if with_key else password_key
        raise SetupError(
            f"{name} cannot be opened", f"Check {passwords}, and that it is a PEM, PKCS12 or JKS store."
        ) from None


def _open_pem(text: str, key_password: str | None) -> _Contents:
    key, certificates = None, []
    for block in _PEM_BLOCK.finditer(text.replace("\\n", "\n")):
        label, body = block.groups()
        # In a properties file a block is joined into one line. A block with headers cannot have been.
        folded = body if ":" in body else "\n" + textwrap.fill("".join(body.split()), 64) + "\n"
        pem = f"-----BEGIN {label}-----{folded}-----END {label}-----\n".encode()
        if label == "CERTIFICATE":
            certificates.append(x509.load_pem_x509_certificate(pem))
        elif label.endswith("PRIVATE KEY") and key_password is not None:
            key = serialization.load_pem_private_key(pem, key_password.encode() if b"ENCRYPTED" in pem else None)
    return key, certificates


def _conversion(name: str) -> str:
    source, target = shlex.quote(name), shlex.quote(f"{name}.p12")
    return f"keytool -importkeystore -srckeystore {source} -destkeystore {target} -deststoretype PKCS12"


def _public(key: PublicKeyTypes) -> bytes:
    return key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def _pem(certificates: Iterable[x509.Certificate]) -> str:
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in certificates)
