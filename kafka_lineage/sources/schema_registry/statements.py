"""Schema Registry's replies as statements.

    schema        a subject              {"cluster", "version"}: its newest version
    schema-text   `<subject>/<version>`  {"type", "text", "references": [{"name", "subject", "version"}]}

Texts are apart so that no statement grows with every version. Files have no time, so they give only texts, and the
highest version of a subject counts.
"""

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json, Statement
from kafka_lineage.sources.recogniser import FileContext, Recogniser
from kafka_lineage.times import ALWAYS

SOURCE_PREFIX = "schemas:"
SAVED = f"{SOURCE_PREFIX}saved"
NEWEST, TEXT = "schema", "schema-text"
TEXT_LIMIT = 500_000


class Reference(msgspec.Struct, frozen=True):
    name: str
    subject: str
    version: int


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


def _read(document: dict[str, Json], _: FileContext) -> list[Statement] | None:
    if "schema" not in document or not ("subject" in document or isinstance(document["schema"], str)):
        return None
    one = registered(document)
    return [] if one.deleted else [Statement.of(SAVED, text_key(one.subject, one.version), TEXT, ALWAYS, one.stored())]


JSON = Recogniser("Schema Registry's replies", _read)
