"""The bytes before an Avro body that name its schema: Avro's single-object header, or Confluent's."""

import json
from typing import Any
from urllib.parse import quote, unquote

import httpx
from fastavro import parse_schema
from fastavro.schema import fingerprint, to_parsing_canonical_form

from kafka_lineage.errors import BadInput, LineageError
from kafka_lineage.kafka.records.schemas import FACT, FETCH, PRODUCE, Schema
from kafka_lineage.kafka.security import SetupError

_SINGLE_OBJECT, _SINGLE_OBJECT_SIZE = b"\xc3\x01", 10
_CONFLUENT, _CONFLUENT_SIZE = b"\x00", 5
_UNKNOWN_IDS_KEPT = 10_000


class RegistryDown(LineageError):
    """The schema registry could not be used. The record is not at fault, so it does not become a dead letter."""


def _single_object_header(schema: Schema) -> bytes:
    return _SINGLE_OBJECT + bytes.fromhex(fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO"))


class Framing:
    """The header that names the schema of an Avro record.

    Writes Confluent's framing where there is a registry, and reads both.
    """

    def __init__(self, registry: str | None = None, user_info: str | None = None) -> None:
        self._schemas: dict[bytes, Any] = {_single_object_header(each): each for each in (FETCH, PRODUCE, FACT)}
        self._unknown: set[bytes] = set()
        self._registry = None
        if registry:
            url = httpx.URL(registry)
            user, _, password = (user_info or unquote(url.userinfo.decode())).partition(":")
            self._address = str(url.copy_with(userinfo=b""))
            self._registry = httpx.Client(base_url=self._address, auth=(user, password) if user else None, timeout=10)

    def header(self, topic: str, schema: Schema) -> bytes:
        """Registers the schema under `<topic>-value`, where there is a registry."""
        if self._registry is None:
            return _single_object_header(schema)
        reply = self._ask("POST", f"/subjects/{quote(topic)}-value/versions", {"schema": json.dumps(schema)})
        try:
            return _CONFLUENT + int(reply.raise_for_status().json()["id"]).to_bytes(4)
        except (httpx.HTTPStatusError, ValueError, KeyError, TypeError):
            raise SetupError(
                f"The Schema Registry at {self._address} did not register {topic}-value (HTTP {reply.status_code})",
                "Check KAFKA_SCHEMA_REGISTRY_URL, basic.auth.user.info and the subject's compatibility level.",
            ) from None

    def split(self, value: bytes) -> tuple[Any, int]:
        """A record's writer schema, and where its body starts. One of ours is given as that very object."""
        if value.startswith(_SINGLE_OBJECT):
            if schema := self._schemas.get(value[:_SINGLE_OBJECT_SIZE]):
                return schema, _SINGLE_OBJECT_SIZE
            raise BadInput("an Avro record of an unknown schema")
        if not value.startswith(_CONFLUENT) or len(value) < _CONFLUENT_SIZE:
            raise BadInput("not an Avro record")
        header = value[:_CONFLUENT_SIZE]
        if header not in self._schemas:
            self._schemas[header] = self._fetch(header)
        return self._schemas[header], _CONFLUENT_SIZE

    def _fetch(self, header: bytes) -> Any:
        if self._registry is None:
            raise BadInput("a record in Confluent's framing, and KAFKA_SCHEMA_REGISTRY_URL is not set")
        number = int.from_bytes(header[1:])
        if header not in self._unknown:
            reply = self._ask("GET", f"/schemas/ids/{number}")
            if reply.status_code not in (200, 404):
                raise RegistryDown(f"the Schema Registry at {self._address} answers HTTP {reply.status_code}")
            try:
                schema: Any = parse_schema(json.loads(reply.json()["schema"]))
                return self._schemas.get(_single_object_header(schema), schema)
            except Exception:  # fastavro has no common base for its errors.
                if len(self._unknown) < _UNKNOWN_IDS_KEPT:
                    self._unknown.add(header)
        raise BadInput(f"the Schema Registry has no Avro schema with the id {number}")

    def _ask(self, method: str, path: str, body: object = None) -> httpx.Response:
        assert self._registry is not None
        try:
            headers = {"Content-Type": "application/vnd.schemaregistry.v1+json"}
            return self._registry.request(method, path, json=body, headers=headers)
        except httpx.HTTPError as error:
            problem = f"the Schema Registry at {self._address} does not answer ({type(error).__name__})"
            raise RegistryDown(problem) from None
