"""What the runner asks of a collector."""

from typing import Protocol

from kafka_lineage.errors import LineageError
from kafka_lineage.facts import FactSet
from kafka_lineage.facts.polls import Poll


class PollFailed(LineageError):
    """A poll could not be completed.

    The message is shown to users as a warning, so it names the remedy and holds no secret.
    """


class Collector(Protocol):
    """Polls one outside system, such as a Connect cluster."""

    source: str
    """Names the system in stored statements, such as `connect:http://localhost:8083`. Stable, and free of secrets."""
    interval: float
    """Seconds between polls."""

    async def poll(self, known: FactSet, now: int) -> Poll:
        """Look once, without blocking the event loop. Raising leaves every stored statement standing."""

    async def close(self) -> None: ...
