"""Gives each topic the fields of its subjects."""

import functools
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from kafka_lineage.definitions import Description, Field, Finding, GraphContext, Part, Ref
from kafka_lineage.facts import FactKey, FactSet, StatementKey
from kafka_lineage.sources.schema_registry import avro, json_schema, protobuf
from kafka_lineage.sources.schema_registry.statements import (
    NEWEST_VERSIONS,
    SAVED,
    TEXT_LIMIT,
    TEXTS,
    SchemaText,
    text_key,
)
from kafka_lineage.sources.schema_registry.tree import FIELDS_LIMIT, list_fields
from kafka_lineage.times import ALWAYS, NEVER

KEY_SUFFIX = " (key)"
"""Ends the type of a field of the record's key."""

ROLE_SUFFIX = " schema"
"""Ends the key of a detail that names one of a topic's subjects."""

_LANGUAGES = {"AVRO": avro.outline, "JSON": json_schema.outline, "PROTOBUF": protobuf.outline}


class _Read(NamedTuple):
    record: str = ""
    """The full name of the record that the subject ends in, if it does."""
    fields: tuple[Field, ...] = ()
    notes: tuple[str, ...] = ()


class _Subject(NamedTuple):
    source: str
    name: str
    version: int
    cluster: str = ""
    since: int = ALWAYS
    until: int = NEVER


def part_of(key: FactKey) -> Part | None:
    """A subject. Those of values sort first."""
    if not isinstance(key, StatementKey) or key.aspect not in (NEWEST_VERSIONS.name, TEXTS.name):
        return None
    name = key.subject.rpartition("/")[0] if key.aspect == TEXTS.name else key.subject
    return "key" * name.endswith("-key"), name


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    # Values first, as a field that the key repeats is described once.
    for subject in sorted(_subjects(facts), key=lambda subject: (subject.name.endswith("-key"), subject)):
        if stored := _text(facts, subject, subject.name, subject.version):
            references = tuple(_references(facts, subject, stored))
            read = _read(subject.name, stored.type, stored.text, references)
            if placed := _topic_of(subject.name, read.record, graph.topics(subject.cluster)):
                yield _describe(subject, stored.type, read, *placed)


def stored_versions(
    facts: FactSet, name: str, version: int, at: int
) -> Iterator[tuple[str, SchemaText, dict[str, str]]]:
    """From each registry whose newest it is at that time: the cluster, the schema, and those that it refers to."""
    for subject in _subjects(facts):
        is_meant = (subject.name, subject.version) == (name, version) and subject.since <= at < subject.until
        if is_meant and (stored := _text(facts, subject, name, version)):
            yield subject.cluster, stored, dict(_references(facts, subject, stored))


def _subjects(facts: FactSet) -> Iterator[_Subject]:
    polled = set()
    for statement in NEWEST_VERSIONS.all(facts):
        polled.add(statement.key.subject)
        for since, until, value in statement.periods():
            yield _Subject(*statement.key[:2], value.version, value.cluster, since, until)
    saved: dict[str, int] = {}
    for text in TEXTS.all(facts):
        name, _, version = text.key.subject.rpartition("/")
        if text.key.source == SAVED and name not in polled:
            saved[name] = max(int(version), saved.get(name, 0))
    yield from (_Subject(SAVED, name, version) for name, version in saved.items())


def _text(facts: FactSet, user: _Subject, subject: str, version: int) -> SchemaText | None:
    statement = TEXTS.get(facts, user.source, text_key(subject, version))
    if statement is None:
        return None
    return statement.value_at(user.until - 1) or next((v.value for v in reversed(statement.versions) if v.value), None)


def _references(facts: FactSet, user: _Subject, stored: SchemaText) -> Iterator[tuple[str, str]]:
    pending, seen = list(stored.references), set()
    while pending:
        reference = pending.pop()
        if (key := (reference.name, reference.subject, reference.version)) not in seen:
            seen.add(key)
            if (found := _text(facts, user, *key[1:])) and found.text:
                yield reference.name, found.text
                pending += found.references


@functools.lru_cache(maxsize=32768)
def _read(subject: str, language: str, text: str | None, references: tuple[tuple[str, str], ...]) -> _Read:
    if text is None or language not in _LANGUAGES:
        why = f"is longer than {TEXT_LIMIT:,} characters" if text is None else f"is in {language}, which we cannot read"
        return _Read(notes=(f"The schema of {subject} {why}, so its fields are not known.",))
    try:
        outline = _LANGUAGES[language](text, dict(references))
        record = next((name for name in outline.records if name and f"-{subject}".endswith(f"-{name}")), "")
        fields, complete = list_fields(outline.records.get(record) or next(iter(outline.records.values()), ()))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return _Read(notes=(f"The schema of {subject} is not valid {language}, so its fields are not known.",))
    notes = [] if complete else [f"Only the first {FIELDS_LIMIT:,} fields of {subject} are shown."]
    if outline.missing:
        listed = ", ".join(sorted(outline.missing)[:5])
        notes.append(f"The fields inside {listed} are not known; give the schemas that {subject} refers to.")
    return _Read(record, tuple(fields), tuple(notes))


def _topic_of(subject: str, record: str, topics: Collection[str]) -> tuple[str, str] | None:
    """The topic, and the role of the schema in it: `value`, `key` or a record's name."""
    if subject.startswith(":."):
        return None  # another context's, which no client here uses unless told to
    if record and record != subject:
        return subject.removesuffix(f"-{record}"), record
    topic, _, role = subject.rpartition("-")
    if topic and role in ("key", "value"):
        return topic, role
    # A record's name alone says nothing of topics, unless one is named after it or, as in Debezium, it after one.
    topic, _, role = record.rpartition(".")
    if role in ("Envelope", "Key") and topic in topics:
        return topic, "key" if role == "Key" else "value"
    return (record, record) if record in topics else None


def _describe(subject: _Subject, language: str, read: _Read, topic: str, role: str) -> Description:
    versions = {"value": str(subject.version), "key": None}
    return Description(
        ref=Ref("topic", subject.cluster, topic),
        since=subject.since,
        until=subject.until,
        fields=tuple(replace(f, type=f.type + KEY_SUFFIX) for f in read.fields) if role == "key" else read.fields,
        schema_version=versions.get(role, f"{subject.version} of {role}"),
        details={role + ROLE_SUFFIX: {"subject": subject.name, "version": subject.version, "type": language}},
        notes=read.notes,
    )
