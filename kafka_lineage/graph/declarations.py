"""Runs the interpreters, and gathers what they find."""

from collections.abc import Collection, Sequence

from kafka_lineage.definitions import Alias, Anchor, Definition, Description, Field, NodeType, Notice, Ref
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import group_stem, proves_nothing
from kafka_lineage.graph.groups import ListedGroup
from kafka_lineage.graph.model import Estate
from kafka_lineage.identity.application import Party, Strength
from kafka_lineage.identity.clients import Kind, without_counters, without_role
from kafka_lineage.sources.registry import INTERPRETERS
from kafka_lineage.times import NEVER


def anchors_of(party: Party) -> set[Anchor]:
    """The names by which a definition may claim it."""
    if party.kinds == {Kind.CONSOLE}:
        return set()
    anchors = {Anchor("group", group) for group in party.groups}
    for handle in party.handles:
        if handle.strength in (Strength.CONNECTOR, Strength.MIRROR):
            anchors.add(Anchor("connector", handle.name.rpartition("|")[2]))
    if Kind.ANONYMOUS not in party.kinds or not party.is_crowd:
        names = {stem for stem in party.stems if not proves_nothing(stem)}
        names |= {fact.key.resource for fact in party.activities if fact.key.action is Action.TRANSACT}
        names |= {handle.name for handle in party.handles if handle.strength is Strength.CLIENT}
        names |= {without_role(name) for name in names}
        anchors |= {Anchor("client", spelling) for name in names for spelling in (name, without_counters(name))}
    return anchors


class Declarations:
    """Is the interpreters' `Surroundings`."""

    def __init__(
        self, estate: Estate, parties: dict[str, list[Party]], groups: dict[str, dict[str, ListedGroup]]
    ) -> None:
        self.config = estate.config
        self.all_definitions: list[Definition] = []
        self.descriptions: list[Description] = []
        self.aliases: list[Alias] = []
        self._estate = estate
        self._parties = parties
        self._groups = groups
        self._claimable: dict[str, dict[Anchor, list[Party]]] = {}
        self._fields: dict[Ref, list[Description]] = {}
        self._topics: dict[str, set[str]] = {}
        for fact in estate.facts.activities(Action.READ, Action.WRITE, Action.CREATE):
            if fact.key.granted and not estate.is_refused_creation(fact):
                self._topics.setdefault(estate.clusters.of_audit(fact.key.cluster), set()).add(fact.key.resource)
        for interpret in INTERPRETERS:
            # Listed first, as an interpreter may be reading what is added to here.
            for finding in list(interpret(estate.facts, self)):
                self._add(finding)

    def _add(self, finding: Definition | Description | Alias | Notice) -> None:
        match finding:
            case Definition():
                self.all_definitions.append(finding)
                for flow in (*finding.reads, *finding.writes):
                    if flow.certain and not flow.by_pattern:
                        self._add_topic(flow.ref)
            case Description():
                self.descriptions.append(finding)
                self._fields.setdefault(self._estate.settle(finding.ref), []).append(finding)
                if finding.exists:
                    self._add_topic(finding.ref)
            case Alias():
                self.aliases.append(finding)
            case Notice():
                self._estate.notices.append(finding)

    def _add_topic(self, ref: Ref) -> None:
        if ref.type == "topic":
            self._topics.setdefault(self.cluster(ref.namespace), set()).add(ref.name)

    def claimed(self, cluster: str, anchor: Anchor) -> list[Party]:
        if cluster not in self._claimable:
            index = self._claimable[cluster] = {}
            for party in self._parties.get(cluster, ()):
                for own in anchors_of(party):
                    index.setdefault(own, []).append(party)
        if anchor.kind != "connector":
            anchor = anchor._replace(name=group_stem(anchor.name))
        return self._claimable[cluster].get(anchor, [])

    def cluster(self, namespace: str) -> str:
        return self._estate.clusters.resolve(namespace)

    def topics(self, cluster: str) -> Collection[str]:
        return self._topics.get(self.cluster(cluster), set())

    def observed(self, cluster: str, anchor: Anchor) -> tuple[Collection[str], Collection[str]]:
        cluster = self.cluster(cluster)
        reads: set[str] = set()
        writes: set[str] = set()
        for party in self.claimed(cluster, anchor):
            reads |= party.topics(Action.READ)
            writes |= party.topics(Action.WRITE)
            for name in party.groups & self._groups.get(cluster, {}).keys():
                reads.update(advance.key.resource for advance in self._groups[cluster][name].advances)
        return reads, writes

    def definitions(self, type: NodeType) -> Sequence[Definition]:
        return [definition for definition in self.all_definitions if definition.type == type]

    def fields(self, ref: Ref) -> tuple[Field, ...]:
        return fields_in([d for d in self._fields.get(self._estate.settle(ref), ()) if d.until == NEVER])


def fields_in(descriptions: list[Description]) -> tuple[Field, ...]:
    """Each field once, in its first spelling, as ksqlDB gives in upper case what a schema gives in lower."""
    found: dict[str, Field] = {}
    for field in (field for description in descriptions for field in description.fields):
        known = found.setdefault(field.name.casefold(), field)
        if field.tags:
            found[field.name.casefold()] = Field(known.name, known.type, tuple(sorted({*known.tags, *field.tags})))
    return tuple(found.values())
