"""Finds the node that a user means: by id, `type:name`, `type:name@cluster`, or a bare name."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import get_args

from kafka_lineage.definitions import NodeType, Ref
from kafka_lineage.errors import AmbiguousNode, NoSuchNode
from kafka_lineage.graph.model import LineageGraph, Node
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.forget import forgotten_topics
from kafka_lineage.questions.series import node_by_id, series_named

_TYPES = get_args(NodeType)
_SUGGESTION_LIMIT = 300


def find_node(context: QueryContext, text: str, or_forgotten: bool = False, suggest: bool = True) -> Node:
    """`or_forgotten` also finds a topic of which nothing is left, as the gate must say why it cannot pass."""
    snapshot = context.nameable
    if (node := node_by_id(context.graph, text)) and snapshot.node(node):
        return node
    found = {node for parsed in _parses(text) for node in _named(context, *parsed) if snapshot.node(node)}
    found = found or {node for node in _also_known_as(context, text) if snapshot.node(node)}
    if or_forgotten and not found:
        named = {
            context.graph.by_id.get(text),
            *(node for parsed in _parses(text) for node in _named(context, *parsed)),
        }
        found = {node for node in forgotten_topics(context.graph) if node in named}
    # A deleted topic's namesake, or a monitor's, should not make the usual name ambiguous.
    likely = (len(found) > 1 and _in_graph(context, found)) or found
    likely = _without_namesakes(context, likely)
    if len(likely) == 1:
        return likely.pop()
    if likely:
        names = [context.name(node) for node in sorted(likely, key=order)]
        ids = [node.id for node in sorted(likely, key=order)]
        raise AmbiguousNode(
            text, [f"{n} (id {i})" if names.count(n) > 1 else n for n, i in zip(names, ids, strict=True)]
        )
    raise NoSuchNode(text, _suggestions(context, text) if suggest else ())


def _without_namesakes(context: QueryContext, nodes: set[Node]) -> set[Node]:
    """A topic at an unknown address is reached through a doubt from its namesake on a known cluster."""
    known = {node for node in nodes if node.type == "topic" and node.namespace in context.graph.clusters.known}
    doubted = {edge.target for node in known for edge in node.outputs if edge.doubts and edge.target.type == "topic"}
    return nodes - (doubted - known)


def _in_graph(context: QueryContext, nodes: set[Node]) -> set[Node]:
    """Whatever `since` is: the quiet one of two namesakes is just what a gate is asked about."""
    snapshot = Snapshot(context.graph, context.snapshot.at, None, context.snapshot.include)
    return {node for node in nodes if snapshot.stands_alone(node) or any(map(snapshot.drawn, node.edges))}


def _parses(text: str) -> Iterator[tuple[str | None, str, str | None]]:
    """Every way to read it as type, name and cluster, since names may hold colons and at signs."""
    kind, colon, rest = text.partition(":")
    for node_type, name in [(None, text), *([(kind, rest)] if colon and kind in _TYPES else [])]:
        yield node_type, name, None
        yield from ((node_type, name[:i], name[i + 1 :]) for i, letter in enumerate(name[:1000]) if letter == "@")


def _named(context: QueryContext, node_type: str | None, name: str, cluster: str | None) -> Iterator[Node]:
    resolve = context.graph.clusters.resolve
    for node in context.graph.by_name.get(name, ()):
        if node_type in (None, node.type) and (cluster is None or node.namespace in (cluster, resolve(cluster))):
            yield node


def _also_known_as(context: QueryContext, text: str) -> Iterator[Node]:
    """By a group, a client id, a principal or a dataset's other name."""
    for node_type, name, cluster in _parses(text):
        if node_type in (None, "dataset"):
            yield from _datasets(context.graph, name, cluster)
        for node in series_named(context.graph, context.series_by_run, name):
            if node_type in (None, node.type) and (
                cluster is None or cluster in context.graph.clusters.names(node.namespace)
            ):
                yield node
        for node in context.by_alias.get(name, ()):
            if node_type in (None, node.type) and cluster in (None, *context.graph.clusters.names(node.namespace)):
                yield node


def _datasets(graph: LineageGraph, name: str, namespace: str | None) -> Iterator[Node]:
    """By any spelling of a name, or by the one that an earlier version gave."""
    for space in {key.namespace for key in graph.by_key} if namespace is None else {namespace}:
        if node := graph.find(Ref("dataset", space, name)):
            yield node
    for ref, nodes in graph.earlier_names.items():
        if ref.name == name and namespace in (None, ref.namespace):
            yield from nodes


def _suggestions(context: QueryContext, text: str) -> list[str]:
    kind, colon, rest = text.partition(":")
    name = (rest if colon and kind in _TYPES else text)[:_SUGGESTION_LIMIT]
    by_name = context.graph.by_name
    spelled = {known.lower(): known for known in sorted(by_name)}
    near = [known for known in spelled if abs(len(known) - len(name)) <= max(4, len(name) // 3)]
    close = [spelled[known] for known in get_close_matches(name.lower().partition("@")[0], near, n=3, cutoff=0.75)]
    close = close or sorted((known for known in sorted(by_name) if name and name.lower() in known.lower()), key=len)[:3]
    nodes = [node for known in close for node in sorted(by_name[known], key=order) if context.snapshot.node(node)]
    return [context.name(node) if "@" in text else f"{node.type}:{node.name}" for node in nodes[:3]]
