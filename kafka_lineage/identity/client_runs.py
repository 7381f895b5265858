"""The short-lived client ids and groups of one principal, gathered into runs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from networkx.utils import UnionFind

from kafka_lineage.config import ApplicationRule, matches
from kafka_lineage.facts import Action, Activity, ActivityKey, Fact
from kafka_lineage.facts.client_ids import group_proves_nothing
from kafka_lineage.identity.candidates import group_identity
from kafka_lineage.identity.clients import (
    Client,
    ClientKind,
    ksql_query_in,
    numbered_instance,
    recognise_together,
    without_role,
)
from kafka_lineage.identity.series import LONGEST_LIFE, RUNS_NEEDED, Name, Run, RunAction, are_successive

CLIENT, GROUP = "client", "group"

Life = tuple[int, int]
"""The first and the last time that a name was used."""

_IN_GROUP = frozenset((Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.TXN_COMMIT))
_FLOWS = frozenset((Action.READ, Action.WRITE))
_NAMED_BY_USERS = (ClientKind.CHOSEN, ClientKind.JAVA_CONSUMER, ClientKind.STREAMS, ClientKind.FLINK)


def group_used(key: ActivityKey) -> str:
    """Empty if none. A monitor's look-ups are no use of a group."""
    return key.resource if key.action in _IN_GROUP else key.group if key.action is Action.READ else ""


def may_be_a_run(group: str, rules: Sequence[ApplicationRule]) -> bool:
    """Connect, ksqlDB and rules know their groups by name."""
    if group_proves_nothing(group) or group.startswith("connect-") or ksql_query_in(group):
        return False
    return not any(matches(rule.group, group) for rule in rules)


def names_in(key: ActivityKey) -> tuple[Name, ...]:
    client, group = (CLIENT, key.normalised_id), group_used(key)
    return (client, (GROUP, group)) if group else (client,)


def keys_naming(keys: Iterable[ActivityKey], names: Collection[Name]) -> list[ActivityKey]:
    """Those that hold one of the names, and perhaps a few more. Under a shared principal they are few of many."""
    clients, groups = ({name for kind, name in names if kind == wanted} for wanted in (CLIENT, GROUP))
    return [key for key in keys if key.normalised_id in clients or key.resource in groups or key.group in groups]


def is_short_life(life: Life) -> bool:
    return life[1] - life[0] <= LONGEST_LIFE


def client_runs(
    keys: Collection[ActivityKey],
    get: Callable[[ActivityKey], Fact | None],
    lives: dict[Name, Life],
    rules: Sequence[ApplicationRule],
    is_shared: Callable[[str], bool],
) -> list[Run]:
    """`is_shared` says whether another principal uses a group too, which only its own name can tell."""
    short_lived = {name for name, life in lives.items() if is_short_life(life)}
    if len(short_lived) < RUNS_NEEDED or not are_successive(lives[name] for name in short_lived):
        return []
    clients = recognise_together(sorted(name for kind, name in lives if kind == CLIENT))
    short_lived -= {(CLIENT, name) for kind, name in short_lived if kind == CLIENT and not _is_users_own(clients[name])}
    short_lived -= {
        (k, name) for k, name in short_lived if k == GROUP and (is_shared(name) or not may_be_a_run(name, rules))
    }
    keys = keys_naming(keys, short_lived)
    if patterns := [rule.client_id for rule in rules if rule.client_id]:
        for fact in (fact for fact in map(get, keys) if isinstance(fact, Activity)):
            ids = {fact.key.normalised_id, *(client_id for client_id, _ in fact.instances)}
            if any(matches(each, *ids) for each in patterns):
                short_lived.discard((CLIENT, fact.key.normalised_id))

    together: UnionFind[Name] = UnionFind(short_lived)
    for name in lives:
        together.union(name, *(("stem", stem) for stem in _stems(name, clients)))
    actions: dict[Name, set[RunAction]] = {name: set() for name in short_lived}
    for key in keys:
        for action in _actions(key, short_lived):
            actions[action[0]].add(action)
            if action[2]:
                together.union(action[0], action[2])
    runs = []
    for linked in together.to_sets():
        names = sorted(name for name in linked if name in lives)
        # One name that must stay as it is keeps those that it joins as they are.
        if short_lived.issuperset(names):
            first, last = min(lives[name][0] for name in names), max(lives[name][1] for name in names)
            if last - first <= LONGEST_LIFE:
                runs.append(Run(tuple(names), frozenset().union(*(actions[name] for name in names)), first, last))
    return runs


def _is_users_own(client: Client) -> bool:
    return client.kind in _NAMED_BY_USERS and not ksql_query_in(client.name)


def _stems(name: Name, clients: dict[str, Client]) -> set[str]:
    """The names by which it would be joined to others."""
    client = clients[name[1]] if name[0] == CLIENT else Client(ClientKind.JAVA_CONSUMER, name[1])
    if client.kind is ClientKind.JAVA_CONSUMER:
        return {group_identity(client.name, "").name}
    if client.kind is ClientKind.CHOSEN:
        return {without_role(client.name), numbered_instance(client.name) or client.name}
    return {client.name, client.name.removesuffix("-*")} if client.kind in _NAMED_BY_USERS else set()


def _actions(key: ActivityKey, short_lived: set[Name]) -> Iterator[RunAction]:
    client, group = (CLIENT, key.normalised_id), (GROUP, group_used(key))
    if client in short_lived and key.action in _FLOWS:
        yield client, (key.action, key.resource, key.granted), None
    if group[1]:
        if client in short_lived:
            yield (client, "in", group) if group in short_lived else (client, ("in", group[1]), None)
        elif group in short_lived:
            yield group, ("of", key.normalised_id), None
    if key.action in (Action.READ, Action.POSITION) and (GROUP, key.group) in short_lived:
        yield (GROUP, key.group), ("reads", key.resource), None
