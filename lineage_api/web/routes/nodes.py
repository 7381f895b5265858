"""Finding a node, its details, and the labels that people put on it."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from kafka_lineage.answers import Details, Found
from kafka_lineage.questions.requests import NAME_LIMIT
from lineage_api.web.routes.query import HttpQueryDep, Pattern

router = APIRouter(prefix="/api/v1/nodes", tags=["Nodes"])

NodeId = Annotated[str, Path(max_length=NAME_LIMIT, description="An id, or any other way to name a node.")]
Word = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class Labels(BaseModel):
    """The owner, tags and description that people set on a node."""

    model_config = ConfigDict(extra="forbid")

    owner: Word | None = None
    tags: list[Word] = Field(default_factory=list, max_length=50)
    description: Annotated[str, StringConstraints(max_length=4000)] | None = None


@router.get("", response_model=Found)
async def search(query: HttpQueryDep, q: Pattern = "", limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> Response:
    """By name, client id, group, principal, field, owner or tag, across all of history; the best match first."""
    return await query.answer(lambda lineage, scope: lineage.search(scope, q, limit))


@router.get("/{id}", response_model=Details)
async def details(query: HttpQueryDep, id: NodeId) -> Response:
    """All that is known of one node."""
    return await query.answer(lambda lineage, scope: lineage.details(scope, id))


@router.put("/{id}/labels", response_model=Details)
async def set_labels(query: HttpQueryDep, request: Request, id: NodeId, labels: Labels) -> Response:
    """Replaces the owner, tags and description that were set here before. Those from `lineage.toml` stay."""
    service = query.service
    tags = list(filter(None, labels.tags))
    lineage = await service.lineage(fresh=True)
    by = request.state.caller.name
    statement = lineage.label(id, service.clock(), by, labels.owner, tags, labels.description)
    await service.store.publish([statement])
    return await query.answer(lambda lineage, scope: lineage.details(scope, id), fresh=True)
