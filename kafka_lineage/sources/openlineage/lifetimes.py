"""When a dataset exists, by the events that announce and drop it."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from kafka_lineage.definitions import Description, GraphContext, Ref
from kafka_lineage.facts import Action, Activity, FactSet, Statement
from kafka_lineage.identity.datasets.keys import is_partition, key_of
from kafka_lineage.sources.openlineage import stored
from kafka_lineage.sources.openlineage.facts import SOURCE_PREFIX
from kafka_lineage.sources.openlineage.statements import LIFECYCLES, Name, Stamped
from kafka_lineage.times import ALWAYS, DAY, NEVER

_STAGING = "It is dropped after use, as a staging table is, so paths still lead through it."


def lifetimes(facts: FactSet, graph: GraphContext, ref_of: Callable[[Name], Ref]) -> Iterator[Description]:
    statements = LIFECYCLES.sorted(facts)
    uses: dict[Ref, list[Activity]] = defaultdict(list)
    for activity in facts.activities(Action.JOB_READ, Action.JOB_WRITE) if statements else ():
        uses[key_of(ref_of((activity.key.group, activity.key.resource)))].append(activity)
    for statement in statements:
        name = statement.key.source.removeprefix(SOURCE_PREFIX), statement.key.subject
        ref = ref_of(name)
        # Kafka itself says whether a topic exists.
        if ref.type == "topic" and ref.name in graph.topics(graph.cluster(ref.namespace)):
            continue
        drops = [version.time for version in statement.versions if version.value and not version.value.value]
        # To drop one partition leaves the dataset that holds it.
        if drops and is_partition(ref):
            continue
        if ref.type == "dataset" and drops and _is_staging(drops, uses[key_of(ref)]):
            yield Description(ref=ref, notes=(_STAGING,))
        else:
            yield from _lifetime(statement, ref, uses[key_of(ref)])


def _is_staging(drops: list[int], uses: list[Activity]) -> bool:
    """It was read before it was dropped, and either lived for less than a day or has been dropped again."""
    if not any(use.key.action is Action.JOB_READ and use.history.first <= drops[-1] for use in uses):
        return False
    return len(set(drops)) > 1 or min(use.history.first for use in uses) >= drops[0] - DAY


def _lifetime(statement: Statement[Stamped[bool]], ref: Ref, uses: list[Activity]) -> Iterator[Description]:
    """A dataset that is used after its last drop is there again."""
    dropped = statement.versions[-1].time
    for index, (since, until, exists) in enumerate(stored.periods(statement)):
        if exists:
            yield Description(ref=ref, since=since, until=until, exists=True)
            continue
        if index == 0:
            yield Description(ref=ref, since=ALWAYS, until=since, exists=True)
        later = [max(start, dropped + 1) for use in uses for start, end in use.history.spans() if end > dropped]
        if until == NEVER and later:
            yield Description(ref=ref, since=min(later), exists=True)
