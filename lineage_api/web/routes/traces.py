"""`/api/v1/flink`: operator graphs, and questions about records."""

import asyncio
import hmac
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response

from kafka_lineage.errors import LineageError
from kafka_lineage.times import NEVER, parse_moment
from kafka_lineage.traces import answers, jobs, questions, walks
from kafka_lineage.traces.database import snapshot
from kafka_lineage.traces.events import NotTraced, load_one
from kafka_lineage.traces.questions import RECORD_KINDS, Search
from lineage_api.web.problems import Problem
from lineage_api.web.routes.turns import answer_in_turn, in_thread
from lineage_api.web.service import ServiceDep, service_of

Text = Annotated[str | None, Query(max_length=2000)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
Likely = Annotated[bool, Query(description="Leave out what an operator read but probably did not use.")]


async def _may_see_records(service: ServiceDep, x_records_token: Annotated[str, Header()] = "") -> None:
    wanted = service.settings.records_token
    given = x_records_token.strip().encode("latin-1")
    if wanted and not hmac.compare_digest(given, wanted.get_secret_value().strip().encode()):
        raise Problem(
            403, "record values need the header X-Records-Token; the command line takes LINEAGE_RECORDS_TOKEN"
        )


async def _job(
    service: ServiceDep,
    job: Annotated[str, Query(max_length=2000, description="A job's name, or the id of its node.")],
) -> str:
    if not job:
        return job
    with suppress(LineageError):
        node = await asyncio.to_thread((await service.lineage()).details, service.scope(), job)
        if node["type"] == "flink-job":
            return node["name"]
    return job


Job = Annotated[str, Depends(_job)]
router = APIRouter(prefix="/api/v1/flink", tags=["Flink"])
_GUARDED = [Depends(_may_see_records)]


async def _answer(http: Request, question: Callable[[sqlite3.Connection], Mapping[str, Any]]) -> Response:
    service = service_of(http)
    path = await service.traces.database()

    def ask() -> Mapping[str, Any]:
        with snapshot(path) as database:
            return question(database)

    try:
        return await answer_in_turn(http, service.trace_questions, partial(in_thread, ask))
    except NotTraced as error:
        raise Problem(404, str(error)) from None


@router.get("/jobs", response_model=answers.FlinkJobs)
async def list_jobs(http: Request, service: ServiceDep) -> Response:
    """The jobs that were polled or traced."""
    warnings = [problem] if (problem := service.traces.problem) else []

    def ask(database: sqlite3.Connection) -> answers.FlinkJobs:
        listed = jobs.list_jobs(database, service.store.facts)
        return answers.FlinkJobs(jobs=listed, warnings=warnings + jobs.warnings(database, listed))

    return await _answer(http, ask)


@router.get("/operators", response_model=answers.OperatorGraph)
async def operators(
    http: Request,
    service: ServiceDep,
    job: Job,
    system: Text = None,
    view: answers.View | None = None,
    run: Text = None,
) -> Response:
    """A job's operators, with the records on each edge. `system` tells apart jobs of one name."""
    return await _answer(http, lambda database: jobs.operators(database, service.store.facts, job, system, view, run))


@router.get("/slow-operators", response_model=answers.SlowOperators)
async def slow_operators(http: Request, job: Job, run: Text = None) -> Response:
    """Time in user code, the greatest total first."""
    return await _answer(http, lambda database: questions.slow_operators(database, job, run))


@router.get("/hot-keys", response_model=answers.HotKeys, dependencies=_GUARDED)
async def hot_keys(http: Request, job: Job, run: Text = None, operator: Text = None, limit: Limit = 20) -> Response:
    """The keys with the most calls."""
    return await _answer(http, lambda database: questions.hot_keys(database, job, run, operator, limit))


@router.get("/records", response_model=answers.TraceEvents, dependencies=_GUARDED)
async def search_records(
    http: Request,
    service: ServiceDep,
    job: Job,
    run: Text = None,
    topic: Text = None,
    partition: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    offset: Annotated[int | None, Query(ge=0, le=2**63 - 1)] = None,
    value: Text = None,
    key: Text = None,
    operator: Text = None,
    kind: Annotated[list[answers.EventKind] | None, Query()] = None,
    start: Annotated[str | None, Query(alias="from", max_length=100)] = None,
    end: Annotated[str | None, Query(alias="to", max_length=100)] = None,
    limit: Limit = 100,
) -> Response:
    """Newest first. `value` is any part of a value's JSON, `key` a whole key, and `operator` an id or a name.

    `topic`, `partition` and `offset` find the Kafka message that a source read or a sink wrote. With a `topic`,
    an empty `job` is every job.
    """
    asked = Search(
        job=job or None,
        run=run,
        topic=topic,
        partition=partition,
        offset=offset,
        value=value,
        key=key,
        operator=operator,
        kinds=kind or RECORD_KINDS,
        start=parse_moment(start, service.clock()) if start else 0,
        end=parse_moment(end, service.clock()) if end else NEVER,
        limit=limit,
    )
    return await _answer(http, lambda database: questions.search(database, asked))


@router.get("/state", response_model=answers.TraceEvents, dependencies=_GUARDED)
async def key_state(
    http: Request,
    job: Job,
    key: Annotated[str, Query(max_length=2000)],
    run: Text = None,
    operator: Text = None,
    state: Text = None,
    limit: Limit = 200,
) -> Response:
    """The newest versions of a key's state, oldest first."""
    asked = Search(job=job, run=run, key=key, operator=operator, state=state, kinds=("state",), limit=limit)
    return await _answer(http, lambda database: questions.key_state(database, asked))


@router.get("/records/{id}", response_model=answers.TraceEvent, dependencies=_GUARDED)
async def record(http: Request, id: str) -> Response:
    """One event."""
    return await _answer(http, lambda database: load_one(database, id))


@router.get("/records/{id}/backward", response_model=answers.TraceWalk, dependencies=_GUARDED)
async def backward(http: Request, id: str, likely: Likely = False, limit: Limit = 1000) -> Response:
    """The records, state and timers that made an event, back to the sources."""
    return await _answer(http, lambda database: walks.walk(database, id, "backward", likely, limit))


@router.get("/records/{id}/forward", response_model=answers.TraceWalk, dependencies=_GUARDED)
async def forward(http: Request, id: str, likely: Likely = False, limit: Limit = 1000) -> Response:
    """What came of an event, on to the sinks, or to where it was dropped."""
    return await _answer(http, lambda database: walks.walk(database, id, "forward", likely, limit))


@router.get("/records/{id}/window", response_model=answers.WindowContents, dependencies=_GUARDED)
async def window(http: Request, id: str, limit: Limit = 1000) -> Response:
    """The records that were in the window of an event."""
    return await _answer(http, lambda database: walks.window_contents(database, id, limit))
