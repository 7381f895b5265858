"""Makes candidate applications: one for each client, or several where strangers may share its client id."""

import re
from collections.abc import Collection, Iterator, Set
from itertools import groupby
from operator import attrgetter

from kafka_lineage.config import Convention, GraphSettings
from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.client_ids import group_proves_nothing
from kafka_lineage.facts.name_templates import SERIES_MARK
from kafka_lineage.identity.addresses import all_addresses, are_apart, newest_addresses
from kafka_lineage.identity.application import Application, EvidenceRank, Fetches, IdentityKey
from kafka_lineage.identity.clients import (
    Client,
    ClientKind,
    is_stock_name,
    names_a_channel,
    recognise_together,
    runtime_of,
    without_role,
)
from kafka_lineage.identity.observed import GROUP_ACTIONS, ObservedClient
from kafka_lineage.identity.pairing import pair
from kafka_lineage.identity.principals import named_after, words
from kafka_lineage.setting_patterns import setting_pattern
from kafka_lineage.times import MINUTE

_FETCH_OUTLASTS_GROUP_BY = 10 * MINUTE
_SPARK_ROLE = re.compile(rf"(.+\*-(?:-?\d+|{SERIES_MARK}(?:\(\d+\))?))-(?:executor|driver-#)$")
_RANKS = {ClientKind.CONNECTOR: EvidenceRank.CONNECTOR, ClientKind.MIRROR: EvidenceRank.MIRROR}
_MANY_CLIENTS = 4
"""A principal with fewer is quickly identified again, and is not worth the memory of keeping its candidates."""
_MIXED = "Its runs may be of several jobs: they share a client id, and the log does not say which run read which topic."


def candidates_of(
    account: str, observed_clients: dict[str, ObservedClient], graph_settings: GraphSettings
) -> list[Application]:
    """In an order that does not depend on the order of the facts."""
    clients = recognise_together(sorted(observed_clients))
    all_mixed = {group for observed in observed_clients.values() for group in observed.mixed_groups}
    # One Streams application has one group, so a client id that shows several has been copied between applications.
    copied = {
        client
        for normalised_id, client in clients.items()
        if client.kind is ClientKind.STREAMS and _are_several(observed_clients[normalised_id].groups, all_mixed)
    }
    candidates: list[Application] = []
    for normalised_id, client in clients.items():
        observed = observed_clients[normalised_id]
        mixed = all_mixed.intersection(observed.groups)
        given = (client, client in copied, mixed)
        if observed.candidates and observed.candidates[0] == given:
            candidates += observed.candidates[1]
            continue
        own = _of_client(account, observed, client, copied, mixed, graph_settings)
        for candidate in own:
            candidate.sum_up()
        # `_assign_fetches` has then read times and commit samples.
        observed.rests_on_times = any(ClientKind.ANONYMOUS in each.kinds and each.groups for each in own)
        observed.candidates = (given, own) if len(clients) >= _MANY_CLIENTS else None
        candidates += own
    return candidates


def _of_client(
    account: str,
    observed: ObservedClient,
    client: Client,
    copied: set[Client],
    mixed: Set[str],
    graph_settings: GraphSettings,
) -> list[Application]:
    normalised_id, groups = observed.normalised_id, set(observed.groups)
    if client.kind is ClientKind.JAVA_CONSUMER and groups - {client.name}:
        client = Client(ClientKind.ANONYMOUS if _are_several(groups, mixed) else ClientKind.CHOSEN, normalised_id)
    elif client.kind is ClientKind.CHOSEN and _are_several(groups, mixed) and is_stock_name(normalised_id):
        client = Client(ClientKind.ANONYMOUS, normalised_id)
    if connector := _by_convention(graph_settings.connect_naming, observed):
        client = Client(ClientKind.CONNECTOR, connector)
    if client.kind is ClientKind.CHOSEN and _is_used_by_strangers(account, observed, groups, mixed):
        parts = list(_split_unattributed(account, observed, groups, mixed, by_address=True))
        parts[0].former_keys.add(IdentityKey(EvidenceRank.CLIENT, without_role(normalised_id), account))
        return parts
    if client.kind is ClientKind.ANONYMOUS or client in copied:
        return list(_split_unattributed(account, observed, groups, mixed))
    candidate = _whole(account, observed, client, groups)
    if query := _by_convention(graph_settings.ksqldb_naming, observed):
        candidate.identity_keys.add(IdentityKey(EvidenceRank.QUERY, query))
    return [candidate]


