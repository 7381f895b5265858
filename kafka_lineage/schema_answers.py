"""The JSON of answers about a topic's schemas."""

from typing import Literal

from typing_extensions import TypedDict

from kafka_lineage.answers import Answer, Hit, Node

FieldChangeKind = Literal["added", "removed", "renamed", "changed"]
SchemaVerdict = Literal["safe", "breaks", "unknown"]


class RegisteredSchema(TypedDict):
    """The newest version of one of a topic's subjects."""

    subject: str
    version: int
    role: str
    """`value`, `key`, or the name of a record type."""
    type: str
    """`AVRO`, `JSON` or `PROTOBUF`."""
    text: str | None
    """None if it was too long to keep."""
    references: dict[str, str]
    """By name, the text of each schema that it refers to, directly or not."""


class TopicSchemas(Answer):
    """The schemas that are registered for a topic."""

    node: Node
    schemas: list[RegisteredSchema]


class SchemaChange(TypedDict):
    """One difference between a topic's schema and a new one."""

    field: str
    """Empty for the record as a whole."""
    change: FieldChangeKind
    breaks: bool
    breaks_replay: bool
    """A reader that takes the new schema cannot read the records that the topic holds."""
    detail: str


class SchemaCheck(Answer):
    """What a new schema changes, and whom that reaches."""

    node: Node
    subject: str
    version: int
    verdict: SchemaVerdict
    changes: list[SchemaChange]
    affected: list[Hit]
    """What the changes that break can reach."""
    losing: list[Hit]
    """What is known to use a field that is removed or renamed without breaking, and so gets no more values."""
