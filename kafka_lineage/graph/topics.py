"""The steps that gather what is said of a topic or dataset, apart from its flows."""

from operator import attrgetter

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Action, Activity
from kafka_lineage.graph.clusters import SCHEME, brokers_in
from kafka_lineage.graph.model import make_id
from kafka_lineage.graph.tables import DataPart, IdRank, Tables
from kafka_lineage.times import SECOND


def gather_events(tables: Tables, ref: Ref) -> None:
    facts = sorted(tables.inputs.topic_events.get(ref), key=attrgetter("key"))
    refusals = {fact.key[:3]: fact for fact in facts if fact.key.action is Action.OTHER}
    for fact in facts if refusals else ():
        tables.inputs.changed.watch(fact.key)
    events = tuple(
        fact
        for fact in facts
        if fact.key.action is not Action.OTHER and not _is_refused_creation(fact, refusals.get(fact.key[:3]))
    )
    if events:
        tables.data.add(tables.settle(ref), DataPart((-1, ref), activities=events))
    if any(fact.key.action is Action.CREATE and fact.key.granted for fact in events):
        tables.named_topics[0].add((ref.namespace, ref.name), None)


def _is_refused_creation(fact: Activity, refusal: Activity | None) -> bool:
    """CreateTopics checks DescribeConfigs on a topic even when it has refused to create it."""
    is_check = fact.key.action is Action.CREATE and bool(fact.key.group)
    return is_check and refusal is not None and abs(refusal.history.last - fact.history.last) <= SECOND


def gather_descriptions(tables: Tables, ref: Ref) -> None:
    for order, description in tables.descriptions.get(ref):
        tables.data.add(tables.name_of(ref), DataPart((*order, ref), (description,)))


def keep_former_ids(tables: Tables, ref: Ref) -> None:
    """A topic had an id of its own under each address that was not yet known to be its cluster's."""
    if tables.topics_by_brokers.get(ref):
        _keep(tables, ref, tables.settle(ref))


def keep_former_ids_of_settled(tables: Tables, ref: Ref) -> None:
    """The same, where the settings name a cluster by its brokers alone."""
    if ref.namespace.startswith(SCHEME) and ref in tables.graph.by_ref:
        _keep(tables, ref, ref)


def _keep(tables: Tables, ref: Ref, settled: Ref) -> None:
    for host in brokers_in(ref.namespace):
        if SCHEME + host != settled.namespace:
            tables.ids.add(make_id("topic", SCHEME + host, ref.name), ((IdRank.FORMER, settled), make_id(*settled)))
