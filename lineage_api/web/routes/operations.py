"""For whoever runs the server."""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from typing_extensions import TypedDict

from kafka_lineage.answers import Caveat
from kafka_lineage.times import SECOND, format_time
from lineage_api.web.flow_metrics import FlowMetrics
from lineage_api.web.freshness import SourceStatus
from lineage_api.web.problems import Problem
from lineage_api.web.routes.query import json_response
from lineage_api.web.service import ServiceDep

router = APIRouter(tags=["Operations"])


class Status(TypedDict):
    """The state of the server, its store and its sources."""

    version: str
    now: str
    store: str
    live: bool
    """False where saved files are served."""
    ready: bool
    replayed: int
    remaining: int
    backlog: dict[str, int]
    dead_letters: int | None
    facts: int
    window_seconds: float
    sources: list[SourceStatus]
    warnings: list[Caveat]
    user: str
    may_write: bool


class Probe(TypedDict):
    """The reply to a health or readiness check."""

    status: str


@router.get("/api/v1/status", response_model=Status)
async def status(service: ServiceDep, request: Request) -> Response:
    """How far replay has come, when each source last spoke, and what the caller may do."""
    store = service.store.status()
    return json_response(
        Status(
            version=request.app.version,
            now=format_time(service.clock()),
            store=service.store.kind,
            live=service.live,
            ready=service.ready,
            replayed=store.replayed,
            remaining=store.remaining,
            backlog=dict(store.backlog),
            dead_letters=store.dead_letters,
            facts=len(service.store.facts),
            window_seconds=service.graph_settings.window / SECOND,
            sources=service.sources(),
            warnings=list(service.warnings()),
            user=request.state.caller.name,
            may_write=request.state.caller.may_write,
        )
    )


@router.get("/healthz")
async def health(service: ServiceDep) -> Probe:
    """503 once only a restart can help. Needs no token."""
    if not service.store.status().alive or "graph" in service.failing_jobs:
        raise Problem(503, "the graph no longer follows its facts; the log says why")
    return Probe(status="ok")


@router.get("/readyz")
async def readiness(service: ServiceDep) -> Probe:
    """503 until replay has caught up. Needs no token."""
    if not service.ready:
        raise Problem(503, f"still reading stored facts; {service.store.status().remaining:,} records remain")
    return Probe(status="ready")


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: ServiceDep, request: Request) -> Response:
    """For Prometheus."""
    limit = service.settings.flow_metrics
    lineage, scope = await service.lineage() if limit and service.ready else None, service.scope()

    def scrape() -> bytes:
        flows = generate_latest(FlowMetrics(*lineage.flow_samples(scope, limit))) if lineage else b""
        return generate_latest(request.app.state.metrics) + generate_latest(REGISTRY) + flows

    return Response(await asyncio.to_thread(scrape), media_type=CONTENT_TYPE_PLAIN_0_0_4)
