"""The questions that the command line asks too."""

from collections.abc import AsyncIterator, Iterator
from itertools import filterfalse
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from kafka_lineage.alerts.feed import is_feed
from kafka_lineage.answers import Diff, Graph, Impact, Overview, Report
from kafka_lineage.files.export import export_chunks
from kafka_lineage.gate_answers import CoverageReport, Retirement
from kafka_lineage.questions.requests import (
    CoverageRequest,
    DiffRequest,
    FieldImpactRequest,
    GraphRequest,
    ImpactRequest,
    ReportRequest,
    RetireRequest,
    SchemasRequest,
)
from kafka_lineage.report_list import REPORTS
from kafka_lineage.schema_answers import TopicSchemas
from lineage_api.web.problems import Problem
from lineage_api.web.routes.query import (
    HttpQuery,
    HttpQueryDep,
    from_url,
)
from lineage_api.web.service import ServiceDep

router = APIRouter(prefix="/api/v1", tags=["Questions"])


@router.get("/graph", response_model=Graph)
async def graph(http: Request, request: Annotated[GraphRequest, from_url(GraphRequest)]) -> Response:
    """Who writes and reads each topic. Edges point the way data moves. `focus` and the filters may be repeated."""
    local = bool(request.focus) and request.depth is not None
    return await HttpQuery(http, request).answer(request.answer, local=local)


@router.get("/impact", response_model=Impact)
async def impact(http: Request, request: Annotated[ImpactRequest, from_url(ImpactRequest)]) -> Response:
    """What depends on a node, or with `upstream` what it depends on."""
    return await HttpQuery(http, request).answer(request.answer, fresh=request.fail_if_used, local=True)


@router.get("/coverage", response_model=CoverageReport)
async def coverage(http: Request, request: Annotated[CoverageRequest, from_url(CoverageRequest)]) -> Response:
    """When each cluster and broker was watched, and whether the audit log explains the offsets that moved."""
    return await HttpQuery(http, request).answer(request.answer)


@router.get("/retire", response_model=Retirement)
async def retire(http: Request, request: Annotated[RetireRequest, from_url(RetireRequest)]) -> Response:
    """What is known of a topic's use, and the commands that retire it reversibly. It runs none of them."""
    return await HttpQuery(http, request).answer(request.answer, fresh=True, local=True)


@router.get("/schemas", response_model=TopicSchemas)
async def schemas(http: Request, request: Annotated[SchemasRequest, from_url(SchemasRequest)]) -> Response:
    """The newest version of each of a topic's subjects, with the schemas that it refers to."""
    return await HttpQuery(http, request).answer(request.answer, fresh=True, local=True)


@router.get("/schemas/impact", response_model=Impact)
async def field_impact(http: Request, request: Annotated[FieldImpactRequest, from_url(FieldImpactRequest)]) -> Response:
    """What depends on some fields of a topic. `field` may be repeated; with none, the whole topic is meant."""
    return await HttpQuery(http, request).answer(request.answer, local=True)


@router.get("/diff", response_model=Diff)
async def diff(http: Request, request: Annotated[DiffRequest, from_url(DiffRequest)]) -> Response:
    """What was added, removed and changed between two moments."""
    return await HttpQuery(http, request).answer(request.answer)


@router.get("/reports/{name}", response_model=Report)
async def report(http: Request, request: Annotated[ReportRequest, from_url(ReportRequest)]) -> Response:
    """`column` and `tag` say what `sensitive` looks for."""
    return await HttpQuery(http, request).answer(request.answer, fresh=REPORTS[request.name].advises_removal)


@router.get("/overview", response_model=Overview)
async def overview(query: HttpQueryDep) -> Response:
    """Counts, pipelines and hubs: where to start in a large graph."""
    return await query.answer(lambda lineage, scope: lineage.overview(scope))


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": {"application/x-ndjson": {}}}})
async def export(service: ServiceDep) -> Response:
    """All facts, as a file that is both a backup and a source."""
    status = service.store.status()
    if not status.ready:
        raise Problem(503, "the server is still reading its stored facts, so an export would be incomplete")
    # A gate that is asked of the export must know what had not reached it.
    behind = status.progress.blockers if status.progress else ()
    return StreamingResponse(
        _in_turns(
            export_chunks(filterfalse(is_feed, service.store.facts), [*service.input_warnings, *behind]),
            service.exporting,
        ),
        media_type="application/x-ndjson",
        headers={"Content-Disposition": 'attachment; filename="lineage-export.jsonl"', "Cache-Control": "no-store"},
    )


async def _in_turns(chunks: Iterator[bytes], turns: CapacityLimiter) -> AsyncIterator[bytes]:
    """However many exports are asked for, they keep one thread busy."""
    while (chunk := await to_thread.run_sync(next, chunks, None, limiter=turns)) is not None:
        yield chunk
