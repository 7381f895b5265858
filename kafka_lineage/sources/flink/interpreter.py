"""Flink jobs as nodes, joined to their topics and to the clients that were seen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kafka_lineage.definitions import Claim, Definition, Finding, Flow, GraphContext, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.flink import statements
from kafka_lineage.sources.flink.chains import metric_name
from kafka_lineage.sources.flink.files import SavedReplies, with_saved_settings
from kafka_lineage.sources.flink.statements import JobSummary

_ENUMERATOR = "-enumerator-admin-client"
_UNKNOWN_SINK = (
    "Flink does not say which topic a sink writes. It shows once the job's producer is seen under the job's own"
    " principal, or set the job parameter lineage.writes."
)
_ONLY_TRACED = "Known only from its trace. Give the server --flink URL to join it to its topics."


@dataclass(frozen=True, slots=True)
class _Period:
    system: str
    name: str
    since: int
    until: int
    job: JobSummary


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    periods = list(_periods(facts))
    topics = _Topics(graph)
    prefixes = _reader_prefixes(facts, periods, topics, graph)
    for period in periods:
        yield _definition(period, topics, prefixes[period.system, period.name])
    polled = {period.name for period in periods}
    for statement in statements.TRACED_JOBS.sorted(facts):
        if (name := statement.key.subject) not in polled:
            for since, until, value in statement.periods():
                details = {"flink_job_id": value.id} if value.id else {}
                yield Definition(
                    type="flink-job",
                    name=name,
                    system="",
                    since=since,
                    until=until,
                    details=details,
                    notes=(_ONLY_TRACED,),
                )


def _periods(facts: FactSet) -> Iterator[_Period]:
    saved = SavedReplies(facts)
    for statement in statements.JOBS.sorted(facts):
        source, name, _ = statement.key
        plan = statements.PLANS.get(facts, source, name)
        for since, until, job in statement.periods():
            if plan and plan.value.folder:
                job = with_saved_settings(job, plan.value.folder, saved)
            yield _Period(source.removeprefix(statements.SOURCE_PREFIX), name, since, until, job)


class _Topics:
    """Finds topics by the names that metrics give them."""

    def __init__(self, graph: GraphContext) -> None:
        self._graph = graph
        self._indexes: dict[str, dict[str, list[str]]] = {}

    def spelled(self, cluster: str, spelling: str) -> list[str]:
        if cluster not in self._indexes:
            self._indexes[cluster] = defaultdict(list)
            for topic in sorted(self._graph.topics(self._graph.cluster(cluster))):
                self._indexes[cluster][topic.replace(".", "_")].append(topic)
        return self._indexes[cluster].get(spelling, [])

    def read_by(self, job: JobSummary) -> dict[str, bool]:
        """Each with whether it is certain: `a_b` may be `a.b`."""
        found: dict[str, bool] = {}
        for spelling in job.source_topics:
            known = self.spelled(job.cluster, spelling)
            if not any(topic.replace(".", "_") == spelling for topic in job.reads):
                found |= dict.fromkeys(known or [spelling], len(known) == 1 or "_" not in spelling)
        return found | dict.fromkeys(job.reads, True)


def _reader_prefixes(
    facts: FactSet, periods: Collection[_Period], topics: _Topics, graph: GraphContext
) -> dict[tuple[str, str], set[str]]:
    """Flink names no client. A source's clients are a job's if they read its topics, and nothing else fits as well."""
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    reads: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    for period in periods:
        reads[graph.cluster(period.job.cluster)][period.system, period.name].update(topics.read_by(period.job))
    normalised_ids = {activity.key.normalised_id for activity in facts.activities()} if periods else set()
    enumerated = {
        normalised_id.removesuffix(_ENUMERATOR)
        for normalised_id in normalised_ids
        if normalised_id.endswith(_ENUMERATOR)
    }
    for cluster, jobs in reads.items():
        names = {name for _, name in jobs}
        seen = {prefix: set(graph.observed(cluster, Claim("client", prefix))[0]) for prefix in enumerated | names}
        prefixes_reading = Counter(topic for read in seen.values() for topic in read)
        jobs_reading = defaultdict(list)
        for job, own in jobs.items():
            for topic in own:
                jobs_reading[topic].append(job)
        for prefix, read in seen.items():
            fitting = [job for job in jobs_reading[min(read)] if read <= jobs[job]] if read else []
            has_rival = any(prefixes_reading[topic] > 1 for topic in read)
            fitting = [job for job in fitting if job[1] == prefix] or ([] if has_rival or prefix in names else fitting)
            # Every source with no prefix of its own has this one.
            if len(fitting) == 1 and not prefix.startswith("KafkaSource-"):
                found[fitting[0]].add(prefix)
    return found


def _definition(period: _Period, topics: _Topics, prefixes: set[str]) -> Definition:
    job = period.job
    reads = topics.read_by(job)
    named_alike = (topic for sink in job.kafka_sinks for topic in topics.spelled(job.cluster, _sink_label(sink)))
    writes = dict.fromkeys(job.writes, True) or dict.fromkeys(named_alike, False)
    clients = sorted({*prefixes, *job.clients, *job.groups})
    claims = [Claim("group", name) for name in sorted({*prefixes, *job.groups})]
    claims += [Claim("client", prefix + ending) for prefix in clients for ending in ("", _ENUMERATOR)]
    notes = [_UNKNOWN_SINK] if job.kafka_sinks and not job.writes else []
    if unsure := [topic for topic, certain in reads.items() if not certain]:
        notes.append(f"Flink spells a dot in a topic as _, so it may read {', '.join(unsure)}. Set lineage.reads.")

    def flows(names: dict[str, bool]) -> tuple[Flow, ...]:
        return tuple(Flow(Ref("topic", job.cluster, name), certain=names[name]) for name in sorted(names))

    return Definition(
        type="flink-job",
        name=period.name,
        system=period.system,
        cluster=job.cluster,
        since=period.since,
        until=period.until,
        reads=flows(reads),
        writes=flows(writes),
        claims=tuple(claims),
        status=job.state,
        details={"flink_job_id": job.id},
        notes=tuple(notes),
    )


def _sink_label(operator: str) -> str:
    """`alerts: Writer`, `alerts[7]: Writer` and `Sink: alerts` are all `alerts`."""
    return operator.removesuffix(metric_name(": Writer")).removeprefix(metric_name("Sink: ")).partition("[")[0]
