"""Flink's REST replies, reduced to what we store. The source of these facts is `flink:<url>`.

Statement   `flink-job`, by the job's name: a `JobSummary`
Gauge       `flink-plan`, by the same name: a `Plan`, with the newest counts
"""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect, Measure
from kafka_lineage.sources.flink.chains import Operator, operators_of

SOURCE_PREFIX = "flink:"
JOB_ASPECT = "flink-job"
PLAN_MEASURE = "flink-plan"
TRACED_ASPECT = "flink-traced"
"""Of the source `flink:`, by the name of a job whose trace the server holds."""

ENDED = frozenset({"FINISHED", "FAILED", "CANCELED"})
BUSY = "busyTimeMsPerSecond"
BACK_PRESSURED = "backPressuredTimeMsPerSecond"

_SOURCE_TOPIC = re.compile(r"(?:^|\.)Kafka(?:SourceReader|Consumer)\.topic\.([^.]+)\.partition\.")
_WANTED = re.compile(rf"(?:[^.]+\.)?numRecords(?:In|Out)|{BUSY}|{BACK_PRESSURED}")
_PARAMETERS = {
    "reads": re.compile(r"lineage\.reads"),
    "writes": re.compile(r"lineage\.writes"),
    "groups": re.compile(r"(?:.*\.)?group[._-]id"),
    "clients": re.compile(r"(?:.*\.)?(?:client[._-]id(?:[._-]prefix)?|transactional[._-]id[._-]prefix)"),
}


class JobSummary(msgspec.Struct, kw_only=True):
    """A Flink job's state, and what its metrics and parameters show of its topics and clients."""

    id: str
    state: str
    cluster: str = ""
    source_topics: list[str] = []
    """As metrics spell them, with `_` for `.`."""
    kafka_sinks: list[str] = []
    """The operators that have a producer, as metrics spell them."""
    reads: list[str] = []
    writes: list[str] = []
    groups: list[str] = []
    clients: list[str] = []


class Metric(msgspec.Struct, frozen=True, array_like=True):
    """A metric's sum, mean and maximum over the subtasks that reported it."""

    sum: float
    mean: float
    max: float


class Input(msgspec.Struct, frozen=True):
    """The vertex that feeds another, and how records are shipped between them."""

    id: str
    ship_strategy: str = ""


class Vertex(msgspec.Struct, kw_only=True):
    """A chain of operators that run together, with its counts and metrics."""

    id: str
    parallelism: int
    operators: list[Operator]
    inputs: list[Input]
    read: int | None
    written: int | None
    busy: float | None
    """The share of its life so far, as is `back_pressure`."""
    back_pressure: float | None
    metrics: dict[str, Metric] = {}


class Pending(msgspec.Struct, frozen=True):
    """An operator of a batch job, which is planned as it runs. `vertex` is empty until then."""

    id: str
    operator: str
    job_vertex_id: str = ""
    inputs: tuple[Input, ...] = ()


class Plan(msgspec.Struct, kw_only=True):
    """A Flink job's vertices, and the operators that are not scheduled yet."""

    vertices: list[Vertex]
    stream_graph: list[Pending] = []
    folder: str = ""
    """For a saved reply, stands for its folder, where its saved metrics are too."""


class TracedTopic(msgspec.Struct, frozen=True, omit_defaults=True):
    """A topic that a traced job reads or writes, and the Kafka client that does it."""

    name: str
    writes: bool = False
    servers: str = ""
    group_id: str = ""
    client_id: str = ""
    job_id: str | None = None


class TracedJob(msgspec.Struct, frozen=True, omit_defaults=True):
    """A job whose trace the server holds, with Flink's id for it if that is known."""

    id: str | None
    topics: tuple[TracedTopic, ...] = ()


class SavedReply(msgspec.Struct, frozen=True):
    """What a saved reply that names no job said: a metric, a source's topic, a sink, or a job's parameters."""

    folder: str
    file: str
    kind: str
    name: str
    metric: Metric | None = None
    parameters: dict[Literal["reads", "writes", "groups", "clients"], list[str]] = {}


def _saved_reply(subject: str, value: Json) -> SavedReply:
    parts = dict(zip(("folder", "file", "kind", "name"), subject.split(" ", 3), strict=False))
    return msgspec.convert({parts.get("kind", ""): value, **parts}, SavedReply)


