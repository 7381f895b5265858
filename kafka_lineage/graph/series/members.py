"""The names that may be one run's, and the facts that hold them."""

from functools import lru_cache
from typing import NamedTuple

import msgspec

from kafka_lineage.facts import Action, ActivityKey, FactKey, StatementKey
from kafka_lineage.graph.ids import identity_id, make_id
from kafka_lineage.identity.application import EvidenceRank, IdentityKey
from kafka_lineage.identity.candidates import group_identity
from kafka_lineage.identity.client_runs import CLIENT, GROUP
from kafka_lineage.identity.clients import ClientKind, recognise, without_role
from kafka_lineage.identity.observed import GROUP_ACTIONS
from kafka_lineage.sources.admin.statements import GROUPS, cluster_of
from kafka_lineage.sources.openlineage.owners import columns_subject

LISTED, JOB, DATASET = "listed", "job", "dataset"


class SeriesMember(NamedTuple):
    """A client id or group of one principal, a listed group, a job or a dataset."""

    kind: str
    place: str
    """A cluster or a namespace."""
    account: str
    name: str


@lru_cache(maxsize=2**16)
def node_id(member: SeriesMember) -> str:
    """The id that leads to its node."""
    if member.kind in (JOB, DATASET):
        return make_id(member.kind, member.place, member.name)
    client = recognise(member.name)
    if member.kind == LISTED:
        key = IdentityKey(EvidenceRank.GROUP, member.name)
    elif member.kind == GROUP or client.kind is ClientKind.JAVA_CONSUMER:
        key = group_identity(member.name if member.kind == GROUP else client.name, member.account)
    else:
        name = without_role(member.name) if client.kind is ClientKind.CHOSEN else client.name
        key = IdentityKey(EvidenceRank.CLIENT, name, member.account)
    return identity_id(member.place, key)


def listed_in(key: FactKey) -> SeriesMember | None:
    if isinstance(key, ActivityKey):
        return SeriesMember(LISTED, key.cluster, "", key.group) if key.action is Action.ADVANCE else None
    is_group = isinstance(key, StatementKey) and key.aspect == GROUPS.name
    return SeriesMember(LISTED, cluster_of(key.source), "", key.subject) if is_group else None


def with_client_names(key: ActivityKey, names: dict[tuple[str, str], str]) -> ActivityKey:
    resource, group = key.resource, key.group
    if key.action in GROUP_ACTIONS:
        resource = names.get((GROUP, resource), resource)
    elif key.action in (Action.READ, Action.POSITION):
        group = names.get((GROUP, group), group)
    client = names.get((CLIENT, key.normalised_id), key.normalised_id)
    return ActivityKey(key.cluster, key.principal, client, key.action, resource, group, key.granted)


def with_name(key: FactKey, old: str, new: str) -> FactKey:
    """The key of a listed group's or a job's fact, under another name."""
    if isinstance(key, ActivityKey):
        return key._replace(group=new) if key.action is Action.ADVANCE else key._replace(normalised_id=new)
    if key[2] == "ol-job" and (columns := columns_subject(key.subject)):
        return key._replace(subject=f"columns {msgspec.json.encode([new, *columns[1:]]).decode()}")
    return key._replace(subject=key.subject.removesuffix(old) + new)
