"""A Java consumer is named after its group even if it is refused, or only moves offsets as topic browsers do."""

from collections.abc import Callable

from kafka_lineage.facts import Action
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey
from kafka_lineage.identity.clients import ClientKind

_TAKING_PART = (Action.READ, Action.MEMBER, Action.LEAVE, Action.TXN_COMMIT)


def set_non_members_apart(
    account: str, candidates: list[Application], joined_by_others: Callable[[str], bool]
) -> set[str]:
    """Joining one to a group of another principal would bring along all else that its own principal does.

    Gives the groups that this principal takes part in.
    """
    own = {
        group for candidate in candidates if candidate.groups and _takes_part(candidate) for group in candidate.groups
    }
    for candidate in candidates:
        if any(map(joined_by_others, candidate.groups - own)):
            set_apart(candidate, account)
    return own


def set_apart(candidate: Application, account: str) -> None:
    """Leaves alone any candidate but a Java consumer that takes no part in its group."""
    if candidate.kinds == {ClientKind.JAVA_CONSUMER} and not _takes_part(candidate):
        group = min(candidate.groups)
        candidate.kinds, candidate.groups = {ClientKind.CONSOLE}, set()
        candidate.identity_keys = {IdentityKey(EvidenceRank.UNATTRIBUTED, f"consumer-{group}", account)}
        candidate.notes.add(f"Kept apart from the group {group}: it has not been seen to join it, or to fetch.")


def _takes_part(candidate: Application) -> bool:
    return any(fact.key.granted and fact.key.action in _TAKING_PART for fact in candidate.activities)
