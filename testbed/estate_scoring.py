"""Compares the answers about a recording with the truth."""

import json
from dataclasses import dataclass
from pathlib import Path

import networkx

from kafka_lineage.cli.progress import read_files
from kafka_lineage.questions.lineage import Lineage
from testbed.audit import scope
from testbed.estate_design import Application

FIXTURES = Path(__file__).parents[1] / "tests/fixtures/estate"
AUDITED = ("own", "shared", "anonymous")


def truth():
    return [Application(**fields) for fields in json.loads((FIXTURES / "truth.json").read_text())["applications"]]


def recorded(mode):
    return Lineage(read_files([FIXTURES / f"{mode}.jsonl.gz"]).facts)


def true_flows(applications):
    """Applications are named ("application", name), and topics ("topic", name)."""
    flows = networkx.DiGraph()
    for application in applications:
        node = ("application", application.name)
        flows.add_edges_from((("topic", topic), node) for topic in application.inputs)
        flows.add_edges_from((node, ("topic", topic)) for topic in application.writes)
    return flows


def stands_for(node, applications):
    """What a node shows of the estate, going by what no two applications have in common."""
    if node["type"] == "topic":
        return {("topic", node["name"])}

    def matches(application):
        if application.runtime == "connect":
            return node["type"] == "connector" and node["name"] == application.name
        return (
            f"User:{application.user}" in node["principals"]
            or bool(set(application.reads) & set(node["groups"]))
            or ("" in application.reads and "consumer-null-1" in node["client_ids"])
        )

    return {("application", application.name) for application in applications if matches(application)}


@dataclass(frozen=True)
class Dependants:
    """Pairs of a topic, and a topic or application downstream of it."""

    true: set
    listed: set
    certain: set
    true_steps: set
    """Pairs of topics with one application between them."""
    certain_steps: set


def dependants(lineage, applications):
    flows = true_flows(applications)
    found = Dependants(set(), set(), set(), steps(applications), set())
    for start in [node for node in flows if node[0] == "topic"]:
        topic = start[1]
        found.true.update((topic, node) for node in networkx.descendants(flows, start))
        for hit in lineage.impact(scope(), f"topic:{topic}")["affected"]:
            pairs = {(topic, node) for node in stands_for(hit["node"], applications) if node != start}
            found.listed.update(pairs)
            if hit["certain"]:
                found.certain.update(pairs)
                if hit["node"]["type"] == "topic" and hit["distance"] == 2:
                    found.certain_steps.add((topic, hit["node"]["name"]))
    return found


def steps(applications):
    return {(source, target) for each in applications for source in each.inputs for target in each.writes}
