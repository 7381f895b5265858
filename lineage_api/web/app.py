"""Puts the API together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute

from lineage_api.web import problems
from lineage_api.web.access import Access
from lineage_api.web.compression import Compression
from lineage_api.web.guard import Guard
from lineage_api.web.jobs import running
from lineage_api.web.metrics import Timing, registry_for
from lineage_api.web.registry import ROUTERS
from lineage_api.web.routes import pages
from lineage_api.web.service import Service

_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": problems.ProblemDetails, "description": "The request was refused."},
    "5XX": {"model": problems.ProblemDetails, "description": "The server cannot answer now."},
}


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds what middleware does, which FastAPI cannot see."""
        if self.openapi_schema:
            return self.openapi_schema
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}, {}]
        schema = {"$ref": "#/components/schemas/ProblemDetails"}
        for operations in document["paths"].values():
            for operation in operations.values():
                for status in _ERRORS:
                    operation["responses"][status]["content"] = {problems.MEDIA_TYPE: {"schema": schema}}
        return document


def create_app(service: Service) -> FastAPI:
    app = _App(
        title="kafka-lineage",
        summary="Who writes each Kafka topic, who reads it, and what breaks if it changes.",
        version=version("kafka-lineage"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=_ERRORS,
        generate_unique_id_function=_operation_id,
        lifespan=lambda _: running(service),
    )
    app.state.service = service
    app.state.metrics = registry_for(service)
    problems.install_handlers(app)
    for router in (*ROUTERS, pages.router):
        app.include_router(router)
    app.add_middleware(Compression)
    app.add_middleware(Guard, service.settings, Access(service.settings))
    app.add_middleware(Timing, app.state.metrics)
    return app


def _operation_id(route: APIRoute) -> str:
    return "_".join([*map(str, route.tags[:1]), route.name]).lower().replace(" ", "_")
