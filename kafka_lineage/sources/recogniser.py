"""What a format offers, so that its files are recognised by their content."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from kafka_lineage.config import ConnectorRow
from kafka_lineage.facts import ActivityDelta, Fact, FactSet, Json

Content = TypeVar("Content")


@dataclass(slots=True)
class FileContext:
    """What a recogniser knows of the file that it is reading."""

    name: str
    """The file's path as the user gave it, or `-`."""
    now: int
    known: FactSet
    """Everything read so far, from this file and earlier ones. Only to be read."""
    warnings: dict[str, str] = field(default_factory=dict)
    """Add to it, by code, what every answer should say."""
    memory: dict[str, Json] = field(default_factory=dict)
    """For a format whose documents build on earlier ones in the same file."""
    connector_rows: Sequence[ConnectorRow] = ()
    """The user's own families, which say what more of a connector's settings to keep."""


class SetAside(Exception):
    """The file holds no facts, but something else that a server can use. It is listed under `kind`."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.kind = kind


@dataclass(frozen=True, slots=True)
class Recogniser(Generic[Content]):
    """A file format: it tells its own content from others', and turns it into facts."""

    expected: str
    """For the error that lists what can be read, such as `OpenLineage events`."""
    read: Callable[[Content, FileContext], Iterable[Fact | ActivityDelta] | None]
    """Gives None for another format's content. Raises `BadInput` for its own that is broken, which is then skipped."""
    turn: int = 9
    """Formats are tried from the lowest turn, and the first that takes something has it."""
