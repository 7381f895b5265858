"""The event feed."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from kafka_lineage.events import EventKind, EventPage, StoredEvent
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.requests import QueryOptions
from kafka_lineage.questions.scope import QueryScope
from lineage_api.web.problems import Problem
from lineage_api.web.routes.query import LIST_LIMIT, HttpQuery, Pattern, json_response
from lineage_api.web.service import ServiceDep

router = APIRouter(prefix="/api/v1", tags=["Events"])

Names = Annotated[tuple[Pattern, ...], Query(max_length=LIST_LIMIT)]
Cursor = Annotated[str, Query(pattern=r"^[0-9]{0,18}$", description="The `next` of an earlier answer.")]


@router.get("/events", response_model=EventPage)
async def events(
    service: ServiceDep,
    request: Request,
    after: Cursor = "",
    kind: Annotated[tuple[EventKind, ...], Query(max_length=LIST_LIMIT)] = (),
    owner: Names = (),
    tag: Names = (),
    order: Literal["oldest", "newest"] = "oldest",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Response:
    """What happened, in the order that it was noticed. With `order=newest`, `next` leads further back."""
    cursor = int(after or 0)

    def page(stored: Iterable[StoredEvent], end: int) -> EventPage:
        wanted = (
            each
            for each in stored
            if (not kind or each.kind in kind)
            and (not owner or any(name in owner for name in each.owners))
            and (not tag or any(name in tag for name in each.tags))
        )
        found = list(islice(wanted, limit))
        return {
            "events": [each.as_answer() for each in found],
            "next": str(found[-1].sequence if len(found) == limit else end),
        }

    def of_saved_files(lineage: Lineage, scope: QueryScope) -> EventPage:
        history = lineage.event_history(scope, service.settings.lag_threshold)
        if order == "newest":
            return page(reversed(history[: cursor - 1] if cursor else history), 1)
        return page(history[cursor:], max(cursor, len(history)))

    if not service.live:
        return await HttpQuery(request, QueryOptions()).answer(of_saved_files)
    if not service.store.status().ready:
        raise Problem(503, "the server is still reading its stored facts and events")
    newest = service.feed.newest
    if order == "newest":
        return json_response(page(service.feed.newest_first(min(newest, cursor - 1) if cursor else newest), 1))
    return json_response(page(service.feed.after(cursor, newest), max(cursor, newest)))
