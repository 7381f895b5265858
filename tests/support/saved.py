"""Asks questions of saved files, as the command line does."""

import json

from kafka_lineage.config import Config
from kafka_lineage.files.loader import load_files
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import DAY
from testbed import traffic

NOW = traffic.START + DAY


class Saved:
    """Each content is text or JSON, and is written to a file that is named by its key."""

    def __init__(self, folder, files, events=(), config=None):
        paths = [folder / name for name in files]
        for path, content in zip(paths, files.values(), strict=True):
            path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        self.loaded = load_files(paths, NOW, connector_rows=config.connectors if config else ())
        self.loaded.facts.add_all(traffic.deltas(list(events)))
        self.lineage = Lineage(self.loaded.facts, config or Config())

    def graph(self, include=""):
        return self.lineage.graph(QueryScope(now=NOW, include=include))

    def flows(self, include=""):
        return traffic.flows(self.graph(include))

    def details(self, node):
        return self.lineage.details(QueryScope(now=NOW), node)

    def notes(self, node):
        return " ".join(self.details(node)["notes"])

    def fields(self, node):
        return [field["name"] for field in self.details(node)["schema"]]

    def affected(self, node, certain=True, **options):
        hits = self.lineage.impact(QueryScope(now=NOW), node, **options)["affected"]
        return {hit["node"]["name"] for hit in hits if hit["certain"] == certain}

    def columns(self, kind="direct"):
        """As `topic:column` pairs."""
        graph = self.graph("columns")
        names = {node["id"]: node["name"] for node in graph["nodes"]}
        return {
            tuple(f"{names[link[end]['node']]}:{link[end]['column']}" for end in ("source", "target"))
            for link in graph["columns"]
            if link["kind"] == kind
        }
