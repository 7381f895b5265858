"""The topics that a cluster lists, as descriptions."""

from collections.abc import Iterator

from kafka_lineage.definitions import Description, Finding, GraphContext, Part, Ref
from kafka_lineage.facts import FactKey, FactSet, StatementKey
from kafka_lineage.sources.admin.statements import TOPICS, cluster_of


def part_of(key: FactKey) -> Part | None:
    return key if isinstance(key, StatementKey) and key.aspect == TOPICS.name else None


def interpret(facts: FactSet, _: GraphContext) -> Iterator[Finding]:
    for statement in TOPICS.all(facts):
        ref = Ref("topic", cluster_of(statement.key.source), statement.key.subject)
        for since, until, topic in statement.periods():
            details = {"partitions": topic.partitions}
            yield Description(ref=ref, since=since, until=until, exists=True, internal=topic.internal, details=details)
