"""What a connector's chain of transforms does to a record's topic and fields."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import ANY, Connector, is_unresolved
from kafka_lineage.sources.connect.fields import FieldMap

BRANCH_LIMIT = 64

# In a replacement, `${name}` is a group, and only `${provider:key}` a placeholder.
_PROVIDED = re.compile(r"\$\{[\w.-]+:")


class RecordShape(NamedTuple):
    """What is known of a record's topic and fields as it passes through the transforms."""

    topic: str
    fields: FieldMap | None
    source_fields: tuple[str, ...] = ()
    """The names of the fields that it started with, where known."""
    key: FieldMap = FieldMap(frozenset())
    """Fields that were copied to the key, where they outlast what is done to the value."""
    is_data: bool = True
    """False for a heartbeat and the like, which Debezium's own transforms let pass."""


@dataclass(frozen=True, slots=True)
class _Step:
    name: str
    type: str
    own: Connector
    """The connector, showing only this transform's settings."""
    predicate: Callable[[str], bool | None]
    """Whether it applies to a topic; None if that depends on the record."""


def fits(shape: str, topic: str) -> bool:
    """Whether a name with open parts could be this topic."""
    return java.pattern(".*".join(map(re.escape, shape.split(ANY)))).matches(topic) if ANY in shape else shape == topic


class Chain:
    """A connector's transforms, in order."""

    def __init__(self, connector: Connector) -> None:
        keys = sorted(connector.settings)
        self._steps = [_step(connector, name, keys) for name in connector.items("transforms")]
        self.opaque = False
        for step in self._steps:
            if is_unresolved(step.name):
                self.opaque = True
                connector.note_unreadable("transforms")
            elif step.type not in _TRANSFORMS and step.type not in _WITHOUT_EFFECT:
                self.opaque = True
                effect = "the topics it routes to" if _sounds_like_router(step) else "its effect on columns or topics"
                connector.note(f"The transform {step.name} ({step.type or 'no type'}) is not known, nor is {effect}.")

    def apply(self, record: RecordShape) -> list[RecordShape]:
        """Every way that it may come out; none if it is filtered out."""
        records = [record]
        for step in self._steps:
            records = list(dict.fromkeys(out for record in records for out in _branches(step, record)))
            if len(records) > BRANCH_LIMIT:
                records = [record._replace(topic=ANY, fields=None)]
        return [record._replace(fields=record.fields and record.fields | record.key) for record in records]

    def could_make(self, topic: str) -> bool:
        """Whether a router might have given a record this name."""
        routers = (step for step in self._steps if step.type in _REGEX_ROUTERS)
        return any(fits(_shape(*_regex_and_replacement(step)), topic) for step in routers)


def harmless_keys(config: Mapping[str, str]) -> Iterator[str]:
    for name in config.get("transforms", "").split(","):
        prefix = f"transforms.{name.strip()}."
        keys = _TRANSFORMS.get(_simple_name(config.get(f"{prefix}type", "")), ("",))[0]
        yield from (prefix + key for key in ("type", "predicate", "negate", *keys.split()))
    for name in config.get("predicates", "").split(","):
        prefix = f"predicates.{name.strip()}."
        yield f"{prefix}type"
        if _simple_name(config.get(f"{prefix}type", "")) == "TopicNameMatches":
            yield f"{prefix}pattern"


def _simple_name(java_class: str) -> str:
    """Someone else's class may share a name with one that we know, so it keeps its package."""
    if "." in java_class and not java_class.startswith(("org.apache.kafka.", "io.debezium.", "io.confluent.")):
        return java_class
    name = java_class.rpartition(".")[2].removesuffix("$Value")
    return "ExtractTopic" if name.startswith("ExtractTopic") else "OnKey" if name.endswith("$Key") else name