JOBS = Aspect(JOB_ASPECT, JobSummary)
TRACED_JOBS = Aspect(TRACED_ASPECT, TracedJob)
PLANS = Measure(PLAN_MEASURE, Plan)
SAVED_REPLIES = Measure("flink-saved", _saved_reply)
VALUE_TYPES = (JOBS, TRACED_JOBS, PLANS, SAVED_REPLIES)


class ListedJob(msgspec.Struct, rename="kebab", kw_only=True):
    """A job as `GET /jobs/overview` lists it."""

    jid: str
    name: str
    state: str
    start_time: int = 0


class _PlanNode(msgspec.Struct):
    id: str
    description: str = ""
    inputs: list[Input] = []


class _PlanNodes(msgspec.Struct):
    nodes: list[_PlanNode] = []


class _StreamGraph(msgspec.Struct):
    nodes: list[Pending] = []


class _Vertex(msgspec.Struct):
    id: str
    name: str
    parallelism: int
    metrics: dict[str, Any] = {}


class JobReply(ListedJob, rename="kebab", kw_only=True):
    """A job as `GET /jobs/ID` describes it."""

    vertices: list[_Vertex]
    plan: _PlanNodes | None = None
    stream_graph: _StreamGraph | None = None

    def to_plan(self) -> Plan:
        nodes = {node.id: node for node in self.plan.nodes} if self.plan else {}
        vertices = [_vertex(vertex, nodes.get(vertex.id) or _PlanNode(vertex.id)) for vertex in self.vertices]
        return Plan(vertices=vertices, stream_graph=self.stream_graph.nodes if self.stream_graph else [])


def read_job(reply: Json) -> JobReply:
    try:
        return msgspec.convert(reply, JobReply)
    except msgspec.ValidationError as error:
        raise BadInput(f"not Flink's description of a job: {error}") from None


def is_wanted(metric: str) -> bool:
    return bool(_WANTED.fullmatch(metric))


def read_metric(entry: Mapping[str, Json]) -> Metric | None:
    numbers = [_number(entry.get(part)) for part in ("sum", "avg", "max")]
    return None if None in numbers else Metric(*(number or 0.0 for number in numbers))


def kafka_use(metrics: Iterable[str]) -> tuple[set[str], set[str]]:
    """The topics that sources read, and the operators that have a producer. A sink's metrics name no topic."""
    topics, sinks = set(), set()
    for metric in metrics:
        if found := _SOURCE_TOPIC.search(metric):
            topics.add(found[1])
        elif ".KafkaProducer." in metric:
            sinks.add(metric.partition(".KafkaProducer.")[0].rpartition(".")[2])
    return topics, sinks


def job_parameters(reply: Json) -> dict[str, list[str]]:
    """From `GET /jobs/ID/config`, the fields of a `JobSummary`. Other parameters may be secrets."""
    config = reply.get("execution-config") if isinstance(reply, dict) else None
    given = config.get("user-config") if isinstance(config, dict) else None
    pairs = [(key.lower(), str(value)) for key, value in given.items()] if isinstance(given, dict) else []
    return {
        field: sorted({word for key, text in pairs if pattern.fullmatch(key) for word in re.findall(r"[^\s,;]+", text)})
        for field, pattern in _PARAMETERS.items()
    }


def _number(value: object) -> float | None:
    """Flink writes NaN as text, and -1 for what it does not know."""
    return float(value) if isinstance(value, int | float) and 0 <= value < 2**63 and math.isfinite(value) else None


def _vertex(vertex: _Vertex, node: _PlanNode) -> Vertex:
    def count(name: str) -> int | None:
        number = _number(vertex.metrics.get(name))
        return int(number) if number is not None and vertex.metrics.get(f"{name}-complete") else None

    busy, held, idle = (
        _number(vertex.metrics.get(f"accumulated-{part}-time")) for part in ("busy", "backpressured", "idle")
    )
    life = (busy or 0) + (held or 0) + (idle or 0)
    return Vertex(
        id=vertex.id,
        parallelism=vertex.parallelism,
        operators=operators_of(vertex.name, node.description),
        inputs=node.inputs,
        read=count("read-records"),
        written=count("write-records"),
        busy=busy / life if life and busy is not None else None,
        back_pressure=held / life if life and held is not None else None,
    )
