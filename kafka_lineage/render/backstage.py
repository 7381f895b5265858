"""The graph as entities of Backstage's software catalog."""

import hashlib
import re
from collections import Counter, defaultdict

from kafka_lineage.answers import Graph, Node
from kafka_lineage.facts import Json
from kafka_lineage.render.text import display_names, is_flow
from kafka_lineage.render.yaml_text import to_yaml

_LONGEST = 63
_NAME = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_COMPONENT_TYPES = {"application": "service", "streams-app": "service"}


def backstage(graph: Graph) -> str:
    """A reader depends on its topic, and a topic on its writers, so that dependencies run against the data."""
    nodes = [node for node in graph["nodes"] if node["state"] != "removed"]
    names, titles = _names(nodes), display_names(nodes)
    references = {node["id"]: f"{_kind(node).lower()}:{names[node['id']]}" for node in nodes}
    needs = defaultdict(list)
    for edge in filter(is_flow, graph["edges"]):
        if edge["source"] in references:
            needs[edge["target"]].append(references[edge["source"]])
    return to_yaml(_entity(node, names[node["id"]], titles[node["id"]], needs[node["id"]]) for node in nodes)


def _kind(node: Node) -> str:
    return "Resource" if node["type"] in ("topic", "dataset") else "Component"


def _entity(node: Node, name: str, title: str, needs: list[str]) -> Json:
    annotations = {"id": node["id"], "namespace": node["namespace"], "owner": node["owner"]}
    metadata: Json = {
        "name": name,
        "title": title or name,
        "annotations": {f"kafka-lineage/{key}": value for key, value in annotations.items() if value},
    }
    if tags := {_slug(tag.lower(), "a-z0-9:+#", _LONGEST) for tag in node["tags"]} - {""}:
        metadata["tags"] = sorted(tags)
    if _kind(node) == "Resource":
        spec: Json = {"type": "kafka-topic" if node["type"] == "topic" else "dataset"}
    else:
        spec = {"type": _COMPONENT_TYPES.get(node["type"], node["type"]), "lifecycle": "unknown"}
    spec["owner"] = _owner(node["owner"])
    if needs:
        spec["dependsOn"] = sorted(needs)
    return {"apiVersion": "backstage.io/v1alpha1", "kind": _kind(node), "metadata": metadata, "spec": spec}


def _names(nodes: list[Node]) -> dict[str, str]:
    """Backstage ignores case, and takes few characters. A name that has to change gets a part of the node's id."""
    counts = Counter((_kind(node), node["name"].lower()) for node in nodes)
    return {
        node["id"]: node["name"]
        if re.fullmatch(_NAME, node["name"]) and counts[_kind(node), node["name"].lower()] == 1
        else f"{_slug(node['name'], 'A-Za-z0-9', _LONGEST - 9)}-{node['id'][:8]}".lstrip("-")
        for node in nodes
    }


def _owner(owner: str | None) -> str:
    if not owner:
        return "unknown"
    if re.fullmatch(rf"(?i:group|user):(?:[a-z0-9-]+/)?{_NAME}", owner):
        return owner
    # Backstage names the group of the GitHub team @shop/finance `finance`.
    team = owner.rpartition("/")[2] if owner.startswith("@") else owner
    if re.fullmatch(_NAME, team):
        return team
    return _slug(team, "A-Za-z0-9", _LONGEST) or f"owner-{hashlib.sha256(owner.encode()).hexdigest()[:8]}"


def _slug(text: str, allowed: str, longest: int) -> str:
    return re.sub(f"[^{allowed}]+", "-", text).strip("-")[:longest].rstrip("-")
