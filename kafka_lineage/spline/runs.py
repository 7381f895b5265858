"""What is known of one run. Two of these merge in any order, and twice without harm."""

from collections.abc import Iterable
from typing import Self

import msgspec

from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import Json
from kafka_lineage.sources.openlineage import Event, facets
from kafka_lineage.sources.openlineage.events import ENDS, STAGES, Dataset
from kafka_lineage.sources.openlineage.secrets import bare_address, scrub

FORMAT_VERSION = 1
SIZE_LIMIT = 900_000
PAIR_LIMIT = 250_000

Dated = dict[str, tuple[int, int, Json]]
"""By name: the microsecond and the stage of the event that last gave a value, and that value (None if deleted)."""


class RunDataset(msgspec.Struct, array_like=True):
    """One input or output of a run, with its facets."""

    namespace: str
    name: str
    facets: Dated


class MergedRun(msgspec.Struct, kw_only=True):
    """All that the OpenLineage events of one run have said so far."""

    v: int = FORMAT_VERSION
    id: str
    about: Dated
    """The job's facets, and `job`, `producer` and `error`."""
    inputs: list[RunDataset]
    outputs: list[RunDataset]
    stages: dict[str, tuple[int, int]]
    """The first and last microsecond of each type of event."""
    sent: list[str] = []
    """What Spline was last told, so that a repeated event tells it nothing."""

    @classmethod
    def of(cls, event: Event) -> Self | None:
        """None for a job or dataset event, which tells of no execution."""
        if not (event.run and event.job):
            return None
        micros, rank = event.micros, STAGES[event.stage]

        def dated(values: dict[str, Json]) -> Dated:
            return {name: (micros, rank, value) for name, value in values.items()}

        def sides(datasets: Iterable[Dataset] | None) -> list[RunDataset]:
            return _united(RunDataset(*facets.identity(dataset), dated(_kept(dataset))) for dataset in datasets or ())

        own = {"producer": scrub(event.producer or "", 500), "error": facets.error_of(event)}
        about = facets.of_job(event) | {name: text for name, text in own.items() if text}
        about["job"] = [bare_address(event.job.namespace), event.job.name]
        stages = {event.stage: (micros, micros)}
        return cls(
            id=event.key, about=dated(about), inputs=sides(event.inputs), outputs=sides(event.outputs), stages=stages
        )

    @classmethod
    def decode(cls, data: bytes) -> Self:
        try:
            if (version := msgspec.json.decode(data, type=_Header).v) > FORMAT_VERSION:
                raise NewerFormat("a run of the Spline bridge", version, FORMAT_VERSION)
            return msgspec.json.decode(data, type=cls)
        except ValueError as error:
            raise BadInput(f"not a run of the Spline bridge: {error}") from None

    def encode(self) -> bytes:
        return msgspec.json.encode(self, order="deterministic")

    def merge(self, other: "MergedRun") -> None:
        self.about = _newest(self.about, other.about)
        self.inputs = _united([*self.inputs, *other.inputs])
        self.outputs = _united([*self.outputs, *other.outputs])
        for stage, (first, last) in other.stages.items():
            known = self.stages.get(stage, (first, last))
            self.stages[stage] = (min(first, known[0]), max(last, known[1]))

    def fits(self) -> bool:
        """Whether it and its plans can be Kafka records. It gives up its columns if that is what it takes."""
        if len(self.encode()) > SIZE_LIMIT:
            for side in (*self.inputs, *self.outputs):
                side.facets = {name: kept for name, kept in side.facets.items() if name not in ("schema", "columns")}
        return len(self.encode()) <= SIZE_LIMIT and len(self.inputs) * len(self.outputs) <= PAIR_LIMIT

    @property
    def end(self) -> str | None:
        return max(ENDS & self.stages.keys(), key=STAGES.__getitem__, default=None)


class _Header(msgspec.Struct):
    v: int


def merged_runs(events: Iterable[Event]) -> list[MergedRun]:
    runs: dict[str, MergedRun] = {}
    for part in filter(None, map(MergedRun.of, events)):
        runs.setdefault(part.id, part).merge(part)
    return list(runs.values())


def current(dated: Dated) -> dict[str, Json]:
    return {name: value for name, (_, _, value) in sorted(dated.items()) if value is not None}


def _kept(dataset: Dataset) -> dict[str, Json]:
    statistics = facets.statistics_of(dataset)
    return facets.of_dataset(dataset) | ({"statistics": statistics} if statistics else {})


def _newest(one: Dated, other: Dated) -> Dated:
    merged = one | other
    for name in one.keys() & other.keys():
        merged[name] = max(one[name], other[name], key=lambda entry: (*entry[:2], msgspec.json.encode(entry[2])))
    return merged


def _united(sides: Iterable[RunDataset]) -> list[RunDataset]:
    united: dict[tuple[str, str], Dated] = {}
    for side in sides:
        united[side.namespace, side.name] = _newest(united.get((side.namespace, side.name), {}), side.facets)
    return [RunDataset(*name, united[name]) for name in sorted(united)]
