"""A topic that is deleted and created again keeps its node, but the old one's flows end with it."""

from collections.abc import Iterator
from itertools import pairwise

from kafka_lineage.graph.inputs import WatchedFacts
from kafka_lineage.graph.model import Declared, Doubt, Node
from kafka_lineage.graph.snapshot import STRAGGLERS
from kafka_lineage.graph.tables import Addition, Cause, Tables
from kafka_lineage.sources.admin.statements import SOURCE_PREFIX, TOPICS
from kafka_lineage.times import NEVER, format_time


def end_flows_of_old_topics(tables: Tables, topic: Node) -> None:
    """Each stays a doubt, as a job that runs seldom will find the new topic under the same name."""
    if not (topic.deletions or len(topic.descriptions) > 1) or topic.type != "topic" or not tables.graph.holds(topic):
        return
    ends = sorted(set(_ends(tables, topic)))
    if ends or topic.deletions:
        for fact in (*topic.creations, *topic.deletions, *(fact for edge in topic.edges for fact in edge.seen)):
            tables.inputs.changed.watch(fact.key)
    for ended in ends:
        _end_flows(tables, topic, ended)


def _ends(tables: Tables, topic: Node) -> Iterator[int]:
    """When each earlier topic of this name went. Topic ids tell best, since a granted delete may still fail."""
    statement = TOPICS.get(WatchedFacts(tables.inputs), SOURCE_PREFIX + topic.namespace, topic.name)
    listed = [(since, until, info.id) for since, until, info in statement.periods() if info.id] if statement else []
    deletions = [fact.history.last for fact in topic.deletions]
    for (since, until, old_id), (_, _, new_id) in pairwise(listed):
        if old_id != new_id:
            yield max((time for time in deletions if since <= time <= until), default=until)
    for time in deletions:
        if not any(since <= time <= until for since, until, _ in listed) and _came_back(topic, time):
            yield time


def _came_back(topic: Node, deleted: int) -> bool:
    return (
        any(fact.history.last > deleted for fact in topic.creations)
        or any(description.exists and description.since > deleted for description in topic.descriptions)
        or any(fact.history.last > deleted + STRAGGLERS for edge in topic.edges for fact in edge.traffic)
    )


def _end_flows(tables: Tables, topic: Node, ended: int) -> None:
    reason = (
        f"{topic.name} was deleted by {format_time(ended)} and created again. This flow was seen only on the old topic."
    )
    # Requests soon after the deletion may be stragglers, unless the new topic is known to have been there.
    created = [fact.history.last for fact in topic.creations if fact.history.last >= ended]
    until = min([ended, *(time - STRAGGLERS for time in created)])
    for edge in topic.edges:
        if old := [fact for fact in edge.seen if fact.history.first <= ended]:
            doubts = tuple(Doubt(reason, fact, Declared(ended, NEVER)) for fact in old)
            # An empty period declares nothing, and ends the flow until it is seen again.
            addition = Addition(Cause.RECREATION, doubts, (Declared(ended, until),))
            tables.additions.add((edge.source.id, edge.target.id), addition)
