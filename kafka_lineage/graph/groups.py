"""The consumer groups that the admin API lists, as applications that join those of the audit log."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, FactKey, FactSet, StatementKey
from kafka_lineage.facts.client_ids import group_proves_nothing, normalise_group
from kafka_lineage.graph.model import Declared
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey
from kafka_lineage.identity.clients import ClientKind, recognise
from kafka_lineage.sources.admin.statements import GROUPS, MOVED, cluster_of


@dataclass(slots=True)
class ListedGroup:
    """A consumer group as the admin API lists it."""

    ids: set[str] = field(default_factory=set)
    normalised_ids: set[str] = field(default_factory=set)
    streams: bool = False
    topics: list[tuple[str, Declared]] = field(default_factory=list)
    advances: list[Activity] = field(default_factory=list)

    def application(self, name: str) -> Application:
        clients = [recognise(normalised_id) for normalised_id in sorted(self.normalised_ids)]
        kinds: set[ClientKind] = {client.kind for client in clients if client.kind is not ClientKind.CONSOLE} or {
            ClientKind.ANONYMOUS
        }
        identity_keys = {IdentityKey(EvidenceRank.GROUP, name)}
        identity_keys |= {
            IdentityKey(EvidenceRank.CONNECTOR, client.name)
            for client in clients
            if client.kind is ClientKind.CONNECTOR
        }
        return Application(
            kinds | {ClientKind.STREAMS} if self.streams else kinds,
            identity_keys,
            groups={name},
            normalised_ids=set(self.normalised_ids),
        )


def group_of(key: FactKey) -> tuple[str, str] | None:
    """The cluster and the normalised id of the group that a fact lists."""
    if isinstance(key, StatementKey) and key.aspect == GROUPS.name:
        return cluster_of(key.source), normalise_group(key.subject)
    if isinstance(key, ActivityKey) and key.action is Action.ADVANCE and key.normalised_id != MOVED:
        return key.cluster, normalise_group(key.group)
    return None


def listed_group(facts: FactSet, own: Iterable[Fact]) -> ListedGroup | None:
    """From the facts that have one `group_of`."""
    group = ListedGroup()
    for fact in sorted(own, key=lambda fact: (isinstance(fact, Activity), fact.key)):
        if isinstance(fact, Activity):
            group.ids.add(fact.key.group)
            group.advances.append(fact)
        elif statement := GROUPS.get(facts, fact.key.source, fact.key.subject):
            group.ids.add(fact.key.subject)
            for since, until, value in statement.periods():
                group.normalised_ids.update(value.client_ids)
                # The newest alone: a group that appears in the middle of a poll is listed once as of no known type.
                group.streams = value.type.lower() == "streams"
                group.topics += [(topic, Declared(since, until, lapses=True)) for topic in value.topics]
    return group if group.ids else None


def worth_listing(name: str, audited: bool) -> bool:
    """An audit log knows a generated group's clients by principal, and the listing would only double them."""
    return not (audited and (group_proves_nothing(name) or "*" in name))
