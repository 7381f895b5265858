"""A generated input with what its graph must show, and the list of all the cases."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from kafka_lineage.facts import Json
from kafka_lineage.files.loader import Loaded
from kafka_lineage.times import HOUR
from testbed.audit_load import event

START = 1_767_600_000_000

NOW = START + HOUR

Flows = set[tuple[str, str]]


@dataclass(frozen=True)
class Sample:
    files: Mapping[str, str | bytes]
    flows: Flows
    """Every edge, by the names of its ends."""
    fields: Mapping[str, int] = field(default_factory=dict)
    links: int = 0
    """Between columns."""
    owned: int = 0
    requests: int | None = None
    then: Callable[[Loaded], bool] = lambda _: True
    """Reads what the graph does not hold, and says whether that is right. It is timed too."""


Maker = Callable[[int], Sample]


class Case(NamedTuple):
    reader: str
    grows: str
    size: int
    make: Maker


CASES: list[Case] = []


def case(reader: str, grows: str, size: int) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        CASES.append(Case(reader, grows, size, make))
        return make

    return register


def lines(documents: Iterable[Json]) -> str:
    return "".join(json.dumps(document) + "\n" for document in documents)


def through(*names: str) -> Flows:
    return set(pairwise(names))


def each(count: int, *shapes: str) -> Flows:
    """That many paths, with a number in place of `#`, and the next one in place of `+`."""
    return {
        f for n in range(count) for f in through(*(s.replace("#", f"{n}").replace("+", f"{n + 1}") for s in shapes))
    }


def fetch(app: int, topic: int, at: int = START) -> str:
    return event(f"User:a{app}x", "rdkafka", "FetchConsumer", f"t{topic}", at).decode()


def traffic(topics: int) -> str:
    """Makes the topics known: `a0x` reads them all."""
    return "".join(fetch(0, topic) + "\n" for topic in range(topics))


def numbered(shape: str, count: int, between: str = ",") -> str:
    return between.join(shape.replace("#", str(n)) for n in range(count))
