"""The graph in the languages of Mermaid and Graphviz."""

import re

from kafka_lineage.answers import Edge, Graph
from kafka_lineage.render.text import display_names, plural, printable

_MERMAID_SHAPES = {"topic": '(["{}"])', "dataset": '[("{}")]'}
_DOT_SHAPES = {
    "topic": 'shape=box, style="rounded,filled", fillcolor="#e3effd"',
    "dataset": 'shape=cylinder, style=filled, fillcolor="#fdf3dc"',
}


def is_refused(edge: Edge) -> bool:
    return "denied" in edge["evidence"] and "seen" not in edge["evidence"]


def caption(edge: Edge) -> str:
    """What sets an edge apart from an active flow that was seen; colour and dashes alone would not say."""
    if is_refused(edge):
        return "denied"
    if edge["state"] != "removed" and "seen" not in edge["evidence"]:
        return "declared" if "declared" in edge["evidence"] else "permitted"
    return "" if edge["state"] == "active" else edge["state"]


def _label(edge: Edge) -> str:
    topics = plural(len(edge["topics"]), "topic") if "topics" in edge else ""
    return ", ".join(filter(None, (topics, caption(edge))))


def mermaid(graph: Graph) -> str:
    names = display_names(graph["nodes"])
    # Our ids may hold characters, or spell words, that mean something to Mermaid.
    ids = {node["id"]: f"n{number}" for number, node in enumerate(graph["nodes"])}
    lines = ["flowchart LR"]
    for node in graph["nodes"]:
        label = _mermaid_text(names[node["id"]])
        shape = _MERMAID_SHAPES.get(node["type"], f'["{{}}<br/>{node["type"]}"]')
        lines.append(f"    {ids[node['id']]}{shape.format(label)}")
    for edge in graph["edges"]:
        arrow = f"-.{'-x' if is_refused(edge) else '->'}" if caption(edge) else "-->"
        arrow += f"|{_label(edge)}|" if _label(edge) else ""
        lines.append(f"    {ids[edge['source']]} {arrow} {ids[edge['target']]}")
    return "\n".join(lines) + "\n"


def dot(graph: Graph) -> str:
    names = display_names(graph["nodes"])
    lines = ["digraph lineage {", "    rankdir=LR;", '    node [fontname="Helvetica", shape=box];']
    lines.append('    edge [fontname="Helvetica", fontsize=10];')
    for node in graph["nodes"]:
        label, shape = _dot_text(names[node["id"]]), _DOT_SHAPES.get(node["type"])
        attributes = f'label="{label}", {shape}' if shape else f'label="{label}\\n{node["type"]}"'
        lines.append(f'    "{_dot_text(node["id"])}" [{attributes}];')
    for edge in graph["edges"]:
        colour = ", color=red" if is_refused(edge) else ""
        style = f", style=dashed{colour}" if caption(edge) else ""
        attributes = f' [label="{_label(edge)}"{style}]' if _label(edge) else ""
        lines.append(f'    "{_dot_text(edge["source"])}" -> "{_dot_text(edge["target"])}"{attributes};')
    return "\n".join([*lines, "}\n"])


def _mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown, maths and icons in a label, so all but the plainest characters become entities."""
    marks = r"[^\w .,/-]|(?<![^\W_])_|_(?![^\W_])|^[ -]|(?<=^\d)\.|(?<=www)\."
    return re.sub(marks, lambda found: f"#{ord(found[0])};", printable(text)) or " "


def _dot_text(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
