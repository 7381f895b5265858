"""What the event feed holds, as it is stored and as it is served."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from typing_extensions import TypedDict

from kafka_lineage.times import MINUTE, format_time

EventKind = Literal[
    "flow-added",
    "flow-stopped",
    "first-refusal",
    "failed",
    "recovered",
    "schema-changed",
    "acl-changed",
    "removed",
    "lag",
    "coverage-lost",
]


_Comparison = TypedDict("_Comparison", {"from": str, "to": str})


class FeedEvent(_Comparison):
    """Something that happened to a node or a flow. Give `from` and `to` to `diff` to see it."""

    id: str
    """The same each time that this event is served or delivered."""
    at: str
    kind: EventKind
    node: str
    """A node id. For a flow it is the reader's or writer's, and for `coverage-lost` the name of the source."""
    other: str | None
    """The id of a flow's topic or dataset."""
    text: str
    name: str
    other_name: str | None
    owners: list[str]
    """Of both ends, when it happened. So are the tags."""
    tags: list[str]


class EventPage(TypedDict):
    """Some of the feed."""

    events: list[FeedEvent]
    next: str
    """The `after` that gives what follows."""


class EventSubject(msgspec.Struct, frozen=True, omit_defaults=True):
    """A node as it was when something happened to it. With no type, it is a cluster, a collector or an ACL."""

    id: str
    name: str
    type: str = ""
    clusters: tuple[str, ...] = ()
    owner: str | None = None
    tags: tuple[str, ...] = ()

    def names(self) -> tuple[str, ...]:
        """Those that patterns are matched against, as for labels."""
        typed = f"{self.type}:{self.name}"
        return (self.name, typed, *(f"{typed}@{cluster}" for cluster in self.clusters))


class StoredEvent(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An event as the feed keeps it."""

    id: str
    at: int
    kind: EventKind
    node: EventSubject
    other: EventSubject | None = None
    text: str
    detail: str = ""
    """Tells apart the events of one kind between the same two nodes, such as a read and a write."""
    occurrence: int
    """Rises when the same thing happens again. Evidence that comes late can only lower it."""
    since: int
    """A moment just before it, to compare with."""
    sequence: int = 0

    @property
    def subjects(self) -> tuple[EventSubject, ...]:
        return (self.node, self.other) if self.other else (self.node,)

    @property
    def owners(self) -> list[str]:
        return sorted({subject.owner for subject in self.subjects if subject.owner})

    @property
    def tags(self) -> list[str]:
        return sorted({tag for subject in self.subjects for tag in subject.tags})

    def as_answer(self) -> FeedEvent:
        return {
            "id": self.id,
            "at": format_time(self.at),
            "kind": self.kind,
            "node": self.node.id,
            "other": self.other.id if self.other else None,
            "text": self.text,
            "name": self.node.name,
            "other_name": self.other.name if self.other else None,
            "owners": self.owners,
            "tags": self.tags,
            "from": format_time(self.since),
            "to": format_time(self.at + MINUTE),
        }


def numbered(events: Iterable[StoredEvent], first: int) -> list[StoredEvent]:
    return [msgspec.structs.replace(each, sequence=number) for number, each in enumerate(events, first)]
