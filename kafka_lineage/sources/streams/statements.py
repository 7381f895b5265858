"""What is stored of a topology: its ends, and which of them are joined."""

import msgspec

from kafka_lineage.facts.typed import Aspect

SAVED = "streams:saved"


class TopologyInput(msgspec.Struct, frozen=True):
    """A topic or a pattern that a topology reads, and the topics that its records can reach."""

    name: str
    is_pattern: bool
    reaches: tuple[str, ...]


class Topology(msgspec.Struct, frozen=True):
    """A Streams application's topology, less its repartition topics. The subject is the application's name."""

    inputs: tuple[TopologyInput, ...]
    outputs: tuple[str, ...]
    chooses_topics: bool
    """Whether a sink picks the topic of each record in code."""


TOPOLOGIES = Aspect("streams-topology", Topology)
VALUE_TYPES = (TOPOLOGIES,)
