"""A job's stored facts as definitions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kafka_lineage.definitions import Definition, Flow, GraphContext, Ref
from kafka_lineage.facts import Activity, History, Json
from kafka_lineage.sources.openlineage import routes
from kafka_lineage.sources.openlineage.names import one_by_one
from kafka_lineage.sources.openlineage.statements import Name
from kafka_lineage.sources.openlineage.stored import RunSummary, StoredJob
from kafka_lineage.times import DAY, HOUR, MINUTE, NEVER, format_known

RUNS_SHOWN = 10


def definitions(job: StoredJob, graph: GraphContext) -> Iterator[Definition]:
    """A job that is a known connector or Flink job adds to that node, for as long as that lives."""
    hosts = _hosts(job, graph)
    for own in _periods(job):
        if not hosts:
            yield own
        for host in hosts:
            since, until = max(own.since, host.since), min(own.until, host.until)
            if since < until:
                identity: Json = {part: getattr(host, part) for part in ("type", "name", "system", "cluster")}
                yield replace(own, **identity, since=since, until=until, status=None)


def _hosts(job: StoredJob, graph: GraphContext) -> Sequence[Definition]:
    found: list[Definition] = []
    if job.facets.debezium and (connector := job.facets.debezium.name):
        found = [known for known in graph.definitions("connector") if known.name == connector]
    elif job.facets.flink or job.facets.type.integration.upper() == "FLINK":
        running = graph.definitions("flink-job")
        flink_id = job.facets.flink.job_id.replace("-", "") if job.facets.flink else ""
        same = {(known.system, known.name) for known in running if known.details.get("flink_job_id") == flink_id}
        found = [known for known in running if ((known.system, known.name) in same if same else known.name == job.name)]
    return found if len({known.system for known in found}) == 1 else ()


def _periods(job: StoredJob) -> Iterator[Definition]:
    runs, name = job.runs(), routes.namer(job)
    links = routes.column_links(job, name)
    seen = [_seen(side, name, job, runs) for side in (job.reads, job.writes)]
    runs = runs[-RUNS_SHOWN:]
    moments = {job.first, *(since for since, _, _ in job.declarations)}
    moments.update(time for run in runs for time in (run.first, run.ended) if time is not None)
    starts = sorted(moments)
    common, shape = _described(job, runs), None
    for since, until in zip(starts, [*starts[1:], NEVER], strict=True):
        declared = next((value for start, end, value in job.declarations if start <= since < end), None)
        sides = zip(seen, (declared.datasets if declared else None) or ((), ()), strict=True)
        reads, writes = (
            {name(*each): None for pair in listed for each in one_by_one(pair)}
            | {ref: at for ref, at in shown.items() if at.history.first < until}
            for shown, listed in sides
        )
        if shape != (reads.keys(), writes.keys()):
            shape = (reads.keys(), writes.keys())
            kept = tuple(link for link in links if link.target in writes)
            common = replace(
                common,
                reads=tuple(Flow(ref, seen=reads[ref]) for ref in sorted(reads)),
                writes=tuple(Flow(ref, seen=writes[ref]) for ref in sorted(writes)),
                routes=routes.stated_routes(job, name, kept, sorted(reads), sorted(writes)),
                columns=kept,
                columns_known=routes.fully_mapped(kept, reads),
            )
        yield replace(common, since=since, until=until, status=_status(runs, since))


def _status(runs: Sequence[RunSummary], moment: int) -> str | None:
    run = next((run for run in reversed(runs) if run.first <= moment), None)
    if run is None:
        return None
    return run.state if run.ended is not None and run.ended <= moment else "RUNNING"


def _seen(
    side: Mapping[Name, Activity], name: routes.Namer, job: StoredJob, runs: Sequence[RunSummary]
) -> dict[Ref, Activity]:
    found: dict[Ref, Activity] = {}
    for pair, activity in sorted(side.items()):
        if job.seen and runs and runs[-1].started is not None and activity.history.last >= runs[-1].started:
            activity = _prolonged(activity, job.seen.history)
        for ref in (name(*each) for each in one_by_one(pair)):
            other = found.get(ref)
            found[ref] = Activity(other.key, other.history.merge(activity.history)) if other else activity
    return found


def _prolonged(activity: Activity, run: History) -> Activity:
    """A run keeps its datasets though later events leave them out, as those of a Flink job do."""
    since = activity.history.last
    if since >= run.last:
        return activity
    tiers = ((run.minutes, MINUTE), (run.hours, HOUR), (run.days, DAY))
    later = [bits & ((2 << min(run.last // unit - since // unit, bits.bit_length())) - 1) for bits, unit in tiers]
    return Activity(activity.key, activity.history.merge(History(since, run.last, *later)))


def _described(job: StoredJob, runs: Sequence[RunSummary]) -> Definition:
    facets = job.facets
    kind, engine = facets.type, facets.engine
    details = {
        "runs": [_run_details(run) for run in reversed(runs)],
        "error": runs[-1].error if runs else None,
        "parent": dict(zip(("namespace", "name"), facets.parent, strict=False)),
        "integration": kind.integration,
        "processing_type": kind.processing_type,
        "engine": " ".join(filter(None, (engine.name, engine.version))),
    }
    too_large = job.too_large or any(content and content.too_large for *_, content in job.declarations)
    return Definition(
        type="job",
        name=job.name,
        system=job.namespace,
        seen=job.seen,
        sql=facets.sql or None,
        details={key: value for key, value in details.items() if value},
        owner=next(iter(facets.owners), None),
        tags=tuple(tag for tag, _ in facets.tags),
        description=facets.description or None,
        notes=("Its column lineage or its list of datasets was too large to keep.",) if too_large else (),
    )


def _run_details(run: RunSummary) -> Json:
    times = {"started": format_known(run.started), "ended": format_known(run.ended)}
    return {"id": run.id, "state": run.state, **times, **({"error": run.error} if run.error else {})}
