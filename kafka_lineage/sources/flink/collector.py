"""Polls a Flink cluster's REST API."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Gauge, GaugeKey, Json
from kafka_lineage.facts.polls import Poll
from kafka_lineage.facts.typed import to_json
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.flink import statements
from kafka_lineage.sources.flink.statements import JobSummary, ListedJob, Plan, Vertex
from kafka_lineage.sources.http import Endpoint, PollRefused
from kafka_lineage.times import DAY

FINISHED_KEPT = 35 * DAY
"""Flink forgets a finished job within the hour, but a batch job that may run again is still a dependant."""
QUERY_LIMIT = 3000
"""Flink refuses a request line of more than 4,096 bytes."""
PLAN_LIMIT = 800_000
METRICS_WAITS = (0.2, 0.4, 0.8, 1.6)
"""Flink starts to gather metrics when first asked for them, and answers at once with none."""


class _Overview(msgspec.Struct):
    jobs: list[ListedJob]


class FlinkCollector:
    """Polls a Flink cluster for its jobs, their plans and their metrics."""

    def __init__(self, url: str, cluster: str, interval: float) -> None:
        self._flink = Endpoint("Flink", url)
        self._cluster = cluster
        self.source = statements.SOURCE_PREFIX + self._flink.url
        self.interval = interval

    async def close(self) -> None:
        await self._flink.close()

    async def poll(self, known: FactSet, now: int) -> Poll:
        try:
            listed = msgspec.convert(await self._flink.get("/jobs/overview"), _Overview).jobs
        except msgspec.ValidationError:
            raise PollFailed(f"{self._flink.url} does not list jobs as Flink does; check its address") from None
        poll = Poll(complete={statements.JOB_ASPECT})
        stored: dict[str, JobSummary] = {}
        for statement in statements.JOBS.all(known):
            if statement.key.source == self.source and statement.value:
                name = statement.key.subject
                stored[name] = statement.value
                if stored[name].state == "FINISHED" and now - statement.versions[-1].time < FINISHED_KEPT:
                    poll.listing[name, statements.JOB_ASPECT] = to_json(statement.value)
        jobs = _named(listed, stored)
        await asyncio.gather(*(self._look(name, job, stored.get(name), poll, now) for name, job in jobs.items()))
        return poll

    async def _look(self, name: str, job: ListedJob, stored: JobSummary | None, poll: Poll, now: int) -> None:
        """Metrics come and go as a job restarts, so what they once showed of it is kept."""
        is_same = stored is not None and stored.id == job.jid
        has_news = not (stored and is_same and stored.state == job.state and job.state in statements.ENDED)
        summary = msgspec.structs.replace(stored or JobSummary(id="", state=""), id=job.jid, state=job.state)
        summary.cluster = self._cluster
        try:
            if has_news:
                path = f"/jobs/{quote(job.jid, safe='')}"
                reply, config = await asyncio.gather(self._flink.get(path), self._config(path))
                described = statements.read_job(reply)
                plan = described.to_plan()
                if job.state in statements.ENDED:
                    # Flink caches this reply for a few seconds. If it is from before the end, the next poll asks again.
                    summary.state = described.state
                running = {
                    each["id"] for each in _entries(reply["vertices"]) if each.get("status", job.state) == "RUNNING"
                }
                names = await asyncio.gather(*(self._measure(path, each, each.id in running) for each in plan.vertices))
                for each in plan.vertices:
                    if each.id not in running and not _is_final(each):
                        each.metrics.clear()
                topics, sinks = statements.kafka_use(metric for listed in names for metric in listed)
                summary.source_topics = sorted({*topics, *(summary.source_topics if is_same or not topics else ())})
                summary.kafka_sinks = sorted({*sinks, *(summary.kafka_sinks if is_same or not sinks else ())})
                summary = msgspec.structs.replace(summary, **(statements.job_parameters(config) if config else {}))
                self._keep(name, plan, poll, now)
                if any(each.id in running and not listed for each, listed in zip(plan.vertices, names, strict=True)):
                    raise PollFailed(
                        "Flink has no metrics of it yet, so topics that it reads may be missing. Ask again."
                    )
        except (PollFailed, BadInput) as error:
            poll.warnings["flink-job-unread"] = f"The Flink job {name} could not be read in full: {error}"
        poll.listing[name, statements.JOB_ASPECT] = to_json(summary)

    def _keep(self, name: str, plan: Plan, poll: Poll, now: int) -> None:
        if len(msgspec.json.encode(plan)) > PLAN_LIMIT:
            raise BadInput("it has too many operators to keep")
        poll.others.append(Gauge(GaugeKey(self.source, name, statements.PLAN_MEASURE), now, to_json(plan)))

    async def _config(self, path: str) -> Json:
        """A job that is starting has none yet, and a proxy may guard it."""
        try:
            return await self._flink.get(f"{path}/config")
        except PollRefused:
            return None

    async def _measure(self, job_path: str, vertex: Vertex, is_running: bool) -> list[str]:
        """Fills in the vertex's metrics, and gives the names of all that it has."""
        path = f"{job_path}/vertices/{quote(vertex.id, safe='')}/subtasks/metrics"
        for wait in (0, *(METRICS_WAITS if is_running else ())):
            await asyncio.sleep(wait)
            if names := [entry["id"] for entry in _entries(await self._flink.get(path))]:
                break
        for query in _queries([name for name in names if statements.is_wanted(name)]):
            for entry in _entries(await self._flink.get(path, {"get": query})):
                if metric := statements.read_metric(entry):
                    vertex.metrics[entry["id"]] = metric
        return names


def _is_final(vertex: Vertex) -> bool:
    """Once a task has ended, Flink goes on serving the metrics that it last fetched. Only its totals are final."""
    fetched = [
        vertex.metrics[name].sum if name in vertex.metrics else None for name in ("numRecordsIn", "numRecordsOut")
    ]
    return any(fetched) and fetched == [vertex.read, vertex.written]


def _entries(reply: Json) -> list[Json]:
    listed = reply if isinstance(reply, list) else []
    return [entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("id"), str)]


def _queries(names: Sequence[str]) -> Iterator[str]:
    batch: list[str] = []
    for name in names:
        if batch and len(quote(",".join([*batch, name]), safe="")) > QUERY_LIMIT:
            yield ",".join(batch)
            batch = []
        batch.append(name)
    if batch:
        yield ",".join(batch)


def _named(listed: Sequence[ListedJob], stored: Mapping[str, JobSummary]) -> dict[str, ListedJob]:
    """A job that is submitted again is the same node. Two that run at once under one name are not."""
    names = {summary.id: name for name, summary in stored.items()}
    running = [job for job in listed if job.state not in statements.ENDED]
    jobs = {names[job.jid]: job for job in running if job.jid in names}
    for job in sorted(running, key=lambda job: (job.start_time, job.jid)):
        if job.jid not in names:
            jobs[f"{job.name} ({job.jid[:8]})" if job.name in jobs else job.name] = job
    for job in sorted(listed, key=lambda job: (job.start_time, job.jid), reverse=True):
        if job.state in statements.ENDED:
            jobs.setdefault(names.get(job.jid, job.name), job)
    return jobs
