"""OpenLineage events for tests, and the graph that they give."""

import json
import uuid

from kafka_lineage.config import Config
from kafka_lineage.facts import FactSet
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.openlineage import facts_of, parse_event
from kafka_lineage.times import SECOND, format_time

NOON = 1_767_614_400_000
PRODUCER = "https://example.org/etl/v1.2.0"
KAFKA = "kafka://b1:9092"
POSTGRES = "postgres://db:5432"


def run_id(number):
    return str(uuid.UUID(int=number, version=4))


def dataset(name, namespace=POSTGRES, **facets):
    return {"namespace": namespace, "name": name, "facets": facets}


def topic(name, namespace=KAFKA, **facets):
    return dataset(name, namespace, **facets)


def schema(*names):
    return {"fields": [{"name": name, "type": "text"} for name in names]}


def made_from(**columns):
    """Each keyword is an output column, with a list of (dataset, column) pairs."""
    return {
        "fields": {
            column: {"inputFields": [{"namespace": d["namespace"], "name": d["name"], "field": f} for d, f in sources]}
            for column, sources in columns.items()
        }
    }


def event(stage="COMPLETE", inputs=(), outputs=(), *, job="etl", run=1, second=0, run_facets=None, **job_facets):
    """With `run=None`, a job event. A dataset may be just a name."""
    made = {
        "eventTime": format_time(NOON + round(second * SECOND)),
        "producer": PRODUCER,
        "job": {"namespace": "batch", "name": job, "facets": job_facets},
        "inputs": [dataset(each) if isinstance(each, str) else each for each in inputs],
        "outputs": [dataset(each) if isinstance(each, str) else each for each in outputs],
    }
    if run is None:
        return made
    return made | {"run": {"runId": run_id(run), "facets": run_facets or {}}} | ({"eventType": stage} if stage else {})


def parsed(events):
    return [parse_event(each if isinstance(each, bytes) else json.dumps(each).encode()) for each in events]


def facts_from(events, *others):
    return FactSet([*(fact for each in parsed(events) for fact in facts_of(each)), *others])


class Asked:
    """Questions about some facts, with nodes by name."""

    def __init__(self, facts, config=None):
        self.lineage = Lineage(facts, config or Config())

    def graph(self, **scope):
        return self.lineage.graph(QueryScope(now=NOON, **scope))

    def edges(self, **scope):
        return named_edges(self.graph(**scope))

    def details(self, node, **scope):
        return self.lineage.details(QueryScope(now=NOON, **scope), node)

    def affected(self, node, **options):
        """Each name, and whether it is certain."""
        hits = self.lineage.impact(QueryScope(now=NOON), node, **options)["affected"]
        return {hit["node"]["name"]: hit["certain"] for hit in hits}


def ask(*events, config=None, others=()):
    return Asked(facts_from(events, *others), config)


def named_edges(graph):
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {(names[edge["source"]], names[edge["target"]]) for edge in graph["edges"]}


def sample_events(samples):
    """The lines of each file, by its name."""
    files = sorted((samples / "openlineage").glob("*.jsonl"))
    assert files
    return {path.stem: path.read_bytes().splitlines() for path in files}
