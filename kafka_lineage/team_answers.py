"""The JSON of answers about owners and their labels."""

from typing_extensions import TypedDict


class SetLabels(TypedDict):
    """The labels that were set through the API, without those from `lineage.toml` or a node's own system."""

    owner: str | None
    tags: list[str]
    description: str | None


class EditError(TypedDict):
    """Why one of many edits cannot be made."""

    index: int
    """Its place in the request, from 0."""
    detail: str


class Labelled(TypedDict):
    """How many nodes an edit of many changed, and how many had those labels already."""

    changed: int
    unchanged: int
    durable: bool
    """False where the server keeps its facts in memory only."""
