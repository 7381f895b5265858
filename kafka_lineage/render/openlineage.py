"""A graph as OpenLineage events: one for each node that moves data.

They are run events, which every consumer takes. A run lasts as long as its job has the same datasets.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from uuid import NAMESPACE_URL, uuid5

from kafka_lineage.answers import Column, Graph, Node
from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Json
from kafka_lineage.identity.datasets.keys import published_namespace

PRODUCER = "urn:kafka-lineage"
_SPEC = "https://openlineage.io/spec"
_STAGES = {"active": "RUNNING", "idle": "OTHER", "removed": "COMPLETE"}
_NOT_IN_NAMESPACE = re.compile(r"[^a-zA-Z0-9:;=/_.@+-]")
_ENDED = ("COMPLETE", "FAIL", "ABORT")


def render(graph: Graph) -> str:
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events_of(graph))


def events_of(graph: Graph, exact_addresses: bool = False, names: Counter[tuple[str, str]] | None = None) -> list[Json]:
    """Only flows become inputs and outputs: neither a refusal nor a mere permission does.

    `exact_addresses` keeps namespaces as sources spelled them, for a reader that makes connection URLs of them. Where
    `graph` is a part of a larger one, `names` counts the namespaces and names of all that one's processes.
    """
    names = names or Counter((node["namespace"], node["name"]) for node in graph["nodes"] if not _is_data(node))
    writer = _Writer(graph, exact_addresses, names)
    reads, writes = defaultdict(list), defaultdict(list)
    for edge in graph["edges"]:
        if {"seen", "declared"} & set(edge["evidence"]) and edge["state"] != "removed":
            reads[edge["target"]].append(edge["source"])
            writes[edge["source"]].append(edge["target"])
    movers = [node for node in graph["nodes"] if not _is_data(node) and (reads[node["id"]] or writes[node["id"]])]
    return [writer.event(node, reads[node["id"]], writes[node["id"]]) for node in movers]


def _is_data(node: Node) -> bool:
    return node["type"] in ("topic", "dataset")


def _facet(kind: str, version: str, **content: Json) -> Json:
    return {"_producer": PRODUCER, "_schemaURL": f"{_SPEC}/facets/{version}/{kind}.json#/$defs/{kind}", **content}


def _labels(node: Node, holder: str) -> dict[str, Json]:
    facets = {}
    if node["owner"]:
        facets["ownership"] = _facet(f"Ownership{holder}Facet", "1-0-1", owners=[{"name": node["owner"]}])
    if node["tags"]:
        pairs = (tag.partition("=") for tag in node["tags"])
        tags = [{"key": key, "value": value or "true"} for key, _, value in pairs]
        facets["tags"] = _facet(f"Tags{holder}Facet", "1-0-0", tags=tags)
    return facets


def _addresses(coverage: Iterable[Mapping[str, Json]]) -> dict[str, str]:
    """Other producers name a cluster by one of its brokers."""
    return {
        entry["cluster"]: next(iter(entry.get("brokers", ())), entry["alias"] or entry["cluster"]) for entry in coverage
    }


class _Writer:
    def __init__(self, graph: Graph, exact_addresses: bool, names: Counter[tuple[str, str]]) -> None:
        self._exact_addresses = exact_addresses
        self._at = graph["at"]
        self._nodes = {node["id"]: node for node in graph["nodes"]}
        self._addresses = _addresses(graph["coverage"])
        self._names = names
        self._columns: dict[tuple[str, str], list[Column]] = defaultdict(list)
        for link in graph.get("columns", ()):
            self._columns[link["via"], link["target"]["node"]].append(link)

    def event(self, node: Node, reads: list[str], writes: list[str]) -> Json:
        # A consumer would merge two jobs of one name, and so invent a path.
        is_shared = self._names[node["namespace"], node["name"]] > 1
        name = f"{node['name']} ({node['id']})" if is_shared else node["name"]
        processing = "BATCH" if node["type"] == "job" else "STREAMING"
        kind = _facet(
            "JobTypeJobFacet", "2-0-4", processingType=processing, integration="KAFKA", jobType=node["type"].upper()
        )
        facets = {"jobType": kind, **_labels(node, "Job")}
        return {
            "eventType": node["status"] if node["status"] in _ENDED else _STAGES[node["state"]],
            "eventTime": node["last_seen"] or self._at,
            "producer": PRODUCER,
            "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
            "run": {"runId": str(uuid5(NAMESPACE_URL, json.dumps([PRODUCER, node["id"], reads, writes])))},
            "job": {"namespace": self._legal(node["namespace"] or "kafka"), "name": name, "facets": facets},
            "inputs": [self._dataset(source, []) for source in reads],
            "outputs": [self._dataset(target, self._columns[node["id"], target]) for target in writes],
        }

    def _named(self, node_id: str) -> dict[str, str]:
        node = self._nodes[node_id]
        namespace = node["namespace"]
        if node["type"] == "topic" and not namespace.startswith("kafka://"):
            namespace = f"kafka://{self._addresses.get(namespace, namespace)}"
        if not self._exact_addresses:
            namespace = published_namespace(Ref("dataset", namespace, node["name"]))
        return {"namespace": self._legal(namespace), "name": node["name"]}

    def _legal(self, namespace: str) -> str:
        """Marquez stores any namespace, and then fails to list them all if one has another character."""
        return namespace if self._exact_addresses else _NOT_IN_NAMESPACE.sub("_", namespace)[:1024] or "_"

    def _dataset(self, node_id: str, links: list[Column]) -> Json:
        node = self._nodes[node_id]
        facets = _labels(node, "Dataset")
        if names := node.get("fields"):
            # Marquez matches a field by name and type, and adds a row at every event for one that has no type.
            typed = [{"name": name, "type": "unknown"} for name in names]
            facets["schema"] = _facet("SchemaDatasetFacet", "1-2-0", fields=typed)
        sources = defaultdict(list)
        for link in links:
            end, steps = link["source"], [{"type": link["kind"].upper()}]
            if end["node"] in self._nodes and "*" not in end["column"]:
                source = {**self._named(end["node"]), "field": end["column"], "transformations": steps}
                sources[link["target"]["column"]].append(source)
        if sources:
            whole = sources.pop("*", [])
            fields = {column: {"inputFields": listed} for column, listed in sources.items()}
            facets["columnLineage"] = _facet("ColumnLineageDatasetFacet", "1-2-0", fields=fields, dataset=whole)
        return {**self._named(node_id), "facets": facets}
