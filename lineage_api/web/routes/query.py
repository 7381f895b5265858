"""What the routes that answer a question share. A request's fields become their query parameters."""

import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
from fastapi import Depends, Path, Query, Request, Response
from pydantic import StringConstraints

from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.parameters import Parameter, parameters_of
from kafka_lineage.questions.requests import PATTERN_LIMIT, QueryOptions
from kafka_lineage.questions.scope import QueryScope
from lineage_api.web.replies import Reply
from lineage_api.web.routes.turns import answer_in_turn, in_thread
from lineage_api.web.service import Service, service_of

LIST_LIMIT = 200

Pattern = Annotated[str, StringConstraints(max_length=PATTERN_LIMIT)]
Question = Callable[[Lineage, QueryScope], object]


def json_response(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json", headers={"Cache-Control": "no-store"})


def from_url(request_type: type[QueryOptions]) -> Any:
    """A dependency that makes the request from the path and the query."""

    async def make(**values: Any) -> QueryOptions:
        return request_type(**values)

    served = [_declare(each) for each in parameters_of(request_type) if each.spec.http != "absent"]
    make.__signature__ = inspect.Signature(served)  # type: ignore[attr-defined]
    return Depends(make)


def _declare(parameter: Parameter) -> inspect.Parameter:
    spec, kind, default, longest = parameter.spec, parameter.type, parameter.default, parameter.spec.longest
    if spec.http == "commas":
        kind, default = str, ""
    elif parameter.repeats:
        text = Annotated[str, StringConstraints(max_length=longest)]
        kind, longest = tuple[text, ...], LIST_LIMIT
    place = Path if spec.http == "path" else Query
    info = place(alias=spec.name, description=spec.description, ge=spec.minimum, max_length=longest)
    return inspect.Parameter(
        parameter.field,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if parameter.required else default,
        annotation=Annotated[kind, info],
    )


@dataclass(frozen=True, slots=True)
class HttpQuery:
    """Answers a question from the server's graph, with the options that the caller gave."""

    http: Request
    options: QueryOptions

    @property
    def service(self) -> Service:
        return service_of(self.http)

    async def answer(self, question: Question, fresh: bool = False, *, local: bool = False) -> Response:
        """In a thread, so that a long answer holds up neither events nor health checks.

        A `local` question starts from one node, and never waits behind those that go over the whole graph.
        """
        service = self.service

        async def work(cancelled: threading.Event) -> Reply:
            lineage = await service.lineage(fresh)
            scope = replace(service.scope(self.options), largest=service.settings.answer_limit)
            with service.graph_cache.priority.question():
                return await in_thread(lambda: question(lineage, scope), cancelled)

        if fresh:
            await service.lineage(fresh)  # A long build is waited for here, where that takes nobody's turn.
        return await answer_in_turn(self.http, service.node_questions if local else service.whole_graph_questions, work)


async def _query(http: Request, options: Annotated[QueryOptions, from_url(QueryOptions)]) -> HttpQuery:
    return HttpQuery(http, options)


HttpQueryDep = Annotated[HttpQuery, Depends(_query)]
