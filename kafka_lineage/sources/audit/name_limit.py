"""Keeps stored state bounded when names churn in a way that masking does not catch."""

from collections import defaultdict

from kafka_lineage.facts import Action, ActivityKey
from kafka_lineage.facts.client_ids import NAMES_PER_PRINCIPAL, OVERFLOW

_NAMED_BY_CLIENT = {Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP, Action.TRANSACT}


class NameLimit:
    """Limits how many client ids, groups and transactional ids one principal may have while the process lives."""

    def __init__(self) -> None:
        self._normalised_ids: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._groups: dict[tuple[str, str], set[str]] = defaultdict(set)

    def admit(self, key: ActivityKey) -> ActivityKey:
        if not _fits(self._normalised_ids, key, key.normalised_id):
            key = key._replace(normalised_id=OVERFLOW)
        if key.action in _NAMED_BY_CLIENT and not _fits(self._groups, key, key.resource):
            return key._replace(resource=OVERFLOW)
        if key.group and not _fits(self._groups, key, key.group):
            return key._replace(group=OVERFLOW)
        return key


def _fits(admitted: dict[tuple[str, str], set[str]], key: ActivityKey, name: str) -> bool:
    names = admitted[key[:2]]
    if len(names) < NAMES_PER_PRINCIPAL:
        names.add(name)
        return True
    return name in names
