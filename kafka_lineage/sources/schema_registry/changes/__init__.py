"""What differs between two versions of a schema, and whether a reader of one can read records of the other."""

from importlib import import_module

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.schema_registry.changes.model import Comparison, FieldChange, Schema

LANGUAGES = {"AVRO": "Avro", "JSON": "JSON Schema", "PROTOBUF": "Protobuf"}
_MODULES = {"AVRO": "avro", "JSON": "json_schema", "PROTOBUF": "protobuf"}


def compare(old: Schema, new: Schema) -> Comparison:
    before, after = _parse(old), _parse(new)
    comparison = Comparison()
    if old.language != new.language:
        detail = f"{LANGUAGES[old.language]} becomes {LANGUAGES[new.language]}"
        comparison.changes.append(FieldChange("", "changed", detail, breaks=True, breaks_replay=True))
        return comparison
    try:
        import_module(f"{__name__}.{_MODULES[old.language]}").compare(before, after, comparison)
    except RecursionError:
        raise BadInput("the schemas are nested too deeply to compare") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BadInput(f"{new.name} or {old.name} is not valid {LANGUAGES[old.language]}: {error}") from None
    comparison.changes = list(dict.fromkeys(comparison.changes))
    return comparison


def _parse(schema: Schema) -> object:
    if schema.language not in LANGUAGES:
        raise BadInput(f"{schema.name} is in {schema.language}, which we cannot read")
    try:
        return import_module(f"{__name__}.{_MODULES[schema.language]}").parse(schema)
    except RecursionError:
        raise BadInput(f"{schema.name} is nested too deeply") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:300]
        raise BadInput(f"{schema.name} is not valid {LANGUAGES[schema.language]}: {cause}") from None
