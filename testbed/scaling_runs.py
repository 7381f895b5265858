"""Reads a generated input, and checks the graph against what the input was made to say."""

import time
from pathlib import Path

from kafka_lineage.config import Config, load_config
from kafka_lineage.files.loader import load_files
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from testbed.scaling_inputs import NOW, Case, Sample


def write(sample: Sample, folder: Path) -> None:
    for name, content in sample.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def is_right(sample: Sample, lineage: Lineage) -> bool:
    graph = lineage.graph(QueryScope(now=NOW, include="columns" if sample.fields or sample.links else ""))
    nodes = {node["id"]: node for node in graph["nodes"]}
    flows = {(nodes[edge["source"]]["name"], nodes[edge["target"]]["name"]) for edge in graph["edges"]}
    fields = {node["name"]: len(node.get("fields", ())) for node in nodes.values()}
    requests = sum(edge["requests"] or 0 for edge in graph["edges"])
    owned = sum(node["owner"] is not None for node in nodes.values())
    return (
        flows == sample.flows
        and sample.fields.items() <= fields.items()
        and (len(graph.get("columns", ())), owned) == (sample.links, sample.owned)
        and sample.requests in (None, requests)
    )


def run(case: Case, size: int, folder: Path, check: bool) -> tuple[float, bool]:
    sample, settings = case.make(size), folder / "lineage.toml"
    began = time.process_time()
    loaded = load_files([folder], NOW)
    lineage = Lineage(loaded.facts, load_config(settings) if settings.exists() else Config())
    agrees = sample.then(loaded)
    spent = time.process_time() - began
    return spent, agrees and not loaded.warnings and (not check or is_right(sample, lineage))
