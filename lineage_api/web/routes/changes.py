"""The stream that tells a page when to fetch again."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from fastapi import APIRouter, Response
from sse_starlette import EventSourceResponse, ServerSentEvent

from lineage_api.web.problems import Problem
from lineage_api.web.service import ServiceDep

KEEP_ALIVE_SECONDS = 15.0
STREAM_LIMIT = 500
"""Half of the server's connections, so that open pages cannot crowd out questions."""

router = APIRouter(prefix="/api/v1", tags=["Questions"])


@router.get("/changes", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def changes(service: ServiceDep) -> Response:
    """Server-sent events named `change`, each of which says "fetch again". One comes at once on connecting."""
    if service.graph_cache.listeners >= STREAM_LIMIT:
        raise Problem(503, f"{STREAM_LIMIT} streams of changes are open already", {"Retry-After": "30"})

    async def events() -> AsyncIterator[ServerSentEvent]:
        async with aclosing(service.graph_cache.changes()) as versions:
            async for version in versions:
                yield ServerSentEvent(f'{{"version":{version}}}', event="change")

    return EventSourceResponse(events(), ping=KEEP_ALIVE_SECONDS, sep="\n")
