"""What the routes that ask a question share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import msgspec
from anyio import to_thread
from fastapi import Depends, Query, Response
from pydantic import StringConstraints

from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import INCLUDES, Scope
from lineage_api.web.service import Service, ServiceDep

NAME_LIMIT = 1000
PATTERN_LIMIT = 250
LIST_LIMIT = 200

Name = Annotated[str, StringConstraints(max_length=NAME_LIMIT)]
Pattern = Annotated[str, StringConstraints(max_length=PATTERN_LIMIT)]
Moment = Annotated[str, StringConstraints(max_length=64)]
Names = Annotated[tuple[Name, ...], Query(max_length=LIST_LIMIT)]
Patterns = Annotated[tuple[Pattern, ...], Query(max_length=LIST_LIMIT)]
Depth = Annotated[int | None, Query(ge=0, description="How many edges to follow. By default, all.")]
Limit = Annotated[int | None, Query(ge=1, description="The most to list; `omitted` counts the rest.")]


def json_response(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json", headers={"Cache-Control": "no-store"})


@dataclass(frozen=True, slots=True)
class HttpQuery:
    service: Service
    at: str | None
    since: str | None
    include: str

    async def answer(self, question: Callable[[Lineage, Scope], object], fresh: bool = False) -> Response:
        """In a thread, so that a long answer holds up neither events nor health checks."""
        lineage = await self.service.lineage(fresh)
        scope = self.service.scope(self.at, self.since, self.include)
        with self.service.graph_cache.priority.question():
            return await to_thread.run_sync(lambda: json_response(question(lineage, scope)))


async def _asking(
    service: ServiceDep,
    at: Annotated[Moment | None, Query(description="A time, or how long ago, such as `7d`. By default, now.")] = None,
    since: Annotated[Moment | None, Query(description="Drop what was last seen before this.")] = None,
    include: Annotated[Pattern, Query(description=f"With commas between, any of: {', '.join(INCLUDES)}.")] = "",
) -> HttpQuery:
    return HttpQuery(service, at or None, since or None, include)


HttpQueryDep = Annotated[HttpQuery, Depends(_asking)]
