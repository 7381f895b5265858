"""What an audit dialect offers."""

from collections.abc import Callable
from dataclasses import dataclass

from kafka_lineage.facts import Json
from kafka_lineage.sources.audit.check import Check


@dataclass(frozen=True, slots=True)
class Dialect:
    """One kind of audit log, such as Redpanda's. It has either `read_json` or `read_line`."""

    looks_like: Callable[[bytes], bool]
    """A quick guess from one event or line."""
    read_json: Callable[[dict[str, Json], bytes], list[Check] | None] | None = None
    """Takes an event, parsed and as it came. Gives None for another dialect's."""
    read_line: Callable[[bytes], list[Check]] | None = None
    """Takes a line of text that no earlier dialect's `looks_like` accepts."""
