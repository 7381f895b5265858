"""What a job's trace adds to its node: the topics of its sources and sinks, and their clients."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from kafka_lineage.definitions import Flow, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.flink import statements
from kafka_lineage.sources.flink.statements import TracedJob, TracedTopic


@dataclass(frozen=True, slots=True)
class TracedPeriod:
    """What the trace of the jobs of one name said, from `since` until `until`."""

    name: str
    since: int
    until: int
    job: TracedJob


@dataclass(frozen=True, slots=True)
class TracedTopics:
    """The traced topics of one job. They are not `certain` if the trace may be of a namesake."""

    topics: Collection[TracedTopic] = ()
    certain: bool = True
    clusters: dict[str, str] = field(default_factory=dict)
    """For bootstrap servers that are known to be a cluster's, that cluster."""

    def flows(self, *, writes: bool) -> set[Flow]:
        return {
            Flow(Ref("topic", self.cluster(topic), topic.name), certain=self.certain and bool(topic.servers))
            for topic in self.topics
            if topic.writes == writes
        }

    def cluster(self, topic: TracedTopic) -> str:
        return self.clusters.get(topic.servers, topic.servers and f"kafka://{topic.servers}")

    @property
    def groups(self) -> set[str]:
        return {topic.group_id for topic in self.topics if topic.group_id and self.certain}

    @property
    def clients(self) -> set[str]:
        return {topic.client_id for topic in self.topics if topic.client_id and self.certain}


def traced_periods(facts: FactSet) -> list[TracedPeriod]:
    return [
        TracedPeriod(statement.key.subject, since, until, job)
        for statement in statements.TRACED_JOBS.sorted(facts)
        for since, until, job in statement.periods()
    ]


def by_job_id(periods: Iterable[TracedPeriod]) -> dict[str, set[TracedTopic]]:
    found: dict[str, set[TracedTopic]] = {}
    for topic in (topic for period in periods for topic in period.job.topics):
        if topic.job_id:
            found.setdefault(topic.job_id, set()).add(topic)
    return found
