"""Flink jobs as nodes, joined to their topics and to the clients that were seen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kafka_lineage.definitions import Claim, Definition, Finding, Flow, GraphContext, Ref
from kafka_lineage.facts import ActivityKey, FactSet
from kafka_lineage.sources.flink import statements
from kafka_lineage.sources.flink.chains import metric_name
from kafka_lineage.sources.flink.files import SavedReplies, with_saved_settings
from kafka_lineage.sources.flink.statements import JobSummary
from kafka_lineage.sources.flink.traced import TracedPeriod, TracedTopics, by_job_id, traced_periods

_ENUMERATOR = "-enumerator-admin-client"
_UNKNOWN_SINK = (
    "Flink does not say which topic a sink writes. It shows once the job's producer is seen under the job's own"
    " principal, or set the job parameter lineage.writes."
)
_ONLY_TRACED = "Known only from its trace. Give the server --flink URL to join it to its topics."
_NO_STATE = "Known only from its trace. Give the server --flink URL to learn whether it still runs."
_OTHER_RUN = "Some of its topics come from the trace of a job of this name, which may be another job or an earlier one."


@dataclass(frozen=True, slots=True)
class _Period:
    system: str
    name: str
    since: int
    until: int
    job: JobSummary


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    periods, traces = list(_periods(facts)), traced_periods(facts)
    topics = _Topics(graph)
    prefixes = _reader_prefixes(facts, periods, topics, graph)
    join = _TraceJoin(periods, traces)
    for period in periods:
        yield _definition(period, topics, prefixes[period.system, period.name], join.topics_of(period))
    yield from (_only_traced(trace) for trace in traces if not join.is_polled(trace))


class _TraceJoin:
    """Finds a polled job's trace: by Flink's id for the job, or by its name where the trace has no such id."""

    def __init__(self, periods: Collection[_Period], traces: Collection[TracedPeriod]) -> None:
        self._ids = {period.job.id for period in periods}
        self._by_id = by_job_id(traces)
        self._systems: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, list[TracedPeriod]] = defaultdict(list)
        for period in periods:
            self._systems[period.name].add(period.system)
        for trace in traces:
            self._by_name[trace.name].append(trace)

    def is_polled(self, trace: TracedPeriod) -> bool:
        return trace.name in self._systems or trace.job.id in self._ids

    def topics_of(self, period: _Period) -> TracedTopics:
        if period.job.id in self._by_id:
            found, certain = tuple(self._by_id[period.job.id]), True
        else:
            during = [t for t in self._by_name[period.name] if t.since < period.until and period.since < t.until]
            found = tuple(topic for t in during[-1:] for topic in t.job.topics if topic.job_id not in self._ids)
            certain = len(self._systems[period.name]) == 1 and not any(topic.job_id for topic in found)
        # Metrics and parameters put a job's topics on its cluster, and so the address that it reaches them at.
        placed = {name.replace(".", "_") for name in (*period.job.source_topics, *period.job.reads)}
        own = {topic.servers for topic in found if not topic.writes and topic.name.replace(".", "_") in placed}
        return TracedTopics(found, certain, dict.fromkeys({"", *own}, period.job.cluster))


def _only_traced(trace: TracedPeriod) -> Definition:
    traced = TracedTopics(trace.job.topics)
    return Definition(
        type="flink-job",
        name=trace.name,
        system="",
        cluster=next(map(traced.cluster, sorted(traced.topics, key=lambda topic: topic.writes)), ""),
        since=trace.since,
        until=trace.until,
        reads=_in_order(traced.flows(writes=False)),
        writes=_in_order(traced.flows(writes=True)),
        claims=_claims(traced.groups, traced.clients),
        details={"flink_job_id": trace.job.id} if trace.job.id else {},
        notes=(_NO_STATE if traced.topics else _ONLY_TRACED,),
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


def is_enumerator(key: ActivityKey) -> bool:
    return key.normalised_id.endswith(_ENUMERATOR)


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


def _definition(period: _Period, topics: _Topics, prefixes: set[str], traced: TracedTopics) -> Definition:
    job = period.job
    traced_reads, traced_writes = traced.flows(writes=False), traced.flows(writes=True)
    spelled_out = {flow.ref.name.replace(".", "_") for flow in traced_reads if flow.certain}
    reads = {
        name: sure for name, sure in topics.read_by(job).items() if sure or name.replace(".", "_") not in spelled_out
    }
    named_alike = (topic for sink in job.kafka_sinks for topic in topics.spelled(job.cluster, _sink_label(sink)))
    knows_sinks = job.writes or (traced.certain and traced_writes)
    writes = dict.fromkeys(job.writes, True) if knows_sinks else dict.fromkeys(named_alike, False)
    notes = [_UNKNOWN_SINK] if job.kafka_sinks and not knows_sinks else []
    if unsure := [topic for topic, certain in reads.items() if not certain]:
        notes.append(f"Flink spells a dot in a topic as _, so it may read {', '.join(unsure)}. Set lineage.reads.")
    if traced.topics and not traced.certain:
        notes.append(_OTHER_RUN)

    def flows(names: dict[str, bool], more: set[Flow]) -> tuple[Flow, ...]:
        return _in_order({Flow(Ref("topic", job.cluster, name), certain=names[name]) for name in names} | more)

    return Definition(
        type="flink-job",
        name=period.name,
        system=period.system,
        cluster=job.cluster,
        since=period.since,
        until=period.until,
        reads=flows(reads, traced_reads),
        writes=flows(writes, traced_writes),
        claims=_claims({*prefixes, *job.groups, *traced.groups}, {*job.clients, *traced.clients}),
        status=job.state,
        details={"flink_job_id": job.id},
        notes=tuple(notes),
    )


def _claims(groups: set[str], clients: set[str]) -> tuple[Claim, ...]:
    """A source with no client prefix of its own takes its group's name for one."""
    by_client = (
        Claim("client", prefix + ending) for prefix in sorted(groups | clients) for ending in ("", _ENUMERATOR)
    )
    return (*(Claim("group", name) for name in sorted(groups)), *by_client)


def _in_order(flows: set[Flow]) -> tuple[Flow, ...]:
    sure = {flow.ref for flow in flows if flow.certain}
    return tuple(sorted((flow for flow in flows if flow.certain or flow.ref not in sure), key=lambda flow: flow.ref))


def _sink_label(operator: str) -> str:
    """`alerts: Writer`, `alerts[7]: Writer` and `Sink: alerts` are all `alerts`."""
    return operator.removesuffix(metric_name(": Writer")).removeprefix(metric_name("Sink: ")).partition("[")[0]
