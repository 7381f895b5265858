"""Clients that are known to belong together."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeVar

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


@dataclass(slots=True)
class Application:
    """Kafka clients that are known to belong to one program, with their activity and the reasons for joining them."""

    kinds: set[ClientKind]
    identity_keys: set[IdentityKey]
    activities: list[Activity] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    normalised_ids: set[str] = field(default_factory=set)
    commits: list[Activity] = field(default_factory=list)
    """Its group's commits to topics that it reads, where the fetches are unattributed."""
    may_read: list[Activity] = field(default_factory=list)
    """Unattributed fetches that may be its own."""
    may_read_any: list[Fetches] = field(default_factory=list)
    """More of those, in lists that groups share, as there may be thousands of both."""
    former_keys: set[IdentityKey] = field(default_factory=set)
    """Those that it would have if it had not been parted from others. They join nothing, but their ids lead to it."""
    rule: ApplicationRule | None = None
    why: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    principals: frozenset[str] = frozenset()
    client_ids: frozenset[str] = frozenset()
    """These two are filled in once a principal's clients are joined."""

    def __hash__(self) -> int:
        return id(self)

    def topics(self, action: Action) -> frozenset[str]:
        return frozenset(f.key.resource for f in self.activities if f.key.action is action and f.key.granted)

    @property
    def reads(self) -> bool:
        return bool(self.groups) or self._does(Action.READ)

    @property
    def writes(self) -> bool:
        return self._does(Action.WRITE)

    def _does(self, action: Action) -> bool:
        return any(fact.key.action is action and fact.key.granted for fact in self.activities)

    @property
    def is_unattributed(self) -> bool:
        return min(self.identity_keys).rank is EvidenceRank.UNATTRIBUTED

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
        if not other.principals <= self.principals:
            self.principals |= other.principals
        if other.client_ids:
            self.client_ids |= other.client_ids


def combined(applications: Iterable[Application]) -> Application:
    """A new one, which leaves them as they are."""
    whole = Application(set(), set())
    for application in applications:
        whole.absorb(application)
    return whole


def join_on(
    applications: list[Application], keys: Callable[[Application], Iterable[Key]], why: Callable[[Key], str]
) -> list[Application]:
    """Join the applications that share a key, except those that different rules or connectors have named."""
    holders: dict[Key, Application] = {}
    absorbed: dict[Application, Application] = {}

    def current(application: Application) -> Application:
        while application in absorbed:
            application = absorbed[application]
        return application

    for application, own_keys in [(application, list(keys(application))) for application in applications]:
        for key in own_keys:
            holder, joiner = current(holders.setdefault(key, application)), current(application)
            if holder is not joiner and not _named_apart(holder, joiner):
                holder.absorb(joiner)
                holder.why.add(why(key))
                absorbed[joiner] = holder
    return [application for application in applications if application not in absorbed]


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
