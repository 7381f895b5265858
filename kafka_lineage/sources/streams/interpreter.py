"""Topologies as definitions of Streams applications."""

from collections import Counter
from collections.abc import Iterator

from kafka_lineage.definitions import Claim, Definition, Description, Finding, Flow, GraphContext, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.streams.statements import TOPOLOGIES, Topology

_CHOSEN = (
    "A sink chooses its topics in code, so they are not known. They show with an audit log, if the topology's file is"
    " named after the application.id."
)


def name_topics(facts: FactSet, _: GraphContext) -> Iterator[Finding]:
    for statement in TOPOLOGIES.sorted(facts):
        if topology := statement.value:
            for name in (*(each.name for each in topology.inputs if not each.is_pattern), *topology.outputs):
                yield Description(ref=_topic(name), exists=True)


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    statements = TOPOLOGIES.sorted(facts)
    namesakes = Counter(statement.key.subject for statement in statements)
    for statement in statements:
        source, name, _ = statement.key
        if statement.value:
            yield _define(name, source if namesakes[name] > 1 else "", statement.value, graph)


def _define(name: str, system: str, topology: Topology, graph: GraphContext) -> Definition:
    reads: dict[str, bool] = {}
    routes: list[tuple[Ref, Ref]] = []
    notes = [_CHOSEN] if topology.chooses_topics else []
    for each in topology.inputs:
        topics = [each.name]
        if each.is_pattern:
            try:
                topics = sorted(filter(java.pattern(each.name).matches, graph.topics("")))
                notes += [] if topics else [f"No known topic matches its pattern {each.name}."]
            except java.BadPattern as error:
                topics = []
                notes.append(f"Not all that it reads is known: {error}.")
        reads |= {topic: each.is_pattern and reads.get(topic, True) for topic in topics}
        routes += [(_topic(topic), _topic(output)) for topic in topics for output in each.reaches]
    return Definition(
        type="streams-app",
        name=name,
        system=system,
        reads=tuple(Flow(_topic(topic), by_pattern=matched) for topic, matched in reads.items()),
        writes=tuple(Flow(_topic(output)) for output in topology.outputs),
        routes=tuple(routes),
        claims=(Claim("group", name),),
        notes=tuple(notes),
    )


def _topic(name: str) -> Ref:
    return Ref("topic", "", name)
