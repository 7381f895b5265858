"""Runs the interpreters, and gathers what they find."""

from collections.abc import Callable, Collection, Sequence

from kafka_lineage.definitions import Alias, Claim, Definition, Description, Field, NodeType, Notice, Ref
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import normalise_group, proves_nothing
from kafka_lineage.graph.forgotten import ForgottenFindings
from kafka_lineage.graph.groups import ListedGroup
from kafka_lineage.graph.model import LineageGraph
from kafka_lineage.identity.application import Application, EvidenceRank
from kafka_lineage.identity.clients import ClientKind, without_counters, without_role
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.sources.registry import INTERPRETERS
from kafka_lineage.times import NEVER


def claims_on(application: Application) -> set[Claim]:
    """The names by which a definition may claim it."""
    if application.kinds == {ClientKind.CONSOLE}:
        return set()
    claims = {Claim("group", group) for group in application.groups}
    for identity_key in application.identity_keys:
        if identity_key.rank in (EvidenceRank.CONNECTOR, EvidenceRank.MIRROR):
            claims.add(Claim("connector", identity_key.name.rpartition("|")[2]))
    if ClientKind.ANONYMOUS not in application.kinds or not application.is_unattributed:
        names = {normalised_id for normalised_id in application.normalised_ids if not proves_nothing(normalised_id)}
        names |= {fact.key.resource for fact in application.activities if fact.key.action is Action.TRANSACT}
        names |= {
            identity_key.name for identity_key in application.identity_keys if identity_key.rank is EvidenceRank.CLIENT
        }
        names |= {without_role(name) for name in names}
        claims |= {Claim("client", spelling) for name in names for spelling in (name, without_counters(name))}
    return claims


class Declarations:
    """What the interpreters have found so far. It is also their `GraphContext`."""

    def __init__(
        self, graph: LineageGraph, applications: dict[str, list[Application]], groups: dict[str, dict[str, ListedGroup]]
    ) -> None:
        self.config = graph.config
        self.all_definitions: list[Definition] = []
        self.descriptions: list[Description] = []
        self.aliases: list[Alias] = []
        self._graph = graph
        self._applications = applications
        self._groups = groups
        self._claimable: dict[str, dict[Claim, list[Application]]] = {}
        self._fields: dict[Ref, list[Description]] = {}
        self._topics: dict[str, set[str]] = {}
        for fact in graph.shown.activities(Action.READ, Action.WRITE, Action.CREATE):
            if fact.key.granted and not graph.is_refused_creation(fact):
                self._topics.setdefault(graph.clusters.of_audit(fact.key.cluster), set()).add(fact.key.resource)
        self._new_topics: list[tuple[str, str]] = []
        """Each a cluster and a name, in the order that interpreters first gave them."""
        forgotten = ForgottenFindings(graph.shown, graph.settle)
        runs = []
        for interpret in INTERPRETERS:
            first = len(self.all_definitions)
            # Listed first, as an interpreter may be reading what is added to here.
            for finding in list(forgotten.remaining(interpret(graph.shown, self))):
                self._add(finding)
            runs.append((interpret, slice(first, len(self.all_definitions)), len(self._new_topics)))
        for interpret, own, known in reversed(runs):
            if _predicts_any(self.all_definitions[own], self._new_topics[known:], self.cluster):
                findings = forgotten.remaining(interpret(graph.shown, self))
                self.all_definitions[own] = [f for f in findings if isinstance(f, Definition)]
        self.descriptions += forgotten.notes()

    def _add(self, finding: Definition | Description | Alias | Notice) -> None:
        match finding:
            case Definition():
                self.all_definitions.append(finding)
                for flow in (*finding.reads, *finding.writes):
                    if flow.certain and not flow.by_pattern:
                        self._add_topic(flow.ref)
            case Description():
                self.descriptions.append(finding)
                self._fields.setdefault(self._key(finding.ref), []).append(finding)
                if finding.exists:
                    self._add_topic(finding.ref)
            case Alias():
                self.aliases.append(finding)
            case Notice():
                self._graph.notices.append(finding)

    def _key(self, ref: Ref) -> Ref:
        return key_of(self._graph.settle(ref))

    def _add_topic(self, ref: Ref) -> None:
        if ref.type == "topic":
            cluster = self.cluster(ref.namespace)
            if ref.name not in (topics := self._topics.setdefault(cluster, set())):
                topics.add(ref.name)
                self._new_topics.append((cluster, ref.name))

    def claimed(self, cluster: str, claim: Claim) -> list[Application]:
        if cluster not in self._claimable:
            index = self._claimable[cluster] = {}
            for application in self._applications.get(cluster, ()):
                for own in claims_on(application):
                    index.setdefault(own, []).append(application)
        if claim.kind != "connector":
            claim = claim._replace(name=normalise_group(claim.name))
        return self._claimable[cluster].get(claim, [])

    def cluster(self, namespace: str) -> str:
        return self._graph.clusters.resolve(namespace)

    def topics(self, cluster: str) -> Collection[str]:
        return self._topics.get(self.cluster(cluster), set())

    def observed(self, cluster: str, claim: Claim) -> tuple[Collection[str], Collection[str]]:
        cluster = self.cluster(cluster)
        reads: set[str] = set()
        writes: set[str] = set()
        for application in self.claimed(cluster, claim):
            reads |= application.topics(Action.READ)
            writes |= application.topics(Action.WRITE)
            for name in application.groups & self._groups.get(cluster, {}).keys():
                reads.update(advance.key.resource for advance in self._groups[cluster][name].advances)
        return reads, writes

    def definitions(self, type: NodeType) -> Sequence[Definition]:
        return [definition for definition in self.all_definitions if definition.type == type]

    def fields(self, ref: Ref) -> tuple[Field, ...]:
        return fields_in([d for d in self._fields.get(self._key(ref), ()) if d.until == NEVER])


def _predicts_any(definitions: list[Definition], topics: list[tuple[str, str]], resolve: Callable[[str], str]) -> bool:
    starts = {
        (resolve(p.cluster), p.start) for definition in definitions for p in definition.predictions if not p.shape
    }
    return bool(starts) and any(
        (cluster, name[:length]) in starts for cluster, name in topics for length in range(len(name) + 1)
    )


def fields_in(descriptions: list[Description]) -> tuple[Field, ...]:
    """Each field once, in its first spelling, as ksqlDB gives in upper case what a schema gives in lower."""
    found: dict[str, Field] = {}
    for field in (field for description in descriptions for field in description.fields):
        known = found.setdefault(field.name.casefold(), field)
        if field.tags:
            found[field.name.casefold()] = Field(known.name, known.type, tuple(sorted({*known.tags, *field.tags})))
    return tuple(found.values())
