"""A listed group, a job or a dataset as a run, if it may be one. Each needs only the facts that name it."""

from collections.abc import Callable, Collection, Hashable

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, Statement
from kafka_lineage.facts.name_templates import GAP, template_of
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.identity.datasets.namesakes import is_pattern
from kafka_lineage.identity.series import LONGEST_LIFE, Run
from kafka_lineage.sources.openlineage.names import ref_of
from kafka_lineage.sources.openlineage.statements import DECLARATIONS


def data_in(key: ActivityKey) -> Ref:
    return key_of(ref_of(key.group, key.resource))


def may_vary(ref: Ref) -> bool:
    """Never a topic: each is created, read and deleted under its own name."""
    return ref.type == "dataset" and GAP in template_of(ref.name).text and not is_pattern(ref)


def listed_run(name: str, facts: Collection[Fact]) -> Run | None:
    """Its offsets stay listed for days, so it lives only while it has members or moves."""
    times, topics = _times(facts), {fact.key.resource for fact in facts if isinstance(fact, Activity)}
    for statement in (fact for fact in facts if isinstance(fact, Statement)):
        times.append(statement.versions[0].time)
        topics.update(topic for version in statement.versions for topic in listed_topics(version.value))
    return _run("group", name, topics, times)


def listed_topics(value: object) -> list[str]:
    topics = value.get("topics") if isinstance(value, dict) else None
    return [topic for topic in topics if isinstance(topic, str)] if isinstance(topics, list) else []


def job_run(name: str, facts: Collection[Fact]) -> Run | None:
    times = _times(facts)
    if not times or max(times) - min(times) > LONGEST_LIFE:
        return None
    if any(isinstance(fact, Statement) and fact.key.aspect == DECLARATIONS.name for fact in facts):
        return None
    keys = [fact.key for fact in facts if isinstance(fact, Activity) and fact.key.action is not Action.JOB_RUN]
    flows = {(key.action, data_in(key)) for key in keys}
    varying = {(action, ref) for action, ref in flows if may_vary(ref) and not template_of(ref.name).is_counter}
    # Between inputs and outputs that both vary in more than their time, one node would lead from each to all.
    if len({action for action, _ in varying}) > 1:
        varying = {(a, ref) for a, ref in varying if a is Action.JOB_WRITE or template_of(ref.name).is_dated}
    alike = {(action, ref._replace(name=template_of(ref.name).text)) for action, ref in varying}
    return _run("job", name, (flows - varying) | alike, times)


def dataset_run(name: str, facts: Collection[Fact], job_name: Callable[[str, str], str]) -> Run | None:
    """A dated one may be read, or written again, for as long as anyone likes."""
    uses = [fact.key for fact in facts if isinstance(fact, Activity)]
    jobs = {(key.action, key.cluster, job_name(key.cluster, key.normalised_id)) for key in uses}
    times = _times(facts)
    return _run("dataset", name, jobs, [min(times)] if times and template_of(name).is_dated else times)


def is_short(activity: Fact | None) -> bool:
    return isinstance(activity, Activity) and activity.history.last - activity.history.first <= LONGEST_LIFE


def _times(facts: Collection[Fact]) -> list[int]:
    return [time for fact in facts if isinstance(fact, Activity) for time in (fact.history.first, fact.history.last)]


def _run(kind: str, name: str, actions: Collection[Hashable], times: list[int]) -> Run | None:
    if not times or max(times) - min(times) > LONGEST_LIFE:
        return None
    return Run(((kind, name),), frozenset(((kind, name), action, None) for action in actions), min(times), max(times))
