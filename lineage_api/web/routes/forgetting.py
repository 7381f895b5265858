"""Withdrawing the evidence of a wrong or test node or flow."""

from collections.abc import Callable
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Path, Request, Response

from kafka_lineage.facts import Statement
from kafka_lineage.gate_answers import Forgotten
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import NAME_LIMIT
from lineage_api.web.problems import Problem
from lineage_api.web.routes.nodes import NodeId
from lineage_api.web.routes.query import json_response
from lineage_api.web.service import Service, ServiceDep

router = APIRouter(prefix="/api/v1", tags=["Forget"])

EdgeId = Annotated[str, Path(max_length=NAME_LIMIT, description="An edge's id, as `graph` gives it.")]


@router.delete("/nodes/{id}", response_model=Forgotten)
async def node(service: ServiceDep, request: Request, id: NodeId) -> Response:
    """Withdraws the evidence so far of a node and its flows. New evidence brings it back; a replay does not."""
    return await _forget(service, lambda lineage: lineage.forget_node(id, service.clock(), request.state.caller.name))


@router.delete("/edges/{id}", response_model=Forgotten)
async def edge(service: ServiceDep, request: Request, id: EdgeId) -> Response:
    """Withdraws the evidence so far of one flow."""
    return await _forget(service, lambda lineage: lineage.forget_edge(id, service.clock(), request.state.caller.name))


async def _forget(service: Service, gather: Callable[[Lineage], tuple[list[Statement], Forgotten]]) -> Response:
    if not service.store.status().ready:
        raise Problem(503, "the server is still reading its stored facts", {"Retry-After": "5"})
    statements, answer = await to_thread.run_sync(gather, await service.lineage(fresh=True))
    await service.store.publish(statements)
    await service.lineage(fresh=True)
    if service.store.kind == "memory":
        answer["notes"].append("This server keeps its facts in memory, so that lasts until it stops. See --data-dir.")
    return json_response(answer)
