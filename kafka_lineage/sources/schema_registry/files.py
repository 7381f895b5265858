"""Saved replies of Schema Registry."""

from kafka_lineage.facts import Json, Statement
from kafka_lineage.sources.recogniser import FileContext, Recogniser
from kafka_lineage.sources.schema_registry.statements import SAVED, TEXT, registered, text_key
from kafka_lineage.times import ALWAYS


def _read(document: dict[str, Json], _: FileContext) -> list[Statement] | None:
    if "schema" not in document or not ("subject" in document or isinstance(document["schema"], str)):
        return None
    one = registered(document)
    return [] if one.deleted else [Statement.of(SAVED, text_key(one.subject, one.version), TEXT, ALWAYS, one.stored())]


JSON = Recogniser("Schema Registry's replies", _read, turn=3)
