"""One fact for a series, made of those of its runs."""

from collections.abc import Sequence

from kafka_lineage.facts import Activity, ActivityKey, Fact, FactKey, Gauge, GaugeKey, Statement, Version
from kafka_lineage.facts.activity import Instance, newest_instances, outer_samples
from kafka_lineage.facts.statement import VERSIONS_KEPT
from kafka_lineage.graph.series.runs import listed_topics
from kafka_lineage.sources.admin.statements import GROUPS


def merged_fact(key: FactKey, parts: Sequence[Fact]) -> Fact:
    if isinstance(key, ActivityKey):
        return _activity(key, [part for part in parts if isinstance(part, Activity)])
    if isinstance(key, GaugeKey):
        newest = max((part for part in parts if isinstance(part, Gauge)), key=lambda gauge: (gauge.time, gauge.key))
        return Gauge(key, newest.time, newest.value)
    statements = sorted((part for part in parts if isinstance(part, Statement)), key=lambda statement: statement.key)
    versions = sorted((version for each in statements for version in each.versions), key=lambda version: version.time)
    if key.aspect == GROUPS.name:
        return Statement(key, _listing(versions, any(each.value is not None for each in statements)))
    return Statement(key, tuple(versions[-VERSIONS_KEPT:]))


def _activity(key: ActivityKey, parts: list[Activity]) -> Activity:
    history = parts[0].history
    instances: dict[Instance, int] = {}
    for part in parts:
        history = history.merge(part.history)
        for instance, time in part.instances.items():
            instances[instance] = max(time, instances.get(instance, time))
    count = sum(part.count for part in parts)
    samples = outer_samples({sample for part in parts for sample in part.commit_samples})
    newest = dict(sorted(newest_instances(instances).items()))
    return Activity(key, history, newest, {"": (0, count)} if count else {}, samples)


def _listing(versions: list[Version], is_listed: bool) -> tuple[Version, ...]:
    """The series is listed until its last group is gone. Each topic counts from when it was first listed."""
    kept: list[Version] = []
    topics: set[str] = set()
    for version in versions:
        if isinstance(version.value, dict) and not (kept and topics.issuperset(listed_topics(version.value))):
            topics.update(listed_topics(version.value))
            kept.append(Version(version.time, {**version.value, "topics": sorted(topics)}))
    return (*kept, *(() if is_listed and kept else (Version(versions[-1].time, None),)))
