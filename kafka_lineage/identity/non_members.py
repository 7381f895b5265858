"""A Java consumer is named after its group even if it is refused, or only moves offsets as topic browsers do."""

from kafka_lineage.facts import Action
from kafka_lineage.identity.application import Handle, Party, Strength
from kafka_lineage.identity.clients import Kind

_TAKING_PART = (Action.READ, Action.MEMBER, Action.LEAVE, Action.TXN_COMMIT)


def set_visitors_apart(accounts: dict[str, list[Party]]) -> None:
    """Joining one to a group of another principal would bring along all else that its own principal does."""
    members: dict[str, set[str]] = {}
    for account, pieces in accounts.items():
        for piece in pieces:
            for group in piece.groups if _takes_part(piece) else ():
                members.setdefault(group, set()).add(account)
    for account, pieces in accounts.items():
        for piece in pieces:
            if any(group in members and account not in members[group] for group in piece.groups):
                set_apart(piece, account)


def set_apart(piece: Party, account: str) -> None:
    """Leaves alone any piece but a Java consumer that takes no part in its group."""
    if piece.kinds == {Kind.JAVA_CONSUMER} and not _takes_part(piece):
        group = min(piece.groups)
        piece.kinds, piece.groups = {Kind.CONSOLE}, set()
        piece.handles = {Handle(Strength.CROWD, f"consumer-{group}", account)}
        piece.notes.add(f"Kept apart from the group {group}: it has not been seen to join it, or to fetch.")


def _takes_part(piece: Party) -> bool:
    return any(fact.key.granted and fact.key.action in _TAKING_PART for fact in piece.activities)
