"""ACLs as `permitted` edges. One wildcard makes thousands, so they are added only to a graph that asks for them."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import FactSet, Statement
from kafka_lineage.graph.model import Declared, LineageGraph, Node
from kafka_lineage.graph.processes import identity_id
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey
from kafka_lineage.identity.principals import account_of, short_name
from kafka_lineage.sources.admin.statements import ACLS, Acl, cluster_of

_name = attrgetter("name")


class StoredAcl(NamedTuple):
    """An ACL, and the period in which it was listed."""

    cluster: str
    acl: Acl
    since: int
    until: int
    statement: Statement[Acl]


def stored_acls(facts: FactSet) -> list[StoredAcl]:
    found = [
        StoredAcl(cluster_of(statement.key.source), acl, since, until, statement)
        for statement in ACLS.all(facts)
        for since, until, acl in statement.periods()
    ]
    return sorted(found, key=lambda stored: stored[:4])


def add_permissions(graph: LineageGraph) -> None:
    acls = [
        # Those from files name no cluster.
        stored if stored.cluster else stored._replace(cluster=graph.clusters.resolve(""))
        for stored in stored_acls(graph.facts)
        if stored.acl.resource_type == "TOPIC"
    ]
    denials: dict[str, list[StoredAcl]] = {}
    for stored in acls:
        if stored.acl.permission == "DENY" and stored.acl.host == "*":
            denials.setdefault(stored.acl.principal, []).append(stored)
    topics = sorted((node for node in graph.nodes if node.type == "topic"), key=_name)
    for grant in acls:
        acl = grant.acl
        if acl.permission != "ALLOW" or acl.operation not in ("READ", "WRITE", "ALL"):
            continue
        if acl.pattern_type == "LITERAL" and acl.resource != "*":
            covered = [graph.data_node(Ref("topic", grant.cluster, acl.resource))]
        else:
            prefix = acl.resource if acl.pattern_type == "PREFIXED" else ""
            start, end = (bisect_left(topics, bound, key=_name) for bound in (prefix, f"{prefix}\U0010ffff"))
            covered = [topic for topic in topics[start:end] if topic.namespace == grant.cluster]
        against = [denial for who in {acl.principal, "User:*"} for denial in denials.get(who, ())]
        holder = _holder(graph, grant.cluster, acl.principal)
        for topic in covered:
            for operation in ("READ", "WRITE") if acl.operation == "ALL" else (acl.operation,):
                if periods := tuple(_undenied(grant, operation, topic.name, against)):
                    graph.flow(holder, topic, operation == "WRITE").permitted += periods


def _undenied(grant: StoredAcl, operation: str, topic: str, denials: list[StoredAcl]) -> Iterator[Declared]:
    start = grant.since
    applying = [
        denial
        for denial in denials
        if denial.cluster == grant.cluster and denial.acl.operation in (operation, "ALL") and denial.acl.covers(topic)
    ]
    for denial in sorted(applying, key=lambda stored: stored.since):
        if start < (end := min(denial.since, grant.until)):
            yield Declared(start, end)
        start = max(start, denial.until)
    if start < grant.until:
        yield Declared(start, grant.until)


def _holder(graph: LineageGraph, cluster: str, principal: str) -> Node:
    """The principal's one application, or else a node for the principal itself."""
    identity_key = IdentityKey(EvidenceRank.PRINCIPAL, short_name(principal), account_of(principal))
    node_id = identity_id(cluster, identity_key)
    if node_id not in graph.by_id:
        application = Application(
            set(), {identity_key}, why={f"It stands for whoever holds {principal}, and is known only from ACLs."}
        )
        graph.add(
            Node(
                node_id,
                "application",
                "anyone" if identity_key.name == "*" else identity_key.name,
                cluster,
                application=application,
            )
        )
    return graph.by_id[node_id]
