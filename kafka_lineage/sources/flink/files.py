"""Saved replies of Flink's REST API, and trace files.

`GET /jobs/ID` makes the job. A metrics reply names neither job nor vertex, so it is kept as a `flink-saved` reading,
and is later matched to a job in the same folder by the operators that it names.
"""

from collections import Counter, defaultdict
from hashlib import blake2b
from pathlib import PurePath

import msgspec

from kafka_lineage.facts import Fact, FactSet, Gauge, GaugeKey, Json, Statement
from kafka_lineage.sources.flink import replies
from kafka_lineage.sources.flink.chains import metric_name
from kafka_lineage.sources.flink.replies import JobSummary, Metric, Plan
from kafka_lineage.sources.recogniser import FileContext, Recogniser, SetAside
from kafka_lineage.times import ALWAYS

TRACE_FILES = "flink-trace"
_SAVED = "flink-saved"
_OTHER_REPLIES = (
    {"flink-version"},
    {"jobs"},
    {"plan"},
    {"subtasks", "backpressure-level"},
    {"subtasks", "maxParallelism"},
    {"exceptionHistory"},
    {"counts", "latest", "history"},
)


def _read(document: dict[str, Json], context: FileContext) -> list[Fact] | None:
    keys = document.keys()
    if keys >= {"v", "kind", "run"}:
        raise SetAside(TRACE_FILES)
    if keys >= {"jid", "vertices"}:
        return _job(document, context)
    if keys >= {"jid", "execution-config"}:
        return [_saved(context, "parameters", str(document["jid"]), replies.job_parameters(document))]
    if isinstance(name := document.get("id"), str) and keys <= {"id", "value", "min", "max", "avg", "sum", "skew"}:
        return _metric(name, document, context)
    return [] if keys == {"errors"} or any(keys >= other for other in _OTHER_REPLIES) else None


FLINK_FILES = Recogniser("Flink's REST replies or traces", _read)


def _digest(path: object) -> str:
    return blake2b(str(path).encode(errors="replace"), digest_size=6).hexdigest()


def _job(document: Json, context: FileContext) -> list[Fact]:
    reply = replies.read_job(document)
    plan = msgspec.structs.replace(reply.to_plan(), folder=_digest(PurePath(context.name).parent))
    summary = replies.to_json(JobSummary(id=reply.jid, state=reply.state))
    # Saved jobs may come from any cluster, and two of one name need not be one job.
    source = replies.SOURCE_PREFIX + reply.jid[:8]
    return [
        Statement.of(source, reply.name, replies.JOB_ASPECT, ALWAYS, summary),
        Gauge(GaugeKey(source, reply.name, replies.PLAN_MEASURE), ALWAYS, replies.to_json(plan)),
    ]


def _saved(context: FileContext, kind: str, name: str, value: Json) -> Gauge:
    subject = f"{_digest(PurePath(context.name).parent)} {_digest(context.name)} {kind} {name}"
    return Gauge(GaugeKey(replies.SOURCE_PREFIX, subject, _SAVED), ALWAYS, value)


def _metric(name: str, document: dict[str, Json], context: FileContext) -> list[Fact]:
    topics, sinks = replies.kafka_use([name])
    facts: list[Fact] = [_saved(context, "source_topics", topic, True) for topic in topics]
    facts += [_saved(context, "kafka_sinks", sink, True) for sink in sinks]
    if replies.is_wanted(name) and (metric := replies.read_metric(document)):
        facts.append(_saved(context, "metric", name, replies.to_json(metric)))
    return facts


class SavedReplies:
    """The replies that name no job, by the folder that they were saved in."""

    def __init__(self, facts: FactSet) -> None:
        self._jobs = Counter(gauge.value["folder"] for gauge in facts.gauges(replies.PLAN_MEASURE))
        self._parameters: dict[tuple[str, str], list[Json]] = defaultdict(list)
        self._others: dict[str, list[tuple[str, str, str, Json]]] = defaultdict(list)
        for gauge in sorted(facts.gauges(_SAVED), key=lambda gauge: gauge.key):
            folder, file, kind, name = gauge.key.subject.split(" ", 3)
            if kind == "parameters":
                self._parameters[folder, name].append(gauge.value)
            else:
                self._others[folder].append((file, kind, name, gauge.value))

    def parameters(self, folder: str, job_id: str) -> list[Json]:
        return self._parameters.get((folder, job_id), [])

    def of_lone_job(self, folder: str) -> list[tuple[str, str, str, Json]]:
        """Each with its file, kind and name. There are none where the folder holds several jobs."""
        return self._others.get(folder, []) if self._jobs[folder] == 1 else []


def with_saved_metrics(plan: Plan, facts: FactSet) -> Plan:
    """A reply that would fit two vertices, or two jobs, is left out."""
    files: dict[str, dict[str, Metric]] = defaultdict(dict)
    for file, kind, name, value in SavedReplies(facts).of_lone_job(plan.folder):
        if kind == "metric":
            files[file][name] = Metric(*value)
    holders: dict[str, set[int]] = defaultdict(set)
    for place, vertex in enumerate(plan.vertices):
        for operator in vertex.operators:
            holders[metric_name(operator.name)].add(place)
    for metrics in files.values():
        named = [holders[name.partition(".")[0]] for name in metrics if "." in name]
        fitting = set.intersection(*named) if named else range(len(plan.vertices))
        if len(fitting) == 1:
            plan.vertices[min(fitting)].metrics |= metrics
    return plan


def with_saved_settings(summary: JobSummary, folder: str, saved: SavedReplies) -> JobSummary:
    found: dict[str, list[str]] = defaultdict(list)
    for _, kind, name, _ in saved.of_lone_job(folder):
        if kind in ("source_topics", "kafka_sinks"):
            found[kind].append(name)
    settings = {kind: sorted(set(names)) for kind, names in found.items()}
    for parameters in saved.parameters(folder, summary.id):
        settings |= parameters
    return msgspec.structs.replace(summary, **settings)
