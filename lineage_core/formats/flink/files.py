"""Saved replies of Flink's REST API, and trace files.

`GET /jobs/ID` makes the job. A metrics reply names neither job nor vertex, so it is kept as a `flink-saved` reading,
and is later matched to a job in the same folder by the operators that it names.
"""

from collections import defaultdict
from hashlib import blake2b
from pathlib import PurePath

import msgspec

from lineage_core.facts import Fact, FactSet, Json, Reading, ReadingKey, Statement
from lineage_core.formats.files.recogniser import FileContext, Recogniser, SetAside
from lineage_core.formats.flink import replies
from lineage_core.formats.flink.chains import metric_name
from lineage_core.formats.flink.replies import JobSummary, Metric, Plan
from lineage_core.times import ALWAYS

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
        Reading(ReadingKey(source, reply.name, replies.PLAN_MEASURE), ALWAYS, replies.to_json(plan)),
    ]


def _saved(context: FileContext, kind: str, name: str, value: Json) -> Reading:
    subject = f"{_digest(PurePath(context.name).parent)} {_digest(context.name)} {kind} {name}"
    return Reading(ReadingKey(replies.SOURCE_PREFIX, subject, _SAVED), ALWAYS, value)


def _metric(name: str, document: dict[str, Json], context: FileContext) -> list[Fact]:
    topics, sinks = replies.kafka_use([name])
    facts: list[Fact] = [_saved(context, "source_topics", topic, True) for topic in topics]
    facts += [_saved(context, "kafka_sinks", sink, True) for sink in sinks]
    if replies.is_wanted(name) and (metric := replies.read_metric(document)):
        facts.append(_saved(context, "metric", name, replies.to_json(metric)))
    return facts


def _in_folder(facts: FactSet, folder: str) -> list[tuple[str, str, str, Json]]:
    found = ((reading.key.subject.split(" ", 3), reading.value) for reading in facts.readings(_SAVED))
    return [(file, kind, name, value) for (place, file, kind, name), value in sorted(found) if place == folder]


def _is_alone(facts: FactSet, folder: str) -> bool:
    return sum(reading.value["folder"] == folder for reading in facts.readings(replies.PLAN_MEASURE)) == 1


def with_saved_metrics(plan: Plan, facts: FactSet) -> Plan:
    """A reply that would fit two vertices, or two jobs, is left out."""
    files: dict[str, dict[str, Metric]] = defaultdict(dict)
    for file, kind, name, value in _in_folder(facts, plan.folder) if _is_alone(facts, plan.folder) else ():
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


def with_saved_settings(summary: JobSummary, folder: str, facts: FactSet) -> JobSummary:
    found: dict[str, list[str]] = defaultdict(list)
    is_alone = _is_alone(facts, folder)
    for _, kind, name, value in _in_folder(facts, folder):
        if kind == "parameters" and name == summary.id:
            found |= value
        elif kind in ("source_topics", "kafka_sinks") and is_alone:
            found[kind] = sorted({*found[kind], name})
    return msgspec.structs.replace(summary, **found)
