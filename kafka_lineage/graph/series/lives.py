"""How long each of a principal's client ids and groups has been in use."""

from collections.abc import Callable

from kafka_lineage.facts import Activity, ActivityKey, Fact
from kafka_lineage.identity.client_runs import Life, is_short_life, keys_naming, names_in
from kafka_lineage.identity.series import Name


class Lives:
    """One principal's facts. A name's life grows with each, and is measured again when one goes."""

    __slots__ = ("_by_name", "_stale", "keys")

    def __init__(self) -> None:
        self.keys: dict[ActivityKey, None] = {}
        self._by_name: dict[Name, Life] = {}
        self._stale: list[ActivityKey] = []

    def extend(self, fact: Activity) -> bool:
        """Says whether one of its names was short-lived until now."""
        history, was_short = fact.history, False
        for name in names_in(fact.key):
            life = self._by_name.get(name) or (history.first, history.last)
            self._by_name[name] = min(life[0], history.first), max(life[1], history.last)
            was_short |= is_short_life(life)
        return was_short

    def mark_stale(self, key: ActivityKey) -> None:
        """For a fact that went, or may cover less time than it did."""
        self._stale.append(key)

    def by_name(self, get: Callable[[ActivityKey], Fact | None]) -> dict[Name, Life]:
        if names := {name for key in self._stale for name in names_in(key)}:
            self._stale = []
            for name in names:
                self._by_name.pop(name, None)
            for fact in map(get, keys_naming(self.keys, names)):
                if isinstance(fact, Activity):
                    self.extend(fact)
        return self._by_name
