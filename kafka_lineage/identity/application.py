"""Clients that are known to belong together."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeVar

import msgspec

from kafka_lineage.config import ApplicationRule
from kafka_lineage.facts import Action, Activity
from kafka_lineage.identity.clients import ClientKind

Key = TypeVar("Key", bound=Hashable)


class EvidenceRank(IntEnum):
    """The evidence that an identity key rests on, strongest first. The first five mean the same under any principal."""

    RULE = 0
    CONNECTOR = 1
    MIRROR = 2
    QUERY = 3
    GROUP = 4
    CLIENT = 5
    PRINCIPAL = 6
    UNATTRIBUTED = 7


class IdentityKey(NamedTuple):
    """A name that identifies an application. The strongest gives the node its id; the others' ids resolve to it."""

    rank: EvidenceRank
    name: str
    account: str = ""


@dataclass(frozen=True, slots=True)
class Fetches:
    """Unattributed fetches that any of several groups may have sent. Compared by name, as there may be thousands."""

    name: tuple[str, str, bool]
    """The account, the normalised client id, and whether no commit at all settles their topics."""
    activities: list[Activity] = field(compare=False)


class Application(msgspec.Struct, gc=False):
    """Kafka clients that are known to belong to one program, with their activity and the reasons for joining them.

    Only whoever makes one changes it, as a client's candidates are kept for the next time that its principal changes.
    """

    kinds: set[ClientKind]
    identity_keys: set[IdentityKey]
    activities: list[Activity] = []
    groups: set[str] = set()
    normalised_ids: set[str] = set()
    commits: list[Activity] = []
    """Its group's commits to topics that it reads, where the fetches are unattributed."""
    may_read: list[Activity] = []
    """Unattributed fetches that may be its own."""
    may_read_any: list[Fetches] = []
    """More of those, in lists that groups share, as there may be thousands of both."""
    former_keys: set[IdentityKey] = set()
    """Those that it would have if it had not been parted from others. They join nothing, but their ids lead to it."""
    rule: ApplicationRule | None = None
    why: set[str] = set()
    notes: set[str] = set()
    may_be_several: bool = False
    """Whether it holds a series of groups whose runs may be those of several jobs."""
    principals: set[str] = set()
    client_ids: set[str] = set()
    fetches: bool = False
    writes: bool = False
    """`sum_up` fills in these four, so that joining need not go through the activities again."""

    def topics(self, action: Action) -> frozenset[str]:
        return frozenset([f.key.resource for f in self.activities if f.key.action is action and f.key.granted])

    @property
    def reads(self) -> bool:
        return bool(self.groups) or self.fetches

    @property
    def is_unattributed(self) -> bool:
        return min(self.identity_keys).rank is EvidenceRank.UNATTRIBUTED

    def sum_up(self) -> None:
        facts = self.activities
        self.principals = {fact.key.principal for fact in facts}
        self.client_ids = {client_id for fact in facts for client_id, _ in fact.instances} - {""}
        actions = {fact.key.action for fact in facts if fact.key.granted}
        self.fetches, self.writes = Action.READ in actions, Action.WRITE in actions

    def absorb(self, other: "Application") -> None:
        self.kinds |= other.kinds
        self.identity_keys |= other.identity_keys
        self.former_keys |= other.former_keys
        self.activities += other.activities
        self.groups |= other.groups
        self.normalised_ids |= other.normalised_ids
        self.commits += other.commits
        self.may_read += other.may_read
        self.may_read_any += other.may_read_any
        self.rule = self.rule or other.rule
        self.why |= other.why
        self.notes |= other.notes
        self.may_be_several |= other.may_be_several
        self.principals |= other.principals
        self.client_ids |= other.client_ids
        self.fetches |= other.fetches
        self.writes |= other.writes


def combined(applications: Iterable[Application]) -> Application:
    """A new one, which leaves them as they are."""
    whole = Application(set(), set())
    for application in applications:
        whole.absorb(application)
    return whole


def join_on(
    applications: list[Application], keys: Callable[[Application], Iterable[Key]], why: Callable[[Key], str]
) -> list[Application]:
    return list(join_by_place(applications, keys, why).values())


def join_by_place(
    applications: list[Application], keys: Callable[[Application], Iterable[Key]], why: Callable[[Key], str]
) -> dict[int, Application]:
    """Joins those that share a key, unless rules or connectors name them apart. Gives them by their first's place."""
    given, applications = applications, list(applications)
    holders: dict[Key, int] = {}
    absorbed: dict[int, int] = {}

    def current(place: int) -> int:
        while place in absorbed:
            place = absorbed[place]
        return place

    for place, application in enumerate(given):
        for key in keys(application):
            if holders.setdefault(key, place) == place:
                continue
            holder, joiner = current(holders[key]), current(place)
            if holder == joiner:
                continue
            if not _named_apart(applications[holder], applications[joiner]):
                if applications[holder] is given[holder]:
                    applications[holder] = combined([given[holder]])
                applications[holder].absorb(applications[joiner])
                applications[holder].why.add(why(key))
                absorbed[joiner] = holder
            elif (rule := applications[holder].rule) and rule.tool:
                holders[key] = place  # Or those that come later would meet only the tool, and never each other.
    return {place: application for place, application in enumerate(applications) if place not in absorbed}


def _named_apart(one: Application, other: Application) -> bool:
    if one.rule and other.rule:
        return one.rule.name != other.rule.name
    # A tool fails no gate, and must not lend that to a client that its rule does not name.
    if (rule := one.rule or other.rule) and rule.tool:
        unnamed = other if one.rule else one
        return bool(unnamed.activities) and (unnamed.reads or unnamed.writes)
    if ClientKind.CONNECTOR not in one.kinds or ClientKind.CONNECTOR not in other.kinds:
        return False
    first, second = min(one.identity_keys), min(other.identity_keys)
    return first.rank is second.rank is EvidenceRank.CONNECTOR and first != second
