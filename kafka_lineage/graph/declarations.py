"""The steps that run the interpreters, and file what they find."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter

from kafka_lineage.definitions import (
    Alias,
    Claim,
    Definition,
    Description,
    Field,
    Finding,
    Flow,
    NodeType,
    Notice,
    Part,
    Ref,
)
from kafka_lineage.facts import Action
from kafka_lineage.graph.applications import claimed
from kafka_lineage.graph.clusters import SCHEME
from kafka_lineage.graph.inputs import Counts, WatchedFacts
from kafka_lineage.graph.tables import DefinitionKey, Origin, Tables
from kafka_lineage.graph.work import Table
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.sources.registry import SOURCES
from kafka_lineage.times import NEVER

_TopicKey = tuple[str, str]


def interpret(turn: int, tables: Tables, part: Part) -> None:
    """`turn` is the source's place in `SOURCES`."""
    source, origin = SOURCES[turn], (turn, part)
    if source.part_of and not tables.inputs.parts[turn].get(part):
        return
    context = _Context(tables, turn, turn)
    definitions: list[Definition] = []
    named: dict[Ref, None] = {}
    mentioned: dict[Ref, None] = {}
    described: Counter[Ref] = Counter()
    for finding in _findings(tables, origin, context):
        if isinstance(finding, Definition):
            definitions.append(finding)
        elif isinstance(finding, Description):
            key = key_of(tables.settle_as_listed(finding.ref))
            described[key] += 1
            row = (turn, part, described[key]), finding
            tables.descriptions.add(finding.ref, row)
            if finding.fields and finding.until == NEVER:
                tables.fields.add(key, row)
            mentioned[finding.ref] = None
            if finding.exists:
                named[finding.ref] = None
        elif isinstance(finding, Alias):
            tables.aliases.add(finding, None)
            mentioned |= {end: None for end in (finding.ref, finding.other) if end.type == "dataset"}
        elif isinstance(finding, Notice):
            tables.notices.add(None, finding)
    _mention(tables, mentioned)
    named |= {flow.ref: None for flow in _flows(definitions) if flow.certain and not flow.by_pattern}
    for topic in {(context.cluster(ref.namespace), ref.name): None for ref in named if ref.type == "topic"}:
        tables.named_topics[turn + 1].add(topic, None)
    if turn + 1 < len(SOURCES):
        for node_type in {definition.type: None for definition in definitions}:
            tables.by_type.add(node_type, (origin, tuple(d for d in definitions if d.type == node_type)))
    if any(not prediction.shape for definition in definitions for prediction in definition.predictions):
        tables.predicting.add(origin, tuple(definitions))
    elif definitions:
        _define(tables, origin, definitions)


def interpret_with_later_topics(tables: Tables, origin: Origin) -> None:
    """An interpreter runs once more if a later one names a topic that its definitions could only predict."""
    turn, _ = origin
    for definitions in tables.predicting.get(origin):
        context = _Context(tables, len(SOURCES), turn)
        predictions = (p for definition in definitions for p in definition.predictions if not p.shape)
        starts = {(context.cluster(prediction.cluster), prediction.start) for prediction in predictions}
        lengths = {len(start) for _, start in starts}
        known = _Context(tables, turn + 1, turn)
        if any(
            any((cluster, name[:length]) in starts for length in lengths) and name not in known.topics(cluster)
            for table in tables.named_topics[turn + 2 :]
            for cluster, name in table.all_keys()
        ):
            findings = _findings(tables, origin, context)
            definitions = tuple(finding for finding in findings if isinstance(finding, Definition))
        _define(tables, origin, definitions)


def note_forgotten(tables: Tables, _: None) -> None:
    for place, description in enumerate(tables.forgotten.notes()):
        tables.descriptions.add(description.ref, ((len(SOURCES), (), place), description))


def _findings(tables: Tables, origin: Origin, context: "_Context") -> Iterator[Finding]:
    return tables.forgotten.remaining(SOURCES[origin[0]].interpret(WatchedFacts(tables.inputs, *origin), context))


def _flows(definitions: Iterable[Definition]) -> Iterator[Flow]:
    """Periods of one definition often share their flows, which are then given once."""
    sides = {id(side): side for definition in definitions for side in (definition.reads, definition.writes)}
    return (flow for side in sides.values() for flow in side)


