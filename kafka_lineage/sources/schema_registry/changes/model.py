"""What the comparisons of all three languages take and give."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kafka_lineage.errors import BadInput
from kafka_lineage.schema_answers import FieldChangeKind

STEPS_LIMIT = 100_000
"""A type that is used in many places is compared in each, so a short schema can stand for a vast one."""


@dataclass(frozen=True, slots=True)
class Schema:
    """The text of a schema, and of those that it refers to."""

    name: str
    """What to call it in a message."""
    language: str
    text: str
    references: Mapping[str, str] = field(default_factory=dict)
    """Where two define the same thing, the later wins."""


@dataclass(frozen=True, slots=True)
class FieldChange:
    """One difference between the present schema and a new one."""

    field: str
    """With dots, as columns are named. Empty for the record as a whole."""
    kind: FieldChangeKind
    detail: str
    breaks: bool = False
    """A reader of the present schema cannot read, or would misread, records of the new one."""
    breaks_replay: bool = False
    """The same for a reader of the new schema, and records of the present one."""
    is_column: bool = True
    """False where the graph knows the field by no such name."""


@dataclass(slots=True)
class Comparison:
    """The changes found, and the types that could not be looked into."""

    changes: list[FieldChange] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    steps: int = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > STEPS_LIMIT:
            raise BadInput(f"the schemas have more than {STEPS_LIMIT:,} fields to compare")


def child(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
