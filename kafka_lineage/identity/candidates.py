"""Cuts each actor into the pieces that surely belong to one application: itself whole, unless it is a crowd."""

import re
from collections.abc import Iterator

from kafka_lineage.config import Convention, Tuning
from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.client_ids import group_proves_nothing
from kafka_lineage.identity.application import Handle, Party, Strength
from kafka_lineage.identity.clients import Client, Kind, is_stock_name, recognise_together, without_role
from kafka_lineage.identity.observed import GROUP_ACTIONS, Actor
from kafka_lineage.identity.pairing import pair
from kafka_lineage.times import MINUTE

_FETCH_OUTLASTS_GROUP_BY = 10 * MINUTE
_SPARK_ROLE = re.compile(r"(.+\*--?\d+)-(?:executor|driver-#)$")
_STRENGTHS = {Kind.CONNECTOR: Strength.CONNECTOR, Kind.MIRROR: Strength.MIRROR}


def pieces_of(account: str, actors: dict[str, Actor], tuning: Tuning) -> list[Party]:
    """In an order that does not depend on the order of the facts."""
    clients = recognise_together(sorted(actors))
    groups = {stem: actor.groups() for stem, actor in actors.items()}
    # One Streams application has one group, so a client id that shows several has been copied between applications.
    copied = {client for stem, client in clients.items() if client.kind is Kind.STREAMS and len(groups[stem]) > 1}
    pieces: list[Party] = []
    for stem, client in clients.items():
        actor = actors[stem]
        if client.kind is Kind.JAVA_CONSUMER and groups[stem] - {client.name}:
            client = Client(Kind.CHOSEN if len(groups[stem]) == 1 else Kind.ANONYMOUS, stem)
        elif client.kind is Kind.CHOSEN and len(groups[stem]) > 1 and is_stock_name(stem):
            client = Client(Kind.ANONYMOUS, stem)
        if connector := _by_convention(tuning.connect_naming, actor):
            client = Client(Kind.CONNECTOR, connector)
        if client.kind is Kind.ANONYMOUS or client in copied:
            pieces += _crowd(account, actor, groups[stem])
            continue
        piece = _whole(account, actor, client, groups[stem])
        if query := _by_convention(tuning.ksqldb_naming, actor):
            piece.handles.add(Handle(Strength.QUERY, query))
        pieces.append(piece)
    return pieces


def group_handle(group: str, account: str) -> Handle:
    """A generated group name is shared by strangers, and one with a random part may be."""
    if group_proves_nothing(group):
        return Handle(Strength.CROWD, group, account)
    if "*" in group:
        return Handle(Strength.CLIENT, _SPARK_ROLE.sub(r"\1", group), account)
    return Handle(Strength.GROUP, group)


def _whole(account: str, actor: Actor, client: Client, groups: set[str]) -> Party:
    kind, name = client
    if kind is Kind.JAVA_CONSUMER:
        groups = {name}
    elif kind is Kind.STREAMS and name.endswith("-*"):
        groups = groups or {name.removesuffix("-*")}
    handles = set()
    # Someone who looks into a group with a console tool does not become part of its application.
    if kind is not Kind.CONSOLE:
        handles = {group_handle(group, account) for group in groups if not group_proves_nothing(group)}
    if kind in _STRENGTHS:
        handles.add(Handle(_STRENGTHS[kind], name))
    elif kind is Kind.CHOSEN and not any(name.startswith(f"consumer-{group}-") for group in groups):
        handles.add(Handle(Strength.CLIENT, without_role(name), account))
    elif kind is Kind.JAVA_CONSUMER:
        handles.add(group_handle(name, account))
    elif kind is not Kind.CHOSEN or not handles:
        handles.add(Handle(Strength.CLIENT, name, account))
    return Party({kind}, handles, list(actor.activities), set(groups), {actor.stem})


def _crowd(account: str, actor: Actor, groups: set[str]) -> Iterator[Party]:
    """A piece for each group, one for the other reads, and one for the writes."""
    groups = {group for group in groups if not group_proves_nothing(group)}
    label = actor.stem.replace("-#", "").replace("*", "random id") or "no client id"

    def piece(handle: Handle) -> Party:
        return Party({Kind.ANONYMOUS}, {handle}, stems={actor.stem})

    members = {group: piece(group_handle(group, account)) for group in sorted(groups)}
    readers = piece(Handle(Strength.CROWD, f"{label} (readers)", account))
    writers = piece(Handle(Strength.CROWD, f"{label} (writers)", account))
    others = piece(Handle(Strength.CROWD, label, account))
    fetches = []
    for fact in actor.activities:
        key = fact.key
        if key.action in GROUP_ACTIONS and key.resource in members:
            members[key.resource].activities.append(fact)
        elif key.action is Action.READ and key.granted:
            fetches.append(fact)
        elif key.action is Action.POSITION and key.group in members:
            members[key.group].activities.append(fact)
        else:
            side = writers if key.action in (Action.WRITE, Action.TRANSACT) else others
            (readers if key.action in (Action.READ, Action.LEAVE) else side).activities.append(fact)
    readers.activities += _share_out(actor, fetches, members) if members else fetches
    for group, member in members.items():
        member.groups.add(group)
    yield from members.values()
    yield from (rest for rest in (readers, writers, others) if rest.activities)


def _share_out(actor: Actor, fetches: list[Activity], members: dict[str, Party]) -> list[Activity]:
    """Give each group the fetches that only it explains, and return the rest."""
    pairs = pair(actor, set(members))
    rest = []
    anyones: list[Activity] = []
    others: list[Activity] = []
    for fetch in fetches:
        topic = fetch.key.resource
        owners = {fetch.key.group: []} if fetch.key.group in members else pairs.certain.get(topic, {})
        if len(owners) == 1 and _lived_through(member := members[next(iter(owners))], fetch):
            member.activities.append(fetch)
        else:
            rest.append(fetch)
            for group, commits in owners.items():
                members[group].commits += commits
        if topic in pairs.unsettled:
            anyones.append(fetch)
            continue
        others.append(fetch)
        for group in pairs.possible.get(topic, ()):
            members[group].may_read.append(fetch)
    for group, member in members.items():
        member.may_read_any += filter(None, (anyones, others if group in pairs.unpaired else []))
    return rest


def _lived_through(member: Party, fetch: Activity) -> bool:
    histories = [fact.history for fact in member.activities if fact.key.action in GROUP_ACTIONS] or [fetch.history]
    started, ended = min(history.first for history in histories), max(history.last for history in histories)
    slack = _FETCH_OUTLASTS_GROUP_BY
    return started - slack <= fetch.history.first and fetch.history.last <= ended + slack


def _by_convention(convention: Convention | None, actor: Actor) -> str | None:
    if convention is None:
        return None
    for client_id in sorted({client_id for fact in actor.activities for client_id, _ in fact.instances}):
        found = re.fullmatch(convention.pattern, client_id)
        if found and convention.group <= found.re.groups:
            return found[convention.group]
    return None
