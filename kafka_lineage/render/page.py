"""The graph as one HTML file that needs nothing else: a picture, and a table of its flows."""

import base64
import hashlib
from html import escape
from importlib.resources import files

from kafka_lineage.answers import Edge, Graph, Node
from kafka_lineage.render.diagrams import caption, is_refused
from kafka_lineage.render.layout import arrange
from kafka_lineage.render.text import ago, describe_coverage, display_names, plural, printable

WIDTH, HEIGHT = 210, 46
COLUMN, ROW = 270, 64
MARGIN = 32
_NAME_LENGTH, _FACTS_LENGTH = 26, 33

Point = tuple[int, int]


def html_page(graph: Graph) -> str:
    style, script = (files("kafka_lineage.render").joinpath(name).read_text() for name in ("page.css", "page.js"))
    names = display_names(graph["nodes"])
    places = arrange(list(names), [(edge["source"], edge["target"]) for edge in graph["edges"]])
    points = {id: (MARGIN + column * COLUMN, MARGIN + row * ROW) for id, (column, row) in places.items()}
    width = max((x for x, _ in points.values()), default=0) + WIDTH + 2 * MARGIN
    height = max((y for _, y in points.values()), default=0) + HEIGHT + 2 * MARGIN
    summary = f"{plural(len(names), 'node')} and {plural(len(graph['edges']), 'edge')} at {graph['at']}."
    if graph["omitted"]:
        summary += f" {plural(graph['omitted'], 'more node')} left out."
    notes = [*map(describe_coverage, graph["coverage"]), *(f"Warning: {each['message']}" for each in graph["warnings"])]
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    topics = "<th>Topics</th>" if any("topics" in edge for edge in graph["edges"]) else ""
    newline = "\n"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Lineage at {_text(graph["at"])}</title><style>{style}</style></head>
<body><header><h1>Lineage</h1><p>{_text(summary)} Data moves along the arrows; dashed ones are not active.
Select a node to see all that it is connected to.</p>
<ul>{"".join(f"<li>{_text(note)}</li>" for note in notes)}</ul>
<label>Find <input type="search" id="find"></label>
<label>Size <input type="range" id="zoom" min="10" max="150" value="100"></label></header>
<main><figure><svg viewBox="0 0 {width} {height}" width="{width}" aria-label="The graph; the table lists its edges">
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
<path d="M0 0L8 4L0 8z"/></marker>
{newline.join(_edge(edge, points[edge["source"]], points[edge["target"]]) for edge in graph["edges"])}
{newline.join(_node(node, names[node["id"]], points[node["id"]]) for node in graph["nodes"])}
</svg></figure>
<table><thead><tr><th>From</th><th>To</th><th>State</th><th>Evidence</th><th>Last seen</th>{topics}</tr></thead><tbody>
{newline.join(sorted(_row(edge, names, graph["at"]) for edge in graph["edges"]))}
</tbody></table></main><script>{script}</script></body></html>
"""


def _node(node: Node, name: str, point: Point) -> str:
    shown, half = printable(node["name"]), _NAME_LENGTH // 2
    if len(shown) > _NAME_LENGTH:
        shown = f"{shown[:half]}…{shown[-half:]}"
    kind = node["namespace"].partition(":")[0] if node["type"] == "dataset" else node["type"]
    state = "" if node["state"] == "active" else node["state"]
    facts = " · ".join(filter(None, (kind, state, None if kind == "owner" else node["owner"])))
    about = [name, facts, node["namespace"], *node["tags"], *node["principals"], *node["groups"], *node["notes"]]
    title = "\n".join(map(_text, about))
    if len(facts) > _FACTS_LENGTH:
        facts = f"{facts[: _FACTS_LENGTH - 1]}…"
    return (
        f'<g class="node {_text(node["type"])} {_text(node["state"])}" data-id="{_text(node["id"])}" tabindex="0" '
        f'transform="translate({point[0]} {point[1]})"><title>{title}</title>'
        f'<rect width="{WIDTH}" height="{HEIGHT}" rx="{HEIGHT // 2 if node["type"] == "topic" else 6}"/>'
        f'<text x="16" y="20">{_text(shown)}</text><text x="16" y="36" class="kind">{_text(facts)}</text></g>'
    )


def _edge(edge: Edge, source: Point, target: Point) -> str:
    x1, y1, x2, y2 = source[0] + WIDTH, source[1] + HEIGHT // 2, target[0], target[1] + HEIGHT // 2
    gap = COLUMN - WIDTH
    if x2 - x1 == gap:
        path = f"M{x1} {y1}{_bend(x1, y1, x2, y2)}"
    elif x2 > x1:
        # Between two rows: a line that passed behind a node would seem to lead through it.
        lane = y2 - ROW // 2 if y1 <= y2 else y2 + ROW // 2
        path = f"M{x1} {y1}{_bend(x1, y1, x1 + gap, lane)}H{x2 - gap}{_bend(x2 - gap, lane, x2, y2)}"
    else:
        # Round the outside, so that the two directions of a cycle can be told apart.
        lane, turn = y2 + ROW // 2, gap // 2
        path = f"M{x1} {y1}C{x1 + turn} {y1} {x1 + turn} {lane} {x1} {lane}H{x2}"
        path += f"C{x2 - turn} {lane} {x2 - turn} {y2} {x2} {y2}"
    kind = "refused" if is_refused(edge) else "quiet" if caption(edge) else ""
    return (
        f'<path class="edge {kind}" {_ends(edge)} d="{path}"><title>{_text(caption(edge) or "active")}</title></path>'
    )


def _bend(x1: int, y1: int, x2: int, y2: int) -> str:
    return f"C{(x1 + x2) // 2} {y1} {(x1 + x2) // 2} {y2} {x2} {y2}"


def _row(edge: Edge, names: dict[str, str], at: str) -> str:
    ends = names[edge["source"]], names[edge["target"]]
    cells = [*ends, edge["state"], ", ".join(edge["evidence"]), ago(edge["last_seen"], at)]
    if "topics" in edge:
        cells.append(", ".join(topic["name"] for topic in edge["topics"]))
    return f"<tr>{''.join(f'<td>{_text(cell)}</td>' for cell in cells)}</tr>"


def _ends(edge: Edge) -> str:
    return f'data-source="{_text(edge["source"])}" data-target="{_text(edge["target"])}"'


def _text(text: str) -> str:
    return escape(printable(text))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
