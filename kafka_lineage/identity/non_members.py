"""A Java consumer is named after its group even if it is refused, or only moves offsets as topic browsers do."""

from collections.abc import Callable

from msgspec.structs import replace

from kafka_lineage.facts import Action
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey
from kafka_lineage.identity.clients import ClientKind

_TAKING_PART = (Action.READ, Action.MEMBER, Action.LEAVE, Action.TXN_COMMIT)


def own_groups(candidates: list[Application]) -> set[str]:
    """Those that a principal takes part in."""
    return {group for each in candidates if each.groups and _takes_part(each) for group in each.groups}


def with_non_members_apart(
    account: str, candidates: list[Application], own: set[str], joined_by_others: Callable[[str], bool]
) -> list[Application]:
    """Joining one to a group of another principal would bring along all else that its own principal does."""
    return [
        each if each.groups <= own or not any(map(joined_by_others, each.groups - own)) else apart(each, account)
        for each in candidates
    ]


def apart(candidate: Application, account: str) -> Application:
    """Any candidate stays as it is, but a Java consumer that takes no part in its group."""
    if candidate.kinds != {ClientKind.JAVA_CONSUMER} or _takes_part(candidate):
        return candidate
    group = min(candidate.groups)
    return replace(
        candidate,
        kinds={ClientKind.CONSOLE},
        groups=set(),
        identity_keys={IdentityKey(EvidenceRank.UNATTRIBUTED, f"consumer-{group}", account)},
        notes={*candidate.notes, f"Kept apart from the group {group}: it has not been seen to join it, or to fetch."},
    )


def _takes_part(candidate: Application) -> bool:
    return candidate.fetches or any(
        fact.key.granted and fact.key.action in _TAKING_PART for fact in candidate.activities
    )
