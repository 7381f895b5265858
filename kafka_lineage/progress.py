"""What a store tells the gate of the topics that feed it."""

from dataclasses import dataclass

from kafka_lineage.answers import Caveat


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a server's forwarder, aggregator and API have provably worked through their topics."""

    age: int
    """All that was written this many milliseconds ago has passed through every stage."""
    blockers: tuple[Caveat, ...] = ()
    """One for each stage that is behind, or has not been measured."""
