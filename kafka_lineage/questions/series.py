"""What questions need of a series: its note, and its node by the name or id of any of its runs."""

from collections.abc import Iterator

from kafka_lineage.facts.client_ids import normalise_client_id, normalise_group
from kafka_lineage.graph.model import LineageGraph, Node
from kafka_lineage.graph.series.members import node_id
from kafka_lineage.identity.candidates import group_identity
from kafka_lineage.identity.clients import without_role


def series_notes(graph: LineageGraph) -> dict[Node, list[str]]:
    notes: dict[Node, list[str]] = {}
    described = (each for held in list(graph.shown.series.described.values()) for each in held)
    for ids, note in sorted(described):
        for node in {graph.by_id.get(each) for each in ids}:
            if node:
                notes.setdefault(node, []).append(note)
    return notes


def node_by_id(graph: LineageGraph, text: str) -> Node | None:
    return graph.by_id.get(text) or graph.by_id.get(graph.shown.series.ids.get(text, text))


def series_by_run(graph: LineageGraph) -> dict[str, list[str]]:
    """The ids of series, by each name that one of their runs would go by."""
    found: dict[str, list[str]] = {}
    for member, name in list(graph.shown.series.renamed.items()):
        for spelled in {member.name, without_role(member.name), group_identity(member.name, "").name}:
            found.setdefault(spelled, []).append(node_id(member._replace(name=name)))
    return found


def series_named(graph: LineageGraph, by_run: dict[str, list[str]], name: str) -> Iterator[Node]:
    for spelled in {name, normalise_client_id(name), normalise_group(name)} if by_run else ():
        yield from filter(None, map(graph.by_id.get, by_run.get(spelled, ())))
