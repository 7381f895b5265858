"""The stored ACLs, and what they allow."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import FactSet, Statement
from kafka_lineage.graph.ids import identity_id
from kafka_lineage.graph.model import Declared, LineageGraph, Node, make_id
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey
from kafka_lineage.identity.principals import account_of, short_name
from kafka_lineage.sources.admin.statements import ACLS, Acl, cluster_of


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


class Grant(NamedTuple):
    """An ACL that allows reading or writing topics. Its nodes stand in where the graph has none with their ids."""

    stored: StoredAcl
    holder: Node
    topic: Node | None
    """None for a prefix or a wildcard."""
    prefix: str
    period: tuple[Declared, ...]
    """In which it was listed. All the edges that no DENY touches share it."""


class Grants:
    """The ACLs on topics, by who holds them and by what they cover. It depends on no other facts."""

    def __init__(self, graph: LineageGraph) -> None:
        self.by_holder: dict[Node, list[Grant]] = {}
        self._nodes: dict[str, Node] = {}
        self._literal: dict[tuple[str, str], list[Grant]] = {}
        self._prefixed: dict[tuple[str, str], list[Grant]] = {}
        self._denials: dict[str, list[StoredAcl]] = {}
        holder_of = cache(self._holder)
        for stored in stored_acls(graph.facts):
            acl = stored.acl
            if acl.resource_type != "TOPIC":
                continue
            # Those from files name no cluster.
            stored = stored if stored.cluster else stored._replace(cluster=graph.clusters.resolve(""))
            if acl.permission == "DENY" and acl.host == "*":
                self._denials.setdefault(acl.principal, []).append(stored)
            if acl.permission != "ALLOW" or acl.operation not in ("READ", "WRITE", "ALL"):
                continue
            holder = holder_of(stored.cluster, acl.principal)
            period = (Declared(stored.since, stored.until),) if stored.since < stored.until else ()
            if acl.pattern_type == "LITERAL" and acl.resource != "*":
                ref = graph.settle(Ref("topic", stored.cluster, acl.resource))
                topic = Node(make_id(*ref), "topic", ref.name, ref.namespace)
                grant = Grant(stored, holder, self._nodes.setdefault(topic.id, topic), "", period)
                self._literal.setdefault((ref.namespace, ref.name), []).append(grant)
            else:
                grant = Grant(stored, holder, None, acl.resource if acl.pattern_type == "PREFIXED" else "", period)
                self._prefixed.setdefault((stored.cluster, grant.prefix), []).append(grant)
            self.by_holder.setdefault(holder, []).append(grant)
        self._lengths = sorted({len(prefix) for _, prefix in self._prefixed})

    @property
    def nodes(self) -> Collection[Node]:
        return self._nodes.values()

    def on(self, topic: Node, is_known: bool) -> Iterator[Grant]:
        """A prefix or wildcard covers only topics that more than an ACL has shown."""
        yield from self._literal.get((topic.namespace, topic.name), ())
        for length in self._lengths if is_known else ():
            if length <= len(topic.name):
                yield from self._prefixed.get((topic.namespace, topic.name[:length]), ())

    def periods(self, grant: Grant, operation: str, topic: str) -> tuple[Declared, ...]:
        """In which it allows the operation, and no DENY cancels that."""
        acl = grant.stored.acl
        if acl.operation not in (operation, "ALL"):
            return ()
        if acl.principal not in self._denials and "User:*" not in self._denials:
            return grant.period
        against = [denial for who in {acl.principal, "User:*"} for denial in self._denials.get(who, ())]
        return tuple(_undenied(grant.stored, operation, topic, against))

    def _holder(self, cluster: str, principal: str) -> Node:
        identity_key = IdentityKey(EvidenceRank.PRINCIPAL, short_name(principal), account_of(principal))
        why = f"It stands for whoever holds {principal}, and is known only from ACLs."
        application = Application(set(), {identity_key}, why={why}, principals={identity_key.account})
        name = "anyone" if identity_key.name == "*" else identity_key.name
        node = Node(identity_id(cluster, identity_key), "application", name, cluster, application=application)
        return self._nodes.setdefault(node.id, node)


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
