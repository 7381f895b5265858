"""Defines a connector again only if its settings changed, or the graph now answers one of its questions otherwise."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kafka_lineage.definitions import Claim, Definition, Field, GraphContext, NodeType, Ref
from kafka_lineage.sources.connect.family import Connector
from kafka_lineage.sources.connect.flows import define
from kafka_lineage.sources.connect.sinks import KnownRoutes

_Question = tuple[str, tuple[Any, ...]]


class _Asked:
    """What one connector asks of the graph and of the other connectors, with the answers."""

    def __init__(self, connector: Connector, written: Collection[Ref]) -> None:
        graph = connector.graph
        self.config, self.memory, self.cluster = graph.config, graph.memory, graph.cluster
        self.answers: dict[_Question, Any] = {}
        self._ask: dict[str, Callable[..., object]] = {
            "topics": lambda cluster: set(graph.topics(cluster)),
            "observed": graph.observed,
            "definitions": graph.definitions,
            "fields": graph.fields,
            "known_topics": connector.known_topics,
            "written": written.__contains__,
        }

    def ask(self, name: str, *arguments: Any) -> Any:
        if (name, arguments) not in self.answers:
            self.answers[name, arguments] = self._ask[name](*arguments)
        return self.answers[name, arguments]

    def topics(self, cluster: str) -> Collection[str]:
        topics: Collection[str] = self.ask("topics", cluster)
        return topics

    def observed(self, cluster: str, claim: Claim) -> tuple[Collection[str], Collection[str]]:
        reads, writes = self.ask("observed", cluster, claim)
        return reads, writes

    def definitions(self, type: NodeType) -> Sequence[Definition]:
        return list(self.ask("definitions", type))

    def fields(self, ref: Ref) -> tuple[Field, ...]:
        return tuple(self.ask("fields", ref))

    def known_topics(self, cluster: str, start: str = "") -> Collection[str]:
        return list(self.ask("known_topics", cluster, start))

    def __contains__(self, topic: object) -> bool:
        return bool(self.ask("written", topic))


class _Defined(NamedTuple):
    given: tuple[object, ...]
    answers: dict[_Question, Any]
    definition: Definition
    known_routes: KnownRoutes


class RememberedDefinitions:
    """For one run of the interpreter. What that run does not use is forgotten."""

    def __init__(self, graph: GraphContext) -> None:
        self._earlier: dict[Hashable, list[_Defined]] = dict(graph.memory)
        self._used: dict[Hashable, list[_Defined]] = graph.memory
        self._used.clear()

    def define(self, key: Hashable, connector: Connector, kind: str, written: Collection[Ref]) -> Definition:
        given = (connector.settings, connector.cluster, connector.active_topics, tuple(connector.notes), kind)
        used = self._used.setdefault(key, [])
        asked = _Asked(connector, written)
        alike = [known for known in (*used, *self._earlier.get(key, ())) if known.given == given]
        for known in alike:
            if all(asked.ask(q[0], *q[1]) == old for q, old in known.answers.items()):
                break
        else:
            asked = _Asked(connector, written)
            known_routes: KnownRoutes = {}
            for each in alike:
                known_routes |= each.known_routes
            asking = replace(connector, graph=asked, known_topics=asked.known_topics)
            definition = define(asking, kind, asked, known_routes)
            known = _Defined(given, asked.answers, definition, known_routes)
        used += [] if any(each is known for each in used) else [known]
        return known.definition
