"""What the API asks of a store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from kafka_lineage.answers import Caveat
from kafka_lineage.errors import LineageError
from kafka_lineage.facts import ActivityDelta, Fact, FactSet
from kafka_lineage.progress import Progress


class StoreUnavailable(LineageError):
    """A write was not made durable, and may be tried again. The message names the cause, and holds no secret."""


class RawRecord(NamedTuple):
    """A body as it was posted, for the topic that others may read it from."""

    topic: str
    key: bytes | None
    value: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class StoreStatus:
    """How far a store has caught up, and what is wrong with it."""

    ready: bool = True
    """Whether replay has caught up. Until then every answer carries `not-ready`, which stops the gate."""
    alive: bool = True
    """False once only a restart can help. Fails `/healthz`."""
    replayed: int = 0
    remaining: int = 0
    backlog: Mapping[str, int] = field(default_factory=dict)
    """Records that wait, by stage, such as `forwarder`."""
    dead_letters: int | None = None
    warnings: tuple[Caveat, ...] = ()
    """Put on every answer."""
    progress: Progress | None = None
    """For the gate, which is stricter than `warnings`. None where facts wait in no topic."""


class Store(Protocol):
    """Holds a server's facts. Every method is called on the event loop, and only there is `facts` changed."""

    kind: str
    facts: FactSet
    """One object for the life of the store. The API watches its `shape` and `revision`."""

    async def start(self) -> None:
        """Returns once the store is reachable, without waiting for replay. Raises a `LineageError` if it is not."""

    async def stop(self) -> None: ...

    def status(self) -> StoreStatus:
        """Answers at once, from memory."""

    async def publish(self, facts: Sequence[Fact | ActivityDelta]) -> None:
        """On return they are durable, and in `self.facts`. Raises `StoreUnavailable`, within seconds."""

    async def accept(self, records: Sequence[RawRecord], facts: Sequence[Fact | ActivityDelta]) -> None:
        """Make posted bodies durable; `facts` is what they say, and is in `self.facts` on return.

        With Kafka the records are written unchanged, and whoever reads their topic stores the facts. Without it, only
        the facts are kept, as nothing would read the bodies, which may hold secrets. Raises `StoreUnavailable`.
        """

    async def expire(self, now: int) -> None:
        """Drop the facts that have expired."""
