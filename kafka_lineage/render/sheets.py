"""CSV (RFC 4180) that a spreadsheet opens as text, and never runs."""

import csv
import io
from collections.abc import Iterable, Sequence

from kafka_lineage.answers import Graph, Impact, Report

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_NODE_KEYS = ("type", "name", "namespace", "owner")
_EDGE_KEYS = ("state", "evidence", "first_seen", "last_seen", "requests")


def graph_csv(graph: Graph) -> str:
    """A row for each edge, then one for each node that has none."""
    nodes = {n["id"]: [n["id"], n["type"], n["name"], n["namespace"], n["owner"]] for n in graph["nodes"]}
    rows: list[Sequence[object]] = []
    for edge in graph["edges"]:
        facts = edge["state"], edge["evidence"], edge["first_seen"], edge["last_seen"], edge["requests"]
        rows.append([*nodes[edge["source"]], *nodes[edge["target"]], *facts])
    linked = {end for edge in graph["edges"] for end in (edge["source"], edge["target"])}
    for node in graph["nodes"]:
        if node["id"] not in linked:
            rows.append(
                [*nodes[node["id"]], *[None] * 5, node["state"], None, node["first_seen"], node["last_seen"], 0]
            )
    ends = [f"{end}_{key}" for end in ("source", "target") for key in ("id", *_NODE_KEYS)]
    return _csv([*ends, *_EDGE_KEYS], rows)


def owners_csv(graph: Graph) -> str:
    """A row for each topic between two owners."""
    owners = {node["id"]: node["owner"] for node in graph["nodes"]}
    rows = (
        [owners[edge["source"]], owners[edge["target"]], topic["type"], topic["name"], topic["namespace"]]
        + [[user["name"] for user in users] for users in (topic["writers"], topic["readers"])]
        for edge in graph["edges"]
        for topic in edge["topics"]
    )
    return _csv(["source_owner", "target_owner", "type", "name", "namespace", "writers", "readers"], rows)


def impact_csv(impact: Impact) -> str:
    names = {node["id"]: node["name"] for node in (impact["node"], *(hit["node"] for hit in impact["affected"]))}
    rows = []
    for hit in impact["affected"]:
        node, path = hit["node"], " -> ".join(names.get(step, step) for step in hit["path"])
        known = [node["id"], node["type"], node["name"], node["namespace"], node["owner"], node["state"]]
        rows.append([*known, hit["distance"], hit["certain"], hit["last_use"], path, hit.get("columns"), hit["doubt"]])
    return _csv(["id", *_NODE_KEYS, "state", "distance", "certain", "last_use", "path", "columns", "doubt"], rows)


def report_csv(report: Report) -> str:
    return _csv(report["headings"], ([row.get(key) for key in report["headings"]] for row in report["rows"]))


def _csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Text is always quoted, as a spreadsheet may split at semicolons too, and so start a cell in mid-name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(headings)
    writer.writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return value
    text = "" if value is None else ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
