"""Owners, tags and descriptions. Today's hold at any `at`: whoever asks about the past wants today's owner."""

import hashlib
from dataclasses import dataclass, field

import msgspec

from kafka_lineage.config import Label, listed, matches
from kafka_lineage.definitions import Definition, Description
from kafka_lineage.facts import Json, Version
from kafka_lineage.facts.typed import Aspect
from kafka_lineage.graph.model import LineageGraph, Node

SOURCE = ASPECT = "labels"
FIELDS = ("owner", "tags", "description")


class StoredLabels(msgspec.Struct, frozen=True):
    """The labels that were set through the API. The subject is a node id."""

    owner: str | None
    tags: tuple[str, ...]
    description: str | None


class StoredEdit(StoredLabels, frozen=True):
    """All three labels as one API process knew them after an edit, and which of them the edit set.

    Another process may have set the others a moment before, so they count only where no stored edit set them. A reader
    that does not know `edited` takes all three.
    """

    edited: tuple[str, ...] = FIELDS


STORED_LABELS = Aspect(ASPECT, StoredEdit)
_NONE = StoredLabels(None, (), None)


@dataclass(slots=True)
class NodeLabels:
    """A node's owner, description and tags, from every source of them."""

    owner: str | None = None
    description: str | None = None
    tags: set[str] = field(default_factory=set)
    column_tags: list[tuple[str, str]] = field(default_factory=list)
    """Each a tag and a pattern of columns."""
    tool: bool = False


def matching_labels(graph: LineageGraph, node: Node) -> list[Label]:
    if not graph.labels:
        return []
    typed = f"{node.type}:{node.name}"
    names: tuple[str, ...] = (
        node.name,
        typed,
        *(f"{typed}@{cluster}" for cluster in graph.clusters.names(node.namespace)),
    )
    for other in node.other_names:
        names += (other, f"{node.type}:{other}")
    return [label for label in graph.labels.candidates(*names) if matches(label.match, *names)]


def label_versions(node: Node) -> list[Version[StoredLabels]]:
    """The labels after each edit, oldest first, of every identity key that the node now holds."""
    edits = [(v.time, v.by, v.value) for statement in node.label_statements for v in statement.versions if v.value]
    newest: dict[str, Json] = {}
    versions = []
    for time, by, edit in sorted(edits, key=lambda each: each[:2]):
        newest |= {name: getattr(edit, name) for name in FIELDS if name in edit.edited}
        labels = StoredLabels(*(newest.get(name, getattr(edit, name)) for name in FIELDS))
        versions.append(Version(time, labels, by))
    return versions


def stored_labels(node: Node) -> StoredLabels:
    versions = label_versions(node)
    return (versions[-1].value if versions else None) or _NONE


def etag_of(node: Node) -> str:
    """Made from the values alone, so that every API process gives the same."""
    return f'"{hashlib.sha256(msgspec.json.encode(stored_labels(node))).hexdigest()[:16]}"'


def labels_of(graph: LineageGraph, node: Node) -> NodeLabels:
    """The API's word beats the config's, which beats what the node's own system says."""
    found = NodeLabels(tool=bool(node.application and node.application.rule and node.application.rule.tool))
    if (versions := label_versions(node)) and (value := versions[-1].value):
        found.owner, found.description, found.tags = value.owner, value.description, set(value.tags)
    for label in matching_labels(graph, node):
        found.tool |= label.tool
        if label.column:
            found.column_tags += [(tag, column) for tag in label.tags for column in listed(label.column)]
        else:
            found.tags.update(label.tags)
        found.owner, found.description = found.owner or label.owner, found.description or label.description
    stated: list[Definition | Description] = [*node.definitions, *node.descriptions]
    newest = max((entry.until for entry in stated), default=0)
    for entry in (entry for entry in stated if entry.until == newest):
        found.tags.update(entry.tags)
        found.owner, found.description = found.owner or entry.owner, found.description or entry.description
        if isinstance(entry, Description):
            found.column_tags += [(tag, column.name) for column in entry.fields for tag in column.tags]
    return found
