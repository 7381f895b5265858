"""Finding a node, and its details."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Path, Query, Response

from kafka_lineage.answers import Details, Found
from kafka_lineage.questions.requests import NAME_LIMIT
from lineage_api.web.routes.query import HttpQuery, HttpQueryDep, Pattern

router = APIRouter(prefix="/api/v1/nodes", tags=["Nodes"])

NodeId = Annotated[str, Path(max_length=NAME_LIMIT, description="An id, or any other way to name a node.")]


class _Tagged(msgspec.Struct):
    etag: str


@router.get("", response_model=Found)
async def search(query: HttpQueryDep, q: Pattern = "", limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> Response:
    """By name, client id, group, principal, field, owner or tag, across all of history; the best match first."""
    return await query.answer(lambda lineage, scope: lineage.search(scope, q, limit), local=True)


@router.get("/{id}", response_model=Details)
async def details(query: HttpQueryDep, id: NodeId) -> Response:
    """All that is known of one node."""
    return await details_response(query, id)


async def details_response(query: HttpQuery, id: str, fresh: bool = False) -> Response:
    response = await query.answer(lambda lineage, scope: lineage.details(scope, id), fresh=fresh, local=True)
    response.headers["ETag"] = msgspec.json.decode(response.body, type=_Tagged).etag
    return response