def _step(connector: Connector, name: str, sorted_keys: list[str]) -> _Step:
    prefix = f"transforms.{name}."
    keys = sorted_keys[bisect_left(sorted_keys, prefix) : bisect_left(sorted_keys, f"transforms.{name}/")]
    own = replace(connector, settings={key.removeprefix(prefix): connector.settings[key] for key in keys})
    predicate, negate = own.get("predicate"), own.flag("negate")
    pattern = connector.get(f"predicates.{predicate}.pattern")

    def applies(topic: str) -> bool | None:
        if not predicate:
            return True
        if not pattern or is_unresolved(pattern):
            return None
        if ANY in topic:
            return None if java.pattern(pattern).could_match(topic.partition(ANY)[0]) else negate
        return java.pattern(pattern).matches(topic) != negate

    return _Step(name, _simple_name(own.get("type")), own, applies)


def _branches(step: _Step, record: RecordShape) -> Iterator[RecordShape]:
    applies = step.predicate(record.topic)
    if not applies or step.type in _WITHOUT_EFFECT:
        yield record
    if applies is False or step.type in _WITHOUT_EFFECT:
        return
    if step.type in _TRANSFORMS:
        yield from _TRANSFORMS[step.type][1](step, record)
    else:
        yield record._replace(topic=ANY if _sounds_like_router(step) else record.topic, fields=None)


def _sounds_like_router(step: _Step) -> bool:
    """Or a config provider hides what it is."""
    return bool(re.search("Rout|Topic", step.type.rpartition(".")[2])) or is_unresolved(
        step.name + step.own.get("type")
    )


def _regex_and_replacement(step: _Step) -> tuple[java.Pattern, str]:
    regex, replacement = step.own.get("regex", "topic.regex"), step.own.get("replacement", "topic.replacement")
    if _PROVIDED.search(regex + replacement):
        return java.pattern("(.*)"), ANY
    return java.pattern(regex), replacement


def _shape(pattern: java.Pattern, replacement: str) -> str:
    return "".join(ANY if isinstance(part, int) else part for part in pattern.replacement_parts(replacement))


def _route_by_regex(step: _Step, record: RecordShape) -> Iterator[RecordShape]:
    pattern, replacement = _regex_and_replacement(step)
    if pattern.matches(record.topic):
        yield record._replace(topic=pattern.replace_first(record.topic, replacement))
        return
    yield record
    if ANY in record.topic and pattern.could_match(record.topic.partition(ANY)[0]):
        yield record._replace(topic=_shape(pattern, replacement))


def _route_by_time(step: _Step, record: RecordShape) -> Sequence[RecordShape]:
    shape = step.own.text("topic.format", default="${topic}-${timestamp}").replace("${timestamp}", ANY)
    return [record._replace(topic=shape.replace("${topic}", record.topic))]


def _route_by_content(_: _Step, record: RecordShape) -> Sequence[RecordShape]:
    return [record._replace(topic=ANY) if record.is_data else record]


def _route_outbox(step: _Step, record: RecordShape) -> Sequence[RecordShape]:
    if not record.is_data:
        return [record]
    pattern = java.pattern(step.own.get("route.topic.regex", default="(?<routedByValue>.*)"))
    replacement = step.own.get("route.topic.replacement", default="outbox.event.${routedByValue}")
    # A value that the pattern does not match is taken as the topic's name as it is.
    takes_all = re.fullmatch(r"\^?\((\?<\w+>)?\.[*+]\)\$?|\.[*+]", pattern.text) and not _PROVIDED.search(replacement)
    return [record._replace(topic=_shape(pattern, replacement) if takes_all else ANY, fields=None)]


