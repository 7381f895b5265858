"""An application's topics as an AsyncAPI 3 document."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kafka_lineage.answers import Edge, Graph, Node
from kafka_lineage.facts import Json
from kafka_lineage.render.markdown import prose
from kafka_lineage.render.text import describe_coverage, is_flow
from kafka_lineage.render.yaml_text import to_yaml
from kafka_lineage.schema_answers import RegisteredSchema
from kafka_lineage.sources.schema_registry.avro import self_contained


def topic_flows(graph: Graph, application: Node) -> list[tuple[str, Node, Edge]]:
    """Each with its action, `receive` or `send`."""
    topics = {node["id"]: node for node in graph["nodes"] if node["type"] == "topic"}
    found = []
    for edge in filter(is_flow, graph["edges"]):
        if edge["target"] == application["id"] and edge["source"] in topics:
            found.append(("receive", topics[edge["source"]], edge))
        elif edge["source"] == application["id"] and edge["target"] in topics:
            found.append(("send", topics[edge["target"]], edge))
    return found


def asyncapi(graph: Graph, application: Node, schemas: Mapping[str, Sequence[RegisteredSchema]]) -> str:
    """`schemas` is by the topic's id."""
    flows = topic_flows(graph, application)
    topics = {topic["id"]: topic for _, topic, _ in flows}
    keys = _keys({id: topic["name"] for id, topic in topics.items()})
    notes = [*map(describe_coverage, graph["coverage"]), *(warning["message"] for warning in graph["warnings"])]
    about = f"The topics that this {application['type']} was seen or declared to use."
    info = {
        "title": application["name"],
        "version": graph["at"],
        "description": "\n\n".join([about, *map(prose, notes)]),
        **({"contact": {"name": application["owner"]}} if application["owner"] else {}),
    }
    channels = {keys[id]: _channel(topic, keys[id], schemas.get(id, ())) for id, topic in topics.items()}
    operations = {
        f"{action}.{keys[topic['id']]}": {
            "action": action,
            "channel": {"$ref": f"#/channels/{keys[topic['id']]}"},
            "x-kafka-lineage": {"state": edge["state"], "evidence": edge["evidence"], "lastSeen": edge["last_seen"]},
        }
        for action, topic, edge in flows
    }
    return to_yaml([{"asyncapi": "3.0.0", "info": info, "channels": channels, "operations": operations}])


def _keys(names: Mapping[str, str]) -> dict[str, str]:
    """Safe in a `$ref`, and distinct."""
    plain = {id: re.sub(r"[^A-Za-z0-9._-]", "_", name) for id, name in names.items()}
    counts = Counter(plain.values())
    return {id: key if counts[key] == 1 else f"{key}-{number}-" for number, (id, key) in enumerate(plain.items())}


def _channel(topic: Node, key: str, schemas: Sequence[RegisteredSchema]) -> Json:
    channel: Json = {"address": topic["name"]}
    if topic["tags"]:
        channel["tags"] = [{"name": tag} for tag in topic["tags"]]
    if topic["partitions"]:
        channel["bindings"] = {"kafka": {"partitions": topic["partitions"]}}
    values = {each["subject"]: each for each in schemas if each["role"] != "key"}
    for subject, name in _keys({subject: subject for subject in values}).items():
        message = channel.setdefault("messages", {})[name] = {"name": subject}
        message["summary"] = f"Version {values[subject]['version']} in Schema Registry."
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            message["payload"] = _payload(values[subject], f"#/channels/{key}/messages/{name}/payload/schema")
        if "payload" not in message:
            message["summary"] += " Its schema cannot be shown here."
    channel["x-kafka-lineage"] = {"cluster": topic["namespace"], "owner": topic["owner"]}
    return channel


def _payload(schema: RegisteredSchema, place: str) -> Json:
    """Raises `ValueError` for one that cannot stand alone."""
    text = schema["text"]
    if text and schema["type"] == "AVRO":
        whole = self_contained(text, schema["references"])
        return {"schemaFormat": "application/vnd.apache.avro;version=1.9.0", "schema": whole}
    if not text or schema["references"] or schema["type"] not in ("PROTOBUF", "JSON"):
        raise ValueError(schema["subject"])
    if schema["type"] == "PROTOBUF":
        version = 3 if re.search(r"""syntax\s*=\s*["']proto3""", text) else 2
        return {"schemaFormat": f"application/vnd.google.protobuf;version={version}", "schema": text}

    def moved(part: dict[str, Json]) -> dict[str, Json]:
        """A `$ref` now starts from the top of our document. One that leaves it would make readers fetch an address."""
        if isinstance(address := part.get("$ref"), str):
            if not re.match("#(/|$)", address):
                raise ValueError(address)
            part["$ref"] = place + address[1:]
        return {name: value for name, value in part.items() if not (name == "$id" and isinstance(value, str))}

    document = json.loads(text, object_hook=moved)
    draft = re.search(r"draft-\d\d|\d{4}-\d\d", str(document.get("$schema")))
    return {"schemaFormat": f"application/schema+json;version={draft[0] if draft else 'draft-07'}", "schema": document}
