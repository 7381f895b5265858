"""Java's JKS store, which most self-run clusters hand their clients and no maintained Python package reads."""

import hashlib
import io

MAGIC = b"\xfe\xed\xfe\xed"

_KEY_ENTRY = 1
_DIGEST_BYTES = 20
_INTEGRITY_SALT = b"Mighty Aphrodite"


def read(content: bytes, password: str, key_password: str | None) -> tuple[bytes | None, list[bytes]]:
    """The first private key and its chain; or, with no `key_password`, every certificate. All are DER.

    Raises ValueError for a wrong password or a damaged store. As in Java, no `password` means no integrity check.
    """
    body, digest = content[:-_DIGEST_BYTES], content[-_DIGEST_BYTES:]
    if password and _sha1(password.encode("utf-16-be") + _INTEGRITY_SALT + body) != digest:
        raise ValueError("wrong store password")
    stream = io.BytesIO(body[len(MAGIC) :])
    if _number(stream, 4) != 2:
        raise ValueError("unknown JKS version")
    certificates: list[bytes] = []
    for _ in range(_number(stream, 4)):
        kind = _number(stream, 4)
        _sized(stream, 2)  # alias
        _take(stream, 8)  # date
        key = _sized(stream, 4) if kind == _KEY_ENTRY else None
        chain = [_certificate(stream) for _ in range(1 if key is None else _number(stream, 4))]
        if key is not None and key_password is not None:
            return _recover(key, key_password.encode("utf-16-be")), chain
        certificates += chain
    return None, certificates


def _recover(encrypted_key_info: bytes, password: bytes) -> bytes:
    """Undo Sun's key protector: a salt, the key XORed with a chain of SHA-1 digests, and a check digest."""
    fields = io.BytesIO(_der_value(io.BytesIO(encrypted_key_info)))
    _der_value(fields)  # algorithm
    protected = _der_value(fields)
    block, hidden = protected[:_DIGEST_BYTES], protected[_DIGEST_BYTES:-_DIGEST_BYTES]
    pad = bytearray()
    while len(pad) < len(hidden):
        block = _sha1(password + block)
        pad += block
    key = bytes(left ^ right for left, right in zip(hidden, pad, strict=False))
    if _sha1(password + key) != protected[-_DIGEST_BYTES:]:
        raise ValueError("wrong key password")
    return key


def _certificate(stream: io.BytesIO) -> bytes:
    _sized(stream, 2)  # type, always X.509
    return _sized(stream, 4)


def _der_value(stream: io.BytesIO) -> bytes:
    _, length = _take(stream, 2)
    return _take(stream, length) if length < 0x80 else _sized(stream, length - 0x80)


def _sized(stream: io.BytesIO, width: int) -> bytes:
    return _take(stream, _number(stream, width))


def _number(stream: io.BytesIO, width: int) -> int:
    return int.from_bytes(_take(stream, width), "big")


def _take(stream: io.BytesIO, size: int) -> bytes:
    data = stream.read(min(size, 1 << 24))
    if len(data) != size:
        raise ValueError("the store is cut off")
    return data


def _sha1(data: bytes) -> bytes:
    return hashlib.sha1(data).digest()
