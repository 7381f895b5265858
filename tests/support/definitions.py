"""Runs an interpreter with no graph around it, for tables of small cases."""

from dataclasses import dataclass, field

from kafka_lineage.config import Config
from kafka_lineage.definitions import Field
from kafka_lineage.facts import FactSet
from kafka_lineage.graph import build, declarations, inputs, tables
from kafka_lineage.sources.connect.files import saved
from kafka_lineage.sources.connect.interpreter import interpret
from kafka_lineage.sources.registry import SourceType


@dataclass
class World:
    """One unnamed cluster, where every connector has been seen to write `written`."""

    known: tuple = ()
    written: tuple = ()
    columns: dict = field(default_factory=dict)
    config: Config = field(default_factory=Config)
    memory: dict = field(default_factory=dict)

    def cluster(self, namespace):
        return namespace

    def topics(self, cluster):
        return () if cluster else {*self.known, *self.written}

    def observed(self, cluster, claim):
        return (), self.written

    def definitions(self, type):
        return ()

    def fields(self, ref):
        return tuple(map(Field, self.columns.get(ref.name, ())))


def interpret_only_with(monkeypatch, interpreter):
    sources = [SourceType(interpret=interpreter, value_types=())]
    for module in (build, declarations, inputs, tables):
        monkeypatch.setattr(module, "SOURCES", sources)


def connector(connector_class, settings, **world):
    """The definition of one saved connector."""
    facts = FactSet(saved("it", {"config": {"connector.class": connector_class, **settings}}))
    [definition] = interpret(facts, World(**world))
    return definition


def routes(definition):
    def name(ref):
        return f"{ref.namespace} {ref.name}".strip()

    certain = {flow.ref for flow in definition.writes if flow.certain}
    return {(name(source), name(target)) for source, target in definition.routes or () if target in certain}


def transforms(**steps):
    """Settings for a chain. A type that has no package is Kafka's."""
    settings = {"transforms": ",".join(steps)}
    for name, (kind, options) in steps.items():
        settings[f"transforms.{name}.type"] = kind if "." in kind else f"org.apache.kafka.connect.transforms.{kind}"
        settings |= {f"transforms.{name}.{key}": value for key, value in options.items()}
    return settings
