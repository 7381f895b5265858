"""What each principal did under each normalised client id."""

from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.name_templates import SERIES_MARK
from kafka_lineage.identity.application import Application

CLIENT_ACTIONS = (
    *(Action.READ, Action.WRITE, Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP),
    *(Action.POSITION, Action.TRANSACT, Action.DESCRIBE, Action.CREATE, Action.DELETE, Action.ALTER, Action.OTHER),
)
GROUP_ACTIONS = (Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP)


class ObservedClient:
    """All the activity of one normalised client id under one principal. It is replaced when a fact comes or goes."""

    __slots__ = ("activities", "candidates", "groups", "mixed_groups", "normalised_id", "rests_on_times")

    def __init__(self, normalised_id: str, activities: list[Activity]) -> None:
        self.normalised_id = normalised_id
        self.activities = activities
        """In the order of their keys."""
        self.groups = self._groups()
        """Those that it belongs to."""
        self.mixed_groups = self._mixed_groups()
        """Series of groups that may hold the runs of several jobs, as what each run read is not known."""
        self.candidates: tuple[object, list[Application]] | None = None
        """What `candidates_of` last made of it, and all else that this depended on."""
        self.rests_on_times = False
        """Whether any repeat may change those."""

    def granted(self, *actions: Action) -> list[Activity]:
        return [fact for fact in self.activities if fact.key.action in actions and fact.key.granted]

    def note_repeat(self, has_other_instances: bool) -> None:
        if has_other_instances or self.rests_on_times:
            self.candidates = None

    def _groups(self) -> tuple[str, ...]:
        """A commit with no fetch is a tool moving offsets, and a lookup may be a monitor."""
        proofs, fetches = (Action.MEMBER, Action.LEAVE, Action.TXN_COMMIT), self.granted(Action.READ)
        facts = self.granted(*proofs, Action.COMMIT) if fetches else self.granted(*proofs)
        shared = [fact.key.group for fact in fetches if fact.key.group]
        return tuple(sorted({*(fact.key.resource for fact in facts), *shared}))

    def _mixed_groups(self) -> tuple[str, ...]:
        series = tuple(group for group in self.groups if SERIES_MARK in group)
        if not series or SERIES_MARK in self.normalised_id:
            return ()
        topics = {fact.key.resource for fact in self.granted(Action.READ)}
        tied = {fact.key.resource for fact in self.granted(Action.READ, Action.POSITION) if fact.key.group}
        return series if len(topics) > 1 and topics - tied else ()
