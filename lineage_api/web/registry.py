"""The routers of the API, and the jobs that run beside it."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter

from lineage_api.web.announcer import announce_events
from lineage_api.web.config_reload import reload_config
from lineage_api.web.openlineage_publisher import publish_openlineage
from lineage_api.web.routes import (
    changes,
    events,
    forgetting,
    labels,
    nodes,
    openlineage,
    operations,
    original,
    questions,
    traces,
)
from lineage_api.web.service import Service
from lineage_api.web.traces import index_traces

ROUTERS: tuple[APIRouter, ...] = (
    openlineage.router,  # First: routes are tried in order, and no other gets as many requests.
    questions.router,
    nodes.router,
    labels.router,
    forgetting.router,
    changes.router,
    events.router,
    operations.router,
    original.router,
    traces.router,
)

JOBS: tuple[Callable[[Service], Awaitable[None]], ...] = (
    announce_events,
    index_traces,
    publish_openlineage,
    reload_config,
)
"""Started with the app, cancelled at its end, and started again if they raise. One with nothing to do returns."""
