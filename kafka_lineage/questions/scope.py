"""The parameters that questions share, as the user wrote them."""

from dataclasses import dataclass

from kafka_lineage.answers import Caveat
from kafka_lineage.progress import Progress

INCLUDES = ("internal", "removed", "denied", "permitted", "columns")


@dataclass(frozen=True, slots=True, kw_only=True)
class QueryScope:
    """The moment and period of a question, what it includes, and what its caller already warns of."""

    now: int
    """The wall clock."""
    live: bool = False
    """Whether the facts follow a running system. If not, `at` defaults to the newest event and not to `now`."""
    at: str | None = None
    since: str | None = None
    include: str = ""
    """Any of `INCLUDES`, with commas between."""
    warnings: tuple[Caveat, ...] = ()
    """What only the caller knows, such as `not-ready` or `skipped-input`. Each of them stops the gate."""
    progress: Progress | None = None
    """None where the facts wait in no topic."""
    largest: int | None = None
    """The most nodes, edges and changes that an answer may list. Each takes about a kilobyte until it is sent."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """Narrows a graph. A node must match one value of each field that has any; for `evidence`, an edge must."""

    types: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    """Topics that start with one of these, and their direct neighbours."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GateOptions:
    """The users and warnings that the gate is told to overlook."""

    ignore: tuple[str, ...] = ()
    ignore_owners: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
