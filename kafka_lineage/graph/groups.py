"""The consumer groups that the admin API lists, as applications that join those of the audit log."""

from dataclasses import dataclass, field

from kafka_lineage.facts import Action, Activity, FactSet
from kafka_lineage.facts.client_ids import normalise_group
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


def listed_groups(facts: FactSet) -> dict[str, dict[str, ListedGroup]]:
    """By cluster, and by normalised group id."""
    found: dict[str, dict[str, ListedGroup]] = {}

    def entry(cluster: str, group_id: str) -> ListedGroup:
        group = found.setdefault(cluster, {}).setdefault(normalise_group(group_id), ListedGroup())
        group.ids.add(group_id)
        return group

    for statement in GROUPS.all(facts):
        group = entry(cluster_of(statement.key.source), statement.key.subject)
        for since, until, value in statement.periods():
            group.normalised_ids.update(value.client_ids)
            # The newest alone: a group that appears in the middle of a poll is listed once as of no known type.
            group.streams = value.type.lower() == "streams"
            group.topics += [(topic, Declared(since, until, lapses=True)) for topic in value.topics]
    for advance in facts.activities(Action.ADVANCE):
        if advance.key.normalised_id != MOVED:
            entry(advance.key.cluster, advance.key.group).advances.append(advance)
    return found
