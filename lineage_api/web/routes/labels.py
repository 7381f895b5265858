"""Setting the owner, tags and description of one node, or of many."""

from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from kafka_lineage.answers import Details
from kafka_lineage.label_limits import DESCRIPTION_LIMIT, EDITS_LIMIT, TAGS_LIMIT, WORD_LIMIT
from kafka_lineage.questions.labelling import LabelEdit
from kafka_lineage.questions.requests import NAME_LIMIT
from kafka_lineage.team_answers import Labelled
from lineage_api.web.problems import Problem
from lineage_api.web.routes.nodes import NodeId, details_response
from lineage_api.web.routes.query import HttpQuery, HttpQueryDep, json_response
from lineage_api.web.service import Service, ServiceDep

router = APIRouter(prefix="/api/v1", tags=["Nodes"])

Word = Annotated[str, StringConstraints(strip_whitespace=True, max_length=WORD_LIMIT)]
IfMatch = Annotated[
    str | None, Header(description="The `etag` of the node's details. If its labels have changed since, 412.")
]


class Labels(BaseModel):
    """The owner, tags and description that people set on a node."""

    model_config = ConfigDict(extra="forbid")

    owner: Word | None = None
    tags: list[Word] = Field(default_factory=list, max_length=TAGS_LIMIT)
    description: Annotated[str, StringConstraints(max_length=DESCRIPTION_LIMIT)] | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(Labels.model_fields), exclude_unset=True)


class NodeEdit(Labels):
    """A node, and those of its labels that are to change."""

    node: str = Field(max_length=NAME_LIMIT, description="An id, or any other way to name a node.")
    if_match: str | None = Field(None, max_length=NAME_LIMIT, description="The `etag` of the node's details.")


class NodeEdits(BaseModel):
    """Edits of many nodes."""

    model_config = ConfigDict(extra="forbid")

    nodes: list[NodeEdit] = Field(max_length=EDITS_LIMIT)


@router.put("/nodes/{id}/labels", response_model=Details)
async def set_labels(
    query: HttpQueryDep, request: Request, id: NodeId, labels: Labels, if_match: IfMatch = None
) -> Response:
    """Replaces the owner, tags and description that were set here before. Those from `lineage.toml` stay."""
    if if_match is not None:
        _require_stored_labels(query.service)
    return await _edit(query, LabelEdit(id, labels.model_dump(), if_match), request.state.caller.name)


@router.patch("/nodes/{id}/labels", response_model=Details)
async def change_labels(
    query: HttpQueryDep, request: Request, id: NodeId, labels: Labels, if_match: IfMatch = None
) -> Response:
    """Changes only the fields that are given. `null`, or for tags `[]`, clears one."""
    _require_stored_labels(query.service)
    return await _edit(query, LabelEdit(id, labels.given(), if_match), request.state.caller.name)


@router.patch("/labels", response_model=Labelled)
async def change_many_labels(
    service: ServiceDep,
    request: Request,
    body: NodeEdits,
    dry_run: Annotated[bool, Query(description="Check the edits, and store nothing.")] = False,
) -> Response:
    """Changes the given fields of many nodes. If any edit fails, none is made, and the 400 lists each in `errors`."""
    _require_stored_labels(service)
    edits = [LabelEdit(each.node, each.given(), each.if_match) for each in body.nodes]
    async with service.labelling:
        lineage = await service.lineage(fresh=True)
        by = request.state.caller.name
        statements, unchanged = await to_thread.run_sync(lineage.label_many, edits, service.clock(), by)
        if not dry_run:
            await service.store.publish(statements)
    await service.lineage(fresh=True)
    durable = service.store.kind != "memory"
    return json_response(Labelled(changed=len(statements), unchanged=unchanged, durable=durable))


async def _edit(query: HttpQuery, edit: LabelEdit, by: str) -> Response:
    service = query.service
    async with service.labelling:
        lineage = await service.lineage(fresh=True)
        await service.store.publish(await to_thread.run_sync(lineage.label, edit, service.clock(), by))
        # Still in turn, so that the ETag in the reply is that of this edit.
        return await details_response(query, edit.node, fresh=True)


def _require_stored_labels(service: Service) -> None:
    if not service.store.status().ready:
        raise Problem(503, "the server is still reading its stored facts", {"Retry-After": "5"})
