"""Makes one node of a series of datasets. Its statements are worked out for each graph, and never stored."""

from collections.abc import Iterator

from kafka_lineage.definitions import Alias, Finding, GraphContext, Part, Ref
from kafka_lineage.facts import FactKey, FactSet, StatementKey
from kafka_lineage.facts.typed import Aspect

MEMBERS = Aspect("series-member", str)
"""The source is a dataset's namespace, the subject its name, and the value the name of its series."""


def part_of(key: FactKey) -> Part | None:
    return key if isinstance(key, StatementKey) and key.aspect == MEMBERS.name else None


def interpret(facts: FactSet, _: GraphContext) -> Iterator[Finding]:
    for statement in MEMBERS.all(facts):
        if statement.value:
            namespace, name, _aspect = statement.key
            yield Alias(Ref("dataset", namespace, statement.value), Ref("dataset", namespace, name))
