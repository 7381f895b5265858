"""The Flink jobs that polls and traces have shown, and the operator graph of each."""

import sqlite3
from collections import Counter
from collections.abc import Iterable

from kafka_lineage.errors import AmbiguousNode
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.flink import statements as flink_statements
from kafka_lineage.sources.flink.files import with_saved_metrics
from kafka_lineage.times import format_known, format_time
from kafka_lineage.traces.answers import FlinkEdge, FlinkJob, OperatorGraph, TraceRun, View
from kafka_lineage.traces.events import NotTraced
from kafka_lineage.traces.operators import blank_operator, operator_graph
from kafka_lineage.traces.questions import flink_names, runs_of


def list_jobs(database: sqlite3.Connection, facts: FactSet) -> list[FlinkJob]:
    traced: dict[str, list[TraceRun]] = {}
    for row in database.execute(
        "SELECT *, (SELECT total(count) FROM losses WHERE losses.run = number) AS lost,"
        " (SELECT max(time) FROM events WHERE events.run = number) AS last"
        " FROM runs WHERE job NOT NULL ORDER BY started DESC, run"
    ):
        traced.setdefault(row["job"], []).append(_run(row))
    jobs = []
    for statement in flink_statements.JOBS.all(facts):
        source, name, _ = statement.key
        views: list[View] = ["flink"] if flink_statements.PLANS.get(facts, source, name) else []
        state = statement.value.state if statement.value else None
        jobs.append(
            FlinkJob(
                name=name, system=source.removeprefix(flink_statements.SOURCE_PREFIX), state=state, views=views, runs=[]
            )
        )
    polled = {job["name"] for job in jobs}
    jobs += [FlinkJob(name=name, system="", state=None, views=[], runs=[]) for name in traced.keys() - polled]
    for job in jobs:
        if runs := traced.get(job["name"]):
            job["runs"] = runs
            job["views"].append("trace")
    return sorted(jobs, key=lambda job: (job["name"], job["system"]))


def operators(
    database: sqlite3.Connection, facts: FactSet, name: str, system: str | None, view: View | None, run: str | None
) -> OperatorGraph:
    named = [job for job in list_jobs(database, facts) if job["name"] == name and system in (None, job["system"])]
    jobs = [job for job in named if job["state"]] or named
    if not jobs:
        raise NotTraced(f"no Flink job is called {name!r}")
    if len(jobs) > 1 and view != "trace":
        raise AmbiguousNode(name, [f"{name} with system={job['system']}" for job in jobs])
    job = jobs[0]
    polled = _polled(facts, job)
    if view == "trace" or run or (view is None and not polled and job["runs"]):
        return _traced(database, job, run, polled)
    if not polled:
        raise NotTraced(f"Flink has not described the job {name!r}; give the server --flink URL")
    return polled


def warnings(database: sqlite3.Connection, jobs: Iterable[FlinkJob]) -> list[str]:
    """What the tracer warned of in each job's newest run."""
    newest = {job["name"]: job["runs"][0]["run"] for job in jobs if job["runs"]}
    return [f"{name}, {warning}" for name, run in newest.items() for warning in _warnings(database, run)]


def _warnings(database: sqlite3.Connection, run: str) -> list[str]:
    rows = database.execute(
        "SELECT name, warning FROM warnings JOIN operators USING (run, op) JOIN runs ON warnings.run = number"
        " WHERE runs.run = ? ORDER BY length(op), op, warning",
        (run,),
    )
    return [f"{name}: {warning}" for name, warning in rows]


def _run(row: sqlite3.Row) -> TraceRun:
    return TraceRun(
        run=row["run"],
        runtime=row["runtime"],
        started=format_time(row["started"]),
        last_event=format_known(row["last"]),
        sample=row["sample"],
        events=row["events"],
        lost=round(row["lost"]),
    )


def _polled(facts: FactSet, job: FlinkJob) -> OperatorGraph | None:
    gauge = flink_statements.PLANS.get(facts, flink_statements.SOURCE_PREFIX + job["system"], job["name"])
    if gauge is None:
        return None
    plan = gauge.value
    nodes, edges = operator_graph(with_saved_metrics(plan, facts) if plan.folder else plan)
    at = format_known(gauge.time)
    return OperatorGraph(job=job, view="flink", run=None, at=at, operators=nodes, edges=edges, notes=[])


def _traced(
    database: sqlite3.Connection, job: FlinkJob, run: str | None, polled: OperatorGraph | None
) -> OperatorGraph:
    row = runs_of(database, job["name"], run)[0]
    summary = next(each for each in job["runs"] if each["run"] == row["run"])

    def table(name: str, order: str = "1") -> list[sqlite3.Row]:
        return database.execute(f"SELECT * FROM {name} WHERE run = ? ORDER BY {order}", (row["number"],)).fetchall()

    given: Counter[tuple[str, str]] = Counter()
    dropped: Counter[str] = Counter()
    for _, op, kind, side_output, count in table("counts"):
        given[op, side_output] += count if kind in ("source", "record") else 0
        dropped[op] += count if kind == "drop" else 0
    edges = [
        FlinkEdge(source=source, target=target, records=given[source, tag], label=tag or None, note=None)
        for _, source, target, tag in table("edges", "source, target")
    ]
    means = {call["op"]: round(call["nanos"] / call["calls"]) for call in table("calls")}
    nodes = []
    for _, op, name, kind in table("operators", "length(op), op"):
        node = blank_operator(op, name) | {"type": kind, "dropped": dropped[op], "mean_nanos": means.get(op)}
        if kind != "source":
            node["records_in"] = sum(edge["records"] or 0 for edge in edges if edge["target"] == op)
        if kind != "sink":
            node["records_out"] = sum(count for (source, _), count in given.items() if source == op)
        same = [other for other in polled["operators"] if other["name"] in flink_names(name, kind)] if polled else []
        if len(same) == 1 and summary is job["runs"][0]:
            node["busy"], node["back_pressure"] = same[0]["busy"], same[0]["back_pressure"]
            node["skew"], node["parallelism"] = same[0]["skew"], same[0]["parallelism"]
        nodes.append(node)
    notes = {
        f"Counts are of traced records only: {row['sample'] * 100:g}% of keys.": row["sample"] < 1,
        f"The job gave up {summary['lost']:,} events, which are in no count.": summary["lost"],
        "The job failed over, so counts include records that were replayed.": row["failed_over"],
    }
    listed = [note for note, holds in notes.items() if holds] + _warnings(database, row["run"])
    at = summary["last_event"]
    return OperatorGraph(job=job, view="trace", run=row["run"], at=at, operators=nodes, edges=edges, notes=listed)
