"""Clients that are known to belong together."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeVar

from kafka_lineage.config import ApplicationRule
from kafka_lineage.facts import Action, Activity
from kafka_lineage.identity.clients import Kind

Key = TypeVar("Key", bound=Hashable)


class Strength(IntEnum):
    """What an anchor rests on, strongest first. The first five mean the same under any principal."""

    RULE = 0
    CONNECTOR = 1
    MIRROR = 2
    QUERY = 3
    GROUP = 4
    CLIENT = 5
    PRINCIPAL = 6
    CROWD = 7


class Handle(NamedTuple):
    """An anchor of a party. Its strongest gives the node's id and name, and the ids of the others lead there too."""

    strength: Strength
    name: str
    account: str = ""


@dataclass(slots=True, eq=False)
class Party:
    kinds: set[Kind]
    handles: set[Handle]
    activities: list[Activity] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    stems: set[str] = field(default_factory=set)
    commits: list[Activity] = field(default_factory=list)
    """Its group's commits to topics that it reads, where a crowd keeps the fetches."""
    may_read: list[Activity] = field(default_factory=list)
    """A crowd's fetches that may be its own."""
    may_read_any: list[list[Activity]] = field(default_factory=list)
    """More of those, in lists that the crowd's groups share, as there may be thousands of both."""
    rule: ApplicationRule | None = None
    why: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)

    def topics(self, action: Action) -> frozenset[str]:
        return frozenset(f.key.resource for f in self.activities if f.key.action is action and f.key.granted)

    @property
    def reads(self) -> bool:
        return bool(self.groups or self.topics(Action.READ))

    @property
    def writes(self) -> bool:
        return bool(self.topics(Action.WRITE))

    @property
    def is_crowd(self) -> bool:
        return min(self.handles).strength is Strength.CROWD

    def absorb(self, other: "Party") -> None:
        self.kinds |= other.kinds
        self.handles |= other.handles
        self.activities += other.activities
        self.groups |= other.groups
        self.stems |= other.stems
        self.commits += other.commits
        self.may_read += other.may_read
        self.may_read_any += other.may_read_any
        self.rule = self.rule or other.rule
        self.why |= other.why
        self.notes |= other.notes


def join_on(parties: list[Party], keys: Callable[[Party], Iterable[Key]], why: Callable[[Key], str]) -> list[Party]:
    """Join the parties that share a key, except those that different rules or connectors have named."""
    holders: dict[Key, Party] = {}
    absorbed: dict[Party, Party] = {}

    def current(party: Party) -> Party:
        while party in absorbed:
            party = absorbed[party]
        return party

    for party, own_keys in [(party, list(keys(party))) for party in parties]:
        for key in own_keys:
            holder, joiner = current(holders.setdefault(key, party)), current(party)
            if holder is not joiner and not _named_apart(holder, joiner):
                holder.absorb(joiner)
                holder.why.add(why(key))
                absorbed[joiner] = holder
    return [party for party in parties if party not in absorbed]


def _named_apart(one: Party, other: Party) -> bool:
    if one.rule and other.rule:
        return one.rule.name != other.rule.name
    # A tool fails no gate, and must not lend that to a client that its rule does not name.
    if (rule := one.rule or other.rule) and rule.tool:
        unnamed = other if one.rule else one
        return bool(unnamed.activities) and (unnamed.reads or unnamed.writes)
    if Kind.CONNECTOR not in one.kinds or Kind.CONNECTOR not in other.kinds:
        return False
    first, second = min(one.handles), min(other.handles)
    return first.strength is second.strength is Strength.CONNECTOR and first != second
