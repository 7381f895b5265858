"""What each principal did under each normalised client id."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from kafka_lineage.facts import Action, Activity

CLIENT_ACTIONS = (
    *(Action.READ, Action.WRITE, Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP),
    *(Action.POSITION, Action.TRANSACT, Action.DESCRIBE, Action.CREATE, Action.DELETE, Action.ALTER, Action.OTHER),
)
GROUP_ACTIONS = (Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP)


@dataclass(slots=True)
class ObservedClient:
    """All the activity of one normalised client id under one principal."""

    normalised_id: str
    activities: list[Activity] = field(default_factory=list)

    def granted(self, *actions: Action) -> list[Activity]:
        return [fact for fact in self.activities if fact.key.action in actions and fact.key.granted]

    def groups(self) -> set[str]:
        """Those that it belongs to. A commit with no fetch is a tool moving offsets, and a lookup may be a monitor."""
        proofs = (Action.MEMBER, Action.LEAVE, Action.TXN_COMMIT)
        facts = self.granted(*proofs, Action.COMMIT) if self.granted(Action.READ) else self.granted(*proofs)
        shared = [fact.key.group for fact in self.granted(Action.READ) if fact.key.group]
        return {*(fact.key.resource for fact in facts), *shared}


def observed_clients(activities: Iterable[Activity]) -> dict[str, ObservedClient]:
    """Of one account, by normalised client id."""
    clients: dict[str, ObservedClient] = {}
    for fact in sorted(activities, key=attrgetter("key")):
        normalised_id = fact.key.normalised_id
        if normalised_id not in clients:
            clients[normalised_id] = ObservedClient(normalised_id)
        clients[normalised_id].activities.append(fact)
    return clients
