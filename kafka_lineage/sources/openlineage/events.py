"""One event, read as leniently as real producers need: `schemaURL` is optional, and facets may have any shape."""

import codecs
import re
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Annotated, Any

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.times import FUTURE_LIMIT

EVENT_LIMIT = 7 * 2**20
NAME_LIMIT = 2000
DATASET_LIMIT = 10_000

STAGES = {"OTHER": 0, "START": 1, "RUNNING": 2, "COMPLETE": 3, "ABORT": 4, "FAIL": 5}
"""Orders the events of one instant, and the ends of one run: a failure outranks a success."""
ENDS = frozenset({"COMPLETE", "ABORT", "FAIL"})

Facets = dict[str, Any]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=NAME_LIMIT)]
Namespace = Annotated[str, msgspec.Meta(max_length=NAME_LIMIT)]

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Dataset(msgspec.Struct, rename="camel"):
    """A dataset as an event names it, with its facets."""

    namespace: Namespace
    name: Name
    facets: Facets | None = None
    input_facets: Facets | None = None
    output_facets: Facets | None = None


class Job(msgspec.Struct):
    """A job as an event names it, with its facets."""

    namespace: Namespace
    name: Name
    facets: Facets | None = None


class EventRun(msgspec.Struct, rename="camel"):
    """The run that an event belongs to, with its facets."""

    run_id: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    facets: Facets | None = None


Datasets = Annotated[list[Dataset], msgspec.Meta(max_length=DATASET_LIMIT)]


class Event(msgspec.Struct, rename="camel", dict=True):
    """One OpenLineage event.

    A run event has `run` and `job`, a job event only `job`, and a dataset event only `dataset`.
    """

    event_time: str
    event_type: str | None = None
    producer: str | None = None
    run: EventRun | None = None
    job: Job | None = None
    dataset: Dataset | None = None
    inputs: Datasets | None = None
    outputs: Datasets | None = None

    @cached_property
    def micros(self) -> int:
        moment = datetime.fromisoformat(self.event_time.upper())
        return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND

    @property
    def time(self) -> int:
        return self.micros // 1000

    @property
    def stage(self) -> str:
        return (self.event_type or "OTHER").upper()

    @property
    def key(self) -> str:
        """What keeps a run's events in one partition. The other two are spelled as the official clients do."""
        if self.run:
            return self.run.run_id.lower()
        kind, subject = ("job", self.job) if self.job else ("dataset", self.dataset)
        return f"{kind}:{subject.namespace}/{subject.name}" if subject else kind


_decode = msgspec.json.Decoder(Event).decode


def parse_event(data: bytes, now: int | None = None, *, strict: bool = False) -> Event:
    """Raises `BadInput`, which names the field and repeats no value.

    `strict` also asks for a `producer` and for a UUID as the run's id, which a sender that is still there can fix.
    """
    if len(data) > EVENT_LIMIT:
        raise BadInput(f"the event is larger than {EVENT_LIMIT // 2**20} MB")
    try:
        event = _decode(data.removeprefix(codecs.BOM_UTF8))
    except msgspec.ValidationError as error:
        raise BadInput(f"not an OpenLineage event: {error}") from None
    except ValueError as error:
        raise BadInput(f"not JSON in UTF-8: {error}") from None
    except RecursionError:
        raise BadInput("the event is nested too deeply") from None
    _check_time(event, now)
    if event.job is None and (event.run or event.dataset is None):
        raise BadInput("`job` is missing; only a dataset event, which has `dataset` and no `run`, goes without it")
    if event.stage not in STAGES:
        raise BadInput(f"`eventType` must be one of {', '.join(STAGES)}")
    if strict and not event.producer:
        raise BadInput("`producer` is missing")
    if strict and event.run and not _UUID.fullmatch(event.run.run_id):
        raise BadInput("`run.runId` is not a UUID")
    return event


def _check_time(event: Event, now: int | None) -> None:
    try:
        time = event.time
    except (ValueError, OverflowError):
        raise BadInput("`eventTime` is not a time such as 2026-01-05T08:00:00Z") from None
    if time <= 0:
        raise BadInput("`eventTime` is not after 1970")
    if now is not None and time > now + FUTURE_LIMIT:
        raise BadInput("`eventTime` is more than an hour ahead; check the sender's clock and time zone")
