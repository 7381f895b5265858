"""The built page, and Swagger UI. Every link is relative, so that both work under a path prefix."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

STATIC = Path(__file__).parents[1] / "static"

_NOT_BUILT = """<!doctype html><html lang="en"><meta charset="utf-8"><title>kafka-lineage</title>
<body style="font: 16px/1.5 system-ui; max-width: 40em; margin: 4em auto">
<h1>The page has not been built</h1>
<p>The API is running: see <a href="swagger-ui.html">its documentation</a> or <a href="api/v1/graph">the graph</a>.
<p>To build the page, run <code>npm ci &amp;&amp; npm run build</code> in the checkout's <code>ui</code> folder, and
reload. It needs Node.js.</html>"""
_SWAGGER = """<!doctype html><html lang="en"><meta charset="utf-8"><title>kafka-lineage API</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="swagger-ui/swagger-ui.css"><div id="swagger"></div>
<script src="swagger-ui/swagger-ui-bundle.js"></script><script src="swagger-ui/start.js"></script></html>"""
_START = """fetch("openapi.json").then((reply) => reply.json()).then((spec) => {
  spec.servers = [{url: new URL(".", location).href}];
  SwaggerUIBundle({spec, dom_id: "#swagger", validatorUrl: null});
});"""

router = APIRouter(include_in_schema=False)


@router.get("/swagger-ui.html")
async def swagger() -> Response:
    return HTMLResponse(_SWAGGER)


@router.get("/swagger-ui/{name}")
async def swagger_file(request: Request, name: str) -> Response:
    if name == "start.js":
        return Response(_START, media_type="text/javascript")
    return await _file(Path(str(files("fastapi_swagger.resources"))), name, request, "no-cache")


@router.api_route("/", methods=["GET", "HEAD"])
async def page(request: Request) -> Response:
    if not (STATIC / "index.html").is_file():
        return HTMLResponse(_NOT_BUILT)
    return await _file(STATIC, "index.html", request, "no-cache")


@router.get("/assets/{name}")
async def asset(request: Request, name: str) -> Response:
    # Their names hold a hash of their content.
    return await _file(STATIC / "assets", name, request, "max-age=31536000, immutable")


@router.get("/{name}.{suffix}")
async def top_file(request: Request, name: str, suffix: str) -> Response:
    return await _file(STATIC, f"{name}.{suffix}", request, "no-cache")


async def _file(folder: Path, name: str, request: Request, caching: str) -> Response:
    response = await StaticFiles(directory=folder, check_dir=False).get_response(name, request.scope)
    response.headers["Cache-Control"] = caching
    return response
