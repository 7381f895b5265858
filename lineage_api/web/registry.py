"""The routers of the API, and the jobs that run beside it."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter

from lineage_api.web.routes import changes, nodes, operations, original, questions
from lineage_api.web.service import Service

ROUTERS: tuple[APIRouter, ...] = (
    questions.router,
    nodes.router,
    changes.router,
    operations.router,
    original.router,
)

JOBS: tuple[Callable[[Service], Awaitable[None]], ...] = ()
"""Started with the app, cancelled at its end, and started again if they raise. One with nothing to do returns."""