def _unwrap(step: _Step, record: RecordShape) -> Sequence[RecordShape]:
    if not record.is_data:
        return [record]
    topic = ANY if step.own.get("route.by.field") else record.topic
    if (before := record.fields) is None:
        return [record._replace(topic=topic)]
    fields = before.extract("after")
    if "rewrite" in step.own.get("delete.tombstone.handling.mode", "delete.handling.mode"):
        fields |= before.extract("before")
    for item in step.own.items("add.fields"):
        name, _, new_name = item.partition(":")
        inside = name if "." in name or name in ("op", "ts_ms", "ts_us", "ts_ns") else f"source.{name}"
        prefix = step.own.settings.get("add.fields.prefix", "__")
        fields |= before.extract(inside).wrap(prefix + (new_name or name.replace(".", "_")))
    return [record._replace(topic=topic, fields=fields)]


def _replace_fields(own: Connector, fields: FieldMap) -> FieldMap:
    if included := own.items("include", "whitelist"):
        fields = fields.keep(included)
    return fields.drop(own.items("exclude", "blacklist")).rename(own.pairs("renames"))


def _flatten(step: _Step, record: RecordShape) -> Sequence[RecordShape]:
    delimiter = step.own.text("delimiter", default=".")
    if delimiter == "." or record.fields is None:
        return [record]
    fields = record.fields.flatten(delimiter, record.source_fields) if record.source_fields else None
    return [record._replace(fields=fields)]


def _copy_to_key(step: _Step, record: RecordShape) -> Sequence[RecordShape]:
    return [record._replace(key=record.fields.keep(step.own.items("fields"))) if record.fields else record]


_Transform = Callable[[_Step, RecordShape], Sequence[RecordShape] | Iterator[RecordShape]]


def _on_fields(change: Callable[[Connector, FieldMap], FieldMap]) -> _Transform:
    return lambda step, record: [record._replace(fields=record.fields and change(step.own, record.fields))]


_REGEX_ROUTERS = ("RegexRouter", "TopicRegexRouter", "ByLogicalTableRouter", "ToLogicalTopicRouter")
_UNWRAP_KEYS = "route.by.field add.fields add.fields.prefix delete.handling.mode delete.tombstone.handling.mode"
_OUTBOX_KEYS = "route.by.field route.topic.regex route.topic.replacement"

_TRANSFORMS: dict[str, tuple[str, _Transform]] = {
    **dict.fromkeys(_REGEX_ROUTERS, ("regex replacement topic.regex topic.replacement", _route_by_regex)),
    **dict.fromkeys(("TimestampRouter", "MessageTimestampRouter"), ("topic.format timestamp.format", _route_by_time)),
    **dict.fromkeys(("ExtractTopic", "ContentBasedRouter"), ("", _route_by_content)),
    **dict.fromkeys(("EventRouter", "MongoEventRouter"), (_OUTBOX_KEYS, _route_outbox)),
    **dict.fromkeys(
        ("ExtractNewRecordState", "ExtractNewDocumentState", "UnwrapFromEnvelope"), (_UNWRAP_KEYS, _unwrap)
    ),
    # Kafka's drops all that its predicate lets in. Debezium's and Confluent's look at each record.
    "Filter": ("", lambda step, record: [record] if step.own.get("type").startswith("io.") else []),
    "ReplaceField": ("include exclude whitelist blacklist renames", _on_fields(_replace_fields)),
    "MaskField": ("fields", _on_fields(lambda own, fields: fields.mask(own.items("fields")))),
    "ExtractField": ("field", _on_fields(lambda own, fields: fields.extract(own.get("field")))),
    "HoistField": ("field", _on_fields(lambda own, fields: fields.wrap(own.get("field")))),
    "ValueToKey": ("fields", _copy_to_key),
    "Flatten": ("delimiter", _flatten),
}

# These leave the topic, and the names of the value's fields, as they are.
_WITHOUT_EFFECT = {
    "Cast",
    "DropHeaders",
    "ExtractChangedRecordState",
    "HeaderFrom",
    "HeaderToValue",
    "InsertField",
    "InsertHeader",
    "OnKey",
    "OpenLineage",
    "PartitionRouting",
    "SetSchemaMetadata",
    "TimestampConverter",
    "TimezoneConverter",
    "TombstoneHandler",
}
