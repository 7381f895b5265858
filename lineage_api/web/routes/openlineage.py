"""`POST /api/v1/lineage`, as the official clients call it."""

import codecs
from collections.abc import Callable, Coroutine, Sequence
from functools import cache
from typing import Any, Literal

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from typing_extensions import TypedDict

from kafka_lineage.errors import BadInput
from kafka_lineage.gunzip import gunzip
from kafka_lineage.sources.openlineage import EVENT_LIMIT, parse_event
from kafka_lineage.stores.base import StoreUnavailable
from lineage_api.web.bodies import BODY_LIMIT, SMALL
from lineage_api.web.intake import Posted
from lineage_api.web.problems import Problem
from lineage_api.web.service import Service, service_of

BATCH_EVENTS = 5000


class _Direct(APIRoute):
    """Hands the request straight to its function: FastAPI's look for parameters would cost more than the event."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.endpoint


router = APIRouter(prefix="/api/v1/lineage", tags=["OpenLineage"], route_class=_Direct)


class BatchSummary(TypedDict):
    """How many events of a batch were accepted and refused."""

    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class FailedEvent(TypedDict):
    """An event of a batch that was refused, and why."""

    index: int
    reason: str
    retriable: bool


class BatchReply(TypedDict):
    """The reply to a batch of OpenLineage events."""

    status: Literal["success", "partial_success"]
    summary: BatchSummary
    failed_events: list[FailedEvent]


def _takes(kind: str) -> dict[str, object]:
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": {"type": kind}}}}}


@router.post("", openapi_extra=_takes("object"))
async def post_event(request: Request) -> Response:
    """One run, job or dataset event, plain or gzipped. The reply comes once the event is durable."""
    service = service_of(request)
    body = await _body(request, EVENT_LIMIT)
    event = await service.intake.read(len(body), lambda: parse_event(body, service.clock(), strict=True))
    await _accept(service, [(body, event)])
    return Response(b"{}", media_type="application/json")


@router.post("/batch", response_model=BatchReply, openapi_extra=_takes("array"))
async def post_batch(request: Request) -> Response:
    """An array of events. The sound ones are kept and the others listed; if none is sound, the reply is 400."""
    service = service_of(request)
    body = await _body(request, BODY_LIMIT)
    sound, failed = await service.intake.read(len(body), lambda: _parse_batch(body, service.clock()))
    if failed and not sound:
        raise BadInput(f"no event of the batch is valid; the first: {failed[0]['reason']}")
    if sound:
        await _accept(service, sound)
    received = len(sound) + len(failed)
    summary = BatchSummary(
        received=received, successful=len(sound), failed=len(failed), retriable=0, non_retriable=len(failed)
    )
    reply = BatchReply(status="partial_success" if failed else "success", summary=summary, failed_events=failed)
    return Response(msgspec.json.encode(reply), media_type="application/json")


async def _accept(service: Service, events: Sequence[Posted]) -> None:
    topic = service.settings.openlineage_topic
    try:
        await service.intake.accept(events)
    except StoreUnavailable as error:
        if "too large" in str(error):
            raise Problem(413, f"the event is too large for {topic}; raise the topic's max.message.bytes") from None
        raise


def _parse_batch(batch: bytes, now: int) -> tuple[list[Posted], list[FailedEvent]]:
    sound: list[Posted] = []
    failed: list[FailedEvent] = []
    for index, body in enumerate(_split(batch)):
        try:
            sound.append((body, parse_event(body, now, strict=True)))
        except BadInput as error:
            failed.append(FailedEvent(index=index, reason=str(error), retriable=False))
    return sound, failed


def _split(body: bytes) -> list[bytes]:
    try:
        first = msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=_first_events())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"a batch is a JSON array of events: {error}") from None
    parts = [bytes(part) for part in msgspec.structs.astuple(first) if part is not None]
    if len(parts) > BATCH_EVENTS:
        raise Problem(413, f"a batch may hold {BATCH_EVENTS:,} events")
    return parts


@cache
def _first_events() -> type[msgspec.Struct]:
    """An array read to one past the limit. As a list, millions of items would be made before they were counted."""
    fields = [(f"event_{index}", msgspec.Raw, None) for index in range(BATCH_EVENTS + 1)]
    return msgspec.defstruct("FirstEvents", fields, array_like=True)


async def _body(request: Request, limit: int) -> bytes:
    body = await request.body()
    encoding = request.headers.get("content-encoding", "").strip().lower()
    if encoding in ("", "identity"):
        if len(body) > limit:
            raise Problem(413, f"the body is larger than {limit // 2**20} MB")
        return body
    if encoding not in ("gzip", "x-gzip"):
        raise Problem(415, "Content-Encoding must be gzip, or absent", {"Accept-Encoding": "gzip"})
    # Only unpacking tells whether it is small.
    unpacked = gunzip(body, SMALL) if len(body) <= SMALL else None
    if unpacked is None or len(unpacked) > SMALL:
        unpacked = await service_of(request).intake.read(limit, lambda: gunzip(body, limit))
    if unpacked is None:
        raise BadInput("Content-Encoding says gzip, but the body is not gzip, or is cut short")
    if len(unpacked) > limit:
        raise Problem(413, f"the body is larger than {limit // 2**20} MB once unpacked")
    request.state.body.hold(len(unpacked))
    return unpacked
