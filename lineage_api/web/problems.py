"""Every error as `application/problem+json` (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NotRequired

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from kafka_lineage.errors import AmbiguousNode, LineageError, NoSuchEdge, NoSuchNode
from kafka_lineage.questions.labelling import BadEdits, LabelsChanged
from kafka_lineage.stores.base import StoreUnavailable
from kafka_lineage.team_answers import EditError, SetLabels

MEDIA_TYPE = "application/problem+json"


class ProblemDetails(TypedDict):
    """The body of every error, as in RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    candidates: NotRequired[list[str]]
    """What an ambiguous name could mean."""
    suggestions: NotRequired[list[str]]
    """Names close to one that was not found."""
    current: NotRequired[SetLabels]
    """With 412: the labels that are set now."""
    etag: NotRequired[str]
    """With 412: their ETag."""
    errors: NotRequired[list[EditError]]
    """Each of many edits that cannot be made."""


class Problem(HTTPException):
    """An error that a route raises, with its HTTP status."""

    def __init__(self, status: int, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, detail, headers)


def problem_response(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    # The detail may quote input that is not valid Unicode.
    detail = detail.encode(errors="replace").decode()
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail, **more}
    return Response(msgspec.json.encode(body), status, headers, MEDIA_TYPE)


def install_handlers(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, LineageError, Exception):
        app.add_exception_handler(kind, _handle)


async def _handle(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return problem_response(error.status_code, str(error.detail), error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"][1:] or first["loc"]))
            return problem_response(400, f"{place}: {first['msg']}")
        case NoSuchNode():
            return problem_response(404, str(error), suggestions=error.suggestions)
        case NoSuchEdge():
            return problem_response(404, str(error))
        case AmbiguousNode():
            return problem_response(409, str(error), candidates=error.candidates)
        case LabelsChanged():
            return problem_response(412, str(error), {"ETag": error.etag}, current=error.current, etag=error.etag)
        case BadEdits():
            return problem_response(400, str(error), errors=error.errors)
        case StoreUnavailable():
            return problem_response(503, str(error), {"Retry-After": "5"})
        case LineageError():
            return problem_response(400, str(error))
    return problem_response(500, "the server failed; its log says where")
