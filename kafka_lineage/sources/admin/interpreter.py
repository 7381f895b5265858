"""The topics that a cluster lists, as descriptions."""

from collections.abc import Iterator

from kafka_lineage.definitions import Description, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.admin.statements import TOPICS, cluster_of


def interpret(facts: FactSet, _: GraphContext) -> Iterator[Finding]:
    for statement in TOPICS.all(facts):
        ref = Ref("topic", cluster_of(statement.key.source), statement.key.subject)
        for since, until, topic in statement.periods():
            details = {"partitions": topic.partitions}
            yield Description(ref=ref, since=since, until=until, exists=True, internal=topic.internal, details=details)
