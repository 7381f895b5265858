"""Keeps stored state bounded when names churn in a way that masking does not catch."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from kafka_lineage.facts import Action, ActivityKey
from kafka_lineage.facts.client_ids import NAMES_PER_PRINCIPAL, OVERFLOW
from kafka_lineage.facts.name_templates import family_of

_NAMED_BY_CLIENT = {Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP, Action.TRANSACT}


class _Names(set[str]):
    """The client ids, or the groups, that one principal has been allowed."""

    families: Counter[str] | None = None

    def admit(self, name: str) -> bool:
        """Past the limit there is still some room for names unlike the rest, such as a real new client's."""
        if len(self) >= NAMES_PER_PRINCIPAL and name != OVERFLOW:
            if self.families is None:
                self.families = Counter(map(family_of, self))
            if (
                len(self) >= NAMES_PER_PRINCIPAL * 6 // 5
                or self.families[family_of(name)] >= NAMES_PER_PRINCIPAL // 250
            ):
                return False
            self.families[family_of(name)] += 1
        self.add(name)
        return True


class NameLimit:
    """Limits how many client ids, groups and transactional ids one principal may have."""

    def __init__(self, stored: Iterable[ActivityKey] = ()) -> None:
        """The names in `stored` count, and stay allowed however many they are."""
        self._normalised_ids: dict[tuple[str, str], _Names] = defaultdict(_Names)
        self._groups: dict[tuple[str, str], _Names] = defaultdict(_Names)
        for key in stored:
            self._normalised_ids[key[:2]].add(key.normalised_id)
            if group := key.resource if key.action in _NAMED_BY_CLIENT else key.group:
                self._groups[key[:2]].add(group)

    def __len__(self) -> int:
        return sum(map(len, (*self._normalised_ids.values(), *self._groups.values())))

    def admit(self, key: ActivityKey) -> ActivityKey:
        if not _fits(self._normalised_ids, key, key.normalised_id):
            key = key._replace(normalised_id=OVERFLOW)
        if key.action in _NAMED_BY_CLIENT and not _fits(self._groups, key, key.resource):
            return key._replace(resource=OVERFLOW)
        if key.group and not _fits(self._groups, key, key.group):
            return key._replace(group=OVERFLOW)
        return key


def _fits(admitted: dict[tuple[str, str], _Names], key: ActivityKey, name: str) -> bool:
    names = admitted[key[:2]]
    return name in names or names.admit(name)