def _define(tables: Tables, origin: Origin, definitions: Sequence[Definition]) -> None:
    by_node: dict[DefinitionKey, list[Definition]] = {}
    for definition in definitions:
        by_node.setdefault((definition.type, definition.system, definition.name), []).append(definition)
    for key, own in by_node.items():
        tables.definitions.add(key, (origin, tuple(own)))
    for ref, earlier in {pair: None for definition in definitions for pair in definition.earlier_names}:
        tables.earlier_spellings.add(ref, earlier)
    _mention(tables, {flow.ref: None for flow in _flows(definitions)})


def _mention(tables: Tables, refs: Collection[Ref]) -> None:
    broker_lists: dict[str, None] = {}
    for ref in refs:
        if ref.type == "dataset":
            tables.spellings.add(key_of(ref), ref)
        elif ref.namespace.startswith(SCHEME):
            tables.topics_by_brokers.add(ref, None)
            broker_lists[ref.namespace] = None
    for namespace in broker_lists:
        tables.broker_lists.add(namespace, None)


def learn_brokers(tables: Tables, _: None) -> None:
    """Two lists of brokers may turn out to be one cluster, or no longer be."""
    tables.clusters = tables.listed_clusters.knowing(tables.broker_lists.all_keys())
    for namespace, cluster in list(tables.resolved.items()):
        if tables.clusters.resolve(namespace) != cluster:
            del tables.resolved[namespace]
            tables.resolution.send(namespace)
            tables.editor.note_renaming()


class _Topics(Collection[str]):
    """One cluster's topics. To ask for one of them does not make an interpreter depend on all."""

    def __init__(self, cluster: str, tables: Sequence[Counts[_TopicKey] | Table[_TopicKey, None]]) -> None:
        self._cluster = cluster
        self._tables = tables
        self._all: set[str] | None = None

    def __contains__(self, name: object) -> bool:
        if self._all is not None:
            return name in self._all
        for table in self._tables:
            table.watch(key := (self._cluster, str(name)))
            if key in table.rows:
                return True
        return False

    def __bool__(self) -> bool:
        one = next((name for table in self._tables for cluster, name in table.rows if cluster == self._cluster), None)
        return one in self if one is not None else bool(self._listed())

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def _listed(self) -> set[str]:
        if self._all is None:
            self._all = {name for table in self._tables for cluster, name in table.rows if cluster == self._cluster}
            for table in self._tables:
                table.watch_all()
        return self._all


class _Context:
    """An interpreter's `GraphContext`: observed traffic, and what the interpreters before `turn` found."""

    def __init__(self, tables: Tables, turn: int, owner: int) -> None:
        self.config = tables.graph.config
        self.memory = tables.memories.setdefault((owner, turn), {})
        self._tables = tables
        self._turn = turn
        self._topics: dict[str, _Topics] = {}
        self._fields: dict[Ref, tuple[Field, ...]] = {}

    def cluster(self, namespace: str) -> str:
        return self._tables.listed_clusters.resolve(namespace)

    def topics(self, cluster: str) -> Collection[str]:
        if cluster not in self._topics:
            named = self._tables.named_topics[: self._turn + 1]
            self._topics[cluster] = _Topics(self.cluster(cluster), [self._tables.inputs.used_topics, *named])
        return self._topics[cluster]

    def observed(self, cluster: str, claim: Claim) -> tuple[Collection[str], Collection[str]]:
        cluster = self.cluster(cluster)
        reads: set[str] = set()
        writes: set[str] = set()
        for _, _, application in claimed(self._tables, cluster, claim):
            reads |= application.topics(Action.READ)
            writes |= application.topics(Action.WRITE)
            for name in application.groups:
                for group in self._tables.listed_groups.get((cluster, name)):
                    reads.update(advance.key.resource for advance in group.advances)
        return reads, writes

    def definitions(self, type: NodeType) -> Sequence[Definition]:
        rows = sorted(self._tables.by_type.get(type), key=itemgetter(0))
        return [definition for (turn, _), found in rows if turn < self._turn for definition in found]

    def fields(self, ref: Ref) -> tuple[Field, ...]:
        if ref not in self._fields:
            rows = sorted(self._tables.fields.get(key_of(self._tables.settle_as_listed(ref))), key=itemgetter(0))
            self._fields[ref] = fields_in([description for order, description in rows if order[0] < self._turn])
        return self._fields[ref]


def fields_in(descriptions: list[Description]) -> tuple[Field, ...]:
    """Each field once, in its first spelling, as ksqlDB gives in upper case what a schema gives in lower."""
    found: dict[str, Field] = {}
    for field in (field for description in descriptions for field in description.fields):
        known = found.setdefault(field.name.casefold(), field)
        if field.tags:
            found[field.name.casefold()] = Field(known.name, known.type, tuple(sorted({*known.tags, *field.tags})))
    return tuple(found.values())
