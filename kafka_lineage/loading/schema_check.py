"""Checks a new schema against a topic's. The schemas are compared here, so a server is only read from."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from kafka_lineage.answers import Caveat, Hit, Impact
from kafka_lineage.errors import BadInput, BadQuestion, LineageError
from kafka_lineage.loading.client import LineageClient
from kafka_lineage.questions.requests import PATTERN_LIMIT, FieldImpactRequest, SchemasRequest
from kafka_lineage.schema_answers import RegisteredSchema, SchemaCheck, SchemaVerdict, TopicSchemas
from kafka_lineage.sources.schema_registry.changes import compare
from kafka_lineage.sources.schema_registry.changes.model import FieldChange, Schema
from kafka_lineage.sources.schema_registry.statements import TEXT_LIMIT

_FIELDS_AT_ONCE = 20
"""So that a server's limit on the length of a URL is not met."""
_UNDECODABLE = "It is not known to use what changes, but a reader on the way may fail to decode the whole record."
_INCOMPLETE = ("not-ready", "store-failed")


def check_schema(
    client: LineageClient,
    request: SchemasRequest,
    file: tuple[str, str],
    references: Mapping[str, str],
    subject: str | None = None,
    full: bool = False,
) -> SchemaCheck:
    """`file` is a name and a text. With `full`, what breaks a replay counts as breaking."""
    known = client.answer(request)
    present = _present(known, subject)
    name = f"version {present['version']} of {present['subject']}"
    if present["text"] is None:
        raise LineageError(f"{name} is not known: at more than {TEXT_LIMIT:,} characters, it was too long to keep")
    language, text = _language_and_text(*file, present["type"])
    inherited = present["references"] if language == present["type"] else {}
    comparison = compare(
        Schema(name, present["type"], present["text"], present["references"]),
        Schema(file[0], language, text, _overridden(inherited, references)),
    )
    changes = comparison.changes
    breaking = [change for change in changes if change.breaks or (full and change.breaks_replay)]
    lost = [each for each in changes if each.kind in ("removed", "renamed") and each not in breaking]

    def reach(fields: list[str]) -> Impact:
        options: dict[str, Any] = {"at": request.at, "since": request.since, "window": request.window}
        return client.answer(FieldImpactRequest(known["node"]["id"], field=fields, include=request.include, **options))

    def columns(some: list[FieldChange]) -> list[str]:
        """Readers rename a key's fields, and those of a record that is not the topic's only one have no own name."""
        named = (each.field for each in some if each.is_column and each.kind != "added" and present["role"] != "key")
        return list(dict.fromkeys(field for field in named if 0 < len(field) <= PATTERN_LIMIT))

    affected = _by_column(reach, columns(breaking))
    # A reader that lacks a field it never uses goes on. One that meets another type in it may not.
    if whole := [each for each in breaking if each.kind != "removed" or not columns([each])]:
        doubt = _UNDECODABLE if all(columns([each]) for each in whole) else None
        everyone = reach([])["affected"]
        affected = _merged(
            [*affected, *(hit | {"certain": False, "doubt": doubt} if doubt else hit for hit in everyone)]
        )
    warnings = list(known["warnings"])
    if comparison.unread:
        message = f"Not compared, as they were not given: {', '.join(sorted(comparison.unread)[:10])}. Add --reference."
        warnings.append(Caveat(code="schema-incomplete", message=message))
    verdict: SchemaVerdict = "unknown" if comparison.unread else "safe"
    if any(not hit["node"]["tool"] for hit in affected):
        verdict = "breaks"
    elif breaking and (blind := _blindness(known)):
        verdict = "unknown"
        warnings.append(Caveat(code="readers-unknown", message=f"No reader was found, but {blind}."))
    return {
        "at": known["at"],
        "node": known["node"],
        "subject": present["subject"],
        "version": present["version"],
        "verdict": verdict,
        "changes": [
            {
                "field": change.field,
                "change": change.kind,
                "breaks": change.breaks or (full and change.breaks_replay),
                "breaks_replay": change.breaks_replay,
                "detail": change.detail,
            }
            for change in changes
        ],
        "affected": affected,
        "losing": [hit for hit in _by_column(reach, columns(lost)) if hit["certain"]],
        "coverage": known["coverage"],
        "warnings": warnings,
    }


