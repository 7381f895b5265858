"""Flink's replies and traces."""

import tempfile
from contextlib import closing
from pathlib import Path

import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.files.loader import Loaded
from kafka_lineage.sources.flink.files import TRACE_FILES, with_saved_metrics
from kafka_lineage.sources.flink.statements import PLAN_MEASURE, Plan
from kafka_lineage.traces.database import snapshot
from kafka_lineage.traces.lines import parse_line
from kafka_lineage.traces.operators import operator_graph
from kafka_lineage.traces.store import TraceStore
from testbed.audit_load import event
from testbed.scaling_inputs.sample import START, Sample, case, each, lines


def flink_job(number: int, inputs: list[list[int]]) -> Json:
    """`inputs` has each vertex's."""
    counts = {"read-records": 1, "read-records-complete": True, "write-records": 1, "write-records-complete": True}
    vertices = [{"id": f"v{n}", "name": f"op{n}", "parallelism": 1, "metrics": counts} for n in range(len(inputs))]
    nodes = [
        {"id": f"v{n}", "description": f"op{n}<br/>", "inputs": [{"id": f"v{source}"} for source in sources]}
        for n, sources in enumerate(inputs)
    ]
    identity = {"jid": f"{number:08x}", "name": f"j{number}x", "state": "RUNNING"}
    return identity | {"vertices": vertices, "plan": {"nodes": nodes}}


def source_metric(topic: int) -> Json:
    return {"id": f"op0.KafkaSourceReader.topic.t{topic}.partition.0.currentOffset"}


@case("Flink replies", "jobs and their clients", 40)
def flink_jobs(count: int) -> Sample:
    files = {f"{n}/job": lines([flink_job(n, [[], [0]]), source_metric(n)]) for n in range(count)}
    reads = (event(f"User:u{n}", f"j{n}x-0", "FetchConsumer", f"t{n}", START) for n in range(count))
    return Sample({**files, "audit": b"\n".join(reads)}, each(count, "t#", "j#x"))


def flink_plan(inputs: list[list[int]]) -> Sample:
    def has_every_edge(loaded: Loaded) -> bool:
        [gauge] = loaded.facts.gauges(PLAN_MEASURE)
        operators, edges = operator_graph(with_saved_metrics(msgspec.convert(gauge.value, Plan), loaded.facts))
        return len(operators) == len(inputs) and len(edges) == sum(map(len, inputs))

    files = {f"m{n}": lines([{"id": f"op{n}.numRecordsIn", "sum": 1, "avg": 1, "max": 1}]) for n in range(len(inputs))}
    return Sample(
        {"job": lines([flink_job(0, inputs), source_metric(0)]), **files}, {("t0", "j0x")}, then=has_every_edge
    )


@case("Flink plan", "vertices in a row", 60)
def flink_row(count: int) -> Sample:
    return flink_plan([[], *([n] for n in range(count))])


@case("Flink plan", "joins with one vertex", 60)
def flink_fan(count: int) -> Sample:
    return flink_plan([[], [], *([0, 1] for _ in range(count))])


def flink_trace(parents: list[list[int]]) -> Sample:
    def is_stored(loaded: Loaded) -> bool:
        [path] = loaded.set_aside[TRACE_FILES]
        with tempfile.TemporaryDirectory() as folder, closing(TraceStore(Path(folder, "traces"))) as store:
            store.add(map(parse_line, path.read_bytes().splitlines()))
            with snapshot(store.path) as database:
                return bool(database.execute("SELECT count(*) FROM events").fetchone()[0] == len(parents))

    common = {"v": 1, "run": "r", "time": START}
    events = (
        common | {"kind": "record", "op": "1", "id": f"{n:016x}", "parents": [f"{parent:016x}" for parent in own]}
        for n, own in enumerate(parents)
    )
    return Sample({"trace": lines([common | {"kind": "job", "name": "j"}, *events])}, set(), then=is_stored)


@case("Flink trace", "events", 2000)
def trace_events(count: int) -> Sample:
    return flink_trace([[], *([n] for n in range(count))])


@case("Flink trace", "parents of one event", 2000)
def trace_parents(count: int) -> Sample:
    return flink_trace([*([] for _ in range(count)), list(range(count))])
