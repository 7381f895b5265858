"""What a format offers, so that its files are recognised by their content."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import msgspec

from kafka_lineage.config import ConnectorRow
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import ActivityDelta, Fact, FactSet, Json, Statement
from kafka_lineage.times import ALWAYS

Content = TypeVar("Content")

ALL_OFFERED = "all offered"
"""In `shared_memory` once every file has had its first turn."""
SIGNS_OF_LINEAGE = re.compile(
    r"""connector\.class\\?["']?\s*[=:]|kafka\.strimzi\.io/v|platform\.confluent\.io/v|Sub-topology: \d"""
    r"""|(?i:\bKAFKA_TOPIC\s*=\s*\S{0,6}'.{0,300}?FORMAT|\bEMIT\s+CHANGES|\bCREATE\s+STREAM\s+\S+\s+(?:\(|AS\b|WITH\b))"""
    r"""|'connector'\s*=|"(?:methodName|class_uid|eventTime|ksql)\\?"\s*:|Principal = \S+ is """
)
"""What shows that a script, a document or a string holds something of a format that we read."""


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
    shared_memory: dict[str, Json] = field(default_factory=dict)
    """The same, for all the files that are read together."""
    may_wait: bool = False
    """Whether `ReadLater` may be raised."""
    skipped: list[tuple[int, str]] = field(default_factory=list)
    """Add the line and cause of each part that is left out. Line 0 is that of the JSON object on offer."""
    embedded: list[tuple[int, str, str]] = field(default_factory=list)
    """Add the line, name and text of each file inside this one, and it is read too."""


def saved_statement(source: str, subject: str, aspect: str, value: Json) -> Statement:
    """Files have no time to order them by, so two that differ on one name are both kept."""
    digest = hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:8]
    return Statement.of(f"{source}:{digest}", subject, aspect, ALWAYS, value)


class ReadLater(Exception):
    """What the file is depends on the others, so it is offered again after them."""


class NotRead(BadInput):
    """A format that we know and do not read. The message names it, and says what to give instead."""


class Unrelated(NotRead):
    """The file is about something other than Kafka's flows. That is an error only if no other file is read."""

    def __init__(self, message: str, is_certain: bool = True) -> None:
        """Unless `is_certain`, every answer warns that the file was skipped."""
        super().__init__(message)
        self.is_certain = is_certain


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