def _are_several(groups: Collection[str], mixed: Set[str]) -> bool:
    """A series that may hold several jobs counts as their groups would."""
    return len(groups) > 1 or not mixed.isdisjoint(groups)


def _is_used_by_strangers(account: str, observed: ObservedClient, groups: set[str], mixed: Set[str]) -> bool:
    """A framework's default id looks chosen, until it turns up in unrelated groups or on unrelated hosts."""
    normalised_id = observed.normalised_id
    reads, writes = observed.granted(Action.READ), observed.granted(Action.WRITE)
    if not (_are_several(groups, mixed) or (reads and writes)):
        return False
    name = words(without_role(normalised_id).partition("@")[0])
    if name == named_after(account)[0] or (groups and all(words(group)[: len(name)] == name for group in groups)):
        return False
    named = {group for group in groups if not group_proves_nothing(group)}
    if _are_several(named, mixed) and (runtime_of(normalised_id) or names_a_channel(normalised_id)):
        return True
    members: dict[str, set[str]] = {group: set() for group in named}
    for fact in observed.granted(*GROUP_ACTIONS):
        members.get(fact.key.resource, set()).update(newest_addresses([fact]))
    return (
        are_apart(members.values())
        or any(len(members.get(group, ())) > 1 for group in mixed)
        or are_apart([all_addresses(reads), all_addresses(writes)])
    )


def group_identity(group: str, account: str) -> IdentityKey:
    """A generated group name is shared by strangers, and one with a random part may be."""
    if group_proves_nothing(group):
        return IdentityKey(EvidenceRank.UNATTRIBUTED, group, account)
    if "*" in group or SERIES_MARK in group:
        return IdentityKey(EvidenceRank.CLIENT, _SPARK_ROLE.sub(r"\1", group), account)
    return IdentityKey(EvidenceRank.GROUP, group)


def _whole(account: str, observed: ObservedClient, client: Client, groups: set[str]) -> Application:
    kind, name = client
    if kind is ClientKind.JAVA_CONSUMER:
        groups = {name}
    elif kind is ClientKind.STREAMS and name.endswith("-*"):
        groups = groups or {name.removesuffix("-*")}
    identity_keys = set()
    # Someone who looks into a group with a console tool does not become part of its application.
    if kind is not ClientKind.CONSOLE:
        identity_keys = {group_identity(group, account) for group in groups if not group_proves_nothing(group)}
    if kind in _RANKS:
        identity_keys.add(IdentityKey(_RANKS[kind], name))
    elif kind is ClientKind.CHOSEN and not any(name.startswith(f"consumer-{group}-") for group in groups):
        identity_keys.add(IdentityKey(EvidenceRank.CLIENT, without_role(name), account))
    elif kind is ClientKind.JAVA_CONSUMER:
        identity_keys.add(group_identity(name, account))
    elif kind is not ClientKind.CHOSEN or not identity_keys:
        identity_keys.add(IdentityKey(EvidenceRank.CLIENT, name, account))
    return Application({kind}, identity_keys, list(observed.activities), set(groups), {observed.normalised_id})


