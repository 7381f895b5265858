"""Which ends of a connector are drawn from its settings alone."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kafka_lineage.config import Config
from kafka_lineage.definitions import Definition, Flow
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.connect.files import saved
from kafka_lineage.sources.connect.interpreter import interpret
from kafka_lineage.sources.connect.lookup import family_of

BOTH, ONE, NEITHER, UNKNOWN = "Both ends drawn", "One end drawn", "No end drawn", "Class not known"


class NothingElse:
    """A graph with no cluster, traffic or other connector to learn names from."""

    config = Config()

    def __init__(self) -> None:
        self.memory: dict[object, object] = {}

    def cluster(self, namespace: str) -> str:
        return namespace

    def topics(self, *_: object) -> tuple[()]:
        return ()

    fields = definitions = topics

    def observed(self, *_: object) -> tuple[tuple[()], tuple[()]]:
        return (), ()


def configs(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.rglob("*.json*")):
        text = path.read_text("utf-8")
        yield from map(json.loads, filter(str.strip, text.splitlines()) if path.suffix == ".jsonl" else [text])


def definition_of(entry: dict[str, Any]) -> Definition:
    findings = interpret(FactSet(saved(entry["name"], entry)), NothingElse())
    return next(finding for finding in findings if isinstance(finding, Definition))


def ends(definition: Definition) -> tuple[list[Flow], list[Flow]]:
    """Only what is certain and carries its data. A sink's dead-letter topic is no end."""
    is_sink = definition.details["kind"] == "sink"
    writes = [flow for flow in definition.writes if not (is_sink and flow.ref.type == "topic")]
    return [f for f in definition.reads if f.certain], [f for f in writes if f.certain and not f.internal]


def outcome(definition: Definition) -> str:
    if not family_of(definition.settings.get("connector.class", "")):
        return UNKNOWN
    return (NEITHER, ONE, BOTH)[sum(map(bool, ends(definition)))]
