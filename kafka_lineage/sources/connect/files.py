"""Saved replies of Connect, one connector's JSON or properties, and MirrorMaker's own properties."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

import msgspec

from kafka_lineage.config import ConnectorRow
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json, Statement
from kafka_lineage.properties import parse_properties
from kafka_lineage.sources.connect.statements import CONFIG, SAVED, TOPICS, active_topics, describe
from kafka_lineage.sources.recogniser import FileContext, Recogniser
from kafka_lineage.times import ALWAYS

MIRROR_CLASS = "org.apache.kafka.connect.mirror.Mirror{}Connector"


def saved(name: str, info: Json, status: Json = None, *, rows: Sequence[ConnectorRow] = ()) -> list[Statement]:
    return [_statement(name, aspect, value) for aspect, value in describe(name, info, status, own_rows=rows).items()]


def _statement(name: str, aspect: str, value: Json) -> Statement:
    """Files have no time to order them by, so two that differ on one name are both kept."""
    content = value["settings"] if aspect == CONFIG else value
    digest = hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest()[:8]
    return Statement.of(f"{SAVED}:{digest}", name, aspect, ALWAYS, value)


def _read_json(document: dict[str, Json], context: FileContext) -> list[Statement] | None:
    config = document.get("config")
    if isinstance(config, dict) and ("connector.class" in config or {"name", "tasks"} <= document.keys()):
        return saved(_name(context, document, config), document, document.get("status"), rows=context.connector_rows)
    if "connector.class" in document:
        return saved(_name(context, document), {"config": document}, rows=context.connector_rows)
    if isinstance(document.get("connector"), dict) and {"name", "tasks"} <= document.keys():
        return saved(_name(context, document), None, document, rows=context.connector_rows)
    if _is_entry(document) and isinstance((part := document.get("info") or document["status"]).get("name"), str):
        return saved(part["name"], document.get("info"), document.get("status"), rows=context.connector_rows)
    if any(map(_is_entry, document.values())):
        return list(_read_listing(document, context))
    if listed := active_topics(document):
        return [_statement(name, TOPICS, topics) for name, topics in listed.items()]
    return None


def _is_entry(entry: Json) -> bool:
    return isinstance(entry, dict) and any(
        isinstance(entry.get(part), dict) and isinstance(entry[part].get(key), dict)
        for part, key in (("info", "config"), ("status", "connector"))
    )


def _read_listing(listing: Mapping[str, Json], context: FileContext) -> Iterator[Statement]:
    for name, entry in listing.items():
        try:
            if not _is_entry(entry):
                raise BadInput(f"the connector {name!r} has neither `info` nor `status`")
            yield from saved(name, entry.get("info"), entry.get("status"), rows=context.connector_rows)
        except BadInput as error:
            context.warnings["connector-unreadable"] = f"{context.name}: {error}, so it is left out."


def _name(context: FileContext, *documents: Mapping[str, Json]) -> str:
    """The body of `PUT /connectors/<name>/config` has no name, so its file gives one."""
    name = next((str(document["name"]).strip() for document in documents if document.get("name")), "")
    if not name and context.name == "-":
        raise BadInput("the connector has no `name`")
    return name or re.sub(r"(\.(json|properties|txt|gz))+$", "", PurePath(context.name).name, flags=re.I)


def _read_properties(text: str, context: FileContext) -> list[Statement] | None:
    if not re.search(r"^[ \t]*(connector\.class[ \t=:]|clusters[ \t]*[=:])", text[:100_000], re.M):
        return None
    properties = parse_properties(text)
    if "connector.class" in properties:
        if "spec" in properties or "config" in properties or _is_nested_yaml(text):
            raise BadInput(
                "this is YAML, but no Strimzi or Confluent resource; give the connector as one of those, "
                "or as JSON or Java properties"
            )
        if any(properties.get(key, "").startswith(("'", '"')) for key in ("connector.class", "topics")):
            raise BadInput("Java properties take no quotes round their values")
        return saved(_name(context, properties), {"config": properties}, rows=context.connector_rows)
    if not any(key.endswith(".bootstrap.servers") for key in properties):
        return None
    return [fact for name, config in _mirror_connectors(properties) for fact in saved(name, {"config": config})]


def _is_nested_yaml(text: str) -> bool:
    """As properties, the settings of all its connectors and of all else in it would be taken for one connector's."""
    classes = re.findall(r"^( *)connector\.class *:", text, re.M)
    return len(classes) > 1 or (any(classes) and bool(re.search(r"^[\w.-]+: *(?:#.*)?\r?$", text, re.M)))


def mirror_ends(source: tuple[str, str], target: tuple[str, str]) -> dict[str, str]:
    """The settings that join MirrorMaker's connectors to two clusters, each given as its alias and brokers."""
    return {
        "source.cluster.alias": source[0],
        "source.cluster.bootstrap.servers": source[1],
        "target.cluster.alias": target[0],
        "target.cluster.bootstrap.servers": target[1],
        "producer.override.bootstrap.servers": target[1],
    }


def _mirror_connectors(properties: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The connectors that `connect-mirror-maker.sh` starts for each enabled pair of clusters."""
    for key, value in properties.items():
        if (pair := re.fullmatch(r"(.+)->(.+)\.enabled", key)) and value.lower() == "true":
            prefix = key.removesuffix("enabled")
            if not {pair[1], pair[2]} <= {alias.strip() for alias in properties.get("clusters", "").split(",")}:
                continue
            config = {
                **properties,
                **{k.removeprefix(prefix): v for k, v in properties.items() if k.startswith(prefix)},
            }
            config |= mirror_ends(
                *((alias, properties.get(f"{alias}.bootstrap.servers", "")) for alias in pair.groups())
            )
            copies_offsets = config.get("sync.group.offsets.enabled", "").lower() == "true"
            for role in ("Source", "Checkpoint") if copies_offsets else ("Source",):
                yield f"Mirror{role}Connector", config | {"connector.class": MIRROR_CLASS.format(role)}


JSON = Recogniser("Kafka Connect's replies or a connector's JSON", _read_json, turn=1)
PROPERTIES = Recogniser("a connector's or MirrorMaker's properties", _read_properties)