def _present(known: TopicSchemas, subject: str | None) -> RegisteredSchema:
    topic, schemas = known["node"]["name"], known["schemas"]
    if not schemas:
        cause = "".join(f"; {each['message']}" for each in known["warnings"] if each["code"] in _INCOMPLETE)
        raise LineageError(
            f"the present schema of {topic} is not known; add --schema-registry URL, or a saved reply of it{cause}"
        )
    if subject:
        chosen = [each for each in schemas if each["subject"] == subject]
    else:
        chosen = [each for each in schemas if each["role"] == "value"] or [e for e in schemas if e["role"] != "key"]
    if len({each["subject"] for each in chosen}) != 1:
        subjects = ", ".join(sorted({each["subject"] for each in schemas}))
        raise BadQuestion(f"say with --subject which schema of {topic} is meant: {subjects}")
    if len({each["text"] for each in chosen}) > 1:
        raise BadQuestion(f"two registries differ on {chosen[0]['subject']}; give each its cluster in lineage.toml")
    return chosen[0]


def _language_and_text(name: str, text: str, present: str) -> tuple[str, str]:
    """Where neither the file's name nor its content tells, as with `{"type": "string"}`, the language stays."""
    if not text.strip():
        raise BadInput(f"{name} is empty")
    suffix = name.rpartition(".")[2].lower()
    if suffix == "proto" or (suffix not in ("avsc", "json") and not text.lstrip().startswith(("{", "[", '"'))):
        return "PROTOBUF", text
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        return "AVRO", text
    if isinstance(inner := document.get("schema"), str | dict) and "type" not in document:
        # As a registry gives it, or is sent it.
        return str(document.get("schemaType") or "AVRO"), inner if isinstance(inner, str) else json.dumps(inner)
    if suffix == "avsc" or document.get("type") in ("record", "enum", "fixed", "map"):
        return "AVRO", text
    is_avro = present == "AVRO" and document.get("type") not in (None, "object") and "$schema" not in document
    return "AVRO" if is_avro else "JSON", text


def _overridden(inherited: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """A file that is given takes the place of a registered schema with the same file name."""
    by_file = {name.rpartition("/")[2]: name for name in inherited}
    renamed = {by_file.get(name.rpartition("/")[2], name): text for name, text in given.items()}
    return {name: text for name, text in inherited.items() if name not in renamed} | renamed


def _by_column(reach: Callable[[list[str]], Impact], fields: list[str]) -> list[Hit]:
    batches = (fields[start : start + _FIELDS_AT_ONCE] for start in range(0, len(fields), _FIELDS_AT_ONCE))
    return _merged([hit for batch in batches for hit in reach(batch)["affected"]])


def _merged(hits: list[Hit]) -> list[Hit]:
    """Each node once, by its first certain way if it has one, with all its columns."""
    best: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: not hit["certain"]):
        kept = best.setdefault(hit["node"]["id"], hit)
        kept["columns"] = sorted({*kept.get("columns", ()), *hit.get("columns", ())})
    return sorted(best.values(), key=lambda hit: (hit["distance"], not hit["certain"], hit["node"]["name"]))


def _blindness(known: TopicSchemas) -> str | None:
    """Why a reader could have been missed. Any warning counts, as for the gate."""
    coverage = next((each for each in known["coverage"] if each["cluster"] == known["node"]["namespace"]), None)
    if coverage is None or coverage["readers"] != "all":
        return "not all readers of its cluster can be seen"
    return "the warnings mean that one could have been missed" if known["warnings"] else None
