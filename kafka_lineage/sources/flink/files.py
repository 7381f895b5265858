"""Saved replies of Flink's REST API, and trace files.

`GET /jobs/ID` makes the job. A metrics reply names neither job nor vertex, so it is kept as a `flink-saved` gauge,
and is later matched to a job in the same folder by the operators that it names.
"""

import copy
from collections import Counter, defaultdict
from hashlib import blake2b
from pathlib import PurePath

import msgspec

from kafka_lineage.facts import Fact, FactSet, Gauge, GaugeKey, Json, Statement
from kafka_lineage.facts.typed import to_json
from kafka_lineage.sources.flink import statements
from kafka_lineage.sources.flink.chains import metric_name
from kafka_lineage.sources.flink.statements import JobSummary, Metric, Plan, SavedReply
from kafka_lineage.sources.recogniser import FileContext, Recogniser, SetAside
from kafka_lineage.times import ALWAYS

TRACE_FILES = "flink-trace"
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
        return [_saved(context, "parameters", str(document["jid"]), statements.job_parameters(document))]
    if isinstance(name := document.get("id"), str) and keys <= {"id", "value", "min", "max", "avg", "sum", "skew"}:
        return _metric(name, document, context)
    return [] if keys == {"errors"} or any(keys >= other for other in _OTHER_REPLIES) else None


FLINK_FILES = Recogniser("Flink's REST replies or traces", _read)


def _digest(path: object) -> str:
    return blake2b(str(path).encode(errors="replace"), digest_size=6).hexdigest()


def _job(document: Json, context: FileContext) -> list[Fact]:
    reply = statements.read_job(document)
    plan = msgspec.structs.replace(reply.to_plan(), folder=_digest(PurePath(context.name).parent))
    summary = to_json(JobSummary(id=reply.jid, state=reply.state))
    # Saved jobs may come from any cluster, and two of one name need not be one job.
    source = statements.SOURCE_PREFIX + reply.jid[:8]
    return [
        Statement.of(source, reply.name, statements.JOB_ASPECT, ALWAYS, summary),
        Gauge(GaugeKey(source, reply.name, statements.PLAN_MEASURE), ALWAYS, to_json(plan)),
    ]


def _saved(context: FileContext, kind: str, name: str, value: Json) -> Gauge:
    subject = f"{_digest(PurePath(context.name).parent)} {_digest(context.name)} {kind} {name}"
    return Gauge(GaugeKey(statements.SOURCE_PREFIX, subject, statements.SAVED_REPLIES.name), ALWAYS, value)


def _metric(name: str, document: dict[str, Json], context: FileContext) -> list[Fact]:
    topics, sinks = statements.kafka_use([name])
    facts: list[Fact] = [_saved(context, "source_topics", topic, True) for topic in topics]
    facts += [_saved(context, "kafka_sinks", sink, True) for sink in sinks]
    if statements.is_wanted(name) and (metric := statements.read_metric(document)):
        facts.append(_saved(context, "metric", name, to_json(metric)))
    return facts


class SavedReplies:
    """The replies that name no job, by the folder that they were saved in."""

    def __init__(self, facts: FactSet) -> None:
        self._jobs = Counter(gauge.value.folder for gauge in statements.PLANS.all(facts))
        self._parameters: dict[tuple[str, str], list[SavedReply]] = defaultdict(list)
        self._others: dict[str, list[SavedReply]] = defaultdict(list)
        for gauge in sorted(statements.SAVED_REPLIES.all(facts), key=lambda gauge: gauge.key):
            reply = gauge.value
            if reply.kind == "parameters":
                self._parameters[reply.folder, reply.name].append(reply)
            else:
                self._others[reply.folder].append(reply)

    def parameters(self, folder: str, job_id: str) -> list[SavedReply]:
        return self._parameters.get((folder, job_id), [])

    def of_lone_job(self, folder: str) -> list[SavedReply]:
        """There are none where the folder holds several jobs."""
        return self._others.get(folder, []) if self._jobs[folder] == 1 else []


def with_saved_metrics(plan: Plan, facts: FactSet) -> Plan:
    """A reply that would fit two vertices, or two jobs, is left out."""
    files: dict[str, dict[str, Metric]] = defaultdict(dict)
    for reply in SavedReplies(facts).of_lone_job(plan.folder):
        if reply.metric:
            files[reply.file][reply.name] = reply.metric
    plan = copy.deepcopy(plan)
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
    for reply in saved.of_lone_job(folder):
        if reply.kind in ("source_topics", "kafka_sinks"):
            found[reply.kind].append(reply.name)
    settings = {kind: sorted(set(names)) for kind, names in found.items()}
    for reply in saved.parameters(folder, summary.id):
        settings.update(reply.parameters.items())
    return msgspec.structs.replace(summary, **settings)
