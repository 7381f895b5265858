"""Tells a consumer's own offsets from those that a monitor looks up. Both are stored as the same kind of fact."""

from collections.abc import Iterator

from kafka_lineage.facts import Action, Activity
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.observed import GROUP_ACTIONS


def own_positions(application: Application) -> Iterator[Activity]:
    """The commits and lookups of topics' offsets that may be for its own groups."""
    clients: dict[tuple[str, str], list[Activity]] = {}
    for fact in application.activities if application.groups else ():
        if fact.key.granted and (fact.key.action is Action.POSITION or fact.key.action in GROUP_ACTIONS):
            clients.setdefault((fact.key.principal, fact.key.normalised_id), []).append(fact)
    for facts in clients.values():
        yield from _of_client(facts, application.groups)


def watches_others(application: Application) -> bool:
    """Only then do commit samples have a say in `own_positions`, so that any repeat may change them."""
    groups = application.groups
    return bool(groups) and any(
        fact.key.action is Action.LOOKUP and fact.key.resource not in groups for fact in application.activities
    )


def _of_client(facts: list[Activity], groups: set[str]) -> Iterator[Activity]:
    halves = [fact for fact in facts if fact.key.action is not Action.POSITION]
    used = {half.key.resource for half in halves if half.key.action is not Action.LOOKUP}
    own = groups | used
    watched = [half for half in halves if half.key.resource not in own]
    watching = (
        _requests(watched) - _requests([half for half in halves if half.key.resource in own]) if watched else set()
    )
    for position in facts:
        if position.key.action is not Action.POSITION:
            continue
        if position.key.group:
            is_own = position.key.group in own
        elif watched:
            # A client that is in no group only watches. One that is stays in doubt, unless its requests clear it.
            requests = _requests([position])
            is_own = bool(used) and not (requests and requests <= watching)
        else:
            is_own = True
        if is_own:
            yield position


def _requests(facts: list[Activity]) -> set[str]:
    return {request for fact in facts for _, request in fact.commit_samples}
