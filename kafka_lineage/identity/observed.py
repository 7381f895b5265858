"""Gathers what each principal and stem did."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from kafka_lineage.facts import Action, Activity
from kafka_lineage.identity.principals import account_of

CLIENT_ACTIONS = (
    *(Action.READ, Action.WRITE, Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP),
    *(Action.POSITION, Action.TRANSACT, Action.DESCRIBE, Action.CREATE, Action.DELETE, Action.ALTER, Action.OTHER),
)
GROUP_ACTIONS = (Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP)

_account_of = lru_cache(maxsize=32768)(account_of)


@dataclass(slots=True)
class Actor:
    stem: str
    activities: list[Activity] = field(default_factory=list)

    def granted(self, *actions: Action) -> list[Activity]:
        return [fact for fact in self.activities if fact.key.action in actions and fact.key.granted]

    def groups(self) -> set[str]:
        """Those that it belongs to. A commit with no fetch is a tool moving offsets, and a lookup may be a monitor."""
        proofs = (Action.MEMBER, Action.LEAVE, Action.TXN_COMMIT)
        facts = self.granted(*proofs, Action.COMMIT) if self.granted(Action.READ) else self.granted(*proofs)
        shared = [fact.key.group for fact in self.granted(Action.READ) if fact.key.group]
        return {*(fact.key.resource for fact in facts), *shared}


def actors_by_account(activities: Iterable[Activity]) -> dict[str, dict[str, Actor]]:
    accounts: dict[str, dict[str, Actor]] = {}
    for fact in activities:
        actors = accounts.setdefault(_account_of(fact.key.principal), {})
        stem = fact.key.stem
        if stem not in actors:
            actors[stem] = Actor(stem)
        actors[stem].activities.append(fact)
    return accounts
