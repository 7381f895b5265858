"""Schema Registry's replies as statements.

Texts are apart so that no statement grows with every version. Files have no time, so they give only texts, and the
highest version of a subject counts.
"""

import re

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect

SOURCE_PREFIX = "schemas:"
SAVED = f"{SOURCE_PREFIX}saved"
NEWEST, TEXT = "schema", "schema-text"
TEXT_LIMIT = 500_000


class Reference(msgspec.Struct, frozen=True):
    """A schema's reference to a version of another subject."""

    name: str
    subject: str
    version: int


class NewestVersion(msgspec.Struct, frozen=True):
    """The number of a subject's newest version, and the Kafka cluster that the registry serves."""

    cluster: str
    version: int


class SchemaText(msgspec.Struct, frozen=True):
    """The schema of one version of a subject, stored under `text_key`."""

    type: str
    text: str | None
    """None if it is too long to keep."""
    references: tuple[Reference, ...]


def _schema_text(subject: str, value: Json) -> SchemaText:
    if not re.fullmatch(r"-?[0-9]{1,100}", subject.rpartition("/")[2]):
        raise msgspec.ValidationError("the subject does not end in a version")
    return msgspec.convert(value, SchemaText)


NEWEST_VERSIONS = Aspect(NEWEST, NewestVersion)
TEXTS = Aspect(TEXT, _schema_text)
VALUE_TYPES = (NEWEST_VERSIONS, TEXTS)


class Registered(msgspec.Struct, rename="camel"):
    """One version of a subject."""

    subject: str
    version: int
    schema: str
    schema_type: str | None = None
    references: list[Reference] | None = None
    deleted: bool | None = None

    def stored(self) -> Json:
        text = self.schema if len(self.schema) <= TEXT_LIMIT else None
        references = msgspec.to_builtins(self.references or [])
        return {"type": self.schema_type or "AVRO", "text": text, "references": references}


def text_key(subject: str, version: int) -> str:
    return f"{subject}/{version}"


def registered(reply: Json) -> Registered:
    if isinstance(reply, dict) and isinstance(reply.get("schema"), dict | list):
        # People unquote the schema with jq before they save it.
        reply = reply | {"schema": msgspec.json.encode(reply["schema"]).decode()}
    try:
        return msgspec.convert(reply, Registered, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"not a version of a subject, as /subjects/<subject>/versions/latest gives: {error}") from None
