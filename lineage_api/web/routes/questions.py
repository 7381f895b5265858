"""The questions that the command line asks too."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from kafka_lineage.answers import Diff, Direction, Graph, Impact, Overview, Report, ReportName
from kafka_lineage.files.export import export_chunks
from kafka_lineage.questions.scope import Filter, GateOptions
from lineage_api.web.problems import Problem
from lineage_api.web.routes.asking import Depth, HttpQueryDep, Limit, Moment, Name, Names, Pattern, Patterns
from lineage_api.web.service import ServiceDep

router = APIRouter(prefix="/api/v1", tags=["Questions"])


@router.get("/graph", response_model=Graph)
async def graph(
    asking: HttpQueryDep,
    focus: Names = (),
    direction: Direction = "both",
    depth: Depth = None,
    limit: Limit = None,
    type: Names = (),
    cluster: Names = (),
    owner: Names = (),
    tag: Names = (),
    evidence: Names = (),
    prefix: Names = (),
) -> Response:
    """Who writes and reads each topic. Edges point the way data moves. `focus` and the filters may be repeated."""
    only = Filter(types=type, clusters=cluster, owners=owner, tags=tag, evidence=evidence, prefixes=prefix)
    return await asking.answer(lambda lineage, scope: lineage.graph(scope, focus, direction, depth, limit, only))


@router.get("/impact", response_model=Impact)
async def impact(
    asking: HttpQueryDep,
    node: Annotated[Name, Query(description="An id, `type:name`, `type:name@cluster` or a bare name.")],
    upstream: bool = False,
    column: Pattern | None = None,
    depth: Depth = None,
    limit: Limit = None,
    fail_if_used: Annotated[bool, Query(description="Add `gate`, whose verdict says if the node may go.")] = False,
    ignore: Patterns = (),
    ignore_owner: Patterns = (),
    accept: Patterns = (),
) -> Response:
    """What depends on a node, or with `upstream` what it depends on."""
    gate = GateOptions(ignore=ignore, ignore_owners=ignore_owner, accept=accept) if fail_if_used else None
    return await asking.answer(
        lambda lineage, scope: lineage.impact(scope, node, upstream, column or None, depth, limit, gate),
        fresh=fail_if_used,
    )


@router.get("/diff", response_model=Diff)
async def diff(
    asking: HttpQueryDep,
    start: Annotated[Moment, Query(alias="from")],
    end: Annotated[Moment | None, Query(alias="to")] = None,
    focus: Name | None = None,
    limit: Limit = None,
) -> Response:
    """What was added, removed and changed between two moments."""
    return await asking.answer(lambda lineage, scope: lineage.diff(scope, start, end or None, focus or None, limit))


@router.get("/reports/{name}", response_model=Report)
async def report(
    asking: HttpQueryDep, name: ReportName, column: Pattern | None = None, tag: Pattern | None = None
) -> Response:
    """`column` and `tag` say what `sensitive` looks for."""
    return await asking.answer(lambda lineage, scope: lineage.report(scope, name, column or None, tag or None))


@router.get("/overview", response_model=Overview)
async def overview(asking: HttpQueryDep) -> Response:
    """Counts, pipelines and hubs: where to start in a large estate."""
    return await asking.answer(lambda lineage, scope: lineage.overview(scope))


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": {"application/x-ndjson": {}}}})
async def export(service: ServiceDep) -> Response:
    """All facts, as a file that is both a backup and a source."""
    if not service.store.status().ready:
        raise Problem(503, "the server is still reading its stored facts, so an export would be incomplete")
    return StreamingResponse(
        export_chunks(service.store.facts, service.input_warnings),
        media_type="application/x-ndjson",
        headers={"Content-Disposition": 'attachment; filename="lineage-export.jsonl"', "Cache-Control": "no-store"},
    )