def _split_unattributed(
    account: str, observed: ObservedClient, groups: set[str], mixed: Set[str], by_address: bool = False
) -> Iterator[Application]:
    """A candidate for each group, one for the other reads, and one for the writes."""
    groups = {group for group in groups if not group_proves_nothing(group)}
    label = observed.normalised_id.replace("-#", "").replace("*", "random id") or "no client id"

    def candidate(identity_key: IdentityKey) -> Application:
        return Application({ClientKind.ANONYMOUS}, {identity_key}, normalised_ids={observed.normalised_id})

    members = {group: candidate(group_identity(group, account)) for group in sorted(groups)}
    readers = candidate(IdentityKey(EvidenceRank.UNATTRIBUTED, f"{label} (readers)", account))
    writers = candidate(IdentityKey(EvidenceRank.UNATTRIBUTED, f"{label} (writers)", account))
    others = candidate(IdentityKey(EvidenceRank.UNATTRIBUTED, label, account))
    sides = {Action.READ: readers, Action.LEAVE: readers, Action.WRITE: writers, Action.TRANSACT: writers}
    fetches: list[Activity] = []
    for action, facts in groupby(observed.activities, attrgetter("key.action")):
        rest = sides.get(action, others)
        if action is Action.READ:
            for fact in facts:
                (fetches if fact.key.granted else rest.activities).append(fact)
        elif action is Action.POSITION or action in GROUP_ACTIONS:
            group_of = attrgetter("key.group" if action is Action.POSITION else "key.resource")
            for fact in facts:
                members.get(group_of(fact), rest).activities.append(fact)
        else:
            rest.activities += facts
    readers.activities += _assign_fetches(account, observed, fetches, members, by_address) if members else fetches
    for group, member in members.items():
        member.groups.add(group)
        if group in mixed:
            member.may_be_several = True
            member.notes.add(_MIXED)
    yield from members.values()
    yield from (rest for rest in (readers, writers, others) if rest.activities)


def _assign_fetches(
    account: str, observed: ObservedClient, fetches: list[Activity], members: dict[str, Application], by_address: bool
) -> list[Activity]:
    """Give each group the fetches that only it explains, and return the rest."""
    pairs = pair(observed, fetches, set(members))
    hosts = {group: newest_addresses(member.activities) for group, member in members.items()} if by_address else {}
    rest = []
    anyones, others = (Fetches((account, observed.normalised_id, unsettled), []) for unsettled in (True, False))
    for fetch in fetches:
        topic = fetch.key.resource
        owners = {fetch.key.group: []} if fetch.key.group in members else pairs.certain.get(topic, {})
        if hosts and not owners:
            owners = _only_group_at(all_addresses([fetch]), hosts)
        if len(owners) == 1 and _lived_through(member := members[next(iter(owners))], fetch):
            member.activities.append(fetch)
        else:
            rest.append(fetch)
            for group, commits in owners.items():
                members[group].commits += commits
        if topic in pairs.unsettled:
            anyones.activities.append(fetch)
            continue
        others.activities.append(fetch)
        for group in pairs.possible.get(topic, ()):
            members[group].may_read.append(fetch)
    for group, member in members.items():
        shared = (anyones, others) if group in pairs.unpaired else (anyones,)
        member.may_read_any += (each for each in shared if each.activities)
    return rest


def _only_group_at(addresses: set[str], hosts: dict[str, set[str]]) -> dict[str, list[Activity]]:
    there = [group for group, own in hosts.items() if own & addresses]
    return {there[0]: []} if len(there) == 1 and addresses <= hosts[there[0]] else {}


def _lived_through(member: Application, fetch: Activity) -> bool:
    histories = [fact.history for fact in member.activities if fact.key.action in GROUP_ACTIONS] or [fetch.history]
    started, ended = min(history.first for history in histories), max(history.last for history in histories)
    slack = _FETCH_OUTLASTS_GROUP_BY
    return started - slack <= fetch.history.first and fetch.history.last <= ended + slack


def _by_convention(convention: Convention | None, observed: ObservedClient) -> str | None:
    if convention is None:
        return None
    for client_id in sorted({client_id for fact in observed.activities for client_id, _ in fact.instances}):
        found = setting_pattern(convention.pattern).fullmatch(client_id)
        if found and convention.group <= found.re.groups:
            return found[convention.group]
    return None
